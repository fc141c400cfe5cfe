"""`mtscore services`."""

import shlex
from typing import Annotated

from typer import Argument, Option, Typer

from mtscore_scheduler.commands.parameters import DbOption, FormatOption
from mtscore_scheduler.output import Column, Format, Table, show
from mtscore_scheduler.terminal import say

app = Typer(no_args_is_help=True, help="Register the translation services that `translate` and `serve` use.")

_PACE, _BY_KIND = "Pace", "by kind"


@app.command()
def add(
    name: Annotated[str, Argument(help="Its name in tables and jobs.")],
    command: Annotated[
        list[str] | None, Argument(metavar="[-- COMMAND...]", help="Reads lines and writes as many. No shell is used.")
    ] = None,
    kind: Annotated[
        str, Option(help="command, openai (or a compatible chat server), libretranslate or deepl.")
    ] = "command",
    languages: Annotated[
        list[str] | None,
        Option("--language", "-l", help="A pair that it translates, as en-de. Repeat it for more.", show_default="any"),
    ] = None,
    paragraphs: Annotated[
        bool, Option("--paragraphs", help="Put blank lines between lines, for a command that reads running text.")
    ] = False,
    url: Annotated[str | None, Option(help="Its base URL.", show_default="OpenAI's or DeepL's own")] = None,
    key_variable: Annotated[
        str | None, Option(metavar="NAME", help="The environment variable that holds its key. Never the key.")
    ] = None,
    model: Annotated[str | None, Option(help="The chat model.")] = None,
    prompt: Annotated[
        str | None, Option(help="The chat model's instruction. {source} and {target} become the language codes.")
    ] = None,
    batch_size: Annotated[
        int | None, Option(min=1, help="The most lines in a request.", show_default=_BY_KIND, rich_help_panel=_PACE)
    ] = None,
    concurrency: Annotated[
        int | None, Option(min=1, max=256, help="Requests at once.", show_default=_BY_KIND, rich_help_panel=_PACE)
    ] = None,
    timeout: Annotated[
        float | None, Option(max=86_400, help="Seconds for a request.", show_default=_BY_KIND, rich_help_panel=_PACE)
    ] = None,
    retries: Annotated[
        int | None, Option(min=0, help="After a time-out or outage.", show_default=_BY_KIND, rich_help_panel=_PACE)
    ] = None,
    db: DbOption = None,
) -> None:
    """Register a service.

    Example: mtscore services add apertium -l en-es --paragraphs -- apertium -u eng-spa

    Example: mtscore services add deepl --kind deepl --key-variable DEEPL_KEY
    """
    from mtscore.selection.services.service import Service
    from mtscore.store.services import add_service
    from mtscore_scheduler.session import connect

    where = {"command": command, "url": url, "key_variable": key_variable, "model": model, "prompt": prompt}
    pace = {"batch_size": batch_size, "concurrency": concurrency, "timeout": timeout, "retries": retries}
    service = Service.define(name, kind, languages=languages, paragraphs=paragraphs, **where, **pace)
    with connect(db) as session:
        add_service(session.store, service)
    say(f"Added {name}.")


@app.command("list")
def list_(format_name: FormatOption = Format.TABLE, db: DbOption = None) -> None:
    """List the services, in the order that settles ties.

    Example: mtscore services list --format json
    """
    from mtscore.store.services import list_services
    from mtscore_scheduler.session import connect

    with connect(db) as session:
        found = list_services(session.store)
    columns = [
        Column("name", [service.name for service in found]),
        Column("kind", [str(service.kind) for service in found]),
        Column("languages", [" ".join(service.languages) or "any" for service in found]),
        Column("model", [service.model for service in found]),
        Column("key_variable", [service.key_variable for service in found]),
        Column("where", [shlex.join(service.command) or service.url for service in found]),
    ]
    show(format_name, {"services": [service.to_json() for service in found]}, Table(columns))


@app.command()
def remove(
    name: Annotated[str, Argument(help="A registered service.")],
    forget: Annotated[bool, Option("--forget", help="Also delete the translations that it returned.")] = False,
    db: DbOption = None,
) -> None:
    """Remove a service. Its translations are kept, for when it is added again.

    Example: mtscore services remove deepl
    """
    from mtscore.store.services import find_services, remove_service
    from mtscore.store.translations import forget_translations
    from mtscore_scheduler.session import connect

    with connect(db) as session:
        [service] = find_services(session.store, [name])
        forgotten = f" and its {forget_translations(session.store, service):,} translations" if forget else ""
        remove_service(session.store, service)
    say(f"Removed {name}{forgotten}.")

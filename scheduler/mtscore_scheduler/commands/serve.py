"""`mtscore serve`."""

from typing import Annotated

from typer import Option

from mtscore_scheduler.commands.parameters import DbOption
from mtscore_scheduler.terminal import say


def serve(
    host: Annotated[str, Option(help="Any but loopback needs a token, in MTSCORE_SERVE_TOKEN.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free one.")] = 8000,
    selectors: Annotated[
        list[str] | None,
        Option(
            "--selector", metavar="[NAME=]FILE", help="A saved selector that requests may name. Repeat it for more."
        ),
    ] = None,
    timeout: Annotated[float, Option(min=0.1, help="Seconds that a request waits for the services.")] = 60,
    db: DbOption = None,
) -> None:
    """Translate, select and score over HTTP. The API describes itself at /docs.

    Example: mtscore serve --port 8000
    """
    from mtscore.extras import needing_extra
    from mtscore.settings import Settings

    with needing_extra("serve", "`mtscore serve`"):
        from mtscore_scheduler.api.server import run_server

    def announce(url: str) -> None:
        say(f"Serving at {url} and describing the API at {url}/docs")

    run_server(Settings.load(db=db), host, port, selectors or [], timeout, announce)

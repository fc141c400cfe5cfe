"""`mtscore translate`."""

from contextlib import AbstractContextManager, closing
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from mtscore.errors import JobError
from mtscore_scheduler.commands.parameters import BrokerOption, DbOption, FormatOption, ThreadsOption
from mtscore_scheduler.output import Format
from mtscore_scheduler.terminal import Report, progress, say


def _load_judging() -> None:
    """The imports that follow the services' answers take most of a second, which is better spent waiting for them."""
    for module in ("mtscore_scheduler.views.translation", "mtscore.jobs.scoring.steps", "mtscore.tabular"):
        import_module(module)


def translate(
    source: Annotated[str, Argument(help="The text, a segment per line. - is standard input.")],
    language: Annotated[str, Option("--language", "-l", help="As en-de.")],
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="For the chosen translations.")],
    winners: Annotated[
        Path | None, Option(metavar="FILE", help="For a table of who won each line: .tsv, .csv or .jsonl.")
    ] = None,
    references: Annotated[
        list[str] | None, Option("--reference", "-r", metavar="FILE", help="A reference. Repeat it for more.")
    ] = None,
    services: Annotated[
        list[str] | None,
        Option("--service", "-s", metavar="NAME", help="Repeat it for more.", show_default="all for the pair"),
    ] = None,
    selector: Annotated[
        str | None,
        Option(
            "--by",
            metavar="SELECTOR",
            help="A saved selector's file, paper, a metric or plugin, or round-trip.",
            show_default="chrf with a reference, else consensus, else round-trip",
        ),
    ] = None,
    back: Annotated[str | None, Option(metavar="NAME", help="Judge by round trip, back through this service.")] = None,
    fresh: Annotated[bool, Option("--fresh", help="Send even the lines that were translated before.")] = False,
    name: Annotated[str | None, Option(help="A name for the job that holds the outputs.")] = None,
    encoding: Annotated[str, Option(help="Of the source and references.")] = "utf-8",
    format_name: FormatOption = Format.TABLE,
    threads: ThreadsOption = None,
    db: DbOption = None,
    broker: BrokerOption = None,
) -> None:
    """Translate a file with several services at once, and keep the best translation of each line.

    Example: mtscore translate news.en -l en-de -o news.de --winners winners.tsv
    """
    from mtscore.jobs.translating.files import check_destinations, read_source
    from mtscore.jobs.translating.gathering import Gatherer
    from mtscore.jobs.translating.plan import plan_translation
    from mtscore.selection import chosen_lines, load_selector, write_selection
    from mtscore.selection.services.channel import Channels
    from mtscore.selection.services.judges import judge_names
    from mtscore.store.jobs import check_job_name
    from mtscore_scheduler.session import connect

    def showing(title: str, lines: int) -> AbstractContextManager[Report]:
        return progress(title, "lines", lines)

    check_destinations(output, winners, [source, *(references or [])])
    if name is not None:
        check_job_name(name)
    asked = load_selector(selector, judge_names()) if selector else None
    sources, given = read_source(source, references or [], encoding)
    with connect(db, broker) as session, closing(Channels()) as channels:
        session.check_can_run(detach=False)
        plan = plan_translation(session.store, language, services or [], len(given), asked, back)
        gatherer = Gatherer(session.store, channels, fresh, showing=showing, meanwhile=_load_judging)
        try:
            gathered = gatherer.gather(plan, sources, given)
        except KeyboardInterrupt:
            say("Interrupted. What came back is kept, so the same command goes on from there.")
            raise
        from mtscore.jobs.translating.outputs_job import judge_as_job
        from mtscore_scheduler.views.translation import show_translation

        verdict = judge_as_job(session.store, gathered, plan.selector, name, partial(session.run, threads=threads))
    outputs = gathered.contest.outputs
    lines = chosen_lines(verdict.picks.winners, list(outputs.values()))
    missing = [number for number, line in enumerate(lines, 1) if not line and sources[number - 1].strip()]
    if any(lines) or not missing:
        write_selection(verdict.picks, list(outputs), lines, output, winners)
    show_translation(gathered, verdict, missing, format_name)
    if missing:
        left = f"They are blank in {output}" if any(lines) else f"{output} was not written"
        raise JobError(
            f"No service translated {len(missing):,} of the lines, the first being line {missing[0]:,}. {left}. "
            "The same command sends only what is missing."
        )

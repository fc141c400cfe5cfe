"""Picking the best translation of each sentence."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from mtscore.errors import InputError
from mtscore_scheduler.commands.parameters import DbOption, FormatOption
from mtscore_scheduler.output import Format
from mtscore_scheduler.terminal import say

_FILES = "Files to write"


def select(
    jobs: Annotated[
        list[str],
        Argument(metavar="JOB...", help="The job to pick from, and then any others whose judgments to train on."),
    ],
    by: Annotated[
        str | None,
        Option(
            metavar="SELECTOR",
            help="learned, two-phase, weights, best-system, paper, a metric, or a saved selector's file.",
            show_default="learned; without judgments, paper or a metric",
        ),
    ] = None,
    metrics: Annotated[
        list[str] | None,
        Option("--metrics", "-m", metavar="NAMES", help="What training may use, with commas.", show_default="all"),
    ] = None,
    format_name: FormatOption = Format.TABLE,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help="The chosen translations, line by line.", rich_help_panel=_FILES),
    ] = None,
    winners: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="Each line's system, rule and quality: .tsv, .csv, .jsonl.", rich_help_panel=_FILES
        ),
    ] = None,
    save: Annotated[
        Path | None, Option(metavar="FILE", help="The selector, as JSON, for --by.", rich_help_panel=_FILES)
    ] = None,
    db: DbOption = None,
) -> None:
    """Pick the best system's output for each sentence, and compare the ways of picking on held-out judgments.

    Example: mtscore select last --output best.txt --winners winners.tsv --save selector.json
    """
    from mtscore.jobs.selecting.candidates import write_picks
    from mtscore.jobs.selecting.selection import select_outputs
    from mtscore.selection import selector_to_json
    from mtscore_scheduler.session import connect
    from mtscore_scheduler.views.selection import show_selection

    files = [file for file in (output, winners, save) if file]
    if len({file.resolve() for file in files}) < len(files):
        raise InputError("Two of --output, --winners and --save name the same file. Give each its own.")
    if winners:
        from mtscore.tabular import format_of

        format_of(winners)  # Refuse a bad name before the work.
    with connect(db) as session:
        found = [session.scored_job(job) for job in jobs]
        result = select_outputs(session.store, found, by, metrics or ())
        if output or winners:
            write_picks(session.store, found[0], result.picks, output, winners)
    if save:
        from mtscore.drafts import replacing

        with replacing(save) as draft:
            draft.write(selector_to_json(result.selector).encode())
    for notice in result.notices:
        say(notice)
    show_selection(found[0], result, format_name)
    if files:
        say(f"Wrote {', '.join(map(str, files))}, by {result.name}.")

"""`mtscore export`."""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from mtscore.errors import InputError
from mtscore_scheduler.commands.parameters import DbOption, JobArgument
from mtscore_scheduler.terminal import progress, say


def export(
    job: JobArgument,
    destination: Annotated[
        str,
        Argument(
            metavar="FILE",
            help="A table: .tsv, .csv, .jsonl, .parquet or .xlsx. Or a new folder, as kept/, for line-aligned files.",
        ),
    ],
    where: Annotated[
        list[str] | None,
        Option(
            metavar="CONDITION",
            help="Keep what meets it, as 'chrf>=40 and ter<60'. In a folder, every system must meet it.",
        ),
    ] = None,
    systems: Annotated[
        list[str] | None, Option("--system", metavar="NAME", help="Only this system. May be repeated.")
    ] = None,
    metrics: Annotated[
        list[str] | None, Option("--metrics", "-m", metavar="NAMES", help="Only these metrics, as bleu,chrf.")
    ] = None,
    texts: Annotated[bool, Option("--texts", help="Add the source, references, hypothesis and labels.")] = False,
    edits: Annotated[bool, Option("--edits", help="Add insertions, deletions, substitutions and shifts.")] = False,
    verbatim: Annotated[
        bool, Option("--verbatim", help="In TSV and CSV, put no apostrophe before a cell that looks like a formula.")
    ] = False,
    db: DbOption = None,
) -> None:
    """Write the segment scores as a table, or the segments that meet a condition as line-aligned files.

    Example: mtscore export last scores.parquet --texts

    Example: mtscore export last kept/ --where 'chrf>=40'
    """
    from mtscore.jobs.scoring.export import export_lines, export_table
    from mtscore.jobs.scoring.pages import Contents
    from mtscore.tabular import check_destination
    from mtscore_scheduler.session import connect

    path, contents = Path(destination), Contents(metrics or (), systems or (), where or (), texts, edits)
    # Without a condition, a name with no extension is more likely a table's, mistyped.
    is_folder = destination.endswith(("/", os.sep)) or os.path.isdir(path) or bool(where and not path.suffix)  # noqa: PTH112 (it never raises)
    if not is_folder:
        check_destination(path)
    elif metrics or edits:
        raise InputError("A folder holds text alone. For --metrics or --edits, name a table, as scores.tsv.")
    with connect(db) as session:
        found = session.scored_job(job)
        with progress("Exporting", "segments", found.spec["segments"]) as report:
            if is_folder:
                done = export_lines(session.store, found, path, contents, report)
            else:
                done = export_table(session.store, found, path, contents, verbatim=verbatim, on_progress=report)
    amount = f"{done.kept:,} of {done.total:,}" if where else f"{done.total:,}"
    say(f"Wrote {amount} {'segment' if is_folder else 'row'}{'s' * (done.total != 1)} to {destination}.")
    if is_folder and where and (count := len(set(systems or range(found.spec["systems"])))) > 1:
        say(f"In each, all {count} systems meet the condition. To go by one, add --system NAME.")
    if done.escaped:
        say(
            f"An apostrophe now starts {done.escaped:,} cell{'s' * (done.escaped != 1)} that a spreadsheet could take "
            "for a formula. For the exact text, add --verbatim, or write .parquet, .jsonl or .xlsx."
        )

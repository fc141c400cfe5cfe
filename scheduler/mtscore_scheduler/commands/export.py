"""`mtscore export`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from mtscore_scheduler.commands.parameters import DbOption, JobArgument
from mtscore_scheduler.terminal import say


def export(
    job: JobArgument, file: Annotated[Path, Argument(help="Ends in .tsv, .csv or .jsonl.")], db: DbOption = None
) -> None:
    """Write the segment scores: a row per system and segment, a column per metric.

    Example: mtscore export last scores.tsv
    """
    from mtscore.jobs.scoring.export import segment_frames
    from mtscore.tabular import format_of, replacing, write_frames
    from mtscore_scheduler.session import connect

    format_name = format_of(file)
    with connect(db) as session:
        found = session.scored_job(job)
        with replacing(file) as draft:
            write_frames(segment_frames(session.store, found), draft, format_name)
    say(f"Wrote {found.spec['segments'] * found.spec['systems']:,} rows to {file}.")

"""Finding the output that a table's row speaks of: its system and its segment."""

import logging
import unicodedata

import polars as pl

from mtscore.corpus.headings import SYSTEM
from mtscore.errors import InputError, unknown_name
from mtscore.jobs.attaching.table_file import TableFile
from mtscore.store.corpus import line_numbers, skipped_lines
from mtscore.store.schema import Store
from mtscore.store.tables import Job

log = logging.getLogger("mtscore")


def system_position(name: str, systems: list[str]) -> int | None:
    # A file's name may be decomposed, and `export` puts an apostrophe before what looks like a formula.
    known = {unicodedata.normalize("NFC", system).strip(): at for at, system in enumerate(systems)}
    name = unicodedata.normalize("NFC", name)
    return known.get(name, known.get(name.removeprefix("'")))


def match_systems(table: TableFile, systems: list[str], *, skip_unknown: bool) -> tuple[TableFile, pl.Series]:
    """The rows about the job's systems, and each one's position among them."""
    column = table.find(SYSTEM) or SYSTEM[0]
    names = table.cells[column]
    table.refuse(names.is_null(), column, lambda _: "the system is missing. Name it in every row.")
    found = {name: system_position(name, systems) for name in names.unique(maintain_order=True)}
    positions = names.replace_strict(found, return_dtype=pl.Int64).cast(pl.Int64)
    if not skip_unknown:
        advice = "To leave out systems that the job lacks, add --skip-unknown."
        table.refuse(positions.is_null(), column, lambda name: f"{unknown_name('system', name, systems)} {advice}")
    elif unknown := [name for name, position in found.items() if position is None]:
        log.warning("Skipped %s rows about %s.", f"{positions.null_count():,}", ", ".join(map(repr, unknown[:20])))
    if positions.null_count() == len(positions):
        raise InputError(f"{table.name} has no scores for the job's systems, which are {', '.join(systems)}.")
    return table.where(positions.is_not_null()), positions.drop_nulls()


def count_lines(store: Store, job: Job) -> int:
    """Those of the files that were scored, with any that were skipped."""
    return int(job.spec["segments"]) + len({each.line for each in skipped_lines(store, job)})


def match_segments(table: TableFile, column: str, store: Store, job: Job) -> pl.Series:
    """Each row's stored segment, from its line in the files that were scored. Null if the job skipped that line."""
    lines, last = table.counts(column), count_lines(store, job)
    table.refuse(
        ~lines.is_between(1, last),
        column,
        lambda cell: f"there is no segment {cell}. Job {job.id} has segments 1 to {last:,}, numbered by line.",
    )
    if last == job.spec["segments"]:
        return lines
    kept = pl.Series(line_numbers(store, job))
    segments = lines.replace_strict(kept, pl.int_range(1, len(kept) + 1, eager=True), default=None)
    if (count := segments.null_count()) == len(segments):
        raise InputError(f"{table.name} is only about lines that job {job.id} skipped.")
    if count:
        log.warning("Skipped %s row%s about lines that the job skipped.", f"{count:,}", "s" * (count != 1))
    return segments


def without_blanks(table: TableFile, columns: list[str]) -> TableFile:
    """A row with no score is an output that nobody got round to."""
    filled = table.cells.select(pl.any_horizontal(pl.col(columns).is_not_null())).to_series()
    if blank := len(filled) - int(filled.sum()):
        log.warning("Skipped %s row%s with no score.", f"{blank:,}", "s" * (blank != 1))
    return table.where(filled)

"""Finding the output that a table's row speaks of: its system and its segment."""

import logging
import unicodedata

import polars as pl

from mtscore.corpus.table_file import TableFile
from mtscore.errors import InputError, unknown_name
from mtscore.store.tables import Job

SYSTEM = ("system", "system name", "system id", "sys")
SEGMENT = ("segment", "segment id", "segment number", "seg id", "seg", "line", "global seg id")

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


def match_segments(table: TableFile, column: str, job: Job) -> pl.Series:
    segments, last = table.counts(column), job.spec["segments"]
    table.refuse(
        ~segments.is_between(1, last),
        column,
        lambda cell: f"there is no segment {cell}. Job {job.id} has segments 1 to {last:,}, numbered by line.",
    )
    return segments


def without_blanks(table: TableFile, columns: list[str]) -> TableFile:
    """A row with no score is an output that nobody got round to."""
    filled = table.cells.select(pl.any_horizontal(pl.col(columns).is_not_null())).to_series()
    if blank := len(filled) - int(filled.sum()):
        log.warning("Skipped %s row%s with no score.", f"{blank:,}", "s" * (blank != 1))
    return table.where(filled)

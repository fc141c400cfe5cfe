"""Attaching the segment scores of an outside metric."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from mtscore.corpus.headings import SEGMENT, SYSTEM, fold
from mtscore.corpus.tables.rows import ROW
from mtscore.errors import InputError, unknown_name
from mtscore.jobs.attaching.outputs import (
    count_lines,
    log,
    match_segments,
    match_systems,
    system_position,
    without_blanks,
)
from mtscore.jobs.attaching.table_file import read_column, read_table
from mtscore.store.corpus import line_numbers
from mtscore.store.schema import Store
from mtscore.store.segment_scores import Array, outside_metric_name, save_outside_metric
from mtscore.store.summary import read_summary
from mtscore.store.tables import Job

_ADVICE = "Give a table of segment, system and score; or one number a line, with --system NAME."


@dataclass(frozen=True)
class ImportRequest:
    path: str
    metric: str
    system: str | None = None
    """Given for a file of one number a line."""
    higher_is_better: bool | None = None
    """By default as in an earlier import of this metric, or else true."""
    encoding: str = "utf-8"
    skip_unknown: bool = False
    sheet: str | None = None


def import_scores(store: Store, job: Job, request: ImportRequest) -> tuple[int, str]:
    """Check the whole file, and then store all of it. Returns the number of scores, and the metric's signature."""
    summary, name = read_summary(store, job.id), outside_metric_name(request.metric)
    earlier = summary.metrics.get(name)
    if earlier and not earlier.signature.startswith(f"{name}|imported|"):
        raise InputError(f"Job {job.id} has a combination named {name!r}. Give the metric another name.")
    higher = request.higher_is_better
    if higher is None:
        higher = earlier.higher_is_better if earlier else True
    given = np.full((job.spec["segments"], job.spec["systems"]), np.nan)
    if request.system is None:
        _fill_from_table(given, store, job, request, summary.systems)
    else:
        _fill_from_lines(given, store, job, request, request.system, summary.systems)
    signature = f"{name}|imported|better:{'higher' if higher else 'lower'}"
    described = {"name": name, "signature": signature, "higher_is_better": higher, "bounded": False}
    counts = np.count_nonzero(~np.isnan(save_outside_metric(store, job, described, given, merge=True)), axis=0)
    if absent := [system for system, count in zip(summary.systems, counts, strict=True) if not count]:
        log.warning("No %s scores yet for %s.", name, ", ".join(absent))
    if ((counts > 0) & (counts < len(given))).any():
        log.warning("Some segments have no %s score. A system's corpus score is the mean of those it has.", name)
    return int(np.count_nonzero(~np.isnan(given))), signature


def _fill_from_table(scores: Array, store: Store, job: Job, request: ImportRequest, systems: list[str]) -> None:
    table = read_table(request.path, request.encoding, [SYSTEM, SEGMENT], _ADVICE, request.sheet)
    if not (column := table.find([request.metric, f"{request.metric} score", "score"])):
        raise InputError(
            f"{table.name} has no column {request.metric!r} or 'score'. Give the scores one of these names."
        )
    table, positions = match_systems(without_blanks(table, [column]), systems, skip_unknown=request.skip_unknown)
    segments = match_segments(table, table.find(SEGMENT) or SEGMENT[0], store, job)
    table = table.where(kept := segments.is_not_null())
    outputs, values = (segments.filter(kept).to_numpy() - 1, positions.filter(kept).to_numpy()), table.numbers(column)
    scores[outputs] = values.to_numpy()
    table.refuse(
        pl.Series(scores[outputs]) != values,
        column,
        lambda _: "a later row gives the same system and segment another score. Keep one of them.",
    )


def _fill_from_lines(
    scores: Array, store: Store, job: Job, request: ImportRequest, system: str, systems: list[str]
) -> None:
    if (position := system_position(system, systems)) is None:
        raise InputError(unknown_name("system", system, systems))
    table = read_column(request.path, request.encoding, "score")
    lines = table.cells[ROW]
    if len(lines) and fold(table.cells["score"][0]) in ("score", fold(request.metric)):
        table = table.where(lines > lines[0])
    values, count = table.numbers("score"), count_lines(store, job)
    if len(values) == count:
        values = values.gather(line_numbers(store, job) - 1)
    if len(values) != len(scores):
        raise InputError(
            f"{table.name} has {len(values):,} numbers but job {job.id} has {count:,} segments. "
            "Give one for each, or a table of segment, system and score."
        )
    scores[:, position] = values.to_numpy()

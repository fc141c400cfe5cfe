"""Segment scores, as SQL rows on one side and arrays of (segments, systems) on the other."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, Table, delete, select

from mtscore.errors import InputError
from mtscore.store.amending import amending
from mtscore.store.batches import batch_segments, read_statistics
from mtscore.store.bulk import insert_columns
from mtscore.store.pruning import require_still_whole
from mtscore.store.schema import Store
from mtscore.store.tables import (
    WIDE_COLUMNS,
    CorpusScore,
    Job,
    JobMetric,
    JobSystem,
    OutsideScore,
    SegmentScore,
    table_of,
)
from mtscore.store.writes import Write, insert_rows

Array = NDArray[np.float64]
Scores = dict[str, Array]
"""By metric, as (segments, systems). NaN stands for an output that has no score."""

_WIDE, _LONG = table_of(SegmentScore), table_of(OutsideScore)
_CELLS_AS_SLOW_AS_LOADING_METRICS = 1_000_000


def outside_metric_name(given: str) -> str:
    """In lower case, as `-m` reads it."""
    name = given.lower()
    if not re.fullmatch(r"\w[\w.+-]{0,59}", name):
        raise InputError(f"{given!r} cannot name a metric. Use up to 60 letters, digits and . _ + -")
    if name in (*WIDE_COLUMNS, "system", "segment"):
        raise InputError(f"mtscore uses the name {name!r} itself. Choose another, as my-{name}.")
    return name


def insert_segment_scores(job_id: int, first_segment: int, scores: Scores, first_system: int = 0) -> list[Write]:
    places: NDArray[np.int64] = np.indices(next(iter(scores.values())).shape)
    segment, system = places[0] + first_segment, places[1] + first_system
    writes = []
    if wide := {WIDE_COLUMNS[metric]: values for metric, values in scores.items() if metric in WIDE_COLUMNS}:
        writes.append(insert_columns(_WIDE, {"job_id": job_id, "segment": segment, "system": system, **wide}))
    for metric in scores.keys() - WIDE_COLUMNS.keys():
        known = ~np.isnan(scores[metric])
        columns = {"segment": segment[known], "system": system[known], "score": scores[metric][known]}
        writes.append(insert_columns(_LONG, {"job_id": job_id, **columns}, metric=metric))
    return writes


def score_reader(store: Store, job: Job, metrics: Sequence[str]) -> Callable[[int, slice], Scores]:
    """A function that gives a finished job's scores for a batch, from its number and its segments."""
    formulas = _formulas(job, metrics)
    wide = [metric for metric in metrics if metric in WIDE_COLUMNS and metric not in formulas]

    def read(part: int, segments: slice) -> Scores:
        page = (job.id, segments.start + 1, segments.stop - segments.start, job.spec["systems"])
        with store.reading() as connection:
            found = _read(connection, _WIDE, [WIDE_COLUMNS[metric] for metric in wide], *page) if wide else []
            scores = dict(zip(wide, found, strict=True))
            for metric in set(metrics) - WIDE_COLUMNS.keys():
                [scores[metric]] = _read(connection, _LONG, ["score"], *page, metric=metric)
        if scores:
            require_still_whole(store, job.id)
        if formulas:
            statistics = read_statistics(store, job, part, {name for name, _ in formulas.values()})
            scores |= {metric: formula(statistics[name]) for metric, (name, formula) in formulas.items()}
        return {metric: scores[metric] for metric in metrics}

    return read


def _formulas(job: Job, metrics: Sequence[str]) -> dict[str, tuple[str, Callable[[NDArray[Any]], Array]]]:
    """The statistic and formula of each metric that is quicker to work out again than to read from its rows.

    Those are the built-in ones of a large job, unless another version of the metric scored it.
    """
    built_in = [name for name in metrics if name in WIDE_COLUMNS]
    if job.spec["segments"] * job.spec["systems"] * (len(built_in) + 2) < _CELLS_AS_SLOW_AS_LOADING_METRICS:
        return {}
    from mtscore.metrics.options import Options
    from mtscore.metrics.registry import METRICS

    options = Options.choose(**job.spec["options"])
    return {
        name: (METRICS[name].statistic.name, partial(METRICS[name].score_segments, options=options))
        for name in built_in
        if job.spec["signatures"][name].endswith(f"|v:{METRICS[name].version}")
    }


def page_segment_scores(store: Store, job: Job, metrics: Sequence[str]) -> Iterator[tuple[int, Scores]]:
    """All of a finished job's scores, a batch at a time, each with its first segment's number."""
    read = score_reader(store, job, metrics)
    for part, segments in enumerate(batch_segments(store, job)):
        yield segments.start + 1, read(part, segments)


def read_segment_scores(store: Store, job: Job, metrics: Sequence[str]) -> Scores:
    """All of a finished job's scores by these metrics, at once."""
    pages = [scores for _, scores in page_segment_scores(store, job, metrics)]
    return {metric: np.concatenate([page[metric] for page in pages]) for metric in metrics}


def save_outside_metric(store: Store, job: Job, described: dict[str, Any], given: Array, *, merge: bool) -> Array:
    """Give a finished job a metric, described as a row of `job_metric`, and return all of its scores.

    With `merge`, its earlier scores fill the gaps in these. A system's corpus score is the mean of its segments'.
    """
    name, scores = described["name"], given
    metrics, totals = table_of(JobMetric), table_of(CorpusScore)
    with amending(store, job.id) as connection:
        if merge:
            [scores] = _read(connection, _LONG, ["score"], job.id, 1, *given.shape, metric=name)
            np.copyto(scores, given, where=~np.isnan(given))
        positions = dict(connection.execute(select(metrics.c.name, metrics.c.position).filter_by(job_id=job.id)).all())
        connection.execute(delete(metrics).filter_by(job_id=job.id, name=name))
        for table in (_LONG, totals):
            connection.execute(delete(table).filter_by(job_id=job.id, metric=name))
        means = [
            {"system": system, "metric": name, "score": math.fsum(known) / len(known)}
            for system, column in enumerate(scores.T)
            if len(known := column[~np.isnan(column)])
        ]
        for write in (
            insert_rows(JobMetric, job.id, [described | {"position": positions.get(name, len(positions))}]),
            insert_rows(CorpusScore, job.id, means),
            *insert_segment_scores(job.id, 1, {name: scores}),
        ):
            write(connection)
    return scores


def _read(
    connection: Connection,
    table: Table,
    columns: list[str],
    job_id: int,
    first: int,
    count: int,
    systems: int,
    **same: Any,
) -> list[Array]:
    owners = select(table_of(JobSystem).c.scored_in).filter_by(job_id=job_id) if table is _WIDE else [job_id]
    query = select(table.c.segment, table.c.system, *(table.c[name] for name in columns))
    query = query.filter_by(**same).where(table.c.job_id.in_(owners))
    rows = connection.execute(query.where(table.c.segment.between(first, first + count - 1))).cursor.fetchall()
    values = np.fromiter(chain.from_iterable(rows), np.float64).reshape(-1, len(columns) + 2)
    scores = np.full((len(columns), count, systems), np.nan)
    scores[:, values[:, 0].astype(int) - first, values[:, 1].astype(int)] = values[:, 2:].T
    return list(scores)

"""Segment scores, as SQL rows on one side and arrays of (segments, systems) on the other."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, Table, select

from mtscore.store.bulk import insert_columns
from mtscore.store.jobs import get_job
from mtscore.store.schema import Store
from mtscore.store.shards import Write
from mtscore.store.tables import Job, OutsideScore, SegmentScore, table_of

Scores = dict[str, NDArray[np.float64]]
"""By metric, as (segments, systems). NaN stands for an output that has no score."""

_WIDE, _LONG = table_of(SegmentScore), table_of(OutsideScore)
_COLUMN_OF = {column.name.replace("pp", "++"): column.name for column in _WIDE.c if not column.primary_key}
_ROWS_AT_ONCE = 20_000


def insert_segment_scores(job_id: int, first_segment: int, scores: Scores) -> list[Write]:
    segment, system = np.indices(next(iter(scores.values())).shape)
    segment = segment + first_segment
    writes = []
    if wide := {_COLUMN_OF[metric]: values for metric, values in scores.items() if metric in _COLUMN_OF}:
        writes.append(insert_columns(_WIDE, {"job_id": job_id, "segment": segment, "system": system, **wide}))
    for metric in scores.keys() - _COLUMN_OF.keys():
        known = ~np.isnan(scores[metric])
        columns = {"segment": segment[known], "system": system[known], "score": scores[metric][known]}
        writes.append(insert_columns(_LONG, {"job_id": job_id, **columns}, metric=metric))
    return writes


def page_segment_scores(store: Store, job: Job, metrics: Sequence[str]) -> Iterator[tuple[int, Scores]]:
    """All of a finished job's scores, a run of segments at a time, each with its first segment's number."""
    segments, systems = job.spec["segments"], job.spec["systems"]
    step = _ROWS_AT_ONCE // systems + 1
    wide = [metric for metric in metrics if metric in _COLUMN_OF]
    for first in range(1, segments + 1, step):
        page = (job.id, first, min(step, segments + 1 - first), systems)
        with store.reading() as connection:
            found = _read(connection, _WIDE, [_COLUMN_OF[metric] for metric in wide], *page) if wide else []
            scores = dict(zip(wide, found, strict=True))
            for metric in set(metrics) - set(wide):
                [scores[metric]] = _read(connection, _LONG, ["score"], *page, metric=metric)
        get_job(store, job.id)  # A job that is deleted meanwhile must not pass for one with gaps.
        yield first, {metric: scores[metric] for metric in metrics}


def _read(
    connection: Connection,
    table: Table,
    columns: list[str],
    job_id: int,
    first: int,
    count: int,
    systems: int,
    **same: Any,
) -> list[NDArray[np.float64]]:
    query = select(table.c.segment, table.c.system, *(table.c[name] for name in columns)).filter_by(
        job_id=job_id, **same
    )
    rows = connection.execute(query.where(table.c.segment.between(first, first + count - 1))).cursor.fetchall()
    values = np.fromiter(chain.from_iterable(rows), np.float64).reshape(-1, len(columns) + 2)
    scores = np.full((len(columns), count, systems), np.nan)
    scores[:, values[:, 0].astype(int) - first, values[:, 1].astype(int)] = values[:, 2:].T
    return list(scores)

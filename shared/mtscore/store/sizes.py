"""How much of the store each job takes."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import func, select

from mtscore.store.schema import Store
from mtscore.store.tables import STATISTICS, WIDE_COLUMNS, Artifact, BatchSpan, Job, JobMetric, table_of

_JOBS_AT_ONCE = 1_000
_ARTIFACTS, _BATCHES, _METRICS = table_of(Artifact), table_of(BatchSpan), table_of(JobMetric)


class _RowBytes(NamedTuple):
    """With the index, and the unused part of each page. Measured on 80,000 rows of each kind."""

    wide: int
    per_score: int
    outside: int
    """Besides the metric's name."""
    per_letter: int


_SQLITE, _POSTGRESQL = _RowBytes(33, 9, 25, 1), _RowBytes(84, 8, 91, 2)


def job_sizes(store: Store, jobs: Sequence[Job]) -> dict[int, int]:
    """The bytes of each job's text, statistics and segment scores.

    Rows are reckoned from the job's shape, since counting them would take as long as reading them.
    """
    sizes: Counter[int] = Counter(dict.fromkeys((job.id for job in jobs), 0))
    for first in range(0, len(jobs), _JOBS_AT_ONCE):
        sizes.update(_sizes(store, {job.id: job for job in jobs[first : first + _JOBS_AT_ONCE]}))
    return dict(sizes)


def _sizes(store: Store, jobs: dict[int, Job]) -> Counter[int]:
    row = _SQLITE if store.is_sqlite else _POSTGRESQL
    owner, asked = _ARTIFACTS.c.job_id, _ARTIFACTS.c.job_id.in_(jobs)
    packed = select(owner, func.sum(func.length(_ARTIFACTS.c.data))).where(asked).group_by(owner)
    scored = (
        select(owner, _ARTIFACTS.c.piece, func.sum(_BATCHES.c.last_segment - _BATCHES.c.first_segment + 1))
        .join(_BATCHES, (_BATCHES.c.job_id == owner) & (_BATCHES.c.part == _ARTIFACTS.c.part))
        .where(asked, _BATCHES.c.job_id.in_(jobs), _ARTIFACTS.c.name == STATISTICS)
        .group_by(owner, _ARTIFACTS.c.piece)
    )
    metrics = select(_METRICS.c.job_id, _METRICS.c.name).where(_METRICS.c.job_id.in_(jobs))
    per_output: Counter[int] = Counter()
    with_wide_rows = set()
    with store.reading() as connection:
        sizes = Counter(dict(connection.execute(packed).all()))
        for job_id, name in connection.execute(metrics).all():
            if name in WIDE_COLUMNS:
                with_wide_rows.add(job_id)
            per_output[job_id] += row.per_score if name in WIDE_COLUMNS else row.outside + row.per_letter * len(name)
        for job_id, piece, segments in connection.execute(scored):
            spec = jobs[job_id].spec
            outputs = segments * spec["systems"] if piece == spec["inherited"] else 0  # Earlier pieces are copies.
            sizes[job_id] += outputs * (per_output[job_id] + row.wide * (job_id in with_wide_rows))
    return sizes

"""A finished scoring job's batches: their segments, statistics and kinds of label."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select

from mtscore.errors import JobError
from mtscore.store import artifacts
from mtscore.store.packing import unpack
from mtscore.store.pruning import require_still_whole
from mtscore.store.schema import Store
from mtscore.store.tables import STATISTICS, BatchSpan, Job, SegmentLabel, table_of


def batch_segments(store: Store, job: Job) -> list[slice]:
    """Each batch's segments, counted from 0."""
    spans = table_of(BatchSpan)
    with store.reading() as connection:
        rows = connection.execute(select(spans).filter_by(job_id=job.id).order_by(spans.c.part)).all()
    if len(rows) < job.spec["batches"]:
        require_still_whole(store, job.id)
    return [slice(row.first_segment - 1, row.last_segment) for row in rows]


def read_statistics(store: Store, job: Job, part: int, names: Collection[str]) -> dict[str, NDArray[np.int64]]:
    """A batch's statistics of these names, each as (segments, systems, fields)."""
    if not (stored := artifacts.fetch(store, job.id, STATISTICS, part)):
        require_still_whole(store, job.id)
        raise JobError(f"Job {job.id} has no statistics for batch {part + 1}. Score the corpus again.")
    return join_statistics([unpack(piece, names)[1] for piece in stored], job.spec["systems"])


def join_statistics(pieces: list[dict[str, NDArray[np.int64]]], systems: int) -> dict[str, NDArray[np.int64]]:
    """Where the last piece has all systems, as for consensus, it supersedes the others."""
    joined = {
        name: last if last.shape[2] == systems else np.concatenate([piece[name] for piece in pieces], axis=2)
        for name, last in pieces[-1].items()
    }
    return {name: np.moveaxis(values, 0, 2) for name, values in joined.items()}


def label_keys(store: Store, job_id: int) -> list[str]:
    labels = table_of(SegmentLabel)
    with store.reading() as connection:
        return sorted(connection.scalars(select(labels.c.key).filter_by(job_id=job_id).distinct()))

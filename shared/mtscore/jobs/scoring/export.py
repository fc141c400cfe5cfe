"""A finished job's segment scores as a table."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from mtscore.store.schema import Store
from mtscore.store.segment_scores import page_segment_scores
from mtscore.store.summary import read_summary
from mtscore.store.tables import Job


def segment_frames(store: Store, job: Job) -> Iterator[pl.DataFrame]:
    """A row per segment and system, in that order, a few thousand rows at a time."""
    summary = read_summary(store, job.id)
    names = pl.Series(summary.systems)
    for first, scores in page_segment_scores(store, job, list(summary.metrics)):
        segment, system = np.indices(next(iter(scores.values())).shape).reshape(2, -1)
        columns = {metric: values.ravel() for metric, values in scores.items()}
        yield pl.DataFrame({"system": names.gather(system), "segment": segment + first, **columns}, nan_to_null=True)

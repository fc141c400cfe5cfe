"""Reading back a finished scoring job's statistics."""

from collections.abc import Collection, Iterable, Iterator

import numpy as np

from mtscore.metrics.arrays import Floats, Integers
from mtscore.store.batches import batch_segments, read_statistics
from mtscore.store.schema import Store
from mtscore.store.tables import Job


def batch_statistics(
    store: Store, job: Job, names: Collection[str], parts: Iterable[int] | None = None
) -> Iterator[tuple[slice, dict[str, Integers]]]:
    """For each batch, or each of `parts`: its segments, from 0, and each statistic as (segments, systems, fields).

    `names` are those of statistics, as in `metric.statistic.name`.
    """
    segments = batch_segments(store, job)
    for part in range(job.spec["batches"]) if parts is None else parts:
        yield segments[part], read_statistics(store, job, part, names)


def span_statistics(store: Store, job: Job, names: Collection[str], span: range) -> dict[str, Floats]:
    """Each statistic of a run of segments, as (segments, systems, fields)."""
    batches = batch_segments(store, job)
    parts = [part for part, batch in enumerate(batches) if batch.start < span.stop and batch.stop > span.start]
    found: dict[str, Floats] = {}
    for batch, statistics in batch_statistics(store, job, names, parts):
        first, stop = max(batch.start, span.start), min(batch.stop, span.stop)
        for name, values in statistics.items():
            if name not in found:
                found[name] = np.empty((len(span), *values.shape[1:]))
            found[name][first - span.start : stop - span.start] = values[first - batch.start : stop - batch.start]
    return found


def grouped_statistics(store: Store, job: Job, names: Collection[str], groups: Integers) -> dict[str, Floats]:
    """Each statistic summed as (groups, systems, fields), ready for `metric.score_sums`.

    `groups` has each segment's group, from 0, or -1 to leave it out. The sums are the same for any batch size.
    """
    # Fixed-point sums can pass 64 bits, so the two halves of each number are summed apart.
    halves: dict[str, Integers] = {}
    parts = [part for part, segments in enumerate(batch_segments(store, job)) if groups[segments].max() >= 0]
    for segments, statistics in batch_statistics(store, job, names, parts):
        codes = groups[segments]
        order = np.argsort(codes, kind="stable")[np.count_nonzero(codes < 0) :]
        present, starts = np.unique(codes[order], return_index=True)
        for name, values in statistics.items():
            if name not in halves:
                halves[name] = np.zeros((2, groups.max() + 1, *values.shape[1:]), np.int64)
            ordered = values[order]
            halves[name][0, present] += np.add.reduceat(ordered >> 32, starts)
            halves[name][1, present] += np.add.reduceat(ordered & 0xFFFFFFFF, starts)
    return {name: high * float(1 << 32) + low for name, (high, low) in halves.items()}

"""What a comparison draws, and the statistics of each: a job's segments or its documents."""

from collections.abc import Sequence

import numpy as np

from mtscore.analysis.measures import Measure, Statistics
from mtscore.corpus.feed import DOCUMENT
from mtscore.corpus.levels import Level
from mtscore.errors import InputError
from mtscore.jobs.comparing.sources import Guest
from mtscore.jobs.scoring.statistics import grouped_statistics, span_statistics
from mtscore.metrics.arrays import Integers
from mtscore.store.labels import read_labels
from mtscore.store.schema import Store
from mtscore.store.tables import Job


def read_documents(store: Store, job: Job, resample: str) -> Integers | None:
    """Each segment's document, from 0, or None if segments are drawn."""
    if resample == Level.SEGMENT:
        return None
    if not (documents := read_labels(store, job.id, DOCUMENT)):
        raise InputError(f"Job {job.id} has no documents to draw. Score with --documents FILE, or resample segments.")
    return documents.codes


def scored_statistics(
    store: Store, job: Job, guest: Guest | None, measures: Sequence[Measure], span: range, documents: Integers | None
) -> Statistics:
    """The computed metrics' statistics for a span of units. The guest's job may be cut into other batches."""
    if not (names := dict.fromkeys(measure.statistic for measure in measures if not measure.is_mean)):
        return {}

    def read(source: Job) -> Statistics:
        if documents is None:
            return span_statistics(store, source, names, span)
        inside = (documents >= span.start) & (documents < span.stop)
        return grouped_statistics(store, source, names, np.where(inside, documents - span.start, -1))

    own = read(job)
    if not guest:
        return own
    return {name: np.concatenate([own[name], values[:, [guest.place]]], 1) for name, values in read(guest.job).items()}

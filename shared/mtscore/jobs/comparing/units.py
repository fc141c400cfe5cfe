"""What a comparison draws, and the statistics of each: segments or documents, of a whole job or of one slice."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtscore.analysis.measures import Measure, Statistics
from mtscore.corpus.levels import Level
from mtscore.errors import InputError
from mtscore.jobs.comparing.sources import Guest
from mtscore.jobs.scoring.statistics import grouped_statistics, span_statistics
from mtscore.metrics.arrays import Integers
from mtscore.store.labels import DOCUMENT, read_labels
from mtscore.store.schema import Store
from mtscore.store.tables import Job


class Units(NamedTuple):
    codes: Integers
    """Each segment's unit, from 0, or -1 if it is left out."""
    are_all_segments: bool = False

    @property
    def size(self) -> int:
        return int(self.codes.max()) + 1

    def within(self, kept: NDArray[np.bool_]) -> "Units":
        """Numbered in order of appearance, as they would be in a job of these segments alone."""
        _, firsts, places = np.unique(self.codes[kept], return_index=True, return_inverse=True)
        codes = np.full(len(kept), -1)
        codes[kept] = np.argsort(np.argsort(firsts))[places]
        return Units(codes)


def read_units(store: Store, job: Job, resample: str) -> Units:
    if resample == Level.SEGMENT:
        return Units(np.arange(job.spec["segments"]), are_all_segments=True)
    if not (documents := read_labels(store, job.id, DOCUMENT)):
        raise InputError(f"Job {job.id} has no documents to draw. Score with --documents FILE, or resample segments.")
    return Units(documents.codes)


def scored_statistics(
    store: Store, job: Job, guest: Guest | None, measures: Sequence[Measure], units: Units, span: range
) -> Statistics:
    """The computed metrics' statistics for a span of units. The guest's job may be cut into other batches."""
    if not (names := dict.fromkeys(measure.statistic for measure in measures if not measure.is_mean)):
        return {}

    def read(source: Job) -> Statistics:
        if units.are_all_segments:
            return span_statistics(store, source, names, span)
        inside = (units.codes >= span.start) & (units.codes < span.stop)
        return grouped_statistics(store, source, names, np.where(inside, units.codes - span.start, -1))

    own = read(job)
    if not guest:
        return own
    return {name: np.concatenate([own[name], values[:, [guest.place]]], 1) for name, values in read(guest.job).items()}

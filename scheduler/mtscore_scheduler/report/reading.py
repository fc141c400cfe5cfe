"""Reading chosen segments of a job, a batch at a time."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mtscore.analysis.measures import Measure, Statistics
from mtscore.jobs.comparing.sources import Offer
from mtscore.jobs.scoring.statistics import batch_statistics
from mtscore.metrics.arrays import Floats, Integers
from mtscore.store.batches import batch_segments
from mtscore.store.corpus import read_text
from mtscore.store.schema import Store
from mtscore.store.tables import Job


class Texts(NamedTuple):
    """Each is a list of lines per file."""

    source: list[list[str]]
    references: list[list[str]]
    systems: list[list[str]]


class Reader:
    """Segments are counted from 0, and are asked for in rising order."""

    def __init__(self, store: Store, job: Job, offer: Offer) -> None:
        self.store, self.job, self.offer = store, job, offer
        self._batches = batch_segments(store, job)

    def _places(self, segments: Integers) -> dict[int, Integers]:
        """By batch, where in it these segments lie."""
        pieces = np.split(segments, np.searchsorted(segments, [batch.stop for batch in self._batches[:-1]]))
        return {part: piece - self._batches[part].start for part, piece in enumerate(pieces) if len(piece)}

    def texts(self, segments: Integers) -> Iterator[Texts]:
        for part, places in self._places(segments).items():
            wanted, roles = places.tolist(), (read_text(self.store, self.job, role, part) for role in Texts._fields)
            yield Texts(*([[lines[at] for at in wanted] for lines in files] for files in roles))

    def statistics(self, segments: Integers, measures: Sequence[Measure]) -> Iterator[Statistics]:
        places = self._places(segments)
        names = {measure.statistic for measure in measures if not measure.is_mean}
        stored = batch_statistics(self.store, self.job, names, places)
        for wanted, (batch, statistics) in zip(places.values(), stored, strict=True):
            found = {name: values[wanted].astype(np.float64) for name, values in statistics.items()}
            for name, scores in self.offer.given.items():
                some = scores[batch][wanted]
                found[name] = np.stack([np.nan_to_num(some), ~np.isnan(some)], axis=2)
            yield found

    def scores(self, segments: Integers, measures: Sequence[Measure]) -> Floats:
        """As (segments, measures, systems)."""
        return np.concatenate(
            [
                np.stack([measure.score_segments(found[measure.statistic]) for measure in measures], axis=1)
                for found in self.statistics(segments, measures)
            ]
        )

"""A comparison of one job's systems, checked and ready to run."""

from typing import Any

import numpy as np

from mtscore.analysis.design import Design
from mtscore.analysis.measures import MEAN_FIELDS, Statistics, lane_masks, mean_statistic
from mtscore.analysis.resampling import compare_spans
from mtscore.analysis.significance import Comparison
from mtscore.corpus.levels import Level
from mtscore.jobs.comparing.scopes import Scope
from mtscore.jobs.comparing.sources import Offer
from mtscore.jobs.comparing.units import read_documents, scored_statistics
from mtscore.jobs.embedded import usable_cores
from mtscore.metrics.arrays import Integers
from mtscore.store.schema import Store
from mtscore.store.summary import read_summary
from mtscore.store.tables import Job


class Plan:
    """`choices` are those of `Design.choose`."""

    def __init__(self, store: Store, job: Job, offer: Offer, resample: str = Level.SEGMENT, **choices: Any) -> None:
        self.store, self.job, self.offer = store, job, offer
        self._documents, segments = read_documents(store, job, resample), np.arange(job.spec["segments"])
        units = segments if self._documents is None else self._documents
        systems = read_summary(store, job.id).systems + ([offer.guest.name] if offer.guest else [])
        self.design = Design.choose(systems, int(units.max()) + 1, resample, **choices)
        self.whole = Scope(0, self.design, segments, units)
        self._lanes = {name: lane_masks(scores, self.design.pairs) for name, scores in offer.given.items()}
        first = self.scored_statistics(range(1))
        self.width = sum(values.size for values in first.values()) + MEAN_FIELDS * sum(map(len, self._lanes.values()))
        """The numbers that each unit has."""

    def scored_statistics(self, span: range, documents: Integers | None = None) -> Statistics:
        """Of a span of segments, or of these documents."""
        return scored_statistics(self.store, self.job, self.offer.guest, self.offer.measures, span, documents)

    def given_statistics(self, scope: Scope, span: range) -> Statistics:
        inside = (scope.units >= span.start) & (scope.units < span.stop)
        return {
            name: mean_statistic(self.offer.given[name][scope.segments[inside]], lanes, scope.units[inside], span)
            for name, lanes in self._lanes.items()
        }

    def run_here(self) -> Comparison:
        """The whole corpus's result, on this process's threads and without writing to the store."""

        def load(span: range) -> Statistics:
            return self.scored_statistics(span, self._documents) | self.given_statistics(self.whole, span)

        spans = self.whole.spans(self.width)
        return compare_spans(self.design, self.offer.measures, spans, load, min(usable_cores(), 4))

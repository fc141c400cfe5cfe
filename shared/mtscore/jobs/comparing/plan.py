"""A comparison of one job's systems, checked and ready to run."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from mtscore.analysis.design import Design, spans_of
from mtscore.analysis.measures import MEAN_FIELDS, Statistics, lane_masks, mean_statistic
from mtscore.analysis.resampling import compare_spans
from mtscore.analysis.significance import Comparison
from mtscore.corpus.levels import Level
from mtscore.jobs.comparing.sources import Offer
from mtscore.jobs.comparing.units import Units, read_units, scored_statistics
from mtscore.jobs.embedded import usable_cores
from mtscore.store.labels import Labels
from mtscore.store.schema import Store
from mtscore.store.summary import read_summary
from mtscore.store.tables import Job


class Plan:
    """`choices` are those of `Design.choose`."""

    def __init__(self, store: Store, job: Job, offer: Offer, resample: str = Level.SEGMENT, **choices: Any) -> None:
        self.store, self.job, self.offer = store, job, offer
        self._units = read_units(store, job, resample)
        systems = read_summary(store, job.id).systems + ([offer.guest.name] if offer.guest else [])
        self.design = Design.choose(systems, self._units.size, resample, **choices)
        self._lanes = {name: lane_masks(scores, self.design.pairs) for name, scores in offer.given.items()}
        first = self._scored_statistics(read_units(store, job, Level.SEGMENT), range(1))
        self.width = sum(values.size for values in first.values()) + MEAN_FIELDS * sum(map(len, self._lanes.values()))
        """The numbers that each unit has."""

    def scopes(self, labels: Labels | None) -> Iterator[tuple[Design, Units]]:
        """The whole corpus, and then each slice."""
        yield self.design, self._units
        if not labels:
            return
        for code in range(len(labels.names)):
            units = self._units.within(labels.codes == code)
            yield replace(self.design, units=units.size), units

    def spans(self, design: Design) -> list[range]:
        return [span for stretch in design.stretches for span in spans_of(stretch, self.width)]

    def _scored_statistics(self, units: Units, span: range) -> Statistics:
        return scored_statistics(self.store, self.job, self.offer.guest, self.offer.measures, units, span)

    def given_statistics(self, units: Units, span: range) -> Statistics:
        given = self.offer.given
        return {name: mean_statistic(given[name], lanes, units.codes, span) for name, lanes in self._lanes.items()}

    def run_here(self) -> Comparison:
        """The whole corpus's result, on this process's threads and without writing to the store."""

        def load(span: range) -> Statistics:
            return self._scored_statistics(self._units, span) | self.given_statistics(self._units, span)

        return compare_spans(self.design, self.offer.measures, self.spans(self.design), load, min(usable_cores(), 4))

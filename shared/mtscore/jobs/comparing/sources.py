"""Everything that a scoring job can be compared by: its metrics, imported scores and human judgments."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mtscore.analysis.design import Design, spans_of
from mtscore.analysis.measures import MEAN_FIELDS, Measure, Statistics, lane_masks, mean_statistic
from mtscore.analysis.resampling import compare_spans
from mtscore.analysis.significance import Comparison
from mtscore.corpus.levels import Level
from mtscore.errors import InputError, unknown_name
from mtscore.jobs.embedded import usable_cores
from mtscore.jobs.scoring.statistics import grouped_statistics, span_statistics
from mtscore.jobs.scoring.steps import settings_of
from mtscore.metrics.arrays import Floats, Integers
from mtscore.store.judgments import read_judgments
from mtscore.store.labels import DOCUMENT, read_labels
from mtscore.store.schema import Store
from mtscore.store.segment_scores import read_segment_scores
from mtscore.store.summary import read_summary
from mtscore.store.tables import Job


@dataclass(frozen=True)
class Offer:
    """A job's measures, or some of them."""

    measures: list[Measure]
    signatures: dict[str, str]
    given: dict[str, Floats]
    """The imported and human scores, by statistic, as (segments, systems)."""


def measures_of(job: Job, directions: dict[str, bool]) -> list[Measure]:
    """From each measure's name and whether higher is better."""
    options, metrics = settings_of(job)
    scored = {metric.name: Measure.of_metric(metric, options) for metric in metrics}
    return [scored.get(name) or Measure.of_scores(name, higher) for name, higher in directions.items()]


def read_offer(store: Store, job: Job, names: Sequence[str] | None = None) -> Offer:
    """The measures of these names, which may be separated by commas, or else all."""
    metrics = read_summary(store, job.id).metrics
    directions = {name: metric.higher_is_better for name, metric in metrics.items()}
    signatures = {name: metric.signature for name, metric in metrics.items()}
    human = "human*" if "human" in metrics else "human"  # No imported metric can have the first name.
    if judgments := read_judgments(store, job):
        directions[human], signatures[human] = True, f"{human}|{judgments.kind}"
    wanted = dict.fromkeys(",".join(names).lower().replace(",", " ").split() or [""] if names else directions)
    for name in wanted:
        if name not in directions:
            raise InputError(unknown_name("metric", name, directions))
    measures = measures_of(job, {name: directions[name] for name in wanted})
    given = {
        measure.statistic: judgments.scores
        if judgments and measure.name == human
        else read_segment_scores(store, job, [measure.name])[measure.name]
        for measure in measures
        if measure.is_mean
    }
    return Offer(measures, {name: signatures[name] for name in wanted}, given)


def unit_codes(store: Store, job: Job, resample: str) -> Integers:
    """Each segment's unit, from 0."""
    if resample == Level.SEGMENT:
        return np.arange(job.spec["segments"])
    if not (documents := read_labels(store, job.id, DOCUMENT)):
        raise InputError(f"Job {job.id} has no documents to draw. Score with --documents FILE, or resample segments.")
    return documents.codes


def scored_statistics(
    store: Store, job: Job, measures: Sequence[Measure], span: range, codes: Integers | None
) -> Statistics:
    """The built-in metrics' statistics for a span of units. Without `codes`, the units are the segments."""
    if not (names := dict.fromkeys(measure.statistic for measure in measures if not measure.is_mean)):
        return {}
    if codes is None:
        return span_statistics(store, job, names, span)
    return grouped_statistics(
        store, job, names, np.where((codes >= span.start) & (codes < span.stop), codes - span.start, -1)
    )


class Plan:
    """A comparison of one job's systems, checked and ready to run. `choices` are those of `Design.choose`."""

    def __init__(self, store: Store, job: Job, offer: Offer, resample: str = Level.SEGMENT, **choices: Any) -> None:
        self.store, self.job, self.offer = store, job, offer
        self._codes = unit_codes(store, job, resample)
        self.design = Design.choose(
            read_summary(store, job.id).systems, int(self._codes.max()) + 1, resample, **choices
        )
        self._lanes = {name: lane_masks(scores, self.design.pairs) for name, scores in offer.given.items()}
        first = scored_statistics(store, job, offer.measures, range(1), None)
        self.width = sum(values.size for values in first.values()) + MEAN_FIELDS * sum(map(len, self._lanes.values()))
        """The numbers that each unit has."""
        self.spans = [span for stretch in self.design.stretches for span in spans_of(stretch, self.width)]

    def given_statistics(self, span: range) -> Statistics:
        given = self.offer.given
        return {name: mean_statistic(given[name], lanes, self._codes, span) for name, lanes in self._lanes.items()}

    def run_here(self) -> Comparison:
        """The job's result, on this process's threads and without writing to the store."""
        codes = None if self.design.resample == Level.SEGMENT else self._codes

        def load(span: range) -> Statistics:
            return scored_statistics(self.store, self.job, self.offer.measures, span, codes) | self.given_statistics(
                span
            )

        return compare_spans(self.design, self.offer.measures, self.spans, load, min(usable_cores(), 4))

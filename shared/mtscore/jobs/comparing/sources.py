"""Everything that a scoring job can be compared by: its metrics, imported scores and human judgments."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mtscore.analysis.choices import choose_names
from mtscore.analysis.measures import Measure
from mtscore.jobs.scoring.settings import settings_of
from mtscore.metrics.arrays import Floats
from mtscore.store.judgments import read_judgments
from mtscore.store.schema import Store
from mtscore.store.segment_scores import read_segment_scores
from mtscore.store.summary import read_summary
from mtscore.store.tables import Job


class Guest(NamedTuple):
    """A system of another job, which is compared as one more after the job's own."""

    job: Job
    place: int
    name: str
    """As JOB:SYSTEM."""


@dataclass(frozen=True)
class Offer:
    """A job's measures, or some of them."""

    measures: list[Measure]
    signatures: dict[str, str]
    given: dict[str, Floats]
    """The imported and human scores, by statistic, as (segments, systems)."""
    guest: Guest | None = None


def measures_of(job: Job, directions: dict[str, bool]) -> list[Measure]:
    """From each measure's name and whether higher is better."""
    options, metrics = settings_of(job)
    scored = {metric.name: Measure.of_metric(metric, options) for metric in metrics}
    return [scored.get(name) or Measure.of_scores(name, higher) for name, higher in directions.items()]


def read_offer(store: Store, job: Job, names: Sequence[str] | None = None, needed: Sequence[str] = ()) -> Offer:
    """The measures of these names, which may be separated by commas, or else all; and in any case those `needed`."""
    metrics = read_summary(store, job.id).metrics
    directions = {name: metric.higher_is_better for name, metric in metrics.items()}
    signatures = {name: metric.signature for name, metric in metrics.items()}
    human = "human*" if "human" in metrics else "human"  # No imported metric can have the first name.
    if judgments := read_judgments(store, job):
        directions[human], signatures[human] = True, f"{human}|{judgments.kind}"
    wanted = choose_names([*(names or directions), *needed], directions)
    measures = measures_of(job, {name: directions[name] for name in wanted})
    given = {
        measure.statistic: judgments.scores
        if judgments and measure.name == human
        else read_segment_scores(store, job, [measure.name])[measure.name]
        for measure in measures
        if measure.is_mean
    }
    return Offer(measures, {name: signatures[name] for name in wanted}, given)

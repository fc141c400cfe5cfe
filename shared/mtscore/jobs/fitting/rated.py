"""A scoring job's judgments and scores as the arrays that fitting and evaluating take."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mtscore.combination import MetricScores, RatedSet
from mtscore.combination.features import Doubles
from mtscore.corpus.levels import Level
from mtscore.errors import InputError, unknown_name
from mtscore.store.judgments import average, read_judgments
from mtscore.store.labels import Labels, read_labels
from mtscore.store.schema import Store
from mtscore.store.segment_scores import Scores, read_segment_scores
from mtscore.store.summary import read_summary
from mtscore.store.tables import Job


@dataclass(frozen=True)
class RatedJob:
    rated: RatedSet
    """With every metric that has a score for each rated output."""
    level: Level
    gaps: dict[str, str]
    """For each other metric of the job, a sentence on what it lacks."""


def load_rated(store: Store, job: Job, level: Level | None = None, needed: Sequence[str] = ()) -> RatedJob:
    """By default at the level of the judgments. A `needed` metric that is absent or has gaps is refused."""
    summary = read_summary(store, job.id)
    for name in needed:
        if name not in summary.metrics:
            raise InputError(
                f"Job {job.id}: {unknown_name('metric', name, summary.metrics)} "
                "To have another, score with it or use `mtscore import-scores`."
            )
    if not (judgments := read_judgments(store, job)):
        raise InputError(f"Job {job.id} has no human judgments. Attach them with: mtscore judge {job.id} FILE")
    level, labels = level or Level(judgments.kind.level), read_labels(store, job.id)
    if level == Level.SEGMENT:
        if judgments.kind.level != level:
            raise InputError(f"Job {job.id} has judgments of whole documents only. Use --level document.")
        human, scores = judgments.scores, read_segment_scores(store, job, list(summary.metrics))
        documents = [labels.names[code] for code in labels.codes.tolist()] if labels else None
    elif labels:
        human, documents = _document_means(judgments.scores, labels), labels.names
        scores = _document_scores(store, job, list(summary.metrics), labels)
    else:
        raise InputError(
            f"Job {job.id} has no documents. Score with --documents, or use --level segment if each line is one."
        )
    complete, gaps = {}, {}
    for name, metric in summary.metrics.items():
        if len(missing := np.argwhere(np.isnan(scores[name]) & ~np.isnan(human))):
            unit, system = missing[0]
            place = f"document {documents[unit]!r}" if documents and level == Level.DOCUMENT else f"segment {unit + 1}"
            gaps[name] = (
                f"{name} has no score for {len(missing):,} of job {job.id}'s rated outputs, "
                f"such as {place} of {summary.systems[system]}."
            )
            if name in needed:
                raise InputError(f"{gaps[name]} Add them with `mtscore import-scores`.")
        else:
            complete[name] = MetricScores(scores[name], metric.higher_is_better, metric.bounded, metric.signature)
    return RatedJob(RatedSet(human, complete, documents), level, gaps)


def _document_means(values: Doubles, labels: Labels) -> Doubles:
    shape = len(labels.names), values.shape[1]
    segment, system = np.nonzero(~np.isnan(values))
    outputs = labels.codes[segment] * shape[1] + system
    return average(values[segment, system], outputs, shape[0] * shape[1]).reshape(shape)


def _document_scores(store: Store, job: Job, names: list[str], labels: Labels) -> Scores:
    """A built-in metric scores a document's summed statistics. Any other is the mean of its segments."""
    # These load every metric's kernels, which segment level does not need.
    from mtscore.jobs.scoring.statistics import grouped_statistics
    from mtscore.jobs.scoring.steps import settings_of

    options, metrics = settings_of(job)
    sums = grouped_statistics(store, job, {metric.statistic.name for metric in metrics}, labels.codes)
    scores = {metric.name: metric.score_sums(sums[metric.statistic.name], options) for metric in metrics}
    outside = [name for name in names if name not in scores]
    means = {name: _document_means(values, labels) for name, values in read_segment_scores(store, job, outside).items()}
    return scores | means

"""A scoring job's judgments and scores as the arrays that fitting and evaluating take."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mtscore.combination import MetricScores, RatedSet
from mtscore.combination.features import Doubles
from mtscore.corpus.levels import Level
from mtscore.errors import InputError, unknown_name
from mtscore.store.corpus import line_numbers
from mtscore.store.judgments import read_judgments
from mtscore.store.labels import Labels, read_labels
from mtscore.store.schema import Store
from mtscore.store.segment_scores import Scores, read_segment_scores
from mtscore.store.summary import read_summary
from mtscore.store.tables import Job

_DECIMALS = 9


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
        human, scores = _by_document(store, job, list(summary.metrics), judgments.scores, labels)
        documents = labels.names
    else:
        raise InputError(
            f"Job {job.id} has no documents. Score with --documents, or use --level segment if each line is one."
        )
    complete, gaps = {}, {}
    for name, metric in summary.metrics.items():
        if len(missing := np.argwhere(np.isnan(scores[name]) & ~np.isnan(human))):
            unit, system = missing[0]
            if documents and level == Level.DOCUMENT:
                place = f"document {documents[unit]!r}"
            else:
                place = f"segment {line_numbers(store, job)[unit]}"
            gaps[name] = (
                f"{name} has no score for {len(missing):,} of job {job.id}'s rated outputs, "
                f"such as {place} of {summary.systems[system]}."
            )
            if name in needed:
                raise InputError(f"{gaps[name]} Add them with `mtscore import-scores`.")
        else:
            complete[name] = MetricScores(scores[name], metric.higher_is_better, metric.bounded, metric.signature)
    return RatedJob(RatedSet(human, complete, documents), level, gaps)


def _by_document(store: Store, job: Job, names: list[str], human: Doubles, labels: Labels) -> tuple[Doubles, Scores]:
    """Means are rounded, so that those which are equal on paper tie."""
    # This loads every metric's kernels, which segment level does not need.
    from mtscore.jobs.scoring.slices import slice_means, slice_scores

    scores = slice_scores(store, job, names, labels)
    means = {name: values.round(_DECIMALS) for name, values in scores.items() if name not in job.spec["signatures"]}
    return slice_means(human, labels).round(_DECIMALS), scores | means

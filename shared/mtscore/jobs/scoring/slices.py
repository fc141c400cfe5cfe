"""Corpus scores of the segments that share a label, such as a domain or a document."""

from collections.abc import Sequence

import numpy as np

from mtscore.jobs.scoring.settings import settings_of
from mtscore.jobs.scoring.statistics import grouped_statistics
from mtscore.store.labels import Labels
from mtscore.store.schema import Store
from mtscore.store.segment_scores import Array, Scores, read_segment_scores
from mtscore.store.tables import Job


def slice_scores(store: Store, job: Job, names: Sequence[str], labels: Labels) -> Scores:
    """By metric, as (slices, systems).

    A computed metric scores the slice's summed statistics. An imported one or a combination is the mean of the
    segments that have a score, or NaN if none has.
    """
    options, metrics = settings_of(job)
    metrics = [metric for metric in metrics if metric.name in names]
    sums = grouped_statistics(store, job, {each.statistic.name for each in metrics}, labels.codes) if metrics else {}
    scores = {metric.name: metric.score_sums(sums[metric.statistic.name], options) for metric in metrics}
    for name in names:
        if name not in scores:
            scores[name] = slice_means(read_segment_scores(store, job, [name])[name], labels)
    return {name: scores[name] for name in names}


def slice_means(values: Array, labels: Labels) -> Array:
    """From (segments, systems) to (slices, systems), passing over NaN."""
    shape = len(labels.names), values.shape[1]
    segment, system = np.nonzero(~np.isnan(values))
    outputs, size = labels.codes[segment] * shape[1] + system, shape[0] * shape[1]
    with np.errstate(invalid="ignore"):
        means = np.bincount(outputs, values[segment, system], size) / np.bincount(outputs, minlength=size)
    return means.reshape(shape)

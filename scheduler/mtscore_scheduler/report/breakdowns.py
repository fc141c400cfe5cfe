"""Scores cut three ways: by value, by sentence length and by a label such as the document."""

from typing import Any

import numpy as np

from mtscore.analysis.measures import Statistics, lane_masks, mean_statistic
from mtscore.jobs.scoring.statistics import grouped_statistics
from mtscore.metrics.arrays import Floats, Integers
from mtscore.store.labels import Labels
from mtscore_scheduler.report.figures import rounded
from mtscore_scheduler.report.reading import Reader

_BINS = 25
_LENGTH_GROUPS = 8
_SEGMENTS_PER_LENGTH_GROUP = 8
_MOST_LABELS = 400
_MOST_LABEL_SCORES = 200_000
_LONGEST_NAME = 200


def distribution(scores: Floats, decimals: int) -> dict[str, Any]:
    """Per system, a histogram and the quartiles. The outer bins take in the rare extremes, as of an error rate."""
    known = scores[~np.isnan(scores)]
    low, high = np.quantile(known, [0.002, 0.995]).tolist() if len(known) else (0, 1)
    high = high if high > low else low + 1
    systems = [
        {
            "bins": np.histogram(own.clip(low, high), _BINS, (low, high))[0].tolist(),
            "quartiles": rounded(np.quantile(own, [0.25, 0.5, 0.75]), decimals),
        }
        if len(own := column[~np.isnan(column)])
        else None
        for column in scores.T
    ]
    return {"low": low, "high": high, "systems": systems}


def _scored(reader: Reader, sums: Statistics, decimals: dict[str, int]) -> dict[str, Any]:
    return {each.name: rounded(each.score(sums[each.statistic]), decimals[each.name]) for each in reader.offer.measures}


def by_length(reader: Reader, sample: Integers, lengths: Integers, decimals: dict[str, int]) -> dict[str, Any]:
    """Corpus scores of groups of about equal size."""
    count = min(max(len(lengths) // _SEGMENTS_PER_LENGTH_GROUP, 1), _LENGTH_GROUPS)
    longest = np.unique(np.quantile(lengths, np.arange(1, count + 1) / count, method="lower"))
    members = np.searchsorted(longest, lengths) == np.arange(len(longest))[:, None]
    sums: Statistics = {}
    done = 0
    for statistics in reader.statistics(sample, reader.offer.measures):
        weights = members[:, done:][:, : len(next(iter(statistics.values())))]
        sums = {name: sums.get(name, 0) + np.tensordot(weights, values, 1) for name, values in statistics.items()}
        done += weights.shape[1]
    ranges = [[int(lengths[group].min()), int(lengths[group].max())] for group in members]
    return {"ranges": ranges, "sizes": members.sum(axis=1).tolist(), "scores": _scored(reader, sums, decimals)}


def by_label(reader: Reader, labels: Labels, decimals: dict[str, int], random: np.random.Generator) -> dict[str, Any]:
    """Corpus scores of each document or slice, or of a random sample of them."""
    systems, measures = reader.job.spec["systems"], reader.offer.measures
    count = min(len(labels.names), _MOST_LABELS, _MOST_LABEL_SCORES // systems // len(measures) + 1)
    chosen = np.sort(random.choice(len(labels.names), count, replace=False))
    place = np.full(len(labels.names), -1)
    place[chosen] = np.arange(count)
    groups = place[labels.codes]
    sums = grouped_statistics(
        reader.store, reader.job, {each.statistic for each in measures if not each.is_mean}, groups
    )
    for name, scores in reader.offer.given.items():
        sums[name] = mean_statistic(scores, lane_masks(scores, np.empty((0, 2), np.int64)), groups, range(count))
    return {
        "key": labels.key,
        "total": len(labels.names),
        "names": [labels.names[at][:_LONGEST_NAME] for at in chosen],
        "sizes": labels.sizes[chosen].tolist(),
        "scores": _scored(reader, sums, decimals),
    }

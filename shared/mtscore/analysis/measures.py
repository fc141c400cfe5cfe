"""What gets resampled: statistics that add up over units, and the scores that their sums give.

A statistic is an array of (units, lanes, fields). The first lanes are the systems. Where systems were scored on
different segments, each pair has two more lanes, which hold only the segments that both have.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from mtscore.metrics.arrays import Floats, Integers
from mtscore.metrics.metric import Metric
from mtscore.metrics.options import Options

Statistics = dict[str, Floats]
MEAN_FIELDS = 3


@dataclass(frozen=True)
class Measure:
    name: str
    statistic: str
    score: Callable[[Floats], Floats]
    """From sums, with the fields on the last axis."""
    score_segments: Callable[[Floats], Floats]
    higher_is_better: bool
    is_mean: bool = False
    """Whether it averages given scores. Its fields are then their sum, their number, and the units with any."""

    @classmethod
    def of_metric(cls, metric: Metric, options: Options) -> "Measure":
        sums, segments = (partial(score, options=options) for score in (metric.score_sums, metric.score_segments))
        return cls(metric.name, metric.statistic.name, sums, segments, metric.higher_is_better)

    @classmethod
    def of_scores(cls, name: str, higher_is_better: bool) -> "Measure":
        return cls(name, f"mean of {name}", _mean, _mean, higher_is_better, is_mean=True)


def _mean(sums: Floats) -> Floats:
    means = np.full(sums.shape[:-1], np.nan)
    np.divide(sums[..., 0], sums[..., 1], out=means, where=sums[..., 1] > 0)
    return means


def pair_lanes(lanes: int, systems: int, pairs: Integers) -> Integers:
    """The two lanes that each pair is compared on."""
    return pairs if lanes == systems else np.arange(systems, lanes).reshape(-1, 2)


def lane_masks(scores: Floats, pairs: Integers) -> Integers:
    """For each lane of (segments, systems) scores: the system that it holds, and one that must be scored too."""
    own, missing = np.repeat(np.arange(scores.shape[1]), 2).reshape(-1, 2), np.isnan(scores)
    if (missing == missing[:, :1]).all():
        return own
    return np.concatenate([own, np.stack([pairs, pairs[:, ::-1]], axis=1).reshape(-1, 2)])


def mean_statistic(scores: Floats, lanes: Integers, units: Integers, span: range) -> Floats:
    """The statistic of a span of units, from (segments, systems) scores, their `lane_masks` and each segment's unit."""
    inside = (units >= span.start) & (units < span.stop)
    columns, places = scores[inside].T.copy(), units[inside] - span.start
    statistic = np.empty((len(span), len(lanes), MEAN_FIELDS))
    for lane, (system, partner) in enumerate(lanes):
        known = ~np.isnan(columns[system] + columns[partner])
        statistic[:, lane, 0] = np.bincount(places[known], columns[system, known], len(span))
        statistic[:, lane, 1] = np.bincount(places[known], minlength=len(span))
    statistic[:, :, 2] = statistic[:, :, 1] > 0
    return statistic

"""Metric scores as features: on one scale, higher being better, in whole millionths."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mtscore.errors import InputError, unknown_name

Doubles = NDArray[np.float64]
Integers = NDArray[np.int64]
Mask = NDArray[np.bool_]

MILLION = 1_000_000
# Keeps a weighted sum of eight features within 64 bits.
_LARGEST_FEATURE = 1e7


@dataclass(frozen=True)
class MetricScores:
    """A metric's scores and how to read them. A bounded metric is a percentage; any other is min–max scaled."""

    values: Doubles
    higher_is_better: bool = True
    bounded: bool = False
    signature: str = ""


def as_numbers(values: ArrayLike, what: str) -> Doubles:
    try:
        return np.asarray(values, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} are not an array of numbers ({error}). Use NaN for a missing score.") from error


def as_metric_scores(name: str, given: MetricScores | ArrayLike) -> MetricScores:
    """A plain array takes the direction and range of the built-in metric of its name."""
    if isinstance(given, MetricScores):
        return replace(given, values=as_numbers(given.values, f"The {name} scores"))
    from mtscore.metrics.registry import METRICS  # Loads every metric's kernels, which a stored fit does not need.

    if name not in METRICS:
        raise InputError(f"{unknown_name('metric', name, METRICS)} Give an outside metric as MetricScores.")
    metric = METRICS[name]
    return MetricScores(as_numbers(given, f"The {name} scores"), metric.higher_is_better, metric.bounded)


@dataclass(frozen=True)
class Scaling:
    """Maps a metric's `low` and `high` to 0 and 1, or to 1 and 0 if lower is better."""

    metric: str
    low: float
    high: float
    higher_is_better: bool
    signatures: tuple[str, ...]
    """Of the scores that it was made from: several, if language pairs were pooled."""

    def __post_init__(self) -> None:
        if not 0 < self.high - self.low < math.inf:
            raise InputError(f"{self.metric} is scaled from {self.low} to {self.high}. Give a finite, rising range.")

    @classmethod
    def over(cls, metric: str, jobs: Sequence[MetricScores]) -> "Scaling":
        if len({(job.higher_is_better, job.bounded) for job in jobs}) > 1:
            raise InputError(f"The jobs disagree on the direction or range of {metric}. Give it alike in each.")
        low, high = 0.0, 100.0
        if not jobs[0].bounded:
            values = np.concatenate([job.values[np.isfinite(job.values)] for job in jobs])
            low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)
            if high == low:
                high = low + max(1.0, abs(low))
        signatures = tuple(sorted({job.signature for job in jobs} - {""}))
        return cls(metric, low, high, jobs[0].higher_is_better, signatures)

    def features(self, values: Doubles) -> Integers:
        """In millionths. A missing score gives 0, for the caller to mask."""
        scaled = (values - self.low) / (self.high - self.low)
        scaled = np.where(np.isfinite(values), scaled if self.higher_is_better else 1 - scaled, 0)
        if np.abs(scaled).max(initial=0) > _LARGEST_FEATURE:
            raise InputError(
                f"A {self.metric} score is far outside {self.low:g} to {self.high:g}. Check the scores and their range."
            )
        features: Integers = np.rint(scaled * MILLION).astype(np.int64)
        return features

"""What the paper reads off its icon graphs: the best, worst and outlying sentences, and groups of like quality."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from mtscore.metrics.arrays import Floats, Integers

_GROUPS = 5
_TYPICAL = 5
_OUTLIER_P = 0.001


@dataclass(frozen=True)
class Sentence:
    segment: int
    """From 1."""
    quality: float
    """The mean of its standard scores, with error rates reversed. The average sentence has 0."""
    distance: float
    """Mahalanobis': how far its scores lie from the usual pattern."""
    scores: dict[str, float]


@dataclass(frozen=True)
class Group:
    size: int
    quality: tuple[float, float]
    """The lowest and the highest."""
    means: dict[str, float]
    typical: list[int]
    """The segments nearest to its middle."""


@dataclass(frozen=True)
class Sentences:
    best: list[Sentence]
    worst: list[Sentence]
    outliers: list[Sentence]
    """The furthest first."""
    outlier_count: int
    groups: list[Group]
    """The best first."""


def _lowest(values: Floats, count: int) -> Integers:
    """The places of the lowest values. The earlier wins a tie."""
    count = min(count, len(values))
    candidates = np.flatnonzero(values <= np.partition(values, count - 1)[count - 1])
    return candidates[np.argsort(values[candidates], kind="stable")[:count]]


def _group_of(quality: Floats) -> Integers:
    """Lloyd's k-means in one dimension, from equal shares. Sorted, a step needs only running sums."""
    ordered = np.sort(quality)
    running = np.concatenate([[0], ordered.cumsum()])
    centres = np.unique(np.quantile(ordered, (np.arange(_GROUPS) + 0.5) / _GROUPS))
    for _ in range(300):
        borders = (centres[1:] + centres[:-1]) / 2
        cuts = np.unique([0, *np.searchsorted(ordered, borders, "right"), len(ordered)])
        previous, centres = centres, np.diff(running[cuts]) / np.diff(cuts)
        if np.array_equal(previous, centres):
            break
    return np.searchsorted(borders, quality)


def survey_sentences(names: Sequence[str], scores: Floats, signs: Floats, segments: Integers, listed: int) -> Sentences:
    """`scores` is (segments, metrics), and no metric is constant. `signs` has -1 where lower is better."""
    standard = scores - scores.mean(axis=0)
    standard *= signs / standard.std(axis=0)
    quality = standard.mean(axis=1)
    variances, axes = np.linalg.eigh(standard.T @ standard / len(scores))
    kept = variances > 1e-9
    whitened = standard @ (axes[:, kept] / np.sqrt(variances[kept]))
    squared = np.einsum("ij,ij->i", whitened, whitened)
    outliers = int(np.count_nonzero(squared > special.chdtri(kept.sum(), _OUTLIER_P)))

    def named(values: Floats) -> dict[str, float]:
        return dict(zip(names, values.tolist(), strict=True))

    def lowest(values: Floats) -> list[Sentence]:
        return [
            Sentence(int(segments[at]), float(quality[at]), float(squared[at] ** 0.5), named(scores[at]))
            for at in _lowest(values, listed)
        ]

    groups, group_of = [], _group_of(quality)
    for group in np.flatnonzero(np.bincount(group_of))[::-1]:
        members = np.flatnonzero(group_of == group)
        own = quality[members]
        typical = segments[members[_lowest(abs(own - own.mean()), _TYPICAL)]].tolist()
        groups.append(Group(len(own), (float(own.min()), float(own.max())), named(scores[members].mean(0)), typical))
    return Sentences(lowest(-quality), lowest(quality), lowest(-squared)[:outliers], outliers, groups)

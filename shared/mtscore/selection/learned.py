"""Selectors that add things up: the learned one, and a fitted combination of metrics."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mtscore.combination import Combination
from mtscore.combination.features import Doubles
from mtscore.errors import InputError
from mtscore.selection.candidates import Candidates
from mtscore.selection.picks import Picks
from mtscore.selection.selector import Selector

LENGTH_FEATURES = ("longer", "shorter")
# Past this the logistic curve is flat in floating point, and outputs would tie.
_LARGEST_SUM = 30.0


def features(candidates: Candidates, metrics: Sequence[str], *, lengths: bool) -> Iterator[Doubles]:
    """Each metric's merit, and then how far each output is longer and shorter than the segment's median."""
    yield from map(candidates.merit, metrics)
    if lengths:
        if candidates.lengths is None:
            raise InputError("A learned selector weighs the outputs' lengths and systems. Give it the outputs.")
        ordered = np.sort(candidates.lengths, axis=1)
        last = np.count_nonzero(~np.isnan(ordered), axis=1, keepdims=True) - 1
        median = (np.take_along_axis(ordered, last // 2, 1) + np.take_along_axis(ordered, (last + 1) // 2, 1)) / 2
        excess = np.log((candidates.lengths + 1) / (median + 1))
        yield from (np.clip(excess, 0, 1), np.clip(-excess, 0, 1))


def centred(values: Doubles) -> Doubles:
    """Less the mean of their row. A missing value is taken to be that mean."""
    known = np.isfinite(values)
    filled = np.where(known, values, 0)
    return np.where(known, filled - filled.sum(axis=1, keepdims=True) / known.sum(axis=1, keepdims=True).clip(1), 0)


@dataclass(frozen=True)
class Learned(Selector):
    """An output's merit is 100 × the logistic of its system's prior plus its weighted, centred features."""

    priors: dict[str, float]
    """By system name. One that was not trained on gets 0, the average."""
    weights: dict[str, float]
    """By metric, for a point of its merit."""
    length_weights: tuple[float, float] | None = None
    name: str = "learned"

    @property
    def metrics(self) -> list[str]:
        return list(self.weights)

    def describe(self) -> list[str]:
        priors = sorted(self.priors.items(), key=lambda prior: -prior[1])
        lengths = zip(LENGTH_FEATURES, self.length_weights or (), strict=False)
        groups = {"prior": priors, "per point gained in": self.weights.items(), "per log ratio": lengths}
        return [f"{weight:+.4f}  {kind} {name}" for kind, terms in groups.items() for name, weight in terms]

    def _choose(self, candidates: Candidates) -> Picks:
        total = np.zeros(candidates.shape) + [self.priors.get(system, 0) for system in candidates.systems]
        weights = [*self.weights.values(), *(self.length_weights or ())]
        values = features(candidates, self.metrics, lengths=bool(self.length_weights))
        for weight, feature in zip(weights, values, strict=True):
            total += weight * centred(feature)
        merit = 100 / (1 + np.exp(-total.clip(-_LARGEST_SUM, _LARGEST_SUM)))
        return Picks.by(np.where(candidates.present, merit, np.nan), [self.name])


@dataclass(frozen=True)
class Weighted(Selector):
    combination: Combination

    @property
    def metrics(self) -> list[str]:
        return self.combination.metrics

    def describe(self) -> list[str]:
        """Of metrics scaled from 0 to 1, as in 0.77 bleu + 0.03 (1 - wer)."""
        names = [each.metric if each.higher_is_better else f"(1 - {each.metric})" for each in self.combination.scalings]
        return [" + ".join(f"{weight:g} {name}" for weight, name in zip(self.combination.weights, names, strict=True))]

    def _choose(self, candidates: Candidates) -> Picks:
        return Picks.by(self.combination.apply(candidates.scores), self.describe())

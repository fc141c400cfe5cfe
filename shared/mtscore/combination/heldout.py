"""Whether fitted weights beat the best single metric on data that neither was chosen on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mtscore.combination.features import Integers
from mtscore.combination.grid import GridPoint
from mtscore.combination.inequalities import Inequalities

_RESAMPLES = 1000
ENOUGH_DOCUMENTS = 20
"""An interval from fewer than this is too narrow, so units stand in for them."""


@dataclass(frozen=True)
class HeldOut:
    """Pairwise accuracies over all folds, a metric tie counting half."""

    accuracy: float
    best_single: float
    best_single_metrics: tuple[str, ...]
    """The metric that each fold's training data chose."""
    interval: tuple[float, float]
    """The 95% bootstrap interval of accuracy less best_single."""

    @property
    def verdict(self) -> str:
        rival = f"the best single metric ({' or '.join(dict.fromkeys(self.best_single_metrics))})"
        low, high = self.interval
        if low > 0:
            finding = f"Combining helped: the weights beat {rival}"
        elif high < 0:
            finding = f"Combining hurt: the weights did worse than {rival}"
        elif self.accuracy > self.best_single:
            finding = f"Combining did not clearly help: the weights' lead over {rival} is within chance"
        else:
            finding = f"Combining did not help: the weights did not beat {rival}"
        return (
            f"{finding} on held-out data, {self.accuracy:.3f} against {self.best_single:.3f} "
            f"(95% interval of the difference {low:+.3f} to {high:+.3f})."
        )


def judge_held_out(inequalities: Inequalities, fold_points: Sequence[GridPoint], seed: int) -> HeldOut:
    folds = inequalities.folds
    # The sign of a difference is 1 for agreement, 0 for a tie and -1 otherwise, so accuracy is (1 + its mean) / 2.
    signs = np.sign(inequalities.differences, out=np.empty(inequalities.differences.shape, np.int8), casting="unsafe")
    combined, single = np.zeros((2, len(folds)), np.int64)
    chosen = []
    for fold, point in enumerate(fold_points):
        held = folds == fold
        metric = int(signs[~held].sum(axis=0).argmax())
        chosen.append(inequalities.scalings[metric].metric)
        combined[held] = np.sign(inequalities.differences[held] @ np.array(point.steps))
        single[held] = signs[held, metric]
    groups = inequalities.unit_groups[inequalities.units]
    clusters = groups if len(np.unique(groups)) >= ENOUGH_DOCUMENTS else inequalities.units
    interval = _bootstrap(combined - single, clusters, seed)
    return HeldOut(float(1 + combined.mean()) / 2, float(1 + single.mean()) / 2, tuple(chosen), interval)


def _bootstrap(gains: Integers, clusters: Integers, seed: int) -> tuple[float, float]:
    """Resample whole clusters, since the pairs within one share outputs and raters."""
    totals = np.stack([np.bincount(clusters, gains) / 2, np.bincount(clusters)], axis=1)
    # Clusters with equal totals are interchangeable, so a resample need only say how many of each kind it drew.
    kinds, counts = np.unique(totals[totals[:, 1] > 0], axis=0, return_counts=True)
    random, size, shares = np.random.default_rng(seed), counts.sum(), counts / counts.sum()
    gain, pairs = np.transpose([random.multinomial(size, shares) @ kinds for _ in range(_RESAMPLES)])
    low, high = np.quantile(gain / pairs, [0.025, 0.975])
    return float(low), float(high)

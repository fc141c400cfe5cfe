"""Agreement of a metric with humans, as the WMT metrics task measures it."""

import math
from dataclasses import dataclass

import numpy as np

from mtscore.combination.features import Doubles, Integers
from mtscore.combination.inequalities import rated_pairs, require_preferences
from mtscore.jit import kernel

_PERMUTATIONS = 1000
# Units, and pairs of systems, in one block of the permutation test.
_BLOCK = 1024


@dataclass(frozen=True)
class Agreement:
    pairwise_accuracy: float
    """The share of inequalities satisfied, a metric tie counting half."""
    satisfied: int
    ties: int
    pearson: float | None
    """None, like Kendall's τ-b, for a metric that is constant."""
    kendall: float | None
    tie_calibrated_accuracy: float
    soft_pairwise_accuracy: float


class Judgments:
    """Human scores of units by systems, prepared once for comparison with many metrics."""

    def __init__(self, human: Doubles, seed: int = 0) -> None:
        self._human, self._rated, self._seed = human, ~np.isnan(human), seed
        self._better, self._worse = rated_pairs(human)
        self._tied = human.ravel()[self._better] == human.ravel()[self._worse]
        self.pairs = int(np.count_nonzero(~self._tied))
        require_preferences(self.pairs)
        units = self._better // human.shape[1]
        pairs_by_unit = np.bincount(units)
        self._shares = 1 / (pairs_by_unit[units] * np.count_nonzero(pairs_by_unit))
        self._system_pairs = np.argwhere(np.triu(self._rated.T @ self._rated, 1))
        self._p_values = self._permutation_p_values(human)

    def agreement(self, scores: Doubles) -> Agreement:
        """Of scores for which higher is better."""
        gaps = scores.ravel()[self._better] - scores.ravel()[self._worse]
        satisfied, ties = (int(np.count_nonzero(which & ~self._tied)) for which in (gaps > 0, gaps == 0))
        human, metric = self._human[self._rated], scores[self._rated]
        varies = metric.min() < metric.max()
        return Agreement(
            pairwise_accuracy=(satisfied + ties / 2) / self.pairs,
            satisfied=satisfied,
            ties=ties,
            pearson=float(np.corrcoef(human, metric)[0, 1]) if varies else None,
            kendall=_kendall_tau_b(human, metric) if varies else None,
            tie_calibrated_accuracy=self._tie_calibrated_accuracy(gaps),
            soft_pairwise_accuracy=1 - float(np.abs(self._p_values - self._permutation_p_values(scores)).mean()),
        )

    def _tie_calibrated_accuracy(self, gaps: Doubles) -> float:
        """Deutsch et al. (2023). As the threshold passes a gap, that pair becomes a tie for the metric."""
        in_order = self._shares * ((gaps > 0) & ~self._tied)
        thresholds, first_tied_at = np.unique(np.append(np.abs(gaps), 0), return_inverse=True)
        changes = np.bincount(first_tied_at[:-1], self._shares * self._tied - in_order, len(thresholds))
        return min(1.0, float(in_order.sum() + changes.cumsum().max()))

    def _permutation_p_values(self, scores: Doubles) -> Doubles:
        """Thompson et al. (2024): per pair of systems, the one-sided p that the first is better, on shared units.

        Swapping the systems in some units keeps the first's lead exactly when its lead in those is not positive.
        """
        scores = np.where(self._rated, scores, np.nan)
        rounding = 1e-12 * np.nanmax(np.abs(scores))
        p_values = []
        for pair in range(0, len(self._system_pairs), _BLOCK):
            first, second = self._system_pairs[pair : pair + _BLOCK].T
            random = np.random.default_rng(self._seed)
            leads = np.zeros((_PERMUTATIONS, len(first)))
            for unit in range(0, len(scores), _BLOCK):
                block = scores[unit : unit + _BLOCK]
                swaps = random.integers(2, size=(_PERMUTATIONS, len(block)), dtype=bool).astype(np.float64)
                leads += swaps @ np.nan_to_num(block[:, first] - block[:, second])
            p_values.append((leads <= rounding).mean(axis=0))
        return np.concatenate(p_values)


def _kendall_tau_b(left: Doubles, right: Doubles) -> float:
    left_ranks, right_ranks = (np.unique(values, return_inverse=True)[1] for values in (left, right))
    joint = left_ranks * len(left) + right_ranks
    left_ties, right_ties, joint_ties = map(_tied_pairs, (left_ranks, right_ranks, joint))
    pairs = math.comb(len(left), 2)
    discordant = _count_inversions(right_ranks[np.argsort(joint)], np.zeros(len(left) + 1, np.int64))
    concordant = pairs - left_ties - right_ties + joint_ties - discordant
    return (concordant - discordant) / math.sqrt((pairs - left_ties) * (pairs - right_ties))


def _tied_pairs(values: Integers) -> int:
    counts = np.unique(values, return_counts=True)[1]
    return int((counts * (counts - 1) // 2).sum())


@kernel
def _count_inversions(ranks: Integers, tree: Integers) -> int:
    """Count the pairs in falling order. `tree` starts as zeros, and is a Fenwick tree of the ranks seen so far."""
    inversions = 0
    for seen in range(len(ranks)):
        inversions += seen
        node = ranks[seen] + 1
        while node:
            inversions -= tree[node]
            node &= node - 1
        node = ranks[seen] + 1
        while node < len(tree):
            tree[node] += 1
            node += node & -node
    return inversions

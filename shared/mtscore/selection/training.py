"""The strategies that learn from human judgments. Each can train on all the folds, or on all but one."""

from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np

from mtscore.combination import Combination, Grid
from mtscore.combination.features import Doubles, Scaling
from mtscore.combination.formula import PAPER_METRICS
from mtscore.selection.attributes import pool_attributes
from mtscore.selection.c45 import train_tree
from mtscore.selection.learned import Learned, Weighted, centred
from mtscore.selection.ridge import RidgeTrainer
from mtscore.selection.selector import Selector
from mtscore.selection.training_set import Judged
from mtscore.selection.two_phase import TwoPhase, by_metric

BEST_SYSTEM, TWO_PHASE, WEIGHTS, LEARNED = "best-system", "two-phase", "weights", "learned"

# Three weights are settled long before this many inequalities. `fit` searches them all.
_SEARCHED_INEQUALITIES = 50_000


class Trainer(Protocol):
    def train(self, without: int | None) -> Selector:
        """`without` is the fold to leave out."""


class BestSystemTrainer:
    """Ranks the first set's systems by their mean lead in its own training folds."""

    def __init__(self, sets: Sequence[Judged], _metrics: Sequence[str]) -> None:
        self._judged, self._leads = sets[0], centred(sets[0].human)

    def train(self, without: int | None) -> Learned:
        rows = self._judged.folds != without
        rated = np.count_nonzero(~np.isnan(self._judged.human[rows]), axis=0)
        leads = self._leads[rows].sum(axis=0) / rated.clip(1)
        # Rounded, so that the first system wins a tie.
        priors = np.round(leads / (self._leads[rows].std() or 1), 9) if rows.any() else leads
        return Learned(dict(zip(self._judged.candidates.systems, priors.tolist(), strict=True)), {}, name=BEST_SYSTEM)


def metric_agreement(judged: Judged, metrics: Sequence[str]) -> Doubles:
    """As (segments, metrics): the human preferences that a metric shares, less those that it reverses."""
    (better, worse), (segments, systems) = judged.preferences, judged.human.shape
    merits, rows = (judged.candidates.merit(name).ravel().round(9) for name in metrics), better // systems
    signs = (np.sign(merit[better] - merit[worse]) for merit in merits)
    return np.stack([np.bincount(rows, each, segments) for each in signs], axis=1, dtype=np.float64)


class TwoPhaseTrainer:
    def __init__(self, sets: Sequence[Judged], metrics: Sequence[str]) -> None:
        self._metrics = metrics
        self._agreement = np.concatenate([metric_agreement(each, metrics) for each in sets])
        self._attributes = pool_attributes([(each.candidates.attributes, len(each.human)) for each in sets])
        self._folds = np.concatenate([each.folds for each in sets])

    def train(self, without: int | None) -> TwoPhase:
        """Where several metrics agree best with a segment, its label is the one that agrees best over all."""
        rows = np.flatnonzero((self._folds != without) & (np.ptp(self._agreement, axis=1) > 0))
        if not len(rows):
            return by_metric(self._metrics[0])
        agreement = self._agreement[rows]
        order = np.argsort(-agreement.sum(axis=0), kind="stable")
        attributes = {name: each.take(rows) for name, each in self._attributes.items()}
        labels = agreement[:, order].argmax(axis=1)
        return TwoPhase(train_tree(attributes, labels, [self._metrics[metric] for metric in order]))


class WeightsTrainer:
    """Mosbah's search: over BLEU, NIST and WER if all are there, and otherwise over the first three metrics."""

    def __init__(self, sets: Sequence[Judged], metrics: Sequence[str]) -> None:
        names = PAPER_METRICS if set(PAPER_METRICS) <= set(metrics) else metrics[:3]
        self._scalings = tuple(Scaling.over(name, [each.candidates.scores[name] for each in sets]) for name in names)
        differences, folds = [], []
        for each in sets:
            better, worse = each.preferences
            columns = [scale.features(each.candidates.scores[scale.metric].values).ravel() for scale in self._scalings]
            differences.append(np.stack([column[better] - column[worse] for column in columns], axis=1))
            folds.append(each.folds[better // each.human.shape[1]])
        self._differences, self._folds = np.concatenate(differences), np.concatenate(folds)

    def train(self, without: int | None) -> Selector:
        if len(self._scalings) == 1:
            return by_metric(self._scalings[0].metric)
        from mtscore.combination.search import GridSearch  # Loads Numba, which picking without judgments is spared.

        rows, grid = np.flatnonzero(self._folds != without), Grid()
        if len(rows) > _SEARCHED_INEQUALITIES:
            rows = np.random.default_rng(0).choice(rows, _SEARCHED_INEQUALITIES, replace=False)
        search = GridSearch(self._differences[rows], grid)
        return Weighted(Combination(self._scalings, tuple(map(grid.weight, search.shard(search.incumbent()).steps))))


TRAINERS: dict[str, Callable[[Sequence[Judged], Sequence[str]], Trainer]] = {
    BEST_SYSTEM: BestSystemTrainer,
    TWO_PHASE: TwoPhaseTrainer,
    WEIGHTS: WeightsTrainer,
    LEARNED: RidgeTrainer,
}

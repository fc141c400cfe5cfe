"""Training the learned selector: ridge regression on the differences among a segment's outputs."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from mtscore.combination.features import Doubles
from mtscore.combination.inequalities import FOLDS
from mtscore.selection.learned import LENGTH_FEATURES, Learned, centred, features
from mtscore.selection.training_set import Judged

# For the features and for the priors, each in rated outputs' worth of evidence that the weight is 0.
_PENALTIES = list(product((1e1, 1e2, 1e3, 1e4, 1e5), (1e0, 1e1, 1e2)))
_PENALTY_WITHOUT_FOLDS = (1e2, 1e1)


def _advantages(judged: Judged) -> Doubles:
    """Each output's wins less its losses, as a share of the segment's rated outputs.

    Unlike the scores themselves, these are not ruled by a few huge gaps, and pool across rating scales.
    """
    (better, worse), human = judged.preferences, judged.human
    leads = np.bincount(better, minlength=human.size) - np.bincount(worse, minlength=human.size)
    return np.asarray(leads.reshape(human.shape) / np.count_nonzero(~np.isnan(human), axis=1, keepdims=True))


class RidgeTrainer:
    """Reduces each fold to its sums of products, from which any fit, and its error on any fold, follows at once.

    The columns are the systems, the features, and last the advantage to predict.
    """

    def __init__(self, sets: Sequence[Judged], metrics: Sequence[str]) -> None:
        self._metrics = metrics
        self._systems = list(dict.fromkeys(system for each in sets for system in each.candidates.systems))
        self._lengths = all(each.candidates.lengths is not None for each in sets)
        size = len(self._systems) + len(metrics) + len(LENGTH_FEATURES) * self._lengths + 1
        self._moments, self._outputs = np.zeros((FOLDS, size, size)), np.zeros(FOLDS)
        for each in sets:
            self._add(each)

    def _add(self, judged: Judged) -> None:
        columns = [*features(judged.candidates, self._metrics, lengths=self._lengths), _advantages(judged)]
        places = [*map(self._systems.index, judged.candidates.systems), *range(-len(columns), 0)]
        for fold in np.unique(judged.folds):
            rows = np.flatnonzero(judged.folds == fold)
            rated = ~np.isnan(judged.human[rows])
            values = np.stack([centred(np.where(rated, column[rows], np.nan)) for column in columns])
            flat, by_system = values.reshape(len(columns), -1), values.sum(axis=1)
            # The products of the centred indicators of the systems, without making those columns.
            systems = np.diag(rated.sum(axis=0)) - rated.T @ (rated / rated.sum(axis=1, keepdims=True))
            self._moments[fold][np.ix_(places, places)] += np.block(
                [[systems, by_system.T], [by_system, flat @ flat.T]]
            )
            self._outputs[fold] += rated.sum()

    def _solve(self, folds: list[int], penalty: tuple[float, float]) -> Doubles:
        moments = self._moments[folds].sum(axis=0)
        variances = np.diag(moments)[:-1] / self._outputs[folds].sum()
        # A feature that never varies within a segment holds nothing but rounding, and gets no weight.
        ridge = penalty[0] * np.where(variances > 1e-18, variances, 1)
        ridge[: len(self._systems)] = penalty[1]
        return np.asarray(np.linalg.solve(moments[:-1, :-1] + np.diag(ridge), moments[:-1, -1]), np.float64)

    def _held_out_error(self, folds: list[int], penalty: tuple[float, float]) -> float:
        residuals = {fold: np.append(self._solve([f for f in folds if f != fold], penalty), -1) for fold in folds}
        return sum(float(residual @ self._moments[fold] @ residual) for fold, residual in residuals.items())

    def train(self, without: int | None) -> Learned:
        """The penalties are chosen by cross-validation among the training folds alone."""
        folds = [fold for fold in range(FOLDS) if fold != without and self._outputs[fold]]
        penalty = _PENALTY_WITHOUT_FOLDS
        if len(folds) > 1:
            penalty = min(_PENALTIES, key=lambda tried: self._held_out_error(folds, tried))
        solved = iter(self._solve(folds, penalty).tolist())
        priors, weights = ({name: next(solved) for name in names} for names in (self._systems, self._metrics))
        return Learned(priors, weights, (next(solved), next(solved)) if self._lengths else None)

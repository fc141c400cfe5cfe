"""Fitting weights to human judgments, and the result."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np

from mtscore.combination.features import Doubles
from mtscore.combination.formula import Combination
from mtscore.combination.grid import Grid, GridPoint
from mtscore.combination.heldout import HeldOut, judge_held_out
from mtscore.combination.inequalities import Inequalities
from mtscore.combination.ratings import RatedSet
from mtscore.combination.stages import LIMIT_SECONDS, find_incumbents, plan_search, reduce_shards, search_shard
from mtscore.errors import InputError


@dataclass(frozen=True)
class Fit:
    combination: Combination
    """Fitted on all the data."""
    grid: Grid
    satisfied: int
    pairs: int
    heldout: HeldOut | None
    """None if the judgments cover too few units to hold any out."""
    fold_weights: tuple[tuple[float, ...], ...]
    unit_folds: dict[str, str]
    """By the fingerprint of each rated set, a digit per unit: the fold that held it out."""

    @property
    def weights(self) -> dict[str, float]:
        return dict(zip(self.combination.metrics, self.combination.weights, strict=True))

    @property
    def verdict(self) -> str:
        if self.heldout is None:
            return "Too few units are rated to hold any out, so nothing shows whether combining helped."
        return self.heldout.verdict

    def saw(self, rated: RatedSet) -> bool:
        """Whether these very judgments were among those fitted."""
        return rated.fingerprint() in self.unit_folds

    def held_out_scores(self, rated: RatedSet) -> Doubles:
        """Score each unit of a fitted set with the weights that were fitted without it."""
        if self.heldout is None or not self.saw(rated):
            raise InputError("This fit held out none of these judgments. Fit again on them, with several rated units.")
        folds = np.frombuffer(self.unit_folds[rated.fingerprint()].encode(), np.uint8) - ord("0")
        scores = np.empty(rated.human.shape)
        for fold, weights in enumerate(self.fold_weights):
            scores[folds == fold] = replace(self.combination, weights=weights).apply(rated.scores)[folds == fold]
        return scores

    def to_json(self) -> str:
        """Everything, for a store. A user's file needs only `combination.to_json()`."""
        return json.dumps({**asdict(self), "combination": self.combination.to_json()})

    @classmethod
    def from_json(cls, text: str | bytes) -> "Fit":
        saved = json.loads(text)
        held = saved["heldout"]
        if held:
            chosen, interval = tuple(held["best_single_metrics"]), tuple(held["interval"])
            held = HeldOut(held["accuracy"], held["best_single"], chosen, interval)
        combination, fold_weights = (
            Combination.from_json(saved["combination"]),
            tuple(map(tuple, saved["fold_weights"])),
        )
        grid = Grid(**saved["grid"])
        return cls(combination, grid, saved["satisfied"], saved["pairs"], held, fold_weights, saved["unit_folds"])


def conclude_fit(inequalities: Inequalities, grid: Grid, points: Sequence[GridPoint], seed: int = 0) -> Fit:
    """Turn the reduced points of a search into its result. The seed is the bootstrap's."""
    weights, *fold_weights = (tuple(map(grid.weight, point.steps)) for point in points)
    fingerprints, sizes = zip(*inequalities.sets, strict=True)
    digits = np.split((inequalities.unit_folds + ord("0")).astype(np.uint8), np.cumsum(sizes)[:-1])
    return Fit(
        combination=Combination(inequalities.scalings, weights),
        grid=grid,
        satisfied=points[0].satisfied,
        pairs=len(inequalities.differences),
        heldout=judge_held_out(inequalities, points[1:], seed) if fold_weights else None,
        fold_weights=tuple(fold_weights),
        unit_folds={key: each.tobytes().decode() for key, each in zip(fingerprints, digits, strict=True)},
    )


def fit(
    rated: RatedSet | Sequence[RatedSet],
    metrics: Sequence[str],
    *,
    step: float | None = None,
    min_weight: float = 0.0,
    seed: int = 0,
    limit_seconds: float = LIMIT_SECONDS,
) -> Fit:
    """Find the weights of two to eight metrics that satisfy the most human preferences, and test them held out."""
    inequalities = Inequalities.of(rated, metrics)
    plan = plan_search(inequalities, step, min_weight, limit_seconds)
    incumbents = find_incumbents(inequalities, plan.grid)
    results = [search_shard(inequalities, plan.grid, incumbents, shard, plan.shards) for shard in range(plan.shards)]
    return conclude_fit(inequalities, plan.grid, reduce_shards(results), seed)

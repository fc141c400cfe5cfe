"""Comparing strategies by the human scores of their picks."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from mtscore.combination.features import Doubles
from mtscore.combination.heldout import ENOUGH_DOCUMENTS
from mtscore.selection.picks import best_outputs
from mtscore.selection.training import BEST_SYSTEM, Trainer
from mtscore.selection.training_set import Judged

Kind = Literal["system", "metric", "bound", "held-out", "given"]


@dataclass(frozen=True)
class Strategy:
    name: str
    kind: Kind
    """A bound is chance or the oracle. A given selector was made elsewhere, and is applied as it is."""
    average_score: float
    hit_rate: float
    segments: int
    """Fewer than all for a system that was not always rated."""
    picks: dict[str, float]
    """By system. For chance, the expected numbers."""
    gain: float | None
    """In average score over `best-system`, on the same segments."""
    interval: tuple[float, float] | None
    """Of the gain, at 95%."""

    @property
    def verdict(self) -> str:
        if self.gain is None or self.interval is None:
            return f"Too few segments are rated to tell {self.name} from the best single system."
        low, high = self.interval
        if self.gain > 0:
            finding = f"beat the best single system by {self.gain:.3f}"
        else:
            finding = f"lost to the best single system by {-self.gain:.3f}" if self.gain else "tied the best system"
        doubt = ", which is within chance" * (low <= 0 <= high)
        return f"{self.name} {finding}{doubt} (95% interval {low:+.3f} to {high:+.3f})."


def held_out_merit(trainer: Trainer, judged: Judged) -> Doubles:
    """Each segment's merits by a selector that was trained without its fold."""
    merit = np.empty(judged.human.shape)
    for fold in np.unique(judged.folds).tolist():
        rows = np.flatnonzero(judged.folds == fold)
        merit[rows] = trainer.train(fold).choose(judged.candidates.take(rows)).merit
    return merit


class _Judge:
    """Every strategy picks among the rated outputs of a segment, since no other pick has a score."""

    def __init__(self, judged: Judged, baseline: Doubles | None) -> None:
        self._judged, self.rated = judged, ~np.isnan(judged.human)
        self._human = np.nan_to_num(judged.human)
        self._top = judged.human == np.nanmax(judged.human, axis=1, keepdims=True)
        self._baseline = None if baseline is None else np.einsum("ij,ij->i", self.choices(baseline), self._human)
        documents = np.unique(judged.documents, return_inverse=True)[1]
        self._clusters = documents if documents.max() + 1 >= ENOUGH_DOCUMENTS else np.arange(len(documents))

    def choices(self, merit: Doubles) -> Doubles:
        """As (segments, systems): 1 for the pick."""
        winners = best_outputs(np.where(self.rated, merit, np.nan))
        return np.asarray(winners[:, None] == np.arange(merit.shape[1]), np.float64)

    def strategy(self, name: str, kind: Kind, choices: Doubles) -> Strategy:
        picked, scores = choices.any(axis=1), np.einsum("ij,ij->i", choices, self._human)
        segments, gain, interval = int(picked.sum()), None, None
        if self._baseline is not None:
            gains, clusters = (scores - self._baseline)[picked], self._clusters[picked]
            gain = float(gains.mean())
            if (count := np.count_nonzero(np.bincount(clusters))) > 1:
                # The standard error of a mean whose terms are independent only between documents.
                spread = np.linalg.norm(np.bincount(clusters, gains - gain)) * (count / (count - 1)) ** 0.5
                interval = gain - 1.96 * float(spread) / segments, gain + 1.96 * float(spread) / segments
        picks = dict(zip(self._judged.candidates.systems, choices.sum(axis=0).tolist(), strict=True))
        hit_rate = float(choices[self._top].sum()) / segments
        return Strategy(name, kind, float(scores.sum()) / segments, hit_rate, segments, picks, gain, interval)


def compare_strategies(judged: Judged, held_out: Mapping[str, Doubles], given: Mapping[str, Doubles]) -> list[Strategy]:
    """Each system and metric, chance, the oracle, and the strategies whose merits are passed; the best first.

    A system or metric that has the name of another strategy is told apart by its kind, as "oracle (system)".
    """
    judge, candidates = _Judge(judged, held_out.get(BEST_SYSTEM)), judged.candidates
    strategies: dict[str, Strategy] = {}

    def add(name: str, kind: Kind, choices: Doubles) -> None:
        while name in strategies:
            name = f"{name} ({kind})"
        if choices.any():
            strategies[name] = judge.strategy(name, kind, choices)

    add("oracle", "bound", judge.choices(judged.human))
    add("chance", "bound", judge.rated / judge.rated.sum(axis=1, keepdims=True))
    for name, merit in held_out.items():
        add(name, "held-out", judge.choices(merit))
    for name in candidates.scores:
        add(name, "metric", judge.choices(candidates.merit(name)))
    for position, name in enumerate(candidates.systems):
        add(name, "system", judge.rated * (np.arange(len(candidates.systems)) == position).astype(np.float64))
    for name, merit in given.items():
        add(name, "given", judge.choices(merit))
    return sorted(strategies.values(), key=lambda strategy: -strategy.average_score)

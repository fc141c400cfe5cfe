"""Ranking metrics and their combinations by agreement with human judgments."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from itertools import combinations
from typing import Literal

import numpy as np

from mtscore.combination.agreement import Agreement, Judgments
from mtscore.combination.features import Doubles, Integers
from mtscore.combination.fitting import Fit, fit
from mtscore.combination.formula import PAPER_METRICS, Combination
from mtscore.combination.ranking import dcg, relevance, room_for_improvement, times_best
from mtscore.combination.ratings import RatedSet
from mtscore.errors import InputError

Kind = Literal["metric", "formula", "held-out", "in-sample"]


@dataclass(frozen=True)
class Method(Agreement):
    name: str
    kind: Kind
    """A formula has fixed weights. The last two are fitted on these judgments."""
    ndcg: float
    dcg: float
    times_best: int


@dataclass(frozen=True)
class Evaluation:
    methods: list[Method]
    """By falling NDCG."""
    pairs: int
    room_for_improvement: float
    units: Integers
    """The units with at least two rated systems, counted from 0."""
    ideal_dcg: Doubles
    unit_dcg: dict[str, Doubles]
    """The paper's table: by method, a DCG for each of `units`."""
    slices: dict[str, "Evaluation | None"] = field(default_factory=dict)
    """None for a slice whose judgments prefer no output to another."""


class _Panel:
    """Some of the units, on which one method after another is measured."""

    def __init__(self, human: Doubles, members: Integers, seed: int) -> None:
        ratings = np.count_nonzero(~np.isnan(human[members]), axis=1)
        self._units, self._anyone_rated = members[ratings > 1], members[ratings > 0]
        self._judgments = Judgments(human[self._anyone_rated], seed)
        self._relevances = relevance(human[self._units])
        self._measured: dict[str, tuple[Kind, Agreement]] = {}
        self._gains: dict[str, Doubles] = {}

    def measure(self, name: str, kind: Kind, scores: Doubles) -> None:
        if name in self._measured:
            raise InputError(f"Two methods are named {name!r}. Give the combination or the metric another name.")
        self._measured[name] = kind, self._judgments.agreement(scores[self._anyone_rated])
        self._gains[name] = dcg(self._relevances, scores[self._units])

    def conclude(self) -> Evaluation:
        gains, ideal = self._gains, dcg(self._relevances, self._relevances)
        table = np.stack(list(gains.values()), axis=1)
        methods = [
            Method(
                **asdict(agreement),
                name=name,
                kind=kind,
                ndcg=float((gains[name] / ideal).mean()),
                dcg=float(gains[name].mean()),
                times_best=int(best),
            )
            for (name, (kind, agreement)), best in zip(self._measured.items(), times_best(table), strict=True)
        ]
        methods.sort(key=lambda method: -method.ndcg)
        return Evaluation(methods, self._judgments.pairs, room_for_improvement(table, ideal), self._units, ideal, gains)


def evaluate(
    rated: RatedSet,
    fitted: Mapping[str, Fit | Combination] | None = None,
    *,
    in_sample: bool = False,
    step: float | None = None,
    min_weight: float = 0.0,
    seed: int = 0,
    slices: Mapping[str, Integers] | None = None,
) -> Evaluation:
    """Rank every metric, those of Mosbah's twelve formulas whose metrics are present, and the `fitted` ones.

    A `Fit` is shown held out unless `in_sample`; a `Combination` is applied as it is. The grid is the formulas'.
    `slices` gives the units of each slice, in which the same methods, with the same weights, are ranked again.
    """
    whole = _Panel(rated.human, np.arange(len(rated.human)), seed)
    has_preference = np.fmax.reduce(rated.human, axis=1) > np.fmin.reduce(rated.human, axis=1)
    panels = {
        name: _Panel(rated.human, members, seed) if has_preference[members].any() else None
        for name, members in (slices or {}).items()
    }
    for method in _methods(rated, fitted or {}, in_sample, step, min_weight):
        for panel in filter(None, [whole, *panels.values()]):
            panel.measure(*method)
    return replace(
        whole.conclude(), slices={name: panel.conclude() if panel else None for name, panel in panels.items()}
    )


def _methods(
    rated: RatedSet, fitted: Mapping[str, Fit | Combination], in_sample: bool, step: float | None, min_weight: float
) -> Iterator[tuple[str, Kind, Doubles]]:
    """Each method's scores, one method at a time to bound memory."""
    for name in rated.scores:
        yield name, "metric", _features(rated, name)
    present = [name for name in PAPER_METRICS if name in rated.scores]
    for names in (*combinations(present, 2), *combinations(present, 3)):
        listed = ",".join(names)
        yield f"sum({listed})", "formula", np.sum([_features(rated, name) for name in names], axis=0)
        yield f"weighted({listed})", *_apply(fit(rated, names, step=step, min_weight=min_weight), rated, in_sample)
    if len(present) == len(PAPER_METRICS):
        features = np.where(np.isnan(rated.human), -np.inf, [_features(rated, name) for name in present])
        votes = (features == features.max(axis=2, keepdims=True)).sum(axis=0, dtype=np.float64)
        yield f"vote({','.join(present)})", "formula", votes
    for name, given in fitted.items():
        yield name, *_apply(given, rated, in_sample)


def _features(rated: RatedSet, name: str) -> Doubles:
    return rated.features(name).astype(np.float64)


def _apply(given: Fit | Combination, rated: RatedSet, in_sample: bool) -> tuple[Kind, Doubles]:
    if isinstance(given, Combination):
        return "formula", given.apply(rated.scores)
    if in_sample or given.heldout is None:
        return "in-sample", given.combination.apply(rated.scores)
    return "held-out", given.held_out_scores(rated)

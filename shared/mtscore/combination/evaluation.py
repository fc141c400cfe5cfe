"""Ranking metrics and their combinations by agreement with human judgments."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from itertools import combinations
from typing import Literal

import numpy as np

from mtscore.combination.agreement import Agreement, Judgments
from mtscore.combination.features import Doubles, Integers
from mtscore.combination.fitting import Fit, fit
from mtscore.combination.formula import Combination
from mtscore.combination.ranking import dcg, relevance, room_for_improvement, times_best
from mtscore.combination.ratings import RatedSet
from mtscore.errors import InputError

PAPER_METRICS = ("bleu", "nist", "wer")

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


def evaluate(
    rated: RatedSet,
    fitted: Mapping[str, Fit | Combination] | None = None,
    *,
    in_sample: bool = False,
    step: float | None = None,
    min_weight: float = 0.0,
    seed: int = 0,
) -> Evaluation:
    """Rank every metric, those of Mosbah's twelve formulas whose metrics are present, and the `fitted` ones.

    A `Fit` is shown held out unless `in_sample`; a `Combination` is applied as it is. The grid is the formulas'.
    """
    units = np.flatnonzero(np.count_nonzero(~np.isnan(rated.human), axis=1) > 1)
    anyone_rated = ~np.isnan(rated.human).all(axis=1)
    judgments = Judgments(rated.human[anyone_rated], seed)
    relevances = relevance(rated.human[units])
    ideal = dcg(relevances, relevances)
    measured: dict[str, tuple[Kind, Agreement]] = {}
    gains = {}
    for name, kind, scores in _methods(rated, fitted or {}, in_sample, step, min_weight):
        if name in measured:
            raise InputError(f"Two methods are named {name!r}. Give the combination or the metric another name.")
        measured[name] = kind, judgments.agreement(scores[anyone_rated])
        gains[name] = dcg(relevances, scores[units])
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
        for (name, (kind, agreement)), best in zip(measured.items(), times_best(table), strict=True)
    ]
    methods.sort(key=lambda method: -method.ndcg)
    return Evaluation(methods, judgments.pairs, room_for_improvement(table, ideal), units, ideal, gains)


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

"""Munkova's study: within each family of metrics, which are needed?"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mtscore.analysis.design import check_alpha
from mtscore.analysis.families import choose_families
from mtscore.analysis.given import as_scores
from mtscore.analysis.repeated_measures import Anova, Contrast, anova, contrasts
from mtscore.analysis.sentences import Sentences, survey_sentences
from mtscore.errors import InputError
from mtscore.metrics.arrays import Floats

_FEWEST_SEGMENTS = 3
_PREDICTABLE = 0.98
_SEGMENTS_PER_PREDICTOR = 10


@dataclass(frozen=True)
class Family:
    means: dict[str, float]
    deviations: dict[str, float]
    anova: Anova
    contrasts: list[Contrast]
    redundant: list[str]
    """By the paper's rule: the metrics whose mean differs significantly from no other's."""
    predictable: dict[str, float]
    """The metrics that the rest predict almost exactly, each with its R². These can all be dropped together."""
    verdict: str


@dataclass(frozen=True)
class Study:
    segments: int
    """Those that have a score by every metric studied."""
    families: list[Family]
    sentences: Sentences
    cautions: list[str]


def analyze(
    scores: Mapping[str, ArrayLike],
    families: Sequence[str | Sequence[str]] | None = None,
    *,
    pooled: bool = False,
    alpha: float = 0.05,
    listed: int = 5,
    lower_is_better: Collection[str] | None = None,
    numbers: ArrayLike | None = None,
) -> Study:
    """Study one system's segment scores, such as `mtscore.score(...).segments`.

    Args:
        scores: By metric, a number per segment, or NaN.
        families: Each a list of metrics. The default is the paper's three, as far as `scores` has them.
        pooled: Base the verdict on Tukey's test with pooled error, as the paper does.
        listed: How many of the best, worst and outlying sentences to list.
        lower_is_better: The metrics that count errors. The default is the built-in error rates.
        numbers: Each segment's number, if they do not count up from 1.
    """
    check_alpha(alpha)
    if listed < 1:
        raise InputError(f"List at least one sentence, not {listed}.")
    chosen = choose_families(families, scores)
    names = list(dict.fromkeys(name for family in chosen for name in family))
    length = len(as_scores(names[0], scores[names[0]]))
    table = np.stack([as_scores(name, scores[name], length) for name in names]).T
    segments = np.flatnonzero(~np.isnan(table).any(axis=1))
    if len(segments) < _FEWEST_SEGMENTS:
        raise InputError(
            f"The analysis needs at least {_FEWEST_SEGMENTS} segments with a score by each of {', '.join(names)}, "
            f"and has {len(segments)}. Score more text."
        )
    cautions = []
    if len(segments) < length:
        table = table[segments]
        cautions.append(f"Only {len(segments):,} of {length:,} segments have every score. The others are left out.")
    varying = {name: column for name, column in zip(names, table.T, strict=True) if _varies(column)}
    if constant := [name for name in names if name not in varying]:
        same = f"Every segment has the same score by {_listing(constant)}"
        chosen = [kept for family in chosen if len(kept := [name for name in family if name in varying]) > 1]
        if not chosen:
            raise InputError(f"{same}, so there is nothing to compare. Choose other metrics or another system.")
        cautions.append(f"{same}, which therefore cannot be studied here.")
        table = np.stack(list(varying.values())).T
    if len(segments) < 30:
        cautions.append(f"{len(segments)} segments are few: a metric may seem redundant only for want of evidence.")
    lower = _error_rates() if lower_is_better is None else lower_is_better
    if any(len({name in lower for name in family}) > 1 for family in chosen):
        cautions.append(
            "A family mixes error rates with other metrics. Their means differ anyway: read the correlations."
        )
    studied = [_study(family, np.stack([varying[name] for name in family]).T, pooled, alpha) for family in chosen]
    signs = np.array([-1.0 if name in lower else 1.0 for name in varying])
    named = segments + 1 if numbers is None else as_scores("numbers", numbers, length)[segments].astype(np.int64)
    return Study(len(segments), studied, survey_sentences([*varying], table, signs, named, listed), cautions)


def _varies(values: Floats) -> bool:
    return bool(np.ptp(values) > 1e-12 * abs(values).max())


def _error_rates() -> set[str]:
    from mtscore.metrics.registry import METRICS  # Loads Numba, which a caller who knows the directions is spared.

    return {name for name, metric in METRICS.items() if not metric.higher_is_better}


def _study(names: list[str], scores: Floats, pooled: bool, alpha: float) -> Family:
    pairs = contrasts(names, scores)
    apart = [pair for pair in pairs if (pair.p_pooled if pooled else pair.p) <= alpha]
    redundant = [name for name in names if not any(name in (pair.first, pair.second) for pair in apart)]
    predictable = _predictable(names, scores)
    means, deviations = (
        dict(zip(names, values.tolist(), strict=True)) for values in (scores.mean(axis=0), scores.std(axis=0, ddof=1))
    )
    verdict = _verdict(names, redundant, predictable)
    return Family(means, deviations, anova(scores), pairs, redundant, predictable, verdict)


def _predictable(names: list[str], scores: Floats) -> dict[str, float]:
    """Drop the best-predicted metric, the later of two as good, while the rest still predict all that were dropped."""
    if len(scores) < _SEGMENTS_PER_PREDICTOR * (len(names) - 1):
        return {}
    correlations = np.asarray(np.corrcoef(scores.T))

    def explained_without(dropped: list[int]) -> list[float]:
        rest = [at for at in range(len(names)) if at not in dropped]
        inverse = np.linalg.pinv(correlations[np.ix_(rest, rest)], 1e-10)
        return [min(1.0, round(float(row @ inverse @ row), 9)) for row in correlations[np.ix_(dropped, rest)]]

    dropped: list[int] = []
    while len(dropped) < len(names) - 1:
        share, best = max((min(explained_without([*dropped, at])), at) for at in range(len(names)) if at not in dropped)
        if share < _PREDICTABLE:
            break
        dropped.append(best)
    return {names[at]: share for at, share in zip(dropped, explained_without(dropped), strict=True)}


def _listing(names: Collection[str]) -> str:
    *most, last = names
    return f"{', '.join(most)} and {last}" if most else last


def _verdict(names: list[str], redundant: list[str], predictable: dict[str, float]) -> str:
    if len(redundant) == len(names):
        by_means = "No two means differ significantly, so by the paper's rule any one of these metrics will do."
    elif redundant:
        by_means = f"By the paper's rule, drop {_listing(redundant)}: no significant difference from any other metric."
    else:
        by_means = "By the paper's rule all are needed: each differs significantly from another."
    if not predictable:
        return by_means
    rest = _listing([name for name in names if name not in predictable])
    return (
        f"{by_means} In practice {_listing(predictable)} add{'s' * (len(predictable) == 1)} nothing: "
        f"{min(predictable.values()):.1%} of the variance follows from {rest}."
    )

"""One-way repeated-measures ANOVA and Tukey's test, on scores of (segments, metrics)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import special

from mtscore.metrics.arrays import Floats

_NEGLIGIBLE = 1e-12
"""A variance this much smaller than the scores' own is rounding."""


@dataclass(frozen=True)
class Sphericity:
    """Mauchly's test that all differences between two metrics vary alike."""

    w: float
    chi_squared: float
    df: int
    p: float


@dataclass(frozen=True)
class Anova:
    f: float | None
    """None if the metrics differ by the same amount in every segment, which leaves no error to divide by."""
    df: tuple[int, int]
    p: float
    sphericity: Sphericity | None
    """None for two metrics, for fewer segments than metrics, or if a metric is a blend of the others."""
    greenhouse_geisser_epsilon: float
    greenhouse_geisser_p: float
    huynh_feldt_epsilon: float
    huynh_feldt_p: float
    partial_eta_squared: float
    generalized_eta_squared: float
    """The share of all variance, that between segments included, which the choice of metric explains."""


@dataclass(frozen=True)
class Contrast:
    first: str
    second: str
    difference: float
    """Of the means: the first less the second."""
    p: float
    """Tukey's, with this pair's own error."""
    p_pooled: float
    """Tukey's with the ANOVA's error, as in the paper."""
    cohens_dz: float | None
    """The mean difference in standard deviations of the differences. None if they do not vary."""
    pearson: float
    spearman: float


def range_tail(q: float, groups: int, df: int) -> float:
    """The upper tail of the studentized range, by the trapezoid rule over the largest value and the log of the scale.

    Both integrands are smooth and die away fast, where that rule excels. SciPy's own takes a second to import.
    """
    if q in (0, math.inf):
        return float(q == 0)
    log_scale = np.linspace(-40 / df - 7 / math.sqrt(df), min(2.5, 7 / math.sqrt(df)), 500)
    density = np.exp(df * (log_scale - np.expm1(2 * log_scale) / 2))
    largest = np.linspace(-8, 12, 161)
    below, far_below = special.ndtr(largest), special.ndtr(largest - q * np.exp(log_scale)[:, None])
    height = np.exp(-(largest**2) / 2) * below ** (groups - 1)
    with np.errstate(divide="ignore"):
        any_far_below = -np.expm1((groups - 1) * np.log1p(-np.minimum(far_below / below, 1)))
    return min(1.0, float(density @ any_far_below @ height / density.sum() / height.sum()))


def _error_variances(covariance: Floats) -> Floats:
    """The variances along the principal axes of the contrasts between metrics."""
    centring = np.eye(len(covariance)) - 1 / len(covariance)
    variances = np.linalg.eigvalsh(centring @ covariance @ centring)[1:]
    return np.where(variances > _NEGLIGIBLE * covariance.trace(), variances, 0)


def _ratio(effect: float, error: float, scale: float) -> float:
    """Of two variances. No effect is 0 even if there is no error either."""
    return 0.0 if effect <= _NEGLIGIBLE**2 * scale else effect / error if error > _NEGLIGIBLE * scale else math.inf


def _mauchly(variances: Floats, segments: int) -> Sphericity | None:
    d = len(variances)
    if d < 2 or segments <= d or not variances.all():
        return None
    log_w = min(0.0, float(np.log(variances / variances.mean()).sum()))
    scaled = (segments - 1) - (2 * d * d + d + 2) / (6 * d)
    chi_squared, df = -scaled * log_w, d * (d + 1) // 2 - 1
    # Box's second-order term as R has it, with the number of metrics in 3(d + 1).
    weight = (d + 2) * (d - 1) * (d - 2) * (2 * d**3 + 6 * d * d + 3 * (d + 1) + 2) / (288 * (d * scaled) ** 2)
    first, second = special.chdtrc([df, df + 4], chi_squared)
    return Sphericity(math.exp(log_w), chi_squared, df, min(1.0, float(first + weight * (second - first))))


def anova(scores: Floats) -> Anova:
    (n, k), covariance = scores.shape, np.cov(scores.T)
    variances, d = _error_variances(covariance), k - 1
    effect, error = n * k * float(scores.mean(axis=0).var()), (n - 1) * float(variances.sum())
    f = _ratio(effect / d, float(variances.mean()), covariance.trace())
    lower = float(variances.sum() ** 2 / (d * (variances**2).sum())) if error else 1.0
    room = n - 1 - d * lower
    upper = min(1.0, max(lower, (n * d * lower - 2) / (d * room))) if room > 0 else 1.0
    p, lower_p, upper_p = (float(special.fdtrc(d * each, d * (n - 1) * each, f)) for each in (1, lower, upper))
    return Anova(
        f=f if f < math.inf else None,
        df=(d, d * (n - 1)),
        p=p,
        sphericity=_mauchly(variances, n),
        greenhouse_geisser_epsilon=lower,
        greenhouse_geisser_p=lower_p,
        huynh_feldt_epsilon=upper,
        huynh_feldt_p=upper_p,
        partial_eta_squared=effect / (effect + error) if f else 0.0,
        generalized_eta_squared=effect / (effect + (n - 1) * float(covariance.trace())),
    )


def _ranks(values: Floats) -> Floats:
    """Ties share their mean rank."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray(counts.cumsum() - counts / 2)[places]


def contrasts(names: Sequence[str], scores: Floats) -> list[Contrast]:
    (n, k), covariance = scores.shape, np.cov(scores.T)
    pooled, scale = float(_error_variances(covariance).mean()), covariance.trace()
    pearson, spearman = (np.asarray(np.corrcoef(rows)) for rows in (scores.T, [*map(_ranks, scores.T)]))
    found = []
    for a, b in combinations(range(k), 2):
        gaps = scores[:, a] - scores[:, b]
        mean = float(gaps.mean())
        size = math.sqrt(_ratio(mean**2, float(gaps.var(ddof=1)), scale))
        found.append(
            Contrast(
                names[a],
                names[b],
                mean,
                p=range_tail(size * math.sqrt(2 * n), k, n - 1),
                p_pooled=range_tail(math.sqrt(n * _ratio(mean**2, pooled, scale)), k, (n - 1) * (k - 1)),
                cohens_dz=math.copysign(size, mean) if size < math.inf else None,
                pearson=float(pearson[a, b]),
                spearman=float(spearman[a, b]),
            )
        )
    return found

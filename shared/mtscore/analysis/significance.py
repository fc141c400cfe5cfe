"""From resampled scores to intervals, p-values and groups."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np

from mtscore.analysis.choices import Correction, Method
from mtscore.analysis.design import Design
from mtscore.analysis.measures import Measure, pair_lanes
from mtscore.analysis.multiplicity import group_letters, holm
from mtscore.metrics.arrays import Floats, Integers

_FEW_UNITS = 30
_PAIRS_AT_ONCE = 64


class Scored(NamedTuple):
    """One measure in one run of samples."""

    scores: Floats
    """As (1 + samples, lanes): the real scores, and then each bootstrap sample's."""
    extremes: Integers
    """Per pair, the swaps that gave at least the real difference."""
    rated: Floats
    """Per lane, how many segments and how many units have a score. Empty for a metric that scores them all."""


@dataclass(frozen=True)
class Estimate:
    system: str
    metric: str
    score: float | None
    """None, like the ends of its 95% interval, if none of the system's segments has a score."""
    low: float | None
    high: float | None
    group: str | None
    """Systems that share a letter cannot be told apart. None unless all pairs were compared."""
    rated: int | None
    """For human and imported scores, the segments that have one."""


@dataclass(frozen=True)
class Difference:
    system: str
    baseline: str
    metric: str
    delta: float | None
    """The system's score less the baseline's. None, like the rest, if under two units have a score for both."""
    low: float | None
    high: float | None
    p: float | None
    """Raw, as sacreBLEU computes it."""
    p_adjusted: float | None
    """Two-sided, and corrected for the number of pairs compared by this metric."""
    verdict: str
    """Of the system: "better" or "worse" if `p_adjusted` is at most alpha, else "unclear"."""
    rated: int | None
    """For human and imported scores, the segments that have one for both systems."""


@dataclass(frozen=True)
class Comparison:
    design: Design
    estimates: list[Estimate]
    """By metric, and then best first."""
    comparisons: list[Difference]
    cautions: list[str]

    def as_document(self) -> dict[str, Any]:
        rows = {"estimates": [*map(vars, self.estimates)], "comparisons": [*map(vars, self.comparisons)]}
        return {**asdict(self.design), "method": describe_method(self.design), "cautions": self.cautions, **rows}


def rounding_of(scores: Floats) -> float:
    """Differences this small come from the order of summing, and count as ties."""
    return 1e-11 * float(np.abs(np.nan_to_num(scores)).max())


def conclude(design: Design, measures: Sequence[Measure], runs_of: Callable[[str], Sequence[Scored]]) -> Comparison:
    """`runs_of` gives all the runs of the measure of a name, so that only one measure is in memory."""
    estimates, differences = [], []
    for measure in measures:
        runs = runs_of(measure.name)
        scores = np.concatenate([runs[0].scores[:1], *(run.scores[1:] for run in runs)])
        whole = Scored(scores, np.sum([run.extremes for run in runs], axis=0), runs[0].rated)
        found = _differences(design, measure, whole)
        estimates += _estimates(design, measure, whole, found)
        differences += found
    return Comparison(design, estimates, differences, _cautions(design, estimates, differences))


def _intervals(samples: Floats) -> Floats:
    """The middle 95% of each column, as (2, columns). A sample that drew no rated segment is left out."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        return np.asarray((np.nanquantile if np.isnan(samples).any() else np.quantile)(samples, [0.025, 0.975], axis=0))


def _bootstrap_p(deltas: Floats) -> Floats:
    """Koehn's paired test as Moses and sacreBLEU run it, except that a tie counts as extreme."""
    sizes = abs(deltas[1:])
    valid = np.count_nonzero(~np.isnan(sizes), axis=0)
    centred = sizes - np.nansum(sizes, axis=0) / np.maximum(valid, 1)
    return np.where(deltas[0] == 0, 1.0, (1 + (centred >= abs(deltas[0])).sum(axis=0)) / (1 + valid))


def _differences(design: Design, measure: Measure, whole: Scored) -> list[Difference]:
    lanes = pair_lanes(whole.scores.shape[1], len(design.systems), design.pairs)
    figures = np.empty((5, len(lanes)))  # In the order of `Difference`, from `delta` to `p_adjusted`.
    figures[3] = (1 + whole.extremes) / (1 + design.samples)
    for start in range(0, len(lanes), _PAIRS_AT_ONCE):
        some = slice(start, start + _PAIRS_AT_ONCE)
        deltas = whole.scores[:, lanes[some, 0]] - whole.scores[:, lanes[some, 1]]
        deltas[abs(deltas) <= rounding_of(whole.scores[0])] = 0
        figures[0, some], figures[1:3, some] = deltas[0], _intervals(deltas[1:])
        if design.test == Method.BOOTSTRAP:
            figures[3, some] = _bootstrap_p(deltas)
    rated = whole.rated[lanes[:, 0], 0].astype(int).tolist() if measure.is_mean else [None] * len(lanes)
    if measure.is_mean:
        figures[:, whole.rated[lanes[:, 0], 1] < 2] = np.nan
    elif design.units < 2:
        figures[:] = np.nan
    two_sided = np.minimum(figures[3] * design.sides, 1)
    figures[4] = holm(two_sided) if design.correction == Correction.HOLM else two_sided
    found = []
    for (system, baseline), column, count in zip(design.pairs, figures.T, rated, strict=True):
        direction = "better" if (column[0] > 0) == measure.higher_is_better else "worse"
        verdict = direction if column[4] <= design.alpha else "unclear"
        delta, low, high, p, adjusted = _numbers(column)
        names = design.systems[system], design.systems[baseline], measure.name
        found.append(Difference(*names, delta, low, high, p, adjusted, verdict, count))
    return found


def _estimates(design: Design, measure: Measure, whole: Scored, differences: list[Difference]) -> list[Estimate]:
    scores = whole.scores[:, : len(design.systems)]
    figures = np.concatenate([scores[:1], _intervals(scores[1:])])
    if design.units < 2:
        figures[1:] = np.nan
    order = np.argsort(-scores[0] if measure.higher_is_better else scores[0], kind="stable").tolist()
    letters: dict[int, str] = {}
    if design.baseline is None and differences and design.units > 1:
        apart = design.pairs[[each.verdict != "unclear" for each in differences]].tolist()
        letters = group_letters([system for system in order if not np.isnan(scores[0, system])], apart)
    estimates = []
    for system in order:
        score, low, high = _numbers(figures[:, system])
        rated = int(whole.rated[system, 0]) if measure.is_mean else None
        estimates.append(Estimate(design.systems[system], measure.name, score, low, high, letters.get(system), rated))
    return estimates


def _numbers(values: Floats) -> list[float | None]:
    return [None if value != value else value for value in values.tolist()]


def describe_method(design: Design) -> str:
    drawn = f"{design.samples:,} samples of {design.units:,} {design.resample}s, seed {design.seed}"
    if not (pairs := len(design.pairs)):
        return f"95% bootstrap intervals from {drawn}."
    test = "approximate randomization" if design.test == Method.RANDOMIZATION else "the paired bootstrap"
    steps = ["doubled to be two-sided"] * (design.sides > 1)
    steps += [f"Holm-corrected for each metric's {pairs} pairs"] * (design.correction == Correction.HOLM and pairs > 1)
    adjusted = f" The adjusted p is {' and '.join(steps)}." if steps else ""
    return f"95% bootstrap intervals and {test}, from {drawn}.{adjusted} Significant at {design.alpha:g}."


def _cautions(design: Design, estimates: list[Estimate], differences: list[Difference]) -> list[str]:
    if design.units < 2:
        return [f"There is only one {design.resample}, so nothing can be tested."]
    cautions = []
    if design.units < _FEW_UNITS:
        cautions.append(f"With only {design.units} {design.resample}s, the bootstrap understates the uncertainty.")
    if differences and not design.has_enough_samples:
        cautions.append(
            f"{design.samples:,} samples are too few for any of {len(design.pairs)} pairs to be significant. "
            "Take more, or name a baseline."
        )
    elif differences and not design.has_enough(design.units):
        cautions.append(f"{design.units} {design.resample}s are too few for any difference to be significant.")
    rows: Sequence[Estimate | Difference] = differences or estimates
    if thin := dict.fromkeys(row.metric for row in rows if row.rated is not None and row.rated < _FEW_UNITS):
        cautions.append(f"Some figures for {', '.join(thin)} rest on under {_FEW_UNITS} rated segments.")
    return cautions

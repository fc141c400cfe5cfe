"""What a metric is: integer statistics per segment, and a formula over their sums."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mtscore.metrics.arrays import Floats, Integers
from mtscore.metrics.batch import Batch
from mtscore.metrics.options import Options

FIXED_POINT = float(15 << 36)
"""A statistic that is no whole number is stored as a multiple of one over this, so that sums ignore order.

It is as large as NIST on the longest segment allows, and makes the mean length of up to six references exact.
"""

Formula = Callable[[Floats, Options], Floats]
"""From rows of statistics, each for a segment or summed over many, to a score per row."""


@dataclass(frozen=True)
class Statistic:
    """Counts that can be summed over segments. Several metrics may share one."""

    name: str
    measure: Callable[[Batch], Integers]
    """Returns (segments, systems, fields)."""
    needs_references: bool = True


@dataclass(frozen=True)
class Metric:
    name: str
    statistic: Statistic
    formula: Formula
    settings: Callable[[Options], dict[str, Any]]
    """The options that its scores depend on."""
    higher_is_better: bool = True
    bounded: bool = True
    """Whether it is a percentage. An error rate is one, though it can pass 100."""
    segment_formula: Formula | None = None
    """Where a single segment is scored differently from a sum."""
    version: int = 1
    """Raised by any change that can alter a score."""

    def signature(self, options: Options, references: int) -> str:
        """Equal signatures mean that the same text gets the same score."""
        given = {"nrefs": references} if self.statistic.needs_references else {}
        settings = {**given, **self.settings(options), "v": self.version}
        return "|".join([self.name, *(f"{key}:{value}" for key, value in settings.items())])

    def score_sums(self, sums: NDArray[Any], options: Options) -> Floats:
        """Score statistics that were summed over a corpus, document or sample. Fields are on the last axis."""
        return _apply(self.formula, sums, options)

    def score_segments(self, statistics: NDArray[Any], options: Options) -> Floats:
        return _apply(self.segment_formula or self.formula, statistics, options)


def _apply(formula: Formula, statistics: NDArray[Any], options: Options) -> Floats:
    rows = np.ascontiguousarray(statistics, np.float64).reshape(-1, statistics.shape[-1])
    return formula(rows, options).reshape(statistics.shape[:-1])


def to_fixed_point(values: Floats) -> Integers:
    return np.rint(values * FIXED_POINT).astype(np.int64)


def exact_sum(statistics: Integers) -> NDArray[np.object_]:
    """Sum over the first axis into Python integers, since fixed-point sums over a corpus can pass 64 bits."""
    if len(statistics) == 1:
        return np.asarray(statistics[0], object)
    if statistics.max() < (1 << 63) // len(statistics):
        return np.asarray(np.einsum("i...->...", statistics, dtype=np.int64), object)  # `sum` is slow on few fields.
    return np.asarray(exact_sum(statistics >> 32) * (1 << 32) + exact_sum(statistics & 0xFFFFFFFF), object)


def best_reference(cost: NDArray[Any], reference_length: Integers, *fields: Integers) -> Integers:
    """Stack each field at the reference of lowest cost. A tie goes to the longer reference.

    Takes arrays of (segments, systems, references), and returns (segments, systems, fields).
    """
    if cost.shape[2] > 1:
        best = np.where(cost == cost.min(axis=2, keepdims=True), reference_length, -1).argmax(axis=2, keepdims=True)
        fields = tuple(np.take_along_axis(field, best, axis=2) for field in fields)
    return np.concatenate(fields, axis=2)


def percentage(part: Floats, whole: Floats) -> Floats:
    """100 × part / whole. Of nothing, nothing is 0% and anything is 100%."""
    share: Floats = np.divide(part, whole, out=np.sign(part), where=whole > 0)
    return 100 * share

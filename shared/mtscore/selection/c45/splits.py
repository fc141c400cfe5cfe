"""Choosing the test at a node, by gain ratio."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from mtscore.combination.features import Doubles, Integers
from mtscore.selection.attributes import Attribute
from mtscore.selection.tree import ROUNDING

LEAST_CASES = 2
_MOST_CASES_ASKED = 25
_CLOSEST_VALUES = 1e-5
_GAIN_SLACK = 1e-3
# An attribute with this many values per case has a gain that says little, so it stays out of the average.
_MANY_VALUES = 0.3


class Cases(NamedTuple):
    """The training cases at a node. One that lacked a value tested above has a weight under 1."""

    rows: Integers
    weights: Doubles


class Split(NamedTuple):
    attribute: str
    gain: float
    ratio: float
    threshold: float | None = None


def _n_log_n(counts: Doubles) -> Doubles:
    return counts * np.log2(np.maximum(counts, 1e-300))


def _information(counts: Doubles) -> Doubles:
    """The entropy of the classes along the first axis, times the number of cases."""
    information: Doubles = _n_log_n(counts.sum(axis=0)) - _n_log_n(counts).sum(axis=0)
    return information


def _ratio(gain: float, branch_sizes: list[float], total: float) -> float:
    """Cases with no value count as a branch of their own."""
    sizes = [*branch_sizes, total - sum(branch_sizes)]
    information = -sum(size * math.log2(size / total) for size in sizes if size > ROUNDING)
    return gain * total / information if information > ROUNDING else 0.0


def _first_best(values: Doubles) -> int | None:
    """A later value wins only by more than rounding, and the first must beat 0 so."""
    records = np.flatnonzero(values == np.maximum.accumulate(values))
    best, top = None, 0.0
    for position, value in zip(records.tolist(), values[records].tolist(), strict=True):
        if value - top > ROUNDING:
            best, top = position, value
    return best


class Splitter:
    """Holds the training data, with each value replaced by its rank, so that a node counts instead of sorting."""

    def __init__(self, attributes: Mapping[str, Attribute], labels: Integers, classes: int) -> None:
        self.attributes, self.labels, self.classes = attributes, labels, classes
        self._levels: dict[str, Doubles] = {}
        self._ranks: dict[str, Integers] = {}
        for name, (values, names) in attributes.items():
            levels = np.unique(values[~np.isnan(values)]) if names is None else np.arange(len(names), dtype=float)
            # NaN sorts last, so a missing value has the rank after all the levels.
            self._levels[name], self._ranks[name] = levels, np.searchsorted(levels, values)
        modest = {name for name, each in attributes.items() if len(each.names or ()) < _MANY_VALUES * len(labels)}
        self._averaged = modest or set(attributes)

    def class_counts(self, cases: Cases) -> Doubles:
        return np.bincount(self.labels[cases.rows], cases.weights, self.classes).astype(np.float64, copy=False)

    def best_split(self, cases: Cases) -> Split | None:
        """The highest gain ratio among the attributes of at least average gain."""
        labels, total = self.labels[cases.rows], float(cases.weights.sum())
        splits = []
        for name, attribute in self.attributes.items():
            find = self._cut if attribute.names is None else self._fan_out
            if split := find(name, *self._tabulate(name, cases, labels), total):
                splits.append(split)
        if not (gains := [split.gain for split in splits if split.attribute in self._averaged]):
            return None
        enough = sum(gains) / len(gains) - _GAIN_SLACK
        best = _first_best(np.array([split.ratio * (split.gain >= enough) for split in splits]))
        return None if best is None else splits[best]

    def _tabulate(self, name: str, cases: Cases, labels: Integers) -> tuple[Integers, Doubles]:
        """The ranks of the known values that occur, and their weights as (classes, those ranks)."""
        ranks, missing = self._ranks[name][cases.rows], len(self._levels[name])
        if missing < 8 * len(ranks):
            occurs = np.bincount(ranks) > 0
            present, columns = np.flatnonzero(occurs), (np.cumsum(occurs) - 1)[ranks]
        else:
            present, columns = np.unique(ranks, return_inverse=True)
        table = np.bincount(labels * len(present) + columns, cases.weights, self.classes * len(present))
        known = len(present) - int(present[-1] == missing)
        return present[:known], table.reshape(self.classes, -1)[:, :known].astype(np.float64, copy=False)

    def _fan_out(self, name: str, _ranks: Integers, table: Doubles, total: float) -> Split | None:
        sizes = table.sum(axis=0)
        if np.count_nonzero(sizes > LEAST_CASES - ROUNDING) < 2:
            return None
        gain = float(_information(table.sum(axis=1)) - _information(table).sum()) / total
        return Split(name, gain, _ratio(gain, sizes.tolist(), total))

    def _cut(self, name: str, ranks: Integers, table: Doubles, total: float) -> Split | None:
        if len(ranks) < 2:
            return None
        levels, running = self._levels[name], np.cumsum(table, axis=1)
        values, sizes = levels[ranks], running.sum(axis=0)
        known = float(sizes[-1])
        least = min(max(0.1 * known / self.classes, LEAST_CASES), _MOST_CASES_ASKED) - ROUNDING
        balanced = np.minimum(sizes[:-1], known - sizes[:-1]) > least
        if not len(cuts := np.flatnonzero(balanced & (values[:-1] + _CLOSEST_VALUES < values[1:]))):
            return None
        below, everything = running[:, cuts], running[:, -1:]
        gains = (_information(everything) - _information(below) - _information(everything - below)) / total
        if (best := _first_best(gains)) is None or (gain := gains[best] - math.log2(len(cuts)) / total) < ROUNDING:
            return None
        cut = cuts[best]
        midpoint = (values[cut] + values[cut + 1]) / 2
        threshold = levels[np.searchsorted(levels, midpoint + ROUNDING) - 1]
        return Split(name, gain, _ratio(gain, [sizes[cut], known - sizes[cut]], total), float(threshold))

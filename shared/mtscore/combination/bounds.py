"""Kernels that bound how many inequalities the weights in a box can satisfy.

Inequalities are the columns of a float32 table with a row per metric, which lets the compiler take eight at a time.
A box is widened by more than float32 can err, so a bound is never too tight; only `count_satisfied` decides a result.
"""

import numpy as np
from numpy.typing import NDArray

from mtscore.combination.features import Integers, Mask
from mtscore.jit import inline, subroutine

Floats = NDArray[np.float32]

# Runs of columns are padded with zeros, which nothing satisfies, so that vector loops leave no remainder.
PADDING = 32
# The rows of a box, each with an entry per row of the table.
CENTRE, RADIUS = 0, 1
# Rounding a difference, a weight, their product and a sum of eight errs by less than 12 * 2**-24 of the magnitudes.
_MARGIN = 2.0**-19
# A tuple's length is part of its type, so each of these gets its own code, with the loop over rows unrolled.
Rows = tuple[int, ...]
_FOUR_ROWS, _SIX_ROWS, _EIGHT_ROWS = (0,) * 4, (0,) * 6, (0,) * 8


def table_height(metrics: int) -> int:
    """The rows that a table needs: `tally` is compiled for only a few heights."""
    return max(4, metrics + metrics % 2)


@inline
def padded(count: int) -> int:
    return (count + PADDING - 1) // PADDING * PADDING


@inline
def set_side(box: Floats, metric: int, low: float, high: float) -> None:
    box[CENTRE, metric] = (low + high) / 2
    box[RADIUS, metric] = (high - low) / 2 + high * _MARGIN


@inline
def _reach(table: Floats, column: np.uint64, box: Floats, rows: Rows) -> tuple[np.float32, np.float32]:
    """A weighted sum at the box's centre, and how far it can move within the box."""
    middle = table[0, column] * box[CENTRE, 0]
    spread = abs(table[0, column]) * box[RADIUS, 0]
    for metric in range(1, len(rows)):
        middle += table[metric, column] * box[CENTRE, metric]
        spread += abs(table[metric, column]) * box[RADIUS, metric]
    return middle, spread


@inline
def _tally(table: Floats, start: int, count: int, box: Floats, rows: Rows) -> tuple[int, int]:
    # Unsigned indices and 32-bit counters keep the loop in full-width vectors.
    possible = certain = np.int32(0)
    for offset in range(padded(count)):
        middle, spread = _reach(table, np.uint64(start + offset), box, rows)
        possible = np.int32(possible + (middle > -spread))
        certain = np.int32(certain + (middle > spread))
    return int(possible), int(certain)


@subroutine
def tally(table: Floats, start: int, count: int, box: Floats) -> tuple[int, int]:
    """How many of a run of inequalities may hold somewhere in the box, and how many hold all over it."""
    if len(table) == 4:
        return _tally(table, start, count, box, _FOUR_ROWS)
    if len(table) == 6:
        return _tally(table, start, count, box, _SIX_ROWS)
    return _tally(table, start, count, box, _EIGHT_ROWS)


@inline
def _keep_undecided(table: Floats, start: int, count: int, box: Floats, rows: Rows) -> None:
    end = start + padded(count)
    kept = 0
    for offset in range(count):
        column = np.uint64(start + offset)
        middle, spread = _reach(table, column, box, rows)
        # Copying always and advancing sometimes avoids a branch that cannot be predicted.
        for metric in range(len(rows)):
            table[metric, np.uint64(end + kept)] = table[metric, column]
        kept += int((middle > -spread) & (middle <= spread))
    for metric in range(len(rows)):
        for offset in range(kept, padded(kept)):
            table[metric, np.uint64(end + offset)] = 0


@subroutine
def keep_undecided(table: Floats, start: int, count: int, box: Floats) -> None:
    """Copy the inequalities that `tally` finds possible but not certain to a new run, just after this one."""
    if len(table) == 4:
        _keep_undecided(table, start, count, box, _FOUR_ROWS)
    elif len(table) == 6:
        _keep_undecided(table, start, count, box, _SIX_ROWS)
    else:
        _keep_undecided(table, start, count, box, _EIGHT_ROWS)


@subroutine
def count_satisfied(differences: Integers, rows: Mask, point: Integers) -> int:
    """Count in integers, and so exactly, those `rows` of `differences` whose weighted sum is positive."""
    satisfied = 0
    for row in range(len(differences)):
        total = 0
        for metric in range(len(point)):
            total += differences[row, metric] * point[metric]
        satisfied += (total > 0) & rows[row]
    return satisfied

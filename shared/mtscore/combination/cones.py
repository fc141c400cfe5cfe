"""Branch and bound over the directions of the weights.

Scaling all weights changes no inequality, so the search has one dimension fewer than the grid. A cone holds the points
whose first largest weight is that of metric `face`, and whose weights divided by that one lie in half-open ranges.
Halving the ranges in turn makes a binary tree. A cone inherits only the inequalities that its ancestors left
undecided, and is dropped once it cannot beat the best point so far. A leaf tries its few grid points one by one.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtscore.combination.bounds import Floats, count_satisfied, keep_undecided, padded, set_side, tally
from mtscore.combination.features import Doubles, Integers, Mask
from mtscore.jit import inline, kernel, subroutine

# A run of inequalities is thinned when at most one in this many is undecided. Copying costs more than counting.
THINNING = 3

CONE = np.dtype(
    [
        ("depth", np.int64),
        ("start", np.int64),  # The run of the table that the cone has inherited.
        ("count", np.int64),
        ("settled", np.int64),  # Inequalities that hold all over the cone and are no longer in the run.
        ("possible", np.int64),  # The run's tally.
        ("certain", np.int64),
        ("stands_for", np.float64),  # How many cones this one represents in a sample.
        ("low", np.float64, (8,)),
        ("high", np.float64, (8,)),
    ],
    align=True,
)

# Work is counted in table cells tallied. These are the measured costs of the other steps in that unit.
_TALLY_CALL, _THINNING_CELL, _RAY_STEP = 400, 8, 60


class Search(NamedTuple):
    """The inputs, the best point so far and the scratch space of one search."""

    differences: Integers
    contested: Mask  # The rows that the search is about. The differences are not copied, so threads can share them.
    rows: int  # Of those rows.
    table: Floats  # Those rows transposed, then room for the runs that are thinned from them.
    lowest: int
    highest: int
    leaf_depth: int
    best: Integers  # The steps of each weight, then the count.
    box: Floats
    point: Integers
    first: Integers
    last: Integers


@inline
def _beats_best(satisfied: int, point: Integers, best: Integers) -> bool:
    if satisfied != best[len(point)]:
        return bool(satisfied > best[len(point)])
    for metric in range(len(point)):
        if point[metric] != best[metric]:
            return bool(point[metric] < best[metric])
    return False


@subroutine
def _try_point(search: Search, start: int, count: int, settled: int) -> None:
    """Make `search.point` the best if it is. The quick bound spares nearly every point the exact count."""
    point, best = search.point, search.best
    for metric in range(len(point)):
        set_side(search.box, metric, point[metric], point[metric])
    if _beats_best(settled + tally(search.table, start, count, search.box)[0], point, best):
        satisfied = count_satisfied(search.differences, search.contested, point)
        if _beats_best(satisfied, point, best):
            for metric in range(len(point)):
                best[metric] = point[metric]
            best[len(point)] = satisfied


@subroutine
def _next_slice(search: Search, cone: np.void, face: int, after: int) -> int:
    """Find the next value of the largest weight at which the cone has points, or 0.

    Those points fill the box from `search.first` to `search.last`, and `search.point` is left at the first.
    """
    for largest in range(max(after + 1, search.lowest), search.highest + 1):
        empty = False
        for metric in range(len(search.point)):
            first = max(math.ceil(cone["low"][metric] * largest), search.lowest)
            last = math.ceil(cone["high"][metric] * largest) - 1
            last += (metric >= face) & (cone["high"][metric] == 1)
            search.point[metric] = search.first[metric] = first
            search.last[metric] = last
            empty |= first > last
        if not empty:
            return largest
    return 0


@subroutine
def _try_leaf(search: Search, cone: np.void, face: int) -> int:
    """Try every grid point of a cone, and return how many there are."""
    point, tried = search.point, 0
    largest = _next_slice(search, cone, face, 0)
    while largest:
        _try_point(search, cone["start"], cone["count"], cone["settled"])
        tried += 1
        metric = 0
        while metric < len(point) and point[metric] == search.last[metric]:
            point[metric] = search.first[metric]
            metric += 1
        if metric < len(point):
            point[metric] += 1
        else:
            largest = _next_slice(search, cone, face, largest)
    return tried


@inline
def _halve(cone: np.void, face: int, metrics: int, upper: int) -> None:
    metric = (face + 1 + cone["depth"] % (metrics - 1)) % metrics
    middle = (cone["low"][metric] + cone["high"][metric]) / 2
    if upper:
        cone["low"][metric] = middle
    else:
        cone["high"][metric] = middle
    cone["depth"] += 1


@inline
def _enclose(search: Search, cone: np.void) -> None:
    for metric in range(len(search.point)):
        set_side(search.box, metric, cone["low"][metric], cone["high"][metric])


@subroutine
def _stays_open(search: Search, cone: np.void, face: int) -> bool:
    """Tally a cone, and say whether it has yet to be searched."""
    for metric in range(len(search.point)):
        if cone["high"][metric] * search.highest < search.lowest:
            return False
    _enclose(search, cone)
    cone["possible"], cone["certain"] = tally(search.table, cone["start"], cone["count"], search.box)
    bound, best = cone["settled"] + cone["possible"], search.best[len(search.point)]
    decided = cone["possible"] == cone["certain"]
    if bound < best or (bound > best and not decided):
        return bool(bound > best)
    # Only the tie-break is left, and no weight of any point in the cone is below that of its first point.
    if not _next_slice(search, cone, face, 0) or not _beats_best(bound, search.point, search.best):
        return False
    _try_point(search, cone["start"], cone["count"], cone["settled"])
    return _beats_best(bound, search.point, search.best)


@inline
def _slack(search: Search, cone: np.void) -> float:
    """By how much an open cone's bound passes the best count. The work below it grows with this."""
    return float(cone["settled"] + cone["possible"] - search.best[len(search.point)] + 1)


@kernel
def search_cones(search: Search, stack: NDArray[np.void], roots: Integers, depth: int, draws: Doubles) -> float:
    """Search the cones numbered `roots` at a depth of the tree, improve `search.best`, and return the work done.

    Given `draws` from 0 to 1, follow only one random path from each root, by preference into the half with more
    slack, and return Knuth's (1975) estimate of the work.
    """
    metrics, height = len(search.point), len(search.table)
    work, tossed = 0.0, 0
    for root in roots:
        face, cone = root >> depth, stack[0]
        cone["depth"] = cone["start"] = cone["settled"] = 0
        cone["count"], cone["stands_for"] = search.rows, 1
        for metric in range(metrics):
            cone["low"][metric], cone["high"][metric] = metric == face, 1
        for level in range(depth):
            _halve(cone, face, metrics, (root >> (depth - 1 - level)) & 1)
        work += cone["count"] * height
        waiting = 1 if _stays_open(search, cone, face) else 0
        while waiting:
            waiting -= 1
            cone = stack[waiting]
            undecided = cone["possible"] - cone["certain"]
            if undecided * THINNING <= cone["count"]:
                _enclose(search, cone)
                keep_undecided(search.table, cone["start"], cone["count"], search.box)
                work += cone["stands_for"] * cone["count"] * height * _THINNING_CELL
                cone["start"] += padded(cone["count"])
                cone["settled"] += cone["certain"]
                cone["count"] = undecided
            tally_work = padded(cone["count"]) * height + _TALLY_CALL
            if cone["depth"] >= search.leaf_depth:
                leaf_work = _try_leaf(search, cone, face) * tally_work + search.highest * metrics * _RAY_STEP
                work += cone["stands_for"] * leaf_work
                continue
            work += cone["stands_for"] * 2 * tally_work
            stack[waiting + 1] = cone
            sibling = stack[waiting + 1]
            # The lower half goes on top: it has the smaller points, which win ties.
            _halve(cone, face, metrics, 1)
            _halve(sibling, face, metrics, 0)
            lower_open, upper_open = _stays_open(search, sibling, face), _stays_open(search, cone, face)
            if lower_open and upper_open and len(draws):
                odds = (_slack(search, sibling) / _slack(search, cone)) ** ((metrics - 1) / 2)
                upper_open = draws[tossed % len(draws)] < 1 / (1 + odds)
                lower_open = not upper_open
                tossed += 1
                cone["stands_for"] *= 1 + odds
                sibling["stands_for"] *= 1 + 1 / odds
            if lower_open and not upper_open:
                stack[waiting] = sibling
            waiting += lower_open + upper_open
    return work


@kernel
def climb(search: Search, moves: Integers) -> None:
    """Hill climbing: add each move in turn to the best point so far, and keep what is better."""
    for move in range(len(moves)):
        total = 0
        for metric in range(len(search.point)):
            steps = min(max(search.best[metric] + moves[move, metric], search.lowest), search.highest)
            search.point[metric] = steps
            total += steps
        if total:
            _try_point(search, 0, search.rows, 0)

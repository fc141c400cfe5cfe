"""Edit distance by Myers' bit-parallel algorithm (1999).

A row of the distance matrix is held as two masks: where a cell is one more than its left neighbour (`rises`), and
where it is one less (`falls`).
"""

import numpy as np

from mtscore.jit import inline, kernel, subroutine
from mtscore.jit.bits import ALL, NONE, ONE, TOP_BIT, count_ones, equal_mask, low_bits, signed
from mtscore.jit.lanes import Lanes, load, store, where
from mtscore.metrics.arrays import Flags, Integers, Masks, Sequences, Symbols
from mtscore.metrics.bounds import longest_run

Mask = np.uint64

_LEAST_SLACK = 128
_LANES = 16
_MOST_ROWS_IN_LANES = 1024  # Longer pairs gain more from a band, and seldom come enough at once to fill the lanes.
_PAIR, _FIRST_ROW, _ROWS, _FIRST_COLUMN, _COLUMNS = range(5)  # the fields of a pair that waits for a lane


@inline
def next_row(equal: Mask, rises: Mask, falls: Mask, grew: Mask, shrank: Mask) -> tuple[Mask, Mask, Mask, Mask, Mask]:
    """Advance 64 columns by one row. `grew` and `shrank` say how the cell just left of them changed.

    Returns the new rises and falls, where cells grew and shrank from the row above, and where they equal the cell
    diagonally before them.
    """
    carried = equal | shrank
    as_diagonal = (((carried & rises) + rises) ^ rises) | carried | falls
    grows, shrinks = falls | ~(as_diagonal | rises), as_diagonal & rises
    left_grew, left_shrank = (grows << ONE) | grew, (shrinks << ONE) | shrank
    return left_shrank | ~(as_diagonal | left_grew), left_grew & as_diagonal, grows, shrinks, as_diagonal


@inline
def differing_spans(symbols: Symbols, bounds: Integers, hypothesis: int, reference: int) -> tuple[int, int, int, int]:
    """The start and end of each line, without what both start with and what both end with."""
    said, said_end, start, end = bounds[hypothesis], bounds[hypothesis + 1], bounds[reference], bounds[reference + 1]
    while said < said_end and start < end and symbols[said] == symbols[start]:
        said, start = said + 1, start + 1
    while said < said_end and start < end and symbols[said_end - 1] == symbols[end - 1]:
        said_end, end = said_end - 1, end - 1
    return said, said_end, start, end


@inline
def _rise(rises: Mask, falls: Mask, columns: int) -> int:
    """How much a row grows over its first so many columns."""
    inside = low_bits(columns)
    rise: int = count_ones(rises & inside) - count_ones(falls & inside)
    return rise


@inline
def _distance_in_one_mask(longer: Symbols, symbols: Symbols, start: int, length: int) -> int:
    rises, falls = ALL, NONE
    for symbol in longer:
        rises, falls, _, _, _ = next_row(equal_mask(symbols, start, symbol), rises, falls, ONE, NONE)
    return len(longer) + _rise(rises, falls, length)


@inline
def _entry(symbol: np.uint32) -> np.uint32:
    """A symbol's row of `places`. The highest, which stands for a word that no reference has, wraps round to 0."""
    return np.uint32(symbol + np.uint32(1))


@kernel
def _count_entries(symbols: Symbols) -> int:
    highest = np.uint32(0)
    for at in range(np.uint64(len(symbols))):
        highest = max(highest, _entry(symbols[at]))
    return signed(highest) + 1


@inline
def _mark(strip: Symbols, places: Masks) -> None:
    """Say where in up to 128 columns each symbol stands."""
    for at in range(np.uint64(len(strip))):
        places[_entry(strip[at]), at >> np.uint64(6)] |= ONE << (np.uint64(at) & TOP_BIT)


@inline
def _unmark(strip: Symbols, places: Masks) -> None:
    for symbol in strip:
        places[_entry(symbol), 0] = places[_entry(symbol), 1] = NONE


@subroutine
def _distance_in_band(longer: Symbols, shorter: Symbols, slack: int, carries: Flags, places: Masks) -> int:
    """Sweep 128 columns of `shorter` at a time down the rows within `slack` of the diagonals between the two corners.

    `places` says where in those columns each symbol stands, and `carries` holds their right edge for the next 128.
    Outside the band each step costs one, so the result is the cost of a real path, and none in the band is cheaper.
    """
    distance = rows = len(longer)
    above, below = slack, slack + rows - len(shorter)
    for row in range(np.uint64(rows)):
        carries[row] = 1
    for column in range(0, len(shorter), 128):
        strip = shorter[column : column + 128]
        _mark(strip, places)
        rises, falls, far_rises, far_falls = ALL, NONE, ALL, NONE
        for row in range(np.uint64(max(column - above, 0)), np.uint64(min(column + 128 + below, rows))):
            entry, carry = _entry(longer[row]), np.uint64(carries[row])
            rises, falls, grows, shrinks, _ = next_row(places[entry, 0], rises, falls, carry & ONE, carry >> ONE)
            grew, shrank = grows >> TOP_BIT, shrinks >> TOP_BIT
            far_rises, far_falls, grows, shrinks, _ = next_row(places[entry, 1], far_rises, far_falls, grew, shrank)
            carries[row] = (grows >> TOP_BIT) | (shrinks >> TOP_BIT << ONE)
        distance += _rise(rises, falls, len(strip)) + _rise(far_rises, far_falls, len(strip) - 64)
        _unmark(strip, places)
    return distance


@inline
def _sweep_lanes(rows: int, heights: Lanes, equal: Masks, carries: Masks) -> tuple[Lanes, Lanes]:
    """Advance each lane's 64 columns. Returns the rises and falls of its own last row, which `heights` gives."""
    falls = last_falls = heights & NONE
    rises = last_rises = ~falls
    for row in range(rows):
        at = row * _LANES
        carry = load(carries, at, _LANES)
        rises, falls, grows, shrinks, _ = next_row(load(equal, at, _LANES), rises, falls, carry & ONE, carry >> ONE)
        store(carries, at, (grows >> TOP_BIT) | (shrinks >> TOP_BIT << ONE))
        is_other = heights ^ (row + 1)
        last_rises, last_falls = where(is_other, last_rises, rises), where(is_other, last_falls, falls)
    return last_rises, last_falls


@kernel
def _distances_in_lanes(symbols: Symbols, waiting: Integers, places: Masks, space: Masks, distances: Integers) -> None:
    """Pairs of like size each get a lane, and are swept together, 64 columns at a time."""
    equal, carries, edge = space[0], space[1], space[2]
    for first in range(0, len(waiting), _LANES):
        group, rows, columns = waiting[first : first + _LANES], 0, 0
        for lane in range(len(group)):
            edge[lane] = distances[group[lane, _PAIR]] = group[lane, _ROWS]
            rows, columns = max(rows, group[lane, _ROWS]), max(columns, group[lane, _COLUMNS])
        heights = load(edge, 0, _LANES)
        for row in range(rows):
            store(carries, row * _LANES, heights & NONE | ONE)
        for column in range(0, columns, 64):
            for lane in range(len(group)):
                shorter = symbols[group[lane, _FIRST_ROW] :][: group[lane, _ROWS]]
                strip = symbols[group[lane, _FIRST_COLUMN] :][column : min(column + 64, group[lane, _COLUMNS])]
                _mark(strip, places)
                for row in range(np.uint64(len(shorter) if len(strip) else 0)):
                    equal[row * np.uint64(_LANES) + np.uint64(lane)] = places[_entry(shorter[row]), 0]
                _unmark(strip, places)
            rises, falls = _sweep_lanes(rows, heights, equal, carries)
            store(edge, 0, rises)
            store(edge, _LANES, falls)
            for lane in range(len(group)):
                distances[group[lane, _PAIR]] += _rise(edge[lane], edge[_LANES + lane], group[lane, _COLUMNS] - column)


@kernel
def _distances(
    symbols: Symbols,
    bounds: Integers,
    pairs: Integers,
    carries: Flags,
    places: Masks,
    waiting: Integers,
    distances: Integers,
) -> int:
    """Of the short and the long pairs. The others are listed in `waiting`, and their number is returned.

    A narrow band gives a distance, and that says how wide a band must be to hold any cheaper path (Ukkonen 1985).
    """
    count = 0
    for pair in range(len(pairs)):
        start, end, other, other_end = differing_spans(symbols, bounds, pairs[pair, 0], pairs[pair, 1])
        if end - start > other_end - other:
            start, end, other, other_end = other, other_end, start, end
        shorter, longer = symbols[start:end], symbols[other:other_end]
        if len(shorter) <= 64:
            distances[pair] = _distance_in_one_mask(longer, symbols, start, len(shorter))
        elif len(shorter) <= _MOST_ROWS_IN_LANES:
            entry, count = waiting[count], count + 1
            entry[_PAIR], entry[_FIRST_ROW], entry[_FIRST_COLUMN] = pair, start, other
            entry[_ROWS], entry[_COLUMNS] = len(shorter), len(longer)
        else:
            slack = _LEAST_SLACK + len(shorter) // 64
            distances[pair] = _distance_in_band(longer, shorter, slack, carries, places)
            needed = (distances[pair] - (len(longer) - len(shorter))) // 2
            if needed > slack:
                distances[pair] = _distance_in_band(longer, shorter, needed, carries, places)
    return count


def edit_distances(lines: Sequences, pairs: Integers) -> Integers:
    longest, distances = longest_run(lines.bounds), np.empty(len(pairs), np.int64)
    entries = _count_entries(lines.symbols[: lines.bounds[-1]]) if longest > 64 else 0
    places, waiting = np.zeros((entries, 2), np.uint64), np.empty((len(pairs), _COLUMNS + 1), np.int64)
    if count := _distances(*lines, pairs, np.empty(longest, np.uint8), places, waiting, distances):
        space = np.empty((3, min(longest, _MOST_ROWS_IN_LANES) * _LANES), np.uint64)
        by_size = waiting.take(waiting[:count, _COLUMNS].argsort(), axis=0)
        _distances_in_lanes(lines.symbols, by_size, places, space, distances)
    return distances

"""Edit distance by Myers' bit-parallel algorithm (1999).

A row of the distance matrix is held as two masks: where a cell is one more than its left neighbour (`rises`), and
where it is one less (`falls`).
"""

import numpy as np

from mtscore.jit import inline, kernel, subroutine
from mtscore.jit.bits import ALL, NONE, ONE, TOP_BIT, count_ones, equal_mask, low_bits, signed
from mtscore.metrics.arrays import Flags, Integers, Masks, Sequences, Symbols
from mtscore.metrics.bounds import longest_run

Mask = np.uint64

_LEAST_SLACK = 128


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
def _distance_in_one_mask(hypothesis: Symbols, symbols: Symbols, start: int, length: int) -> int:
    rises, falls = ALL, NONE
    for symbol in hypothesis:
        rises, falls, _, _, _ = next_row(equal_mask(symbols, start, symbol), rises, falls, ONE, NONE)
    return len(hypothesis) + _rise(rises, falls, length)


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


@subroutine
def _distance_in_band(hypothesis: Symbols, reference: Symbols, slack: int, carries: Flags, places: Masks) -> int:
    """Sweep 128 reference columns at a time down the rows within `slack` of the diagonals between the two corners.

    `places` says where in those columns each symbol stands, and `carries` holds their right edge for the next 128.
    Outside the band each step costs one, so the result is the cost of a real path, and none in the band is cheaper.
    """
    distance = rows = len(hypothesis)
    above, below = slack + max(len(reference) - rows, 0), slack + max(rows - len(reference), 0)
    for row in range(np.uint64(rows)):
        carries[row] = 1
    for column in range(0, len(reference), 128):
        strip = reference[column : column + 128]
        for at in range(np.uint64(len(strip))):
            places[_entry(strip[at]), at >> np.uint64(6)] |= ONE << (np.uint64(at) & TOP_BIT)
        rises, falls, far_rises, far_falls = ALL, NONE, ALL, NONE
        for row in range(np.uint64(max(column - above, 0)), np.uint64(min(column + 128 + below, rows))):
            entry, carry = _entry(hypothesis[row]), np.uint64(carries[row])
            rises, falls, grows, shrinks, _ = next_row(places[entry, 0], rises, falls, carry & ONE, carry >> ONE)
            grew, shrank = grows >> TOP_BIT, shrinks >> TOP_BIT
            far_rises, far_falls, grows, shrinks, _ = next_row(places[entry, 1], far_rises, far_falls, grew, shrank)
            carries[row] = (grows >> TOP_BIT) | (shrinks >> TOP_BIT << ONE)
        distance += _rise(rises, falls, len(strip)) + _rise(far_rises, far_falls, len(strip) - 64)
        for symbol in strip:
            places[_entry(symbol), 0] = places[_entry(symbol), 1] = NONE
    return distance


@kernel
def _distances(
    symbols: Symbols, bounds: Integers, pairs: Integers, carries: Flags, places: Masks, distances: Integers
) -> None:
    """A narrow band gives a distance, and that says how wide a band must be to hold any cheaper path (Ukkonen 1985)."""
    for pair in range(len(pairs)):
        said, said_end, start, end = differing_spans(symbols, bounds, pairs[pair, 0], pairs[pair, 1])
        hypothesis, reference = symbols[said:said_end], symbols[start:end]
        if len(reference) <= 64:
            distances[pair] = _distance_in_one_mask(hypothesis, symbols, start, len(reference))
            continue
        slack = _LEAST_SLACK + len(reference) // 64
        distances[pair] = _distance_in_band(hypothesis, reference, slack, carries, places)
        needed = (distances[pair] - abs(len(reference) - len(hypothesis))) // 2
        if needed > slack:
            distances[pair] = _distance_in_band(hypothesis, reference, needed, carries, places)


def edit_distances(lines: Sequences, pairs: Integers) -> Integers:
    longest, distances = longest_run(lines.bounds), np.empty(len(pairs), np.int64)
    entries = _count_entries(lines.symbols[: lines.bounds[-1]]) if longest > 64 else 0
    _distances(*lines, pairs, np.empty(longest, np.uint8), np.zeros((entries, 2), np.uint64), distances)
    return distances

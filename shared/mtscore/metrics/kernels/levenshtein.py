"""Edit distance by Myers' bit-parallel algorithm (1999).

A row of the distance matrix is held as two masks: where a cell is one more than its left neighbour (`rises`), and
where it is one less (`falls`).
"""

import numpy as np

from mtscore.jit import inline, kernel
from mtscore.jit.bits import ALL, NONE, ONE, TOP_BIT, count_ones, equal_mask, low_bits
from mtscore.metrics.arrays import Flags, Integers, Sequences, Symbols

Mask = np.uint64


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


@kernel
def _distances(symbols: Symbols, bounds: Integers, pairs: Integers, carries: Flags, distances: Integers) -> None:
    """Sweep 64 reference columns at a time down the hypothesis. `carries` holds their right edge for the next 64."""
    for pair in range(len(pairs)):
        hypothesis = symbols[bounds[pairs[pair, 0]] : bounds[pairs[pair, 0] + 1]]
        start, end = bounds[pairs[pair, 1]], bounds[pairs[pair, 1] + 1]
        distance = len(hypothesis)
        for column in range(start, end, 64):
            rises, falls = ALL, NONE
            for row in range(len(hypothesis)):
                carry = ONE if column == start else np.uint64(carries[row])
                equal = equal_mask(symbols, column, hypothesis[row])
                rises, falls, grows, shrinks, _ = next_row(equal, rises, falls, carry & ONE, carry >> ONE)
                carries[row] = (grows >> TOP_BIT) | (shrinks >> TOP_BIT << ONE)
            inside = low_bits(end - column)
            distance += count_ones(rises & inside) - count_ones(falls & inside)
        distances[pair] = distance


def edit_distances(lines: Sequences, pairs: Integers) -> Integers:
    distances = np.empty(len(pairs), np.int64)
    _distances(*lines, pairs, np.empty(lines.lengths.max(), np.uint8), distances)
    return distances

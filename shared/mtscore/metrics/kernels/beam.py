"""Edit distance inside sacreBLEU's beam around the diagonal, bit-parallel and equal to it cell for cell.

A row holds only the columns after its *anchor*, as in `levenshtein`. Two facts make the missing cells harmless.
The anchor is treated as reached from above, which is either true or never cheaper than the diagonal. Cells past the
beam rise by one each and match nothing, which is never cheaper than the real cells to their left.
"""

import math

import numpy as np

from mtscore.jit import inline, subroutine
from mtscore.jit.bits import ALL, NONE, ONE, TOP_BIT, count_ones, equal_mask, low_bits, signed
from mtscore.metrics.arrays import Integers, Masks, Narrow, Symbols
from mtscore.metrics.kernels.levenshtein import next_row

_BEAM = 25

# The fields of a row's shape.
_ANCHOR, _WIDTH, _REACH = range(3)
SHAPE_FIELDS = 3
# The fields of each 64 columns of a row. The value at the anchor stands with the first.
_VALUE, _RISES, _FALLS, _FROM_DIAGONAL, _FROM_ABOVE = range(5)
ROW_FIELDS = 5


def row_words(longest: int) -> int:
    """Enough words for all rows of a pair, and one row more. The beam widens only as the hypothesis gets shorter."""
    return 3 * longest + 8


@subroutine
def lay_out(hypothesis_length: int, reference_length: int, shapes: Integers) -> int:
    """Fill in each row's anchor, its columns, and how many of them have a diagonal. Returns the words in a row."""
    ratio = reference_length / hypothesis_length
    beam = math.ceil(ratio / 2 + _BEAM) if ratio / 2 > _BEAM else _BEAM
    shapes[0, _ANCHOR], first_above, last_above = 0, 0, reference_length
    for row in range(1, hypothesis_length + 1):
        diagonal = math.floor(row * ratio)
        first, last = max(0, diagonal - beam), min(reference_length, diagonal + beam - 1)
        anchor = max(first - 1, first_above)
        shapes[row, _ANCHOR], shapes[row, _WIDTH] = anchor, last - anchor
        shapes[row, _REACH] = min(last_above + 1, last) - anchor
        first_above, last_above = first, last
    return (min(2 * beam, reference_length) + 63) // 64


@inline
def _read_bits(rows: Masks, row: int, words: int, field: int, first: int, beyond: np.uint64) -> np.uint64:
    word, bit = first >> 6, np.uint64(first & 63)
    low = rows[np.uint64(row * words + word), field] if word < words else beyond
    high = rows[np.uint64(row * words + word + 1), field] if word + 1 < words else beyond
    return (low >> bit) | (high << ONE << (TOP_BIT - bit))


@inline
def _value_at(rows: Masks, row: int, words: int, columns: int) -> int:
    """The cell that many columns after a row's anchor."""
    value = signed(rows[np.uint64(row * words), _VALUE])
    for word in range(words):
        passed, at = low_bits(columns - 64 * word), np.uint64(row * words + word)
        value += count_ones(rows[at, _RISES] & passed) - count_ones(rows[at, _FALLS] & passed)
    return value


@inline
def advance(
    rows: Masks, source: int, target: int, words: int, shapes: Integers, row: int, reference: Symbols, symbol: np.uint32
) -> None:
    """Compute matrix row `row` from the one above. They are stored as `target` and `source`, which may be the same."""
    shape = shapes[np.uint64(row)]
    anchor, width, reach = shape[_ANCHOR], shape[_WIDTH], shape[_REACH]
    dropped = anchor - shapes[np.uint64(row - 1), _ANCHOR]
    value = _value_at(rows, source, words, dropped) + 1
    grew, shrank = ONE, NONE
    for word in range(words):
        rises = _read_bits(rows, source, words, _RISES, dropped + 64 * word, ALL)
        falls = _read_bits(rows, source, words, _FALLS, dropped + 64 * word, NONE)
        inside, reached = low_bits(width - 64 * word), low_bits(reach - 64 * word)
        equal = equal_mask(reference, anchor + min(64 * word, width), symbol) & reached
        rises, falls, grows, shrinks, as_diagonal = next_row(equal, rises, falls, grew, shrank)
        grew, shrank = grows >> TOP_BIT, shrinks >> TOP_BIT
        stored = rows[np.uint64(target * words + word)]
        stored[_VALUE], stored[_RISES], stored[_FALLS] = value, rises | ~inside, falls & inside
        stored[_FROM_DIAGONAL], stored[_FROM_ABOVE] = (equal | ~as_diagonal) & reached, grows


@inline
def start_rows(rows: Masks, words: int) -> None:
    for word in range(words):
        rows[word, _VALUE], rows[word, _RISES], rows[word, _FALLS] = NONE, ALL, NONE


@inline
def final_distance(rows: Masks, stored: int, words: int, shapes: Integers, last_row: int) -> int:
    return _value_at(rows, stored, words, shapes[last_row, _WIDTH])


@subroutine
def trace_alignment(
    hypothesis: Symbols,
    reference: Symbols,
    column: int,
    rows: Masks,
    words: int,
    shapes: Integers,
    aligned: Narrow,
    wrong: Narrow,
) -> None:
    """Walk back from the last cell, preferring the diagonal, then the cell above, as Tercom does.

    `aligned[j]` becomes the hypothesis position at or before reference position j. `wrong[0]` and `wrong[1]` mark
    the positions of the hypothesis and the reference that are not matched.
    """
    row = len(hypothesis)
    while row > 0 or column > 0:
        offset = column - shapes[row, _ANCHOR] - 1
        diagonal, above = False, row > 0
        if row > 0 and offset >= 0:
            stored, bit = rows[row * words + (offset >> 6)], ONE << np.uint64(offset & 63)
            diagonal, above = (stored[_FROM_DIAGONAL] & bit) != NONE, (stored[_FROM_ABOVE] & bit) != NONE
        differs = not diagonal or hypothesis[row - 1] != reference[column - 1]
        if diagonal or not above:
            column -= 1
            aligned[column], wrong[1, column] = row - 1, differs
        if diagonal or above:
            row -= 1
            wrong[0, row] = differs

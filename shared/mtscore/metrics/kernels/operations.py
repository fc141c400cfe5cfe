"""Which edits make up an edit distance: insertions, deletions, substitutions and, for TER, shifts.

An insertion is a symbol that only the hypothesis has, and a deletion one that only the reference has. Since
insertions less deletions is the difference of the lengths, it is enough to find the substitutions.
"""

import numpy as np

from mtscore.jit import kernel
from mtscore.metrics.arrays import Integers, Sequences, Symbols
from mtscore.metrics.bounds import longest_run
from mtscore.metrics.kernels.beam import final_distance, lay_out
from mtscore.metrics.kernels.levenshtein import differing_spans
from mtscore.metrics.kernels.shifts import ShiftSpace, search_shifts

_EDIT = 1 << 32
"""A cell holds its distance times this, plus the substitutions on its path."""


@kernel
def _levenshtein(symbols: Symbols, bounds: Integers, pairs: Integers, cells: Integers, found: Integers) -> None:
    """Wagner and Fischer's table, one row at a time, between the lines' common start and common end.

    Of equally short paths into a cell, a deletion is taken first, then an insertion from a cell that is below its
    left neighbour, then the diagonal. That choice gives jiwer's counts.
    """
    for pair in range(len(pairs)):
        said, said_end, start, end = differing_spans(symbols, bounds, pairs[pair, 0], pairs[pair, 1])
        reference = symbols[start:end]
        for column in range(len(reference) + 1):
            cells[column] = column * _EDIT
        for symbol in symbols[said:said_end]:
            diagonal = cells[0]
            left = cells[0] = diagonal + _EDIT
            for column in range(len(reference)):
                above = cells[column + 1]
                best = (
                    above + _EDIT
                    if above >> 32 < diagonal >> 32
                    else diagonal + (_EDIT + 1) * (symbol != reference[column])
                )
                left = cells[column + 1] = left + _EDIT if left >> 32 < best >> 32 else best
                diagonal = above
        found[pair, 0], found[pair, 1] = cells[len(reference)] >> 32, cells[len(reference)] % _EDIT


def levenshtein_operations(lines: Sequences, pairs: Integers) -> Integers:
    """For each pair, its distance and the substitutions in it."""
    found = np.empty((len(pairs), 2), np.int64)
    _levenshtein(*lines, pairs, np.empty(longest_run(lines.bounds) + 1, np.int64), found)
    return found


@kernel
def _tercom(
    symbols: Symbols, bounds: Integers, pairs: Integers, space: ShiftSpace, edits: Integers, found: Integers
) -> None:
    """Run TER's search on one pair at a time, and read the last alignment.

    A substitution is wrong on both sides and counts as one edit. Any other edit is wrong on one side.
    """
    rows, shapes, wrong = space.rows, space.shapes, space.wrong
    for pair in range(len(pairs)):
        search_shifts(symbols, bounds, pairs[pair : pair + 1], space, edits)
        said = bounds[pairs[pair, 0] + 1] - bounds[pairs[pair, 0]]
        length = bounds[pairs[pair, 1] + 1] - bounds[pairs[pair, 1]]
        distance, unmatched = edits[0], edits[0]
        if said and length:
            distance, unmatched = final_distance(rows, said, lay_out(said, length, shapes), shapes, said), 0
            for at in range(said):
                unmatched += wrong[0, at]
            for at in range(length):
                unmatched += wrong[1, at]
        found[pair, 0], found[pair, 1], found[pair, 2] = edits[0], unmatched - distance, edits[0] - distance


def tercom_operations(lines: Sequences, pairs: Integers) -> Integers:
    """For each pair, its edits, and the substitutions and the shifts among them."""
    found = np.empty((len(pairs), 3), np.int64)
    _tercom(*lines, pairs, ShiftSpace.for_lines(lines), np.empty(1, np.int64), found)
    return found

"""TER's edit count: Tercom's greedy search for block shifts (Snover et al. 2006), with sacreBLEU's limits."""

from typing import NamedTuple

import numpy as np

from mtscore.jit import inline, kernel, subroutine
from mtscore.jit.bits import ONE, equal_mask, low_bits, lowest_position
from mtscore.metrics.arrays import Integers, Masks, Narrow, Sequences, Symbols
from mtscore.metrics.bounds import longest_run
from mtscore.metrics.kernels import beam
from mtscore.metrics.kernels.beam import advance, final_distance, lay_out, start_rows, trace_alignment

_LONGEST_BLOCK = 10
_FARTHEST_SHIFT = 50
_MOST_CANDIDATES = 1000
"""A search that has listed this many shifts, over all its rounds, stops without the round's best."""


class ShiftSpace(NamedTuple):
    """Scratch for the search, which leaves its last alignment in `rows` and `wrong`."""

    shifted: Symbols
    rows: Masks
    shapes: Integers
    aligned: Narrow
    wrong: Narrow
    shifts: Integers

    @classmethod
    def for_lines(cls, lines: Sequences) -> "ShiftSpace":
        longest = longest_run(lines.bounds)
        return cls(
            np.empty((2, longest), np.uint32),
            np.empty((beam.row_words(longest), beam.ROW_FIELDS), np.uint64),
            np.empty((longest + 1, beam.SHAPE_FIELDS), np.int64),
            np.empty(longest, np.int32),
            np.empty((2, longest), np.uint8),
            np.empty((_MOST_CANDIDATES + _LONGEST_BLOCK + 2, 3), np.int64),
        )


@subroutine
def _list_shifts(
    hypothesis: Symbols, reference: Symbols, length: int, aligned: Narrow, wrong: Narrow, room: int, shifts: Integers
) -> int:
    """List (start, size, target) for each block that the reference has nearby, where both places hold an error."""
    count = 0
    for start in range(len(hypothesis)):
        end = min(length, start + _FARTHEST_SHIFT + 1)
        for window in range(max(0, start - _FARTHEST_SHIFT), end, 64):
            places = equal_mask(reference, window, hypothesis[start]) & low_bits(end - window)
            while places:
                place = window + lowest_position(places)
                places &= places - ONE
                wrong_here = wrong_there = 0
                for size in range(1, min(_LONGEST_BLOCK, len(hypothesis) - start, length - place) + 1):
                    if hypothesis[start + size - 1] != reference[place + size - 1]:
                        break
                    if start <= aligned[place] < start + size:
                        break
                    wrong_here |= wrong[0, start + size - 1]
                    wrong_there |= wrong[1, place + size - 1]
                    if not wrong_here & wrong_there:
                        continue
                    previous = -1
                    for before in range(place - 1, place + size):
                        target = aligned[before] + 1 if before >= 0 else 0
                        shifts[count, 0], shifts[count, 1], shifts[count, 2] = start, size, target
                        count += target != previous
                        previous = target
                    if count >= room:
                        return count
    return count


@inline
def _as_rotation(start: int, size: int, target: int, length: int) -> tuple[int, int, int]:
    """A shift swaps two neighbouring runs: first to middle, and middle to last."""
    if target < start:
        return target, start, start + size
    return start, start + size, target if target > start + size else min(target + size, length)


@inline
def _origin(at: int, first: int, middle: int, last: int) -> int:
    """Where the symbol now at `at`, from `first` on, stood before the rotation."""
    moved = at + middle - first
    return at if at >= last else moved if moved < last else moved - (last - first)


@inline
def _distance_after(
    hypothesis: Symbols,
    reference: Symbols,
    rotation: tuple[int, int, int],
    rows: Masks,
    words: int,
    shapes: Integers,
    keep_rows: bool,
) -> int:
    """The distance of a rotated hypothesis. The stored rows before the rotation still hold, so it starts there."""
    first, middle, last = rotation
    source = first
    for at in range(first, len(hypothesis)):
        target = at + 1 if keep_rows else len(hypothesis) + 1
        symbol = hypothesis[np.uint64(_origin(at, first, middle, last))]
        advance(rows, source, target, words, shapes, at + 1, reference, symbol)
        source = target
    return final_distance(rows, source, words, shapes, len(hypothesis))


@subroutine
def _distance(
    hypothesis: Symbols,
    reference: Symbols,
    rotation: tuple[int, int, int],
    rows: Masks,
    words: int,
    shapes: Integers,
    keep_rows: bool,
) -> int:
    if words == 1:  # Nearly always. As a constant, it lets the compiler drop the loops over words.
        return _distance_after(hypothesis, reference, rotation, rows, 1, shapes, keep_rows)
    return _distance_after(hypothesis, reference, rotation, rows, words, shapes, keep_rows)


@kernel
def search_shifts(symbols: Symbols, bounds: Integers, pairs: Integers, space: ShiftSpace, edits: Integers) -> None:
    """Apply the shift that saves most, until none saves any. Ties go to the longest, earliest, then leftmost."""
    shifted, rows, shapes, aligned, wrong, shifts = space
    for pair in range(len(pairs)):
        said = symbols[bounds[pairs[pair, 0]] : bounds[pairs[pair, 0] + 1]]
        reference, length = symbols[bounds[pairs[pair, 1]] :], bounds[pairs[pair, 1] + 1] - bounds[pairs[pair, 1]]
        edits[pair] = max(len(said), length)
        if len(said) == 0 or length == 0:
            continue
        hypothesis, spare = shifted[0, : len(said)], shifted[1]
        for at in range(len(said)):
            hypothesis[at] = said[at]
        words = lay_out(len(said), length, shapes)
        start_rows(rows, words)
        first, moves, room = 0, 0, _MOST_CANDIDATES
        while True:
            distance = _distance(hypothesis, reference, (first, first, first), rows, words, shapes, True)
            trace_alignment(hypothesis, reference, length, rows, words, shapes, aligned, wrong)
            count = _list_shifts(hypothesis, reference, length, aligned, wrong, room, shifts)
            room -= count
            best = (distance, -_LONGEST_BLOCK - 1, 0, 0)
            for candidate in range(count if room > 0 else 0):
                start, size, target = shifts[candidate, 0], shifts[candidate, 1], shifts[candidate, 2]
                rotation = _as_rotation(start, size, target, len(said))
                rank = (_distance(hypothesis, reference, rotation, rows, words, shapes, False), -size, start, target)
                if rank < best:
                    best = rank
            if best[0] == distance:
                break
            first, middle, last = _as_rotation(best[2], -best[1], best[3], len(said))
            for at in range(first, last):
                spare[at] = hypothesis[_origin(at, first, middle, last)]
            for at in range(first, last):
                hypothesis[at] = spare[at]
            moves += 1
        edits[pair] = moves + distance


def edits_with_shifts(lines: Sequences, pairs: Integers) -> Integers:
    edits = np.empty(len(pairs), np.int64)
    search_shifts(*lines, pairs, ShiftSpace.for_lines(lines), edits)
    return edits

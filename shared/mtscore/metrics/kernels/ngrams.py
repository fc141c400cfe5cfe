"""Clipped n-gram matching, for orders one to six at once.

Matching marks positions of the reference: if a hypothesis has an n-gram k times, the first k places where the
reference has it are *taken*. Every n-gram metric then counts or weighs those marks.
"""

from typing import NamedTuple

import numpy as np

from mtscore.jit import inline, subroutine
from mtscore.jit.bits import NONE, ONE, count_ones, equal_mask, low_bits, signed
from mtscore.metrics.arrays import Integers, Masks, Narrow, Sequences, Symbols
from mtscore.metrics.text.tokens import HASH_FACTOR

ORDERS = 6
BLOCK = 64 - (ORDERS - 1)
"""Reference positions per mask. The rest of its 64 bits see the end of the n-grams that start in the block."""

# Masks cost hypothesis × blocks steps. A table costs about as much as this many steps per symbol of either line.
_TABLE_COST = 6


class Workspace(NamedTuple):
    taken: Masks
    """The result, as (blocks, orders): bit k of block b is the n-gram that starts at b × BLOCK + k."""
    unmatched: Narrow
    keys: Masks
    wanted: Narrow
    grams: Narrow

    @classmethod
    def for_lines(cls, *sequences: Sequences) -> "Workspace":
        longest = max(int(lines.lengths.max()) for lines in sequences)
        return cls(
            np.empty((longest // BLOCK + 1, ORDERS), np.uint64),
            np.empty((longest, 8), np.int8),
            np.empty(4 * longest, np.uint64),
            np.empty(4 * longest, np.int32),
            np.empty(2 * longest, np.int32),
        )


@inline
def _take_first(found: np.uint64, free: np.uint64, unmatched: Narrow, order: int) -> np.uint64:
    """Take the first free place among `found`, unless an earlier block matched this n-gram. Returns those left."""
    waiting = unmatched[order]
    places = found & free & np.uint64(np.int64(waiting))
    unmatched[order] = waiting & -np.int8(places == NONE)
    return free ^ (places & (NONE - places))


@inline
def _match_by_masks(hypothesis: Symbols, symbols: Symbols, start: int, length: int, space: Workspace) -> None:
    """Walk the hypothesis backwards: an n-gram is found where its first symbol is, just before its own tail."""
    for at in range(len(hypothesis)):
        for order in range(8):
            space.unmatched[at, order] = -1
    for block in range((length + BLOCK - 1) // BLOCK):
        inside = low_bits(length - block * BLOCK)
        free1 = free2 = free3 = free4 = free5 = free6 = starts = inside & low_bits(BLOCK)
        found1 = found2 = found3 = found4 = found5 = NONE
        for step in range(len(hypothesis)):
            at = np.uint64(len(hypothesis) - 1 - step)
            here = equal_mask(symbols, start + block * BLOCK, hypothesis[at]) & inside
            found6, found5, found4 = here & (found5 >> ONE), here & (found4 >> ONE), here & (found3 >> ONE)
            found3, found2, found1 = here & (found2 >> ONE), here & (found1 >> ONE), here
            unmatched = space.unmatched[at]
            free1, free2 = _take_first(found1, free1, unmatched, 0), _take_first(found2, free2, unmatched, 1)
            free3, free4 = _take_first(found3, free3, unmatched, 2), _take_first(found4, free4, unmatched, 3)
            free5, free6 = _take_first(found5, free5, unmatched, 4), _take_first(found6, free6, unmatched, 5)
        taken = space.taken[block]
        taken[0], taken[1], taken[2] = starts ^ free1, starts ^ free2, starts ^ free3
        taken[3], taken[4], taken[5] = starts ^ free4, starts ^ free5, starts ^ free6


@inline
def _find_slot(keys: Masks, size: int, prefix: int, symbol: np.uint32) -> tuple[int, np.uint64]:
    key = np.uint64(prefix + 1) << np.uint64(32) | np.uint64(symbol)
    slot = (((key * HASH_FACTOR) >> np.uint64(32)) * np.uint64(size)) >> np.uint64(32)
    while keys[slot] != key and keys[slot] != NONE:
        slot = slot + ONE if slot + ONE < np.uint64(size) else NONE
    return signed(slot), key


@subroutine
def _match_by_table(hypothesis: Symbols, reference: Symbols, space: Workspace) -> None:
    """In linear time: an n-gram is the slot that holds its prefix's slot and its last symbol."""
    size, grams, keys, wanted = 4 * len(reference), space.grams, space.keys, space.wanted
    for at in range(len(reference) + len(hypothesis)):
        grams[at] = 0
    for order in range(ORDERS):
        for at in range(size):
            keys[at], wanted[at] = NONE, 0
        for at in range(len(reference) - order):
            home, key = _find_slot(keys, size, grams[at], reference[at + order])
            keys[home], grams[at] = key, home
        for at in range(len(hypothesis) - order):
            prefix = grams[len(reference) + at]
            if prefix >= 0:
                slot, key = _find_slot(keys, size, prefix, hypothesis[at + order])
                grams[len(reference) + at] = slot if keys[slot] == key else -1
                wanted[slot] += keys[slot] == key
        for block in range((len(reference) + BLOCK - 1) // BLOCK):
            taken = NONE
            for bit in range(min(BLOCK, len(reference) - order - block * BLOCK)):
                gram = grams[block * BLOCK + bit]
                taken |= np.uint64(wanted[gram] > 0) << np.uint64(bit)
                wanted[gram] -= 1
            space.taken[block, order] = taken


@subroutine
def match_lines(symbols: Symbols, bounds: Integers, hypothesis: int, reference: int, space: Workspace) -> int:
    """Fill `space.taken` for two lines, and return its number of blocks."""
    said = symbols[bounds[hypothesis] : bounds[hypothesis + 1]]
    start, length = bounds[reference], bounds[reference + 1] - bounds[reference]
    blocks: int = (length + BLOCK - 1) // BLOCK
    if len(said) * blocks <= _TABLE_COST * (len(said) + length):
        _match_by_masks(said, symbols, start, length, space)
    else:
        _match_by_table(said, symbols[start : start + length], space)
    return blocks


@inline
def count_taken(taken: Masks, blocks: int, order: int) -> int:
    count = 0
    for block in range(blocks):
        count += count_ones(taken[block, order])
    return count

"""Clipped n-gram matching, for orders one to six at once.

Matching marks positions of the reference: if a hypothesis has an n-gram k times, the first k places where the
reference has it are *taken*. Every n-gram metric then counts or weighs those marks.
"""

from typing import NamedTuple

import numpy as np

from mtscore.jit import inline, subroutine
from mtscore.jit.bits import NONE, ONE, count_ones, equal_mask, low_bits, signed
from mtscore.jit.lanes import lane_numbers, load, running_and, store, where
from mtscore.metrics.arrays import Integers, Masks, Narrow, Sequences, Symbols
from mtscore.metrics.bounds import longest_run
from mtscore.metrics.text.tokens import HASH_FACTOR

ORDERS = 6
BLOCK = 64 - (ORDERS - 1)
"""Reference positions per mask. The rest of its 64 bits see the end of the n-grams that start in the block."""

_LANES = 8  # The orders, rounded up to fill a vector.
# Masks cost hypothesis × blocks steps. A table costs about as much as this many steps per symbol of either line.
_TABLE_COST = 6


class Workspace(NamedTuple):
    taken: Masks
    """The result, as (blocks, orders): bit k of block b is the n-gram that starts at b × BLOCK + k."""
    places: Masks
    unmatched: Masks
    keys: Masks
    wanted: Narrow
    grams: Narrow

    @classmethod
    def for_lines(cls, lines: Sequences) -> "Workspace":
        longest = longest_run(lines.bounds)
        return cls(
            np.empty((longest // BLOCK + 1, _LANES), np.uint64),
            np.empty(longest + _LANES, np.uint64),
            np.empty((longest, _LANES), np.uint64),
            np.empty(4 * longest, np.uint64),
            np.empty(4 * longest, np.int32),
            np.empty(2 * longest, np.int32),
        )


@inline
def _match_by_masks(hypothesis: Symbols, symbols: Symbols, start: int, length: int, space: Workspace) -> None:
    """An n-gram is found where each of its symbols is, shifted back by its place. Each order has a lane.

    It takes the first of those places that is free, unless an earlier block has matched it.
    """
    places, orders = space.places, lane_numbers(_LANES)
    nothing = orders & NONE
    for at in range(len(hypothesis)):
        store(space.unmatched, at * _LANES, ~nothing)
    store(places, len(hypothesis), nothing)
    for block in range((length + BLOCK - 1) // BLOCK):
        inside = low_bits(length - block * BLOCK)
        for at in range(len(hypothesis)):
            places[at] = equal_mask(symbols, start + block * BLOCK, hypothesis[at]) & inside
        free = starts = nothing | (inside & low_bits(BLOCK))
        for at in range(len(hypothesis)):
            waiting = load(space.unmatched, at * _LANES, _LANES)
            found = running_and(load(places, at, _LANES) >> orders) & waiting & free
            store(space.unmatched, at * _LANES, where(found, nothing, waiting))
            free = free ^ (found & (NONE - found))
        store(space.taken, block * _LANES, starts ^ free)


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

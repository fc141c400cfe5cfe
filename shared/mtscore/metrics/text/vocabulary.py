"""The distinct tokens of some references, for numbering hypotheses that come later."""

from typing import NamedTuple

import numpy as np

from mtscore.jit import inline, kernel
from mtscore.jit.bits import MASK_WINDOW, ONE, signed
from mtscore.metrics.arrays import Sequences, Symbols, read_only
from mtscore.metrics.text.tokens import EMPTY_SLOT, HASH_FACTOR, Tokens, home_slot

_NUMBER, _START, _LENGTH = range(3)  # the fields of a slot


@kernel
def _fill_slots(points: Symbols, entries: Symbols, factor: np.uint64, slots: Symbols) -> None:
    last_slot = np.uint64(len(slots) - 1)
    for entry in range(len(entries)):
        slot = home_slot(points, signed(entries[entry, _START]), signed(entries[entry, _LENGTH]), factor) & last_slot
        while slots[slot, _NUMBER] != EMPTY_SLOT:
            slot = (slot + ONE) & last_slot
        for field in range(entries.shape[1]):
            slots[slot, field] = entries[entry, field]


@inline
def _differs(points: Symbols, start: np.uint64, known: Symbols, other: np.uint64, length: np.uint64) -> bool:
    difference = np.uint32(0)
    for offset in range(length):
        difference |= points[start + offset] ^ known[other + offset]
    return bool(difference)


@kernel
def _look_up(
    points: Symbols, starts: Symbols, ends: Symbols, factor: np.uint64, known: Symbols, slots: Symbols, numbers: Symbols
) -> None:
    """By open addressing, as the tokens were numbered. One that is not found gets the number of an empty slot."""
    last_slot = np.uint64(len(slots) - 1)
    for token in range(len(starts)):
        start, length = np.uint64(starts[token]), np.uint64(ends[token] - starts[token])
        slot = home_slot(points, signed(start), signed(length), factor) & last_slot
        while slots[slot, _NUMBER] != EMPTY_SLOT and (
            slots[slot, _LENGTH] != length or _differs(points, start, known, np.uint64(slots[slot, _START]), length)
        ):
            slot = (slot + ONE) & last_slot
        numbers[token] = slots[slot, _NUMBER]


class Vocabulary(NamedTuple):
    words: Sequences
    """The references, numbered."""
    spelling: Symbols
    slots: Symbols

    @classmethod
    def of(cls, tokens: Tokens) -> "Vocabulary":
        words = tokens.numbered()
        distinct = np.flatnonzero(words.symbols[: len(tokens.starts)] == np.arange(len(tokens.starts)))
        # Side by side, a token to a line, they stay in the processor's cache.
        spelled = Tokens(
            tokens.points, tokens.starts[distinct], tokens.ends[distinct], np.arange(len(distinct) + 1)
        ).joined()
        entries = np.stack([distinct, spelled.bounds[:-1], np.diff(spelled.bounds) - 1], axis=1).astype(np.uint32)
        slots = np.full((1 << (len(distinct) * 3).bit_length(), entries.shape[1]), EMPTY_SLOT, np.uint32)
        _fill_slots(spelled.points, entries, HASH_FACTOR, slots)
        return cls(words, spelled.points, slots)

    def continued(self, more: Tokens) -> Sequences:
        """The references' lines, and then more. Tokens that no reference has share a number, and match nothing."""
        known = self.words.bounds[-1]
        numbers = np.zeros(known + len(more.starts) + MASK_WINDOW, np.uint32)
        numbers[:known] = self.words.symbols[:known]
        _look_up(more.points, more.starts, more.ends, HASH_FACTOR, self.spelling, self.slots, numbers[known:])
        return Sequences(read_only(numbers), np.concatenate([self.words.bounds[:-1], more.bounds + known]))

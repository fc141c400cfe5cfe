"""A numbering of tokens that lasts beyond the text in which they were first seen."""

import numpy as np

from mtscore.jit import inline, kernel
from mtscore.jit.bits import MASK_WINDOW, ONE, signed
from mtscore.metrics.arrays import Integers, Sequences, Symbols, read_only
from mtscore.metrics.text.tokens import EMPTY_SLOT, HASH_FACTOR, Tokens, home_slot

_NUMBER, _START, _LENGTH = range(3)  # the fields of a slot
_TOKENS, _CHARACTERS = range(2)  # what a vocabulary has used of its room
_FIRST_SLOTS, _SLOTS_PER_TOKEN, _GROWTH = 256, 3, 4


@kernel
def _fill_slots(spelling: Symbols, entries: Symbols, factor: np.uint64, slots: Symbols) -> None:
    last_slot = np.uint64(len(slots) - 1)
    for entry in range(len(entries)):
        if entries[entry, _NUMBER] == EMPTY_SLOT:
            continue
        slot = home_slot(spelling, signed(entries[entry, _START]), signed(entries[entry, _LENGTH]), factor) & last_slot
        while slots[slot, _NUMBER] != EMPTY_SLOT:
            slot = (slot + ONE) & last_slot
        for field in range(entries.shape[1]):
            slots[slot, field] = entries[entry, field]


@inline
def _differs(points: Symbols, start: np.uint64, spelling: Symbols, other: np.uint64, length: np.uint64) -> bool:
    difference = np.uint32(0)
    for offset in range(length):
        difference |= points[start + offset] ^ spelling[other + offset]
    return bool(difference)


@kernel
def _look_up(
    tokens: Tokens,
    first: int,
    adding: bool,
    factor: np.uint64,
    spelling: Symbols,
    slots: Symbols,
    used: Integers,
    numbers: Symbols,
) -> int:
    """By open addressing, from token `first` on. Returns where it stopped: at the end, or for want of room."""
    points, last_slot = tokens.points, np.uint64(len(slots) - 1)
    for token in range(np.uint64(first), np.uint64(len(tokens.starts))):
        start, length = np.uint64(tokens.starts[token]), np.uint64(tokens.ends[token] - tokens.starts[token])
        slot = home_slot(points, signed(start), signed(length), factor) & last_slot
        while slots[slot, _NUMBER] != EMPTY_SLOT and (
            slots[slot, _LENGTH] != length or _differs(points, start, spelling, np.uint64(slots[slot, _START]), length)
        ):
            slot = (slot + ONE) & last_slot
        if adding and slots[slot, _NUMBER] == EMPTY_SLOT:
            count, end = used[_TOKENS], used[_CHARACTERS]
            if count * _SLOTS_PER_TOKEN > len(slots) or end + signed(length) + MASK_WINDOW > len(spelling):
                return signed(token)
            for offset in range(length):
                spelling[np.uint64(end) + offset] = points[start + offset]
            slots[slot, _NUMBER], slots[slot, _START], slots[slot, _LENGTH] = count, end, length
            used[_TOKENS], used[_CHARACTERS] = count + 1, end + signed(length)
        numbers[token] = slots[slot, _NUMBER]
    return len(tokens.starts)


class Vocabulary:
    """Tokens are numbered from 0, in the order in which they were added."""

    def __init__(self) -> None:
        self._spelling = np.empty(_FIRST_SLOTS * _GROWTH, np.uint32)
        self._slots = np.full((_FIRST_SLOTS, _LENGTH + 1), EMPTY_SLOT, np.uint32)
        self._used = np.zeros(2, np.int64)

    def __len__(self) -> int:
        return int(self._used[_TOKENS])

    def number(self, tokens: Tokens, *, adding: bool) -> Sequences:
        """Unless they are added, unknown tokens all get the highest number, which no known one has."""
        numbers, done = np.empty(len(tokens.starts) + MASK_WINDOW, np.uint32), 0
        while True:
            done = _look_up(tokens, done, adding, HASH_FACTOR, self._spelling, self._slots, self._used, numbers)
            if done == len(tokens.starts):
                return Sequences(read_only(numbers), tokens.bounds)
            self._grow()

    def _grow(self) -> None:
        if len(self) * _SLOTS_PER_TOKEN > len(self._slots):
            slots = np.full((len(self._slots) * _GROWTH, _LENGTH + 1), EMPTY_SLOT, np.uint32)
            _fill_slots(self._spelling, self._slots, HASH_FACTOR, slots)
            self._slots = slots
        else:
            self._spelling = np.concatenate([self._spelling, np.empty_like(self._spelling)])

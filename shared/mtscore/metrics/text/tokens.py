"""Tokens as spans of a text, and their numbering."""

from typing import NamedTuple

import numpy as np

from mtscore.jit import inline, kernel
from mtscore.jit.bits import MASK_WINDOW, ONE, TEXT_WINDOW, signed, window_sum, windows_differ
from mtscore.metrics.arrays import Integers, Sequences, Symbols, read_only
from mtscore.metrics.bounds import longest_run
from mtscore.metrics.text.text import Text

HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)
EMPTY_SLOT = 0xFFFFFFFF
_SPARSE_SLOTS = 4000  # A table this small may be nearly empty, which spares collisions.


@inline
def _same_text(points: Symbols, start: int, other: int, length: int) -> bool:
    while not windows_differ(points, start, other, length):
        if length <= TEXT_WINDOW:
            return True
        start, other, length = start + TEXT_WINDOW, other + TEXT_WINDOW, length - TEXT_WINDOW
    return False


@inline
def home_slot(points: Symbols, start: int, length: int, factor: np.uint64) -> np.uint64:
    """A token's hash, for the caller to cut to its table's size."""
    digest: np.uint64 = window_sum(points, start, length) * factor
    for done in range(TEXT_WINDOW, length, TEXT_WINDOW):
        digest = (digest + window_sum(points, start + done, length - done)) * factor
    return digest >> np.uint64(32)


@kernel
def _number_tokens(
    points: Symbols,
    starts: Symbols,
    ends: Symbols,
    bounds: Integers,
    lines: int,
    factor: np.uint64,
    slots: Symbols,
    numbers: Symbols,
) -> None:
    """Give each token the place of its first occurrence in its run of `lines` lines, by open addressing.

    The hash only says where to start looking. Tokens are the same when their text is.
    """
    last_slot = np.uint64(len(slots) - 1)
    for at in range(np.uint64(len(slots))):
        slots[at] = EMPTY_SLOT
    for line in range(0, len(bounds) - 1, lines):
        base = np.uint64(bounds[line])
        for token in range(base, np.uint64(bounds[line + lines])):
            start = signed(starts[token])
            length = signed(ends[token]) - start
            slot = home_slot(points, start, length, factor) & last_slot
            while True:
                # An empty slot holds the highest number, and one left by an earlier run wraps round to a higher one.
                # So a new token meets itself there, and takes no other branch.
                first = slots[slot] = base + min(np.uint64(slots[slot]) - base, token - base)
                if ends[first] - starts[first] == length and _same_text(points, start, signed(starts[first]), length):
                    break
                slot = (slot + ONE) & last_slot
            numbers[token] = first - base


class Tokens(NamedTuple):
    """Token t is `points[starts[t] : ends[t]]`, and line k holds the tokens from `bounds[k]` to `bounds[k + 1]`."""

    points: Symbols
    starts: Symbols
    ends: Symbols
    bounds: Integers

    def numbered(self, lines: int | None = None) -> Sequences:
        """Each token as the place of its first occurrence: in all lines, or in its own run of so many.

        Numbering a segment at a time keeps the table, and the text that it points to, in the processor's first cache.
        """
        lines = lines or len(self.bounds) - 1
        most = longest_run(self.bounds, lines)
        slots = np.empty(1 << max(2 * most, min(16 * most, _SPARSE_SLOTS)).bit_length(), np.uint32)
        numbers = np.empty(len(self.starts) + MASK_WINDOW, np.uint32)
        _number_tokens(*self, lines, HASH_FACTOR, slots, numbers)
        return Sequences(read_only(numbers), self.bounds)

    def joined(self) -> Text:
        """The lines with one space after each token."""
        spaced = Text.of_spans(self.points, self.starts, self.ends, spaces=1)
        return Text(spaced.points, spaced.bounds[self.bounds])

    def spell(self, indices: Integers) -> Text:
        """The chosen tokens, each as a line."""
        return Text.of_spans(self.points, self.starts[indices], self.ends[indices])

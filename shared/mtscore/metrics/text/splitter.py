"""One pass that cuts text into tokens, driven by a table of character classes.

The standard tokenizers are defined as chains of regular expressions that insert spaces. Each chain comes down to a
class per character, and for a few classes a look at the neighbours.
"""

from typing import NamedTuple

import numpy as np

from mtscore.jit import inline, kernel, subroutine
from mtscore.jit.bits import NONE, ONE, TOP_BIT, equal_mask, low_bits, lowest_position
from mtscore.metrics.arrays import Flags, Integers, Symbols
from mtscore.metrics.text.text import Text
from mtscore.metrics.text.tokens import Tokens

SPACE = 0
ALONE = 1  # a token of its own
LETTER = 2
DIGIT = 3
_WORD_START = 4  # a letter that is cut from what stands before it
# The classes from here on depend on their neighbours.
SEPARATOR = 5  # alone, except inside a number: 3.14
HYPHEN = 6  # alone after a digit
APOSTROPHE = 7  # begins a token in a final 's
WORD_EDGE = 8  # alone at the end of a word, or else at its start

_BLANK, _SMALL_S = ord(" "), ord("s")


class Rules(NamedTuple):
    classes: Flags
    """The class of every code point."""
    padded: bool = True
    """Whether a line's two ends count as spaces. If not, they count as digits do, and hold a separator in place."""
    trim_start: bool = False
    """Whether leading white space is dropped before the rules apply. Trailing white space always is."""


@subroutine
def _is_non_digit(points: Symbols, classes: Flags, at: int, start: int, end: int, padded: bool) -> bool:
    return classes[points[at]] != DIGIT if start <= at < end else padded


@subroutine
def _class_in_context(points: Symbols, classes: Flags, at: int, start: int, end: int) -> int:
    """Resolve a hyphen, an apostrophe or punctuation at a word's edge."""
    kind = classes[points[at]]
    if kind == HYPHEN:
        return ALONE if at > start and classes[points[at - 1]] == DIGIT else LETTER
    if kind == APOSTROPHE:
        after = points[at + 2]
        final = at + 2 == end or after == _BLANK or (after < 128 and classes[after] == ALONE)
        return _WORD_START if at + 1 < end and points[at + 1] == _SMALL_S and final else LETTER
    last = at
    if at == start or classes[points[at - 1]] == SPACE:
        while last + 1 < end and classes[points[last + 1]] != SPACE:
            last += 1
    if last > at:
        return LETTER if classes[points[last]] == WORD_EDGE else ALONE
    return ALONE if at + 1 == end or classes[points[at + 1]] == SPACE else LETTER


@inline
def _classify(points: Symbols, classes: Flags, start: int, end: int, padded: bool, kinds: Symbols) -> None:
    """Write the class of each character of a line, with those that depend on their neighbours resolved."""
    line, paired_at = points[start:end], -2
    for offset in range(len(line)):
        kind = kinds[offset] = classes[line[offset]]
        if kind >= SEPARATOR:
            at = start + offset
            if kind != SEPARATOR:
                kinds[offset] = _class_in_context(points, classes, at, start, end)
            # The pattern "non-digit, separator" cannot overlap itself, so in a run it takes every other one.
            elif paired_at != at - 1 and _is_non_digit(points, classes, at - 1, start, end, padded):
                kinds[offset], paired_at = ALONE, at
            else:
                kinds[offset] = ALONE if _is_non_digit(points, classes, at + 1, start, end, padded) else LETTER


@inline
def _append_positions(mask: np.uint64, first: int, positions: Symbols, count: np.uint64) -> np.uint64:
    while mask:
        positions[count] = first + lowest_position(mask)
        count, mask = count + ONE, mask & (mask - ONE)
    return count


@kernel
def _find_tokens(
    points: Symbols,
    bounds: Integers,
    classes: Flags,
    padded: bool,
    trim_start: bool,
    kinds: Symbols,
    starts: Symbols,
    ends: Symbols,
    token_bounds: Integers,
) -> None:
    """A token starts at each visible character that is not joined to the one before, found 64 characters at a time."""
    opened = closed = NONE
    for line in range(len(bounds) - 1):
        start, end = bounds[line], bounds[line + 1]
        while start < end and classes[points[end - 1]] == SPACE:
            end -= 1
        while trim_start and start < end and classes[points[start]] == SPACE:
            start += 1
        _classify(points, classes, start, end, padded, kinds)
        after_visible = after_word = NONE
        for first in range(0, end - start + 1, 64):
            visible = ~equal_mask(kinds, first, SPACE) & low_bits(end - start - first)
            in_word = visible & ~equal_mask(kinds, first, ALONE)
            joined = in_word & (in_word << ONE | after_word) & ~equal_mask(kinds, first, _WORD_START)
            opened = _append_positions(visible & ~joined, start + first, starts, opened)
            closed = _append_positions((visible << ONE | after_visible) & ~joined, start + first, ends, closed)
            after_visible, after_word = visible >> TOP_BIT, in_word >> TOP_BIT
        token_bounds[line + 1] = opened


def split(text: Text, rules: Rules) -> Tokens:
    size = len(text.points)
    kinds, starts, ends = np.empty(size, np.uint32), np.empty(size, np.uint32), np.empty(size, np.uint32)
    bounds = np.zeros(len(text.bounds), np.int64)
    _find_tokens(text.points, text.bounds, *rules, kinds, starts, ends, bounds)
    return Tokens(text.points, starts[: bounds[-1]], ends[: bounds[-1]], bounds)

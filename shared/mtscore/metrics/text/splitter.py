"""One pass that cuts text into tokens, driven by a table of character classes.

The standard tokenizers are defined as chains of regular expressions that insert spaces. Each chain comes down to a
class per character, and for a few classes a look at the neighbours.
"""

from typing import NamedTuple

import numpy as np

from mtscore.jit import kernel, subroutine
from mtscore.metrics.arrays import Flags, Integers, Symbols
from mtscore.metrics.text.text import Text
from mtscore.metrics.text.tokens import Tokens

_VISIBLE, _JOINS_LEFT, _JOINS_RIGHT, _NUMERIC = 1, 2, 4, 8

SPACE = 0
ALONE = _VISIBLE  # a token of its own
LETTER = _VISIBLE | _JOINS_LEFT | _JOINS_RIGHT
DIGIT = LETTER | _NUMERIC
# The classes from here on depend on their neighbours.
SEPARATOR = 16  # alone, except inside a number: 3.14
HYPHEN = 32  # alone after a digit
APOSTROPHE = 48  # begins a token in a final 's
WORD_EDGE = 64  # alone at the end of a word, or else at its start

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
    return not classes[points[at]] & _NUMERIC if start <= at < end else padded


@subroutine
def _class_in_context(points: Symbols, classes: Flags, at: int, start: int, end: int) -> int:
    """Resolve a hyphen, an apostrophe or punctuation at a word's edge."""
    kind = classes[points[at]]
    if kind == HYPHEN:
        return ALONE if at > start and classes[points[at - 1]] == DIGIT else LETTER
    if kind == APOSTROPHE:
        after = points[at + 2]
        final = at + 2 == end or after == _BLANK or (after < 128 and classes[after] == ALONE)
        return _VISIBLE | _JOINS_RIGHT if at + 1 < end and points[at + 1] == _SMALL_S and final else LETTER
    last = at
    if at == start or classes[points[at - 1]] == SPACE:
        while last + 1 < end and classes[points[last + 1]] != SPACE:
            last += 1
    if last > at:
        return LETTER if classes[points[last]] == WORD_EDGE else ALONE
    return ALONE if at + 1 == end or classes[points[at + 1]] == SPACE else LETTER


@kernel
def _find_tokens(
    points: Symbols,
    bounds: Integers,
    classes: Flags,
    padded: bool,
    trim_start: bool,
    starts: Symbols,
    ends: Symbols,
    token_bounds: Integers,
) -> None:
    """Every position is written as a token's start and end, and kept only if it is one: no branch per character."""
    opened = closed = np.uint64(0)
    for line in range(len(bounds) - 1):
        start, end = bounds[line], bounds[line + 1]
        while start < end and classes[points[end - 1]] == SPACE:
            end -= 1
        while trim_start and start < end and classes[points[start]] == SPACE:
            start += 1
        previous, paired_at = SPACE, -2
        for at in range(start, end):
            kind = classes[points[np.uint64(at)]] + 0
            if kind >= SEPARATOR:
                if kind != SEPARATOR:
                    kind = _class_in_context(points, classes, at, start, end)
                # The pattern "non-digit, separator" cannot overlap itself, so in a run it takes every other one.
                elif paired_at != at - 1 and _is_non_digit(points, classes, at - 1, start, end, padded):
                    kind, paired_at = ALONE, at
                else:
                    kind = ALONE if _is_non_digit(points, classes, at + 1, start, end, padded) else LETTER
            apart = ~((previous >> 2) & (kind >> 1)) & 1
            starts[opened] = ends[closed] = at
            opened += np.uint64(kind & apart)
            closed += np.uint64(previous & apart)
            previous = kind
        ends[closed] = end
        token_bounds[line + 1] = closed = opened


def split(text: Text, rules: Rules) -> Tokens:
    starts, ends = np.empty_like(text.points), np.empty_like(text.points)
    bounds = np.zeros(len(text.bounds), np.int64)
    _find_tokens(text.points, text.bounds, *rules, starts, ends, bounds)
    return Tokens(text.points, starts[: bounds[-1]], ends[: bounds[-1]], bounds)

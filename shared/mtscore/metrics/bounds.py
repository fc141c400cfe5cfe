"""Where lines start and end in an array of symbols."""

import numpy as np

from mtscore.jit import kernel
from mtscore.jit.bits import MASK_WINDOW
from mtscore.metrics.arrays import Integers, Sequences, read_only


def bounds_of(lengths: Integers) -> Integers:
    bounds = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(lengths, out=bounds[1:])
    return bounds


@kernel
def _longest_run(bounds: Integers, lines: int) -> int:
    longest = 0
    for first in range(0, len(bounds) - lines, lines):
        longest = max(longest, bounds[first + lines] - bounds[first])
    return longest


def longest_run(bounds: Integers, lines: int = 1) -> int:
    """The length of the longest line or, taking them so many at a time, of the longest run of lines."""
    return _longest_run(bounds, lines)


def in_succession(first: Sequences, second: Sequences) -> Sequences:
    """The lines of one and then of the other."""
    end = first.bounds[-1]
    symbols = np.concatenate([first.symbols[:end], second.symbols[: second.bounds[-1] + MASK_WINDOW]])
    return Sequences(read_only(symbols), np.concatenate([first.bounds[:-1], second.bounds + end]))

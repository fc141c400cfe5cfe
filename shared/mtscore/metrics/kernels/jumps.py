"""CDER's edit distance, in which the hypothesis may jump anywhere at a cost of one (Leusch et al. 2006)."""

import numpy as np

from mtscore.jit import kernel
from mtscore.jit.bits import NONE, ONE, TOP_BIT, equal_mask, low_bits
from mtscore.metrics.arrays import Integers, Masks, Sequences, Symbols
from mtscore.metrics.bounds import longest_run


@kernel
def _distances(symbols: Symbols, bounds: Integers, pairs: Integers, masks: Masks, distances: Integers) -> None:
    """A jump keeps every cell of a column within one of its minimum, so a column is that minimum and a mask.

    Bit k of `cheapest` says that having read k + 1 hypothesis tokens costs the minimum; `at_start` says it of none.
    """
    for pair in range(len(pairs)):
        start = bounds[pairs[pair, 0]]
        length = bounds[pairs[pair, 0] + 1] - start
        words = (length + 63) // 64
        cheapest, if_matched, if_edited = masks[0], masks[1], masks[2]
        for word in range(words):
            cheapest[word] = NONE
        minimum, at_start = 0, ONE
        for at in range(bounds[pairs[pair, 1]], bounds[pairs[pair, 1] + 1]):
            carry, matched = at_start, NONE
            for word in range(words):
                equal = equal_mask(symbols, start + 64 * word, symbols[at]) & low_bits(length - 64 * word)
                advanced = (cheapest[word] << ONE) | carry
                carry = cheapest[word] >> TOP_BIT
                if_matched[word], if_edited[word] = advanced & equal, advanced | equal | cheapest[word]
                matched |= advanced & equal
            for word in range(words):
                cheapest[word] = if_matched[word] if matched else if_edited[word]
            minimum += matched == NONE
            at_start &= np.uint64(matched == NONE)
        at_end = (cheapest[words - 1] >> np.uint64((length - 1) % 64)) & ONE if length else at_start
        distances[pair] = minimum + (at_end == NONE)


def jump_distances(lines: Sequences, pairs: Integers) -> Integers:
    distances = np.empty(len(pairs), np.int64)
    _distances(*lines, pairs, np.empty((3, longest_run(lines.bounds) // 64 + 1), np.uint64), distances)
    return distances

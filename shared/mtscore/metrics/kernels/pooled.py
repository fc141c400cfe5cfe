"""N-gram matches against several references at once, clipped to the highest count in any one of them."""

import math

import numpy as np

from mtscore.jit import inline, kernel
from mtscore.jit.bits import ALL, ONE, count_ones, lowest_position, signed
from mtscore.metrics.arrays import Integers, Masks, Symbols
from mtscore.metrics.batch import Batch, ReferenceCounts
from mtscore.metrics.kernels.ngrams import BLOCK, ORDERS, Workspace, match_lines
from mtscore.metrics.metric import FIXED_POINT
from mtscore.metrics.text.text import bounds_of

_NO_COUNTS = ReferenceCounts(np.zeros((0, 0), np.uint32), 0)


@inline
def _information(matched: np.uint64, counts: Symbols, first: int, order: int, tokens: int) -> int:
    """NIST's weight of the marked n-grams, in fixed point."""
    total = 0
    while matched:
        at = first + lowest_position(matched)
        prefix = signed(counts[at, order - 1]) if order else tokens
        if prefix != counts[at, order]:
            total += int(math.log2(prefix / counts[at, order]) * FIXED_POINT + 0.5)
        matched &= matched - ONE
    return total


@kernel
def _pool_matches(
    symbols: Symbols,
    bounds: Integers,
    hypotheses: Integers,
    references: Integers,
    space: Workspace,
    surplus: Masks,
    counts: Symbols,
    count_rows: Integers,
    tokens: int,
    matches: Integers,
) -> None:
    """A reference contributes only its surplus: the occurrences of an n-gram that no earlier reference can match."""
    for segment in range(len(references)):
        for index in range(references.shape[1]):
            reference = references[segment, index]
            for block in range((bounds[reference + 1] - bounds[reference] + BLOCK - 1) // BLOCK):
                for order in range(ORDERS):
                    surplus[block, order] = ALL
            for earlier in range(index):
                for block in range(match_lines(symbols, bounds, references[segment, earlier], reference, space)):
                    for order in range(ORDERS):
                        surplus[block, order] &= ~space.taken[block, order]
            for system in range(hypotheses.shape[1]):
                for block in range(match_lines(symbols, bounds, hypotheses[segment, system], reference, space)):
                    for order in range(matches.shape[2]):
                        matched = space.taken[block, order] & surplus[block, order]
                        if tokens:
                            first = count_rows[reference] + block * BLOCK
                            matches[segment, system, order] += _information(matched, counts, first, order, tokens)
                        else:
                            matches[segment, system, order] += count_ones(matched)


def pooled_matches(batch: Batch, orders: int, weights: ReferenceCounts = _NO_COUNTS) -> Integers:
    """The matched word n-grams as (segments, systems, orders): their number, or with `weights` their information."""
    words, space = batch.words, Workspace.for_lines(batch.words)
    reference_lengths = words.lengths
    reference_lengths[batch.hypotheses] = 0
    matches = np.zeros((*batch.hypotheses.shape, orders), np.int64)
    _pool_matches(
        *words,
        batch.hypotheses,
        batch.references,
        space,
        np.empty_like(space.taken),
        weights.counts,
        bounds_of(reference_lengths),
        weights.tokens,
        matches,
    )
    return matches


def ngram_totals(lengths: Integers, orders: int) -> Integers:
    """How many n-grams of each order lines of these lengths have, on a new last axis."""
    totals: Integers = np.maximum(lengths[..., None] - np.arange(orders), 0)
    return totals

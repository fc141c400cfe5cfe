"""N-gram matches against several references at once, clipped to the highest count in any one of them."""

import math

import numpy as np

from mtscore.jit import inline, kernel
from mtscore.jit.bits import ALL, ONE, count_ones, lowest_position, signed
from mtscore.metrics.arrays import Integers, Masks, Symbols
from mtscore.metrics.batch import Batch, ReferenceCounts
from mtscore.metrics.bounds import bounds_of
from mtscore.metrics.kernels.ngrams import BLOCK, ORDERS, Workspace, match_lines
from mtscore.metrics.metric import FIXED_POINT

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
    statistics: Integers,
) -> None:
    """A reference contributes only its surplus: the occurrences of an n-gram that no earlier reference can match."""
    orders = statistics.shape[2] // 2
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
                hypothesis, row = hypotheses[segment, system], statistics[segment, system]
                for order in range(orders):
                    row[orders + order] = max(bounds[hypothesis + 1] - bounds[hypothesis] - order, 0)
                for block in range(match_lines(symbols, bounds, hypothesis, reference, space)):
                    for order in range(orders):
                        matched = space.taken[block, order] & surplus[block, order]
                        if tokens:
                            first = count_rows[reference] + block * BLOCK
                            row[order] += _information(matched, counts, first, order, tokens)
                        else:
                            row[order] += count_ones(matched)


def pooled_statistics(batch: Batch, orders: int, weights: ReferenceCounts = _NO_COUNTS) -> Integers:
    """As (segments, systems, fields): each order's matches, each order's total, and a field for the reference length.

    The matches are the number of matched word n-grams or, with `weights`, their information. The caller fills in the
    reference length.
    """
    words, space = batch.segment_words, Workspace.for_lines(batch.segment_words)
    count_rows = words.bounds  # Read only with weights.
    if weights.tokens:
        reference_lengths = words.lengths
        reference_lengths[batch.hypotheses] = 0
        count_rows = bounds_of(reference_lengths)
    statistics, surplus = np.zeros((*batch.hypotheses.shape, 2 * orders + 1), np.int64), np.empty_like(space.taken)
    _pool_matches(
        *words,
        batch.hypotheses,
        batch.references,
        space,
        surplus,
        weights.counts,
        count_rows,
        weights.tokens,
        statistics,
    )
    return statistics

"""chrF and chrF++ (Popović 2015, 2017): an F-score over character n-grams, and over words and word pairs too.

The statistic has three fields per order: the hypothesis's n-grams, the reference's, and the matches.
"""

from functools import partial

import numpy as np

from mtscore.jit import inline, kernel, subroutine
from mtscore.metrics.arrays import Floats, Integers, Masks, Narrow, Sequences
from mtscore.metrics.batch import Batch
from mtscore.metrics.kernels.ngrams import ORDERS, Workspace, count_taken, match_lines
from mtscore.metrics.metric import Metric, Statistic
from mtscore.metrics.options import Options
from mtscore.metrics.text.tokenizers import chrf_words

FIELDS = 3
_BETA_SQUARED = 4


@subroutine
def fill_orders(row: Integers, bounds: Integers, hypothesis: int, reference: int, taken: Masks, blocks: int) -> None:
    """Write as many orders as `row` has room for. An order that the reference is too short for is all zero."""
    for order in range(len(row) // FIELDS):
        expected = max(bounds[reference + 1] - bounds[reference] - order, 0)
        row[FIELDS * order] = max(bounds[hypothesis + 1] - bounds[hypothesis] - order, 0) if expected else 0
        row[FIELDS * order + 1] = expected
        row[FIELDS * order + 2] = count_taken(taken, blocks, order)


@inline
def f_score(row: Narrow) -> float:
    """The arithmetic is in sacreBLEU's order, so that the same reference wins when two are within rounding."""
    precision, recall, orders = 0.0, 0.0, 0
    for field in range(0, len(row), FIELDS):
        if row[field] > 0 and row[field + 1] > 0:
            precision += row[field + 2] / row[field]
            recall += row[field + 2] / row[field + 1]
            orders += 1
    if precision == 0:
        return 0.0
    precision, recall = precision / orders, recall / orders
    return 100 * ((1 + _BETA_SQUARED) * precision * recall / (_BETA_SQUARED * precision + recall))


@kernel
def _count_pairs(lines: Sequences, pairs: Integers, space: Workspace, first: int, last: int, rows: Integers) -> None:
    for pair in range(len(pairs)):
        hypothesis, reference = pairs[pair, 0], pairs[pair, 1]
        blocks = match_lines(lines.symbols, lines.bounds, hypothesis, reference, space)
        fill_orders(rows[pair, first:last], lines.bounds, hypothesis, reference, space.taken, blocks)


@kernel
def _score_rows(rows: Floats, scores: Floats) -> None:
    for index in range(len(rows)):
        scores[index] = f_score(rows[index])


def count_orders(pairs: Integers, *parts: tuple[Sequences, int]) -> Integers:
    """A row per pair, with the fields of the first so many orders of each kind of symbol."""
    rows, first = np.empty((len(pairs), FIELDS * sum(orders for _, orders in parts)), np.int64), 0
    for lines, orders in parts:
        _count_pairs(lines, pairs, Workspace.for_lines(lines), first, first + FIELDS * orders, rows)
        first += FIELDS * orders
    return rows


def _formula(rows: Floats, _options: Options) -> Floats:
    scores = np.empty(len(rows))
    _score_rows(rows, scores)
    return scores


def _measure(word_orders: int, batch: Batch) -> Integers:
    words = [(batch.words_by(chrf_words), word_orders)] if word_orders else []
    rows = count_orders(batch.pairs, (batch.characters, ORDERS), *words)
    if (references := batch.references.shape[1]) > 1:  # The best reference counts, and the first of two as good.
        best = _formula(rows.astype(np.float64), batch.options).reshape(-1, references).argmax(axis=1)
        rows = rows[np.arange(0, len(rows), references) + best]
    return rows.reshape(*batch.hypotheses.shape, -1)


CHRF, CHRF_PLUS_PLUS = (
    Metric(name, Statistic(name, partial(_measure, word_orders)), _formula, Options.common_signature)
    for name, word_orders in (("chrf", 0), ("chrf++", 2))
)

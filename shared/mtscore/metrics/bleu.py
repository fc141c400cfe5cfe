"""BLEU (Papineni et al. 2002), and its unsmoothed forms up to each order."""

import math
from functools import partial
from typing import Any

import numpy as np

from mtscore.jit import kernel
from mtscore.metrics.arrays import Floats, Integers
from mtscore.metrics.batch import Batch
from mtscore.metrics.kernels.pooled import pooled_statistics
from mtscore.metrics.metric import Metric, Statistic
from mtscore.metrics.options import Options, Smoothing

_ORDERS = 4
# The fields of the statistic. The total of unigrams is the length of the hypothesis.
_MATCHES, _TOTALS, _REFERENCE_LENGTH = 0, _ORDERS, 2 * _ORDERS


@kernel
def _fill_reference_lengths(bounds: Integers, references: Integers, statistics: Integers) -> None:
    """The closest length counts, and the shorter of two as close."""
    for segment in range(len(references)):
        for system in range(statistics.shape[1]):
            row = statistics[segment, system]
            for index, reference in enumerate(references[segment]):
                length, closest = bounds[reference + 1] - bounds[reference], row[_REFERENCE_LENGTH]
                if index == 0 or (abs(length - row[_TOTALS]), length) < (abs(closest - row[_TOTALS]), closest):
                    row[_REFERENCE_LENGTH] = length


def _measure(batch: Batch) -> Integers:
    statistics = pooled_statistics(batch, _ORDERS)
    _fill_reference_lengths(batch.segment_words.bounds, batch.references, statistics)
    return statistics


@kernel
def _score_rows(
    rows: Floats, first: int, last: int, effective: bool, halving: bool, floor: float, added: float, scores: Floats
) -> None:
    """The geometric mean of the precisions of orders `first` to `last`, times the brevity penalty.

    With `effective`, orders longer than the hypothesis are left out. An order with no match counts as `floor`
    matches or, with `halving`, as a half, a quarter and so on. Each order above the first gains `added` of both.
    """
    for index in range(len(rows)):
        row = rows[index]
        product, orders, stand_in = 1.0 if row[_MATCHES] else 0.0, 0, 1.0
        for order in range(first - 1, last):
            extra = added if order else 0.0
            matches, total = row[_MATCHES + order] + extra, row[_TOTALS + order] + extra
            if total == 0:
                product *= effective
                break
            if matches == 0:
                stand_in /= 2
                matches = stand_in if halving else floor
            product *= matches / total
            orders += 1
        log_penalty = min(0.0, 1 - row[_REFERENCE_LENGTH] / row[_TOTALS])
        scores[index] = 100 * math.exp(log_penalty + math.log(product) / orders) if product else 0.0


def _smoothed(rows: Floats, options: Options, effective: bool = False) -> Floats:
    floor = options.smooth_value if options.smooth is Smoothing.FLOOR else 0.0
    added = options.smooth_value if options.smooth is Smoothing.ADD_K else 0.0
    scores = np.empty(len(rows))
    _score_rows(rows, 1, _ORDERS, effective, options.smooth is Smoothing.EXP, floor, added, scores)
    return scores


def _unsmoothed(order: int, rows: Floats, options: Options) -> Floats:
    scores = np.empty(len(rows))
    _score_rows(rows, order if options.single_order else 1, order, False, False, 0.0, 0.0, scores)
    return scores


def _smoothed_settings(options: Options) -> dict[str, Any]:
    value = f"[{options.smooth_value:g}]" if options.smooth in (Smoothing.FLOOR, Smoothing.ADD_K) else ""
    return {**options.word_signature(), "smooth": f"{options.smooth}{value}"}


def _unsmoothed_settings(options: Options) -> dict[str, Any]:
    return {**options.word_signature(), "orders": "single" if options.single_order else "all"}


_STATISTIC = Statistic("bleu", _measure)

BLEU = Metric("bleu", _STATISTIC, _smoothed, _smoothed_settings, segment_formula=partial(_smoothed, effective=True))
BLEU_BY_ORDER = [
    Metric(f"bleu{order}", _STATISTIC, partial(_unsmoothed, order), _unsmoothed_settings)
    for order in range(1, _ORDERS + 1)
]

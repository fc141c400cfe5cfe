"""NIST (Doddington 2002), as mteval-v13a defines it: matched n-grams, weighted by how rare they are."""

import math

import numpy as np

from mtscore.metrics.arrays import Floats, Integers
from mtscore.metrics.batch import Batch
from mtscore.metrics.kernels.pooled import ngram_totals, pooled_matches
from mtscore.metrics.metric import FIXED_POINT, Metric, Statistic, to_fixed_point
from mtscore.metrics.ngram_counts import ORDERS
from mtscore.metrics.options import Options

# The fields of the statistic. Information and the mean reference length are in fixed point.
_INFORMATION, _TOTALS, _REFERENCE_LENGTH = 0, ORDERS, 2 * ORDERS
_BETA = math.log(2) / math.log(1.5) ** 2


def _measure(batch: Batch) -> Integers:
    assert batch.reference_counts, "NIST is measured after the corpus's references have been counted"
    statistics = np.empty((*batch.hypotheses.shape, _REFERENCE_LENGTH + 1), np.int64)
    statistics[:, :, _INFORMATION:_TOTALS] = pooled_matches(batch, ORDERS, batch.reference_counts)
    statistics[:, :, _TOTALS:_REFERENCE_LENGTH] = ngram_totals(batch.words.lengths[batch.hypotheses], ORDERS)
    statistics[:, :, _REFERENCE_LENGTH] = to_fixed_point(batch.mean_reference_length(batch.words))
    return statistics


def _formula(rows: Floats, _options: Options) -> Floats:
    said, expected = rows[:, _TOTALS], rows[:, _REFERENCE_LENGTH] / FIXED_POINT
    ratio = np.divide(said, expected, out=np.ones(len(rows)), where=(said > 0) & (said < expected))
    information = sum(rows[:, _INFORMATION + n] / np.maximum(rows[:, _TOTALS + n], 1) for n in range(ORDERS))
    scores: Floats = np.exp(-_BETA * np.log(ratio) ** 2) * information / FIXED_POINT
    return scores


NIST = Metric("nist", Statistic("nist", _measure), _formula, Options.word_signature, bounded=False)

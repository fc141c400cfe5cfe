"""NIST (Doddington 2002), as mteval-v13a defines it: matched n-grams, weighted by how rare they are."""

import math

import numpy as np

from mtscore.jit import kernel
from mtscore.metrics.arrays import Floats, Integers
from mtscore.metrics.batch import Batch
from mtscore.metrics.kernels.pooled import pooled_statistics
from mtscore.metrics.metric import FIXED_POINT, Metric, Statistic, to_fixed_point
from mtscore.metrics.ngram_counts import ORDERS
from mtscore.metrics.options import Options

# The fields of the statistic. Information and the mean reference length are in fixed point.
_INFORMATION, _TOTALS, _REFERENCE_LENGTH = 0, ORDERS, 2 * ORDERS
_BETA = math.log(2) / math.log(1.5) ** 2


def _measure(batch: Batch) -> Integers:
    assert batch.reference_counts, "NIST is measured after the corpus's references have been counted"
    statistics = pooled_statistics(batch, ORDERS, batch.reference_counts)
    statistics[:, :, _REFERENCE_LENGTH] = to_fixed_point(batch.mean_reference_length(batch.segment_words))
    return statistics


@kernel
def _score_rows(rows: Floats, scores: Floats) -> None:
    """The mean information of each order's n-grams, summed, times the brevity penalty."""
    for index in range(len(rows)):
        row, information = rows[index], 0.0
        for order in range(ORDERS):
            information += row[_INFORMATION + order] / max(row[_TOTALS + order], 1.0)
        said, expected = row[_TOTALS], row[_REFERENCE_LENGTH] / FIXED_POINT
        penalty = math.exp(-_BETA * math.log(said / expected) ** 2) if 0 < said < expected else 1.0
        scores[index] = penalty * information / FIXED_POINT


def _formula(rows: Floats, _options: Options) -> Floats:
    scores = np.empty(len(rows))
    _score_rows(rows, scores)
    return scores


NIST = Metric("nist", Statistic("nist", _measure), _formula, Options.word_signature, bounded=False)

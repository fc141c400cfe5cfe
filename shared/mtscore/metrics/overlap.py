"""Metrics of the words that a hypothesis shares with a reference, in any order: precision, recall, F1 and PER."""

import numpy as np

from mtscore.metrics.arrays import Floats, Integers
from mtscore.metrics.batch import Batch
from mtscore.metrics.chrf import count_orders
from mtscore.metrics.metric import Metric, Statistic, best_reference, percentage
from mtscore.metrics.options import Options

# The first three fields are for the reference with the highest F1, the last two for that with the fewest edits.
_SHARED, _SAID, _EXPECTED, _EDITS, _EDITED_LENGTH = range(5)


def _measure(batch: Batch) -> Integers:
    said, expected = batch.pair_lengths(batch.segment_words)
    shared = batch.by_reference(count_orders(batch.pairs, (batch.segment_words, 1))[:, -1])
    edits = np.maximum(said, expected) - shared
    highest_f = best_reference(-shared / np.maximum(said + expected, 1), expected, shared, said, expected)
    return np.concatenate([highest_f, best_reference(edits, expected, edits, expected)], axis=2)


def _precision(rows: Floats, _options: Options) -> Floats:
    return percentage(rows[:, _SHARED], rows[:, _SAID])


def _recall(rows: Floats, _options: Options) -> Floats:
    return percentage(rows[:, _SHARED], rows[:, _EXPECTED])


def _f1(rows: Floats, _options: Options) -> Floats:
    return percentage(2 * rows[:, _SHARED], rows[:, _SAID] + rows[:, _EXPECTED])


def _per(rows: Floats, _options: Options) -> Floats:
    return percentage(rows[:, _EDITS], rows[:, _EDITED_LENGTH])


_STATISTIC = Statistic("overlap", _measure)

PRECISION = Metric("precision", _STATISTIC, _precision, Options.word_signature)
RECALL = Metric("recall", _STATISTIC, _recall, Options.word_signature)
F1 = Metric("f1", _STATISTIC, _f1, Options.word_signature)
PER = Metric("per", _STATISTIC, _per, Options.word_signature, higher_is_better=False)

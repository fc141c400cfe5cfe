"""WER, CER and CDER: the edits to the nearest reference, over its length. These are the statistic's two fields."""

from collections.abc import Callable
from typing import Any

from mtscore.metrics.arrays import Floats, Integers, Sequences
from mtscore.metrics.batch import Batch
from mtscore.metrics.kernels.jumps import jump_distances
from mtscore.metrics.kernels.levenshtein import edit_distances
from mtscore.metrics.metric import Metric, Statistic, best_reference, percentage
from mtscore.metrics.options import Options


def _rate(rows: Floats, _options: Options) -> Floats:
    return percentage(rows[:, 0], rows[:, 1])


def _error_rate(
    name: str,
    symbols: Callable[[Batch], Sequences],
    distances: Callable[[Sequences, Integers], Integers],
    settings: Callable[[Options], dict[str, Any]],
) -> Metric:
    def measure(batch: Batch) -> Integers:
        lines = symbols(batch)
        edits, (_, expected) = batch.by_reference(distances(lines, batch.pairs)), batch.pair_lengths(lines)
        return best_reference(edits, expected, edits, expected)

    return Metric(name, Statistic(name, measure), _rate, settings, higher_is_better=False)


WER = _error_rate("wer", lambda batch: batch.segment_words, edit_distances, Options.word_signature)
CDER = _error_rate("cder", lambda batch: batch.segment_words, jump_distances, Options.word_signature)
CER = _error_rate(
    "cer", lambda batch: batch.text.characters(inner_spaces=True), edit_distances, Options.common_signature
)

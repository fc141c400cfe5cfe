"""The words that each system produces more or less often than the references do."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from mtscore.metrics.arrays import Integers
from mtscore.metrics.batch import Batch
from mtscore.metrics.options import Options
from mtscore_scheduler.report.reading import Texts

_LISTED = 15
_LONGEST_WORD = 60


def count_words(batches: Iterable[Texts], options: Options) -> tuple[Integers, list[dict[str, Any]]]:
    """Each segment's length in tokens, by its first reference or else output; and each system's lists of words."""
    rows: dict[str, int] = {}
    lengths, counts, references = [], np.zeros((0, 0), np.int64), 0
    for texts in batches:
        batch, references = Batch.of(texts.references, texts.systems, options), len(texts.references)
        words, files = batch.words, references + len(texts.systems)
        lengths.append(words.lengths[::files])
        numbers = words.symbols[: words.bounds[-1]]
        firsts = np.flatnonzero(numbers == np.arange(len(numbers)))
        row_of = np.zeros(len(numbers), np.int64)
        row_of[firsts] = [rows.setdefault(word, len(rows)) for word in batch.tokens.spell(firsts).lines()]
        if len(rows) > len(counts):
            counts = np.pad(counts, [(0, 2 * len(rows) - len(counts)), (0, files - counts.shape[1])])
        np.add.at(counts, (row_of[numbers], np.repeat(np.arange(len(words.lengths)) % files, words.lengths)), 1)
    if not references or not rows:
        return np.concatenate(lengths), []
    expected, spelled = counts[: len(rows), :references].mean(axis=1), list(rows)

    def listed(said: Integers, sign: int) -> list[Any]:
        surplus = sign * (said - expected)
        some = np.flatnonzero(surplus > 0)
        top = some[np.argsort(-surplus[some], kind="stable")[:_LISTED]]
        return [[spelled[row][:_LONGEST_WORD], int(said[row]), round(float(expected[row]), 1)] for row in top]

    systems = counts[: len(rows), references:].T
    return np.concatenate(lengths), [{"over": listed(said, 1), "under": listed(said, -1)} for said in systems]

"""The edits behind WER, CER and TER, by kind. Scoring needs only their number, so they are found on demand."""

from collections.abc import Callable, Collection

from mtscore.metrics.arrays import Integers, Sequences
from mtscore.metrics.batch import Batch
from mtscore.metrics.kernels.operations import levenshtein_operations, tercom_operations
from mtscore.metrics.metric import best_reference
from mtscore.metrics.ter import ter_words

_WAYS: dict[str, tuple[Callable[[Batch], Sequences], Callable[[Sequences, Integers], Integers]]] = {
    "ter": (ter_words, tercom_operations),
    "wer": (lambda batch: batch.segment_words, levenshtein_operations),
    "cer": (lambda batch: batch.text.characters(inner_spaces=True), levenshtein_operations),
}


def count_edits(batch: Batch, metrics: Collection[str]) -> dict[str, Integers]:
    """Columns such as `ter_shifts`, as (segments, systems), against the reference with the fewest edits.

    They are for those of `metrics` that count edits or, if none does, for TER and WER.
    """
    columns = {}
    for name in [metric for metric in metrics if metric in _WAYS] or ["ter", "wer"]:
        symbols, operations = _WAYS[name]
        lines = symbols(batch)
        edits, *kinds = map(batch.by_reference, operations(lines, batch.pairs).T)
        said, expected = batch.pair_lengths(lines)
        insertions = (edits - sum(kinds) + said - expected) // 2
        counts = best_reference(edits, expected, insertions, insertions - said + expected, *kinds)
        for kind, count in zip(("insertions", "deletions", "substitutions", "shifts"), counts.T, strict=False):
            columns[f"{name}_{kind}"] = count.T
    return columns

"""A corpus that a caller holds in lists: checking it, and measuring it a batch at a time."""

import logging
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from mtscore.corpus.limits import LONGEST_SEGMENT, too_long
from mtscore.errors import InputError
from mtscore.metrics.arrays import Integers
from mtscore.metrics.batch import Batch, ReferenceCounts
from mtscore.metrics.metric import Metric
from mtscore.metrics.ngram_counts import count_partition, gather_counts, split_references
from mtscore.metrics.nist import NIST
from mtscore.metrics.options import Options, Script
from mtscore.metrics.registry import measure
from mtscore.metrics.text.script import script_of_language, script_of_references

# Small enough that a batch's arrays stay in the processor's cache.
_BATCH_CHARACTERS = 400_000
_SAMPLED_SEGMENTS = 64

References = Sequence[str] | Sequence[Sequence[str]]
Column = tuple[str, list[str]]


class HeldCorpus:
    def __init__(self, systems: Mapping[str, Sequence[str]], references: References) -> None:
        if not systems:
            raise InputError("There is no system to score.")
        named = _name_references(references)
        self._columns = _as_lists([*named, *systems.items()])
        lines = [column for _, column in self._columns]
        self.references, self.systems = lines[: len(named)], lines[len(named) :]
        self.segments = len(lines[0])

    def script(self, language: str | None) -> Script:
        try:
            return script_of_language(language) if language else script_of_references(self.references)
        except TypeError:
            _refuse_bad_lines(self._columns)
            raise

    def statistics(self, metrics: list[Metric], options: Options) -> Iterator[tuple[slice, dict[str, Integers]]]:
        """Each run of segments, with its statistics."""
        composed = 0
        try:
            runs = _cut_runs([*self.references, *self.systems])
            is_counted = any(metric is NIST for metric in metrics)
            counts = _count_references(self.references, runs, options) if is_counted else [None] * len(runs)
            for run, reference_counts in zip(runs, counts, strict=True):
                given, outputs = [each[run] for each in self.references], [each[run] for each in self.systems]
                batch = Batch(given, outputs, options, reference_counts)
                if batch.longest_line > LONGEST_SEGMENT:
                    _refuse_bad_lines(self._columns)
                composed += batch.composed_segments
                yield run, measure(batch, metrics)
        except TypeError:
            _refuse_bad_lines(self._columns)
            raise
        if composed:
            logging.getLogger("mtscore").info("Unicode normalisation (NFC) changed the text of %d segments.", composed)


def _name_references(references: Any) -> list[tuple[str, Any]]:
    if not isinstance(references, Collection) or isinstance(next(iter(references), None), str):
        return [("references", references)]
    return [(f"references[{index}]", lines) for index, lines in enumerate(references)]


def _as_lists(named: list[tuple[str, Any]]) -> list[Column]:
    columns: list[Column] = []
    for name, given in named:
        if isinstance(given, str) or not isinstance(given, Iterable):
            raise InputError(f"{name} must be a list with a string per segment, not {type(given).__name__}.")
        lines = given if isinstance(given, list) else list(given)
        if not lines:
            raise InputError(f"{name} is empty. There is nothing to score.")
        if columns and len(lines) != len(columns[0][1]):
            raise InputError(
                f"{name} has {len(lines):,} segments but {columns[0][0]} has {len(columns[0][1]):,}. Each needs one "
                "string per segment, and several references go in as one list per reference file."
            )
        columns.append((name, lines))
    return columns


def _refuse_bad_lines(columns: list[Column]) -> None:
    """Called only once scoring has met such a line: looking at each beforehand would take a tenth of BLEU's time."""
    for name, lines in columns:
        for index, line in enumerate(lines):
            if not isinstance(line, str):
                raise InputError(f"{name}[{index}] is {type(line).__name__}, not a string.") from None
            if len(line) > LONGEST_SEGMENT:
                raise too_long(f"{name}[{index}]")


def _cut_runs(columns: list[list[str]]) -> list[slice]:
    if (segments := len(columns[0])) == 1:
        return [slice(0, 1)]
    samples = [lines[:: segments // _SAMPLED_SEGMENTS + 1] for lines in columns]
    segment_size = sum(len(line) + 1 for lines in samples for line in lines) // len(samples[0])
    step = _BATCH_CHARACTERS // segment_size + 1
    return [slice(start, start + step) for start in range(0, segments, step)]


def _count_references(references: list[list[str]], runs: list[slice], options: Options) -> Iterable[ReferenceCounts]:
    split = [split_references([lines[run] for lines in references], options, 1) for run in runs]
    tokens = sum(len(routes) for routes, _ in split)
    all_routes = [routes for routes, _ in split]
    answers = count_partition((split.pop(0)[1][0] for _ in runs), tokens)
    return (gather_counts(routes, [answer], tokens) for routes, answer in zip(all_routes, answers, strict=True))

"""A corpus that a caller holds in memory, measured a batch at a time."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from mtscore.corpus.held_columns import (
    Column,
    Lines,
    References,
    as_column,
    check_aligned,
    name_columns,
    reference_columns,
    refuse_bad_lines,
)
from mtscore.corpus.limits import LONGEST_SEGMENT
from mtscore.errors import InputError
from mtscore.metrics.arrays import Integers
from mtscore.metrics.batch import Batch, ContinuedBatch, ReferenceCounts
from mtscore.metrics.metric import Metric
from mtscore.metrics.ngram_counts import count_partition, gather_counts, split_references
from mtscore.metrics.nist import NIST
from mtscore.metrics.options import Options, Script
from mtscore.metrics.registry import check_systems, choose_with_plugins, measure
from mtscore.metrics.text.script import script_of_language, script_of_references

__all__ = ["HeldCorpus", "IndexedReferences", "Measured", "References", "output_columns"]

# Small enough that a batch's arrays stay in the processor's cache.
_BATCH_CHARACTERS = 200_000
_SAMPLED_SEGMENTS = 64

Measured = Iterator[tuple[slice, dict[str, Integers]]]
"""Each run of segments, with its statistics."""


def output_columns(systems: Mapping[str, Lines]) -> list[Column]:
    if (named := name_columns(systems)) is None:
        raise InputError(f"systems must be a dictionary by name, or a dataframe, not {type(systems).__name__}.")
    if not named:
        raise InputError("There is no system to score.")
    return [as_column(name, lines) for name, lines in named.items()]


def _source_lines(source: Lines | None, beside: list[Column]) -> list[str] | None:
    if source is None:
        return None
    column = as_column("source", source)
    check_aligned([], [*beside, column])
    refuse_bad_lines([column])
    return column.lines.copy()


class HeldCorpus:
    """Systems and references that are scored once."""

    def __init__(self, systems: Mapping[str, Lines], references: References, source: Lines | None = None) -> None:
        outputs = output_columns(systems)
        given = reference_columns(references, outputs)
        check_aligned(given, outputs)
        self._columns = [*given, *outputs]
        self.names = [column.name for column in outputs]
        self.references, self.systems = [each.lines for each in given], [each.lines for each in outputs]
        self.segments = len(self.systems[0])
        self.source = _source_lines(source, self._columns)

    def script(self, language: str | None) -> Script:
        if language:
            return script_of_language(language)
        with _naming_bad_lines(self._columns):
            return script_of_references(self.references)

    def statistics(self, metrics: list[Metric], options: Options) -> Measured:
        batches = _batches(self.references, self.systems, metrics, options)
        return _measure_all(batches, metrics, self._columns)


class IndexedReferences:
    """References that keep every form that a metric has asked for, and NIST's counts, for the next systems."""

    def __init__(
        self,
        references: References,
        source: Lines | None,
        metrics: str | Iterable[str] | None,
        language: str | None,
        **options: Any,
    ) -> None:
        # Copied, so that the caller cannot change them under the index.
        self.columns = [each._replace(lines=each.lines.copy()) for each in reference_columns(references, [])]
        if not self.columns:
            raise InputError("There is no reference to index.")
        check_aligned(self.columns, [])
        refuse_bad_lines(self.columns)
        lines = [column.lines for column in self.columns]
        self.source = _source_lines(source, self.columns)
        self.metrics, self.plugins = choose_with_plugins(metrics, len(lines), systems=2, has_source=bool(self.source))
        script = script_of_language(language) if language else script_of_references(lines)
        self.options = Options.choose(script, **options)
        self._batches = list(_batches(lines, [], self.metrics, self.options))

    def statistics(self, outputs: list[Column]) -> Measured:
        check_aligned(self.columns, outputs)
        check_systems(self.metrics, len(outputs))
        batches = ((run, ContinuedBatch(kept, [each.lines[run] for each in outputs])) for run, kept in self._batches)
        return _measure_all(batches, self.metrics, outputs)


@contextmanager
def _naming_bad_lines(columns: list[Column]) -> Iterator[None]:
    try:
        yield
    except TypeError:
        refuse_bad_lines(columns)
        raise


def _measure_all(batches: Iterable[tuple[slice, Batch]], metrics: list[Metric], columns: list[Column]) -> Measured:
    composed = 0
    with _naming_bad_lines(columns):
        for run, batch in batches:
            if batch.longest_line > LONGEST_SEGMENT:
                refuse_bad_lines(columns)
            composed += batch.composed_segments
            yield run, measure(batch, metrics)
    if composed:
        logging.getLogger("mtscore").info("Unicode normalisation (NFC) changed the text of %d segments.", composed)


def _batches(
    references: list[list[str]], systems: list[list[str]], metrics: list[Metric], options: Options
) -> Iterator[tuple[slice, Batch]]:
    is_counted = any(metric is NIST for metric in metrics)
    size = _BATCH_CHARACTERS * (2 if is_counted else 1)  # Counting spells out each batch's vocabulary.
    runs = _cut_runs([*references, *(systems or references[:1])], size)  # With room for a system to come.
    counts = _count_references(references, runs, options) if is_counted else [None] * len(runs)
    for run, counted in zip(runs, counts, strict=True):
        yield run, Batch.of([each[run] for each in references], [each[run] for each in systems], options, counted)


def _cut_runs(columns: list[list[str]], characters: int) -> list[slice]:
    if (segments := len(columns[0])) == 1:
        return [slice(0, 1)]
    samples = [lines[:: segments // _SAMPLED_SEGMENTS + 1] for lines in columns]
    segment_size = sum(len(line) + 1 for lines in samples for line in lines) // len(samples[0])
    step = characters // segment_size + 1
    return [slice(start, start + step) for start in range(0, segments, step)]


def _count_references(references: list[list[str]], runs: list[slice], options: Options) -> Iterable[ReferenceCounts]:
    split = [split_references(Batch.of([lines[run] for lines in references], [], options), 1) for run in runs]
    tokens = sum(len(routes) for routes, _ in split)
    all_routes = [routes for routes, _ in split]
    answers = count_partition((split.pop(0)[1][0] for _ in runs), tokens)
    return (gather_counts(routes, [answer], tokens) for routes, answer in zip(all_routes, answers, strict=True))

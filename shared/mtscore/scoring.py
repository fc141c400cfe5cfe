"""Scoring in memory, with no store and no broker."""

import logging
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from mtscore.corpus.limits import LONGEST_SEGMENT, too_long
from mtscore.errors import InputError
from mtscore.metrics.arrays import Floats
from mtscore.metrics.batch import Batch, ReferenceCounts
from mtscore.metrics.metric import Metric, exact_sum
from mtscore.metrics.ngram_counts import count_partition, gather_counts, split_references
from mtscore.metrics.nist import NIST
from mtscore.metrics.options import Options
from mtscore.metrics.registry import METRICS, choose_metrics, measure
from mtscore.metrics.text.script import script_of_language, script_of_references

# Small enough that a batch's arrays stay in the processor's cache.
_BATCH_CHARACTERS = 200_000
_SAMPLED_SEGMENTS = 64

References = Sequence[str] | Sequence[Sequence[str]]
Column = tuple[str, list[str]]


@dataclass(frozen=True)
class Scores:
    """One system's results, each keyed by metric name."""

    corpus: dict[str, float]
    """The score of the whole corpus, from summed statistics. It is not the mean of the segment scores."""
    segments: dict[str, Floats]
    """A score for each segment."""
    signatures: dict[str, str]
    """The settings behind the scores. Report them with the numbers."""


def score(
    hypotheses: Sequence[str],
    references: References,
    metrics: str | Iterable[str] | None = None,
    *,
    language: str | None = None,
    **options: Any,
) -> Scores:
    """Score one system. The arguments are those of `score_systems`.

    >>> score(["the boat left early"], ["the boat left late"], metrics=["wer"]).corpus
    {'wer': 25.0}
    """
    return score_systems({"hypotheses": hypotheses}, references, metrics, language=language, **options)["hypotheses"]


def score_systems(
    systems: Mapping[str, Sequence[str]],
    references: References = (),
    metrics: str | Iterable[str] | None = None,
    *,
    language: str | None = None,
    tokenize: str | None = None,
    lowercase: bool = False,
    normalize: str = "nfc",
    smooth: str = "exp",
    smooth_value: float | None = None,
    single_order: bool = False,
) -> dict[str, Scores]:
    """Score several systems, by name, against the same references.

    Args:
        systems: Each system's output, a string per segment.
        references: One list of strings, or a list of such lists, one per reference file.
        metrics: Their names. The default is the fourteen standard ones.
        language: A pair such as "en-zh", or the target alone. Without it, the references' script decides.
        tokenize: "13a", "intl", "zh", "char" or "none". The default follows the language.
        lowercase: Ignore case in every metric. TER always does.
        normalize: "nfc", or "none" to compare text as it is encoded, as sacreBLEU does.
        smooth: BLEU's smoothing: "exp", "none", "floor" or "add-k".
        smooth_value: The value for "floor" (0.1) or "add-k" (1).
        single_order: Make `bleu1` to `bleu4` use their own order alone.

    Raises:
        InputError: The lists differ in length, hold something other than strings, or an option is unknown.
    """
    named_references = _name_references(references)
    if not systems:
        raise InputError("There is no system to score.")
    chosen = choose_metrics(metrics, len(named_references), len(systems))
    columns = _as_lists([*named_references, *systems.items()])
    given = [lines for _, lines in columns[: len(named_references)]]
    try:
        script = script_of_language(language) if language else script_of_references(given)
        options = Options.choose(script, tokenize, lowercase, normalize, smooth, smooth_value, single_order)
        corpus, segments = _score_columns(columns, len(given), chosen, options)
    except TypeError:
        _refuse_bad_lines(columns)
        raise
    signatures = _signatures(tuple(corpus), options, len(given))
    return {
        system: Scores(
            corpus={name: float(values[index]) for name, values in corpus.items()},
            segments={name: values[index] for name, values in segments.items()},
            signatures=signatures.copy(),
        )
        for index, system in enumerate(systems)
    }


@lru_cache(maxsize=256)
def _signatures(names: tuple[str, ...], options: Options, references: int) -> dict[str, str]:
    """Cached for callers that score a sentence at a time."""
    return {name: METRICS[name].signature(options, references) for name in names}


def _score_columns(
    columns: list[Column], references: int, metrics: list[Metric], options: Options
) -> tuple[dict[str, Floats], dict[str, Floats]]:
    """The corpus scores as (systems), and the segment scores as (systems, segments)."""
    given, outputs = [lines for _, lines in columns[:references]], [lines for _, lines in columns[references:]]
    runs = _cut_runs([*given, *outputs])
    counts = (
        _count_references(given, runs, options) if any(metric is NIST for metric in metrics) else [None] * len(runs)
    )
    segments = {metric.name: np.empty((len(outputs), len(outputs[0]))) for metric in metrics}
    sums: dict[str, Any] = {}
    composed = 0
    for run, reference_counts in zip(runs, counts, strict=True):
        batch = Batch([lines[run] for lines in given], [lines[run] for lines in outputs], options, reference_counts)
        if batch.longest_line > LONGEST_SEGMENT:
            _refuse_bad_lines(columns)
        composed += batch.composed_segments
        statistics = measure(batch, metrics)
        for name, values in statistics.items():
            sums[name] = sums[name] + exact_sum(values) if name in sums else exact_sum(values)
        for metric in metrics:
            segments[metric.name][:, run] = metric.score_segments(statistics[metric.statistic.name], options).T
    if composed:
        logging.getLogger("mtscore").info("Unicode normalisation (NFC) changed the text of %d segments.", composed)
    return {metric.name: metric.score_sums(sums[metric.statistic.name], options) for metric in metrics}, segments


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

"""Scoring in memory, with no store and no broker."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from mtscore.corpus.limits import LONGEST_SEGMENT, too_long
from mtscore.errors import InputError
from mtscore.metrics.arrays import Floats, Integers
from mtscore.metrics.batch import Batch, ReferenceCounts
from mtscore.metrics.metric import exact_sum
from mtscore.metrics.ngram_counts import count_partition, gather_counts, split_references
from mtscore.metrics.nist import NIST
from mtscore.metrics.options import Options
from mtscore.metrics.registry import choose_metrics, measure
from mtscore.metrics.text.script import script_of_language, script_of_references

# Small enough that a batch's arrays stay in the processor's cache.
_BATCH_CHARACTERS = 120_000

References = Sequence[str] | Sequence[Sequence[str]]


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
    chosen = choose_metrics(metrics, len(named_references), len(systems))
    columns, sizes = _check_columns([*named_references, *systems.items()])
    given, outputs = columns[: len(named_references)], columns[len(named_references) :]
    script = script_of_language(language) if language else script_of_references(given)
    options = Options.choose(script, tokenize, lowercase, normalize, smooth, smooth_value, single_order)

    runs = _cut_runs(sizes)
    counts = _count_references(given, runs, options) if NIST in chosen else [None] * len(runs)
    segments = {metric.name: np.empty((len(outputs), len(sizes))) for metric in chosen}
    sums: dict[str, Any] = {}
    composed = 0
    for run, reference_counts in zip(runs, counts, strict=True):
        batch = Batch([lines[run] for lines in given], [lines[run] for lines in outputs], options, reference_counts)
        composed += batch.composed_segments
        statistics = measure(batch, chosen)
        sums = {name: sums.get(name, 0) + exact_sum(values) for name, values in statistics.items()}
        for metric in chosen:
            segments[metric.name][:, run] = metric.score_segments(statistics[metric.statistic.name], options).T
    if composed:
        logging.getLogger("mtscore").info("Unicode normalisation (NFC) changed the text of %d segments.", composed)

    corpus = {metric.name: metric.score_sums(sums[metric.statistic.name], options).tolist() for metric in chosen}
    return {
        system: Scores(
            corpus={name: values[index] for name, values in corpus.items()},
            segments={name: values[index] for name, values in segments.items()},
            signatures={metric.name: metric.signature(options, len(given)) for metric in chosen},
        )
        for index, system in enumerate(systems)
    }


def _name_references(references: Any) -> list[tuple[str, Any]]:
    if isinstance(references, str) or isinstance(next(iter(references), None), str):
        return [("references", references)]
    return [(f"references[{index}]", lines) for index, lines in enumerate(references)]


def _check_columns(named: list[tuple[str, Any]]) -> tuple[list[list[str]], Integers]:
    """The columns as lists, and each segment's size in characters."""
    columns: list[list[str]] = []
    sizes: Any = 0
    for name, given in named:
        if isinstance(given, str) or not isinstance(given, Iterable):
            raise InputError(f"{name} must be a list with a string per segment, not {type(given).__name__}.")
        lines = given if isinstance(given, list) else list(given)
        if not lines:
            raise InputError(f"{name} is empty. There is nothing to score.")
        if columns and len(lines) != len(columns[0]):
            raise InputError(
                f"{name} has {len(lines):,} segments but {named[0][0]} has {len(columns[0]):,}. Each needs one string "
                "per segment, and several references go in as one list per reference file."
            )
        try:
            lengths = np.fromiter(map(str.__len__, lines), np.int64, len(lines))
        except TypeError:
            index, value = next((index, line) for index, line in enumerate(lines) if not isinstance(line, str))
            raise InputError(f"{name}[{index}] is {type(value).__name__}, not a string.") from None
        if lengths.max() > LONGEST_SEGMENT:
            raise too_long(f"{name}[{lengths.argmax()}]")
        columns.append(lines)
        sizes = sizes + lengths + 1
    return columns, sizes


def _cut_runs(sizes: Integers) -> list[slice]:
    ends = sizes.cumsum()
    cuts = ends.searchsorted(np.arange(_BATCH_CHARACTERS, ends[-1], _BATCH_CHARACTERS)).tolist()
    return [slice(start, end) for start, end in pairwise([0, *cuts, len(sizes)]) if start < end]


def _count_references(references: list[list[str]], runs: list[slice], options: Options) -> Iterable[ReferenceCounts]:
    split = [split_references([lines[run] for lines in references], options, 1) for run in runs]
    tokens = sum(len(routes) for routes, _ in split)
    all_routes = [routes for routes, _ in split]
    answers = count_partition((split.pop(0)[1][0] for _ in runs), tokens)
    return (gather_counts(routes, [answer], tokens) for routes, answer in zip(all_routes, answers, strict=True))

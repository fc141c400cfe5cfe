"""Scoring in memory, with no store and no broker."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from mtscore.metrics.arrays import Floats
from mtscore.metrics.held_corpus import HeldCorpus, References
from mtscore.metrics.metric import exact_sum
from mtscore.metrics.options import Options
from mtscore.metrics.registry import METRICS, choose_metrics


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
    held = HeldCorpus(systems, references)
    chosen = choose_metrics(metrics, len(held.references), len(systems))
    options = Options.choose(held.script(language), tokenize, lowercase, normalize, smooth, smooth_value, single_order)
    segments = {metric.name: np.empty((len(systems), held.segments)) for metric in chosen}
    sums: dict[str, Any] = {}
    for run, statistics in held.statistics(chosen, options):
        for name, values in statistics.items():
            sums[name] = sums[name] + exact_sum(values) if name in sums else exact_sum(values)
        for metric in chosen:
            segments[metric.name][:, run] = metric.score_segments(statistics[metric.statistic.name], options).T
    corpus = {metric.name: metric.score_sums(sums[metric.statistic.name], options) for metric in chosen}
    signatures = _signatures(tuple(corpus), options, len(held.references))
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

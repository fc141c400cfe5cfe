"""Scoring in memory, with no store and no broker."""

from collections.abc import Iterable, Mapping
from functools import lru_cache, partial
from typing import Any, TypedDict, Unpack

import numpy as np

from mtscore.corpus.held_columns import Lines, References
from mtscore.metrics.held_corpus import HeldCorpus, IndexedReferences, Measured, output_columns
from mtscore.metrics.metric import FIXED_POINT, Metric, exact_sum, to_fixed_point
from mtscore.metrics.options import Options
from mtscore.metrics.registry import METRICS, choose_with_plugins
from mtscore.plugins import PluginMetric
from mtscore.results import Scores, SystemScores

_ONLY = "hypotheses"


class ScoringOptions(TypedDict, total=False):
    tokenize: str | None
    """13a, intl, zh, char, none, ja-mecab or ko-mecab. The default follows the language."""
    lowercase: bool
    """Ignore case in every metric. TER always does."""
    normalize: str
    """nfc (the default), or none to compare text as it is encoded, as sacreBLEU does."""
    smooth: str
    """BLEU's smoothing: exp (the default), none, floor or add-k."""
    smooth_value: float | None
    """The value for floor (0.1) or add-k (1)."""
    single_order: bool
    """Make `bleu1` to `bleu4` use their own order alone."""


def score(
    hypotheses: Lines,
    references: References,
    metrics: str | Iterable[str] | None = None,
    *,
    source: Lines | None = None,
    language: str | None = None,
    **options: Unpack[ScoringOptions],
) -> Scores:
    """Score one system. The arguments are those of `score_systems`.

    >>> score(["the boat left early"], ["the boat left late"], metrics=["wer"]).corpus
    {'wer': 25.0}
    """
    return score_systems({_ONLY: hypotheses}, references, metrics, source=source, language=language, **options)[_ONLY]


def score_systems(
    systems: Mapping[str, Lines],
    references: References = (),
    metrics: str | Iterable[str] | None = None,
    *,
    source: Lines | None = None,
    language: str | None = None,
    **options: Unpack[ScoringOptions],
) -> SystemScores:
    """Score several systems, by name, against the same references.

    Args:
        systems: Each system's output, a string per segment. A dataframe with a column per system will do.
        references: One list of strings, or a list of such lists, one per reference file. Arrays and
            pandas or Polars columns serve as lists.
        metrics: Their names, built in or of installed plugins. The default is the fourteen standard ones.
        source: A string per segment, for the plugins that need it.
        language: A pair such as "en-zh", or the target alone. Without it, the references' script decides.
        options: See `ScoringOptions`.

    Raises:
        InputError: The lists differ in length, hold something other than strings, or an option is unknown.
    """
    held = HeldCorpus(systems, references, source)
    chosen, plugins = choose_with_plugins(metrics, len(held.references), len(held.names), has_source=bool(held.source))
    settings = Options.choose(held.script(language), **options)
    measured = held.statistics(chosen, settings)
    results = _collect(measured, held.names, held.segments, chosen, settings, len(held.references))
    for plugin in plugins:
        _add_plugin(results, plugin, held.systems, held.references, held.source)
    return results


class Scorer:
    """References prepared once, for scoring many outputs. The arguments and scores are those of `score_systems`.

    >>> scorer = Scorer(["the boat left late"], "wer")
    >>> [scorer.score([output]).corpus["wer"] for output in ("the ship sank", "the boat left")]
    [75.0, 25.0]
    """

    def __init__(
        self,
        references: References,
        metrics: str | Iterable[str] | None = None,
        *,
        source: Lines | None = None,
        language: str | None = None,
        **options: Unpack[ScoringOptions],
    ) -> None:
        self._index = IndexedReferences(references, source, metrics, language, **options)
        self._keywords: dict[str, Any] = {"source": self._index.source, "language": language, **options}

    def score(self, hypotheses: Lines) -> Scores:
        return self.score_systems({_ONLY: hypotheses})[_ONLY]

    def score_systems(self, systems: Mapping[str, Lines]) -> SystemScores:
        index, outputs = self._index, output_columns(systems)
        names, segments = [each.name for each in outputs], len(outputs[0].lines)
        measured = index.statistics(outputs)
        results = _collect(measured, names, segments, index.metrics, index.options, len(index.columns))
        for plugin in index.plugins:
            said, expected = ([each.lines for each in columns] for columns in (outputs, index.columns))
            _add_plugin(results, plugin, said, expected, index.source)
        return results

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process is sent the text, and indexes it for itself."""
        references = {column.name: column.lines for column in self._index.columns}
        names = [each.name for each in self._index.metrics] + [each.name for each in self._index.plugins]
        return partial(Scorer, **self._keywords), (references, names)


def _collect(
    measured: Measured, systems: list[str], length: int, metrics: list[Metric], options: Options, references: int
) -> SystemScores:
    segments = {metric.name: np.empty((len(systems), length)) for metric in metrics}
    sums: dict[str, Any] = {}
    for run, statistics in measured:
        for name, values in statistics.items():
            sums[name] = sums[name] + exact_sum(values) if name in sums else exact_sum(values)
        for metric in metrics:
            segments[metric.name][:, run] = metric.score_segments(statistics[metric.statistic.name], options).T
    corpus = {metric.name: metric.score_sums(sums[metric.statistic.name], options) for metric in metrics}
    signatures = _signatures(tuple(corpus), options, references)
    return SystemScores(
        (
            system,
            Scores(
                corpus={name: float(values[index]) for name, values in corpus.items()},
                segments={name: values[index] for name, values in segments.items()},
                signatures=signatures.copy(),
            ),
        )
        for index, system in enumerate(systems)
    )


def _add_plugin(
    results: SystemScores,
    plugin: PluginMetric,
    systems: list[list[str]],
    references: list[list[str]],
    source: list[str] | None,
) -> None:
    """The calls are no larger than a job's, and the mean is summed in fixed point as a job's is."""
    scores, step = np.empty((len(systems[0]), len(systems))), plugin.segments_per_call(len(systems))
    for run in (slice(start, start + step) for start in range(0, len(scores), step)):
        said, expected = ([lines[run] for lines in columns] for columns in (systems, references))
        scores[run] = plugin.score(said, expected, source and source[run])
    means = exact_sum(to_fixed_point(scores)) / FIXED_POINT / len(scores)
    for result, mean, segments in zip(results.values(), means, scores.T.copy(), strict=True):
        result.corpus[plugin.name], result.segments[plugin.name] = mean, segments
        result.signatures[plugin.name] = plugin.signature(len(references))


@lru_cache(maxsize=256)
def _signatures(names: tuple[str, ...], options: Options, references: int) -> dict[str, str]:
    """Cached for callers that score a sentence at a time."""
    return {name: METRICS[name].signature(options, references) for name in names}

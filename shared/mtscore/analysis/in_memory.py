"""Comparing systems from Python, with no store."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mtscore.analysis.choices import Correction, Method
from mtscore.analysis.design import Design
from mtscore.analysis.given import as_scores
from mtscore.analysis.measures import Measure, Statistics, lane_masks, mean_statistic
from mtscore.analysis.resampling import compare_spans
from mtscore.analysis.significance import Comparison
from mtscore.corpus.levels import Level
from mtscore.errors import InputError
from mtscore.metrics.arrays import Floats, Integers
from mtscore.metrics.held_corpus import HeldCorpus, References
from mtscore.metrics.metric import Metric
from mtscore.metrics.options import Options
from mtscore.metrics.registry import choose_metrics


def compare(
    systems: Mapping[str, Sequence[str]],
    references: References = (),
    metrics: str | Iterable[str] | None = None,
    *,
    baseline: str | None = None,
    test: str = Method.RANDOMIZATION,
    samples: int | None = None,
    seed: int = 0,
    alpha: float = 0.05,
    correction: str = Correction.HOLM,
    documents: Sequence[Hashable] | None = None,
    scores: Mapping[str, Mapping[str, ArrayLike]] | None = None,
    lower_is_better: Collection[str] = (),
    language: str | None = None,
    **options: Any,
) -> Comparison:
    """Score systems and test their differences, with the results of `mtscore compare`.

    Args:
        systems: Each system's output, a string per segment.
        references: As for `mtscore.score_systems`, like `language` and the other `options`.
        metrics: Their names. The default is the fourteen standard ones, or none if there are only `scores`.
        baseline: The system to compare the others with. Without it, all pairs are compared.
        test: "randomization" or "bootstrap".
        samples: By default 1,000, or more if the correction needs them.
        correction: "holm" or "none".
        documents: Each segment's document. If given, whole documents are drawn.
        scores: Human or outside scores: by their name and then by system, a number or NaN per segment.
        lower_is_better: The names of any `scores` that are penalties.
    """
    held = HeldCorpus(systems, references)
    only_scores = scores and not held.references and not metrics
    chosen = [] if only_scores else choose_metrics(metrics, len(held.references), len(systems))
    units = _number_units(documents, held.segments)
    resample = Level.SEGMENT if documents is None else Level.DOCUMENT
    design = Design.choose([*systems], int(units.max()) + 1, resample, baseline, test, samples, seed, alpha, correction)

    settings = Options.choose(held.script(language), **options)
    measures = [Measure.of_metric(metric, settings) for metric in chosen]
    statistics = _measure(held, chosen, settings, units) if chosen else {}
    for name, by_system in (scores or {}).items():
        if name in {metric.name for metric in chosen}:
            raise InputError(f"{name} is both a metric and a name in `scores`. Give the scores another name.")
        given = _by_system(name, by_system, design.systems, len(units))
        if np.isnan(given).all():
            raise InputError(f"No segment has a {name} score. Give some, or leave {name} out.")
        measures.append(Measure.of_scores(name, name not in lower_is_better))
        lanes = lane_masks(given, design.pairs)
        statistics[measures[-1].statistic] = mean_statistic(given, lanes, units, range(design.units))
    return compare_spans(design, measures, [range(design.units)], lambda _: statistics)


def _number_units(documents: Sequence[Hashable] | None, segments: int) -> Integers:
    if documents is None:
        return np.arange(segments)
    if len(documents) != segments:
        raise InputError(f"There are {len(documents):,} document names for {segments:,} segments. Give one each.")
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(name, len(numbers)) for name in documents])


def _by_system(name: str, by_system: Mapping[str, ArrayLike], systems: Sequence[str], segments: int) -> Floats:
    if not isinstance(by_system, Mapping) or not by_system.keys() <= set(systems):
        raise InputError(f"Give the {name} scores as a dictionary by system, out of: {', '.join(systems)}.")
    unrated = np.full(segments, np.nan)
    return np.stack([as_scores(f"{name} of {each}", by_system.get(each, unrated), segments) for each in systems], 1)


def _measure(held: HeldCorpus, metrics: list[Metric], options: Options, units: Integers) -> Statistics:
    sums: Statistics = {}
    for run, statistics in held.statistics(metrics, options):
        for name, values in statistics.items():
            if name not in sums:
                sums[name] = np.zeros((units.max() + 1, *values.shape[1:]))
            np.add.at(sums[name], units[run], values.astype(np.float64))
    return sums

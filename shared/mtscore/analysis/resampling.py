"""Resampling in pieces that can run anywhere: sum a span of units, add the spans, and score a run of samples."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from mtscore.analysis.choices import Method
from mtscore.analysis.design import BLOCK, Design
from mtscore.analysis.draws import bootstrap_counts, swaps
from mtscore.analysis.measures import Measure, Statistics, pair_lanes
from mtscore.analysis.significance import Comparison, Scored, conclude, rounding_of
from mtscore.metrics.arrays import Floats, Integers

_PAIRS_AT_ONCE = 8


def sum_span(design: Design, run: int, span: range, statistics: Statistics) -> Statistics:
    """Each statistic's weighted sums, as (rows, lanes, fields).

    The rows are the plain total, each bootstrap sample and, for randomization, what each sample swaps.
    """
    samples = design.runs[run]
    draws = (
        [bootstrap_counts, swaps] if design.test == Method.RANDOMIZATION and len(design.pairs) else [bootstrap_counts]
    )
    widths = [values[0].size for values in statistics.values()]
    sums = np.zeros((1 + samples * len(draws), sum(widths)))
    for first in span[::BLOCK]:
        blocks = [values[first - span.start :][:BLOCK] for values in statistics.values()]
        block = np.concatenate([values.reshape(len(values), -1) for values in blocks], axis=1)
        sums[0] += block.sum(axis=0)
        for rows, draw in zip(np.split(sums[1:], len(draws)), draws, strict=True):
            rows += draw(design, run, first) @ block
    parts = np.split(sums, np.cumsum(widths)[:-1], axis=1)
    return {name: part.reshape(-1, *statistics[name].shape[1:]) for name, part in zip(statistics, parts, strict=True)}


def add_spans(spans: Iterable[Statistics]) -> Statistics:
    total: Statistics = {}
    for sums in spans:
        total = {name: total.get(name, 0) + values for name, values in sums.items()}
    return total


def score_run(design: Design, run: int, measures: Sequence[Measure], sums: Statistics) -> dict[str, Scored]:
    """From the sums of all spans."""
    scored, rows = {}, 1 + design.runs[run]
    for statistic, values in sums.items():
        sharing = [measure for measure in measures if measure.statistic == statistic]
        scores = [measure.score(values[:rows]) for measure in sharing]
        lanes = pair_lanes(values.shape[1], len(design.systems), design.pairs)
        extremes = _count_extremes(sharing, [each[0] for each in scores], values[0], values[rows:], lanes)
        for measure, each, counts in zip(sharing, scores, extremes, strict=True):
            scored[measure.name] = Scored(each, counts, values[0, :, 1:] if measure.is_mean else np.empty(0))
    return {measure.name: scored[measure.name] for measure in measures}


def _count_extremes(
    measures: list[Measure], observed: list[Floats], totals: Floats, swapped: Floats, lanes: Integers
) -> Integers:
    """For each measure and pair, how many swaps leave a difference at least as large as the real one."""
    counts = np.zeros((len(measures), len(lanes)), np.int64)
    by_lane = np.ascontiguousarray(swapped.swapaxes(0, 1))
    for start in range(0, len(lanes) if len(swapped) else 0, _PAIRS_AT_ONCE):
        system, baseline = lanes[start : start + _PAIRS_AT_ONCE].T
        traded = by_lane[baseline] - by_lane[system]
        one, other = totals[system, None] + traded, totals[baseline, None] - traded
        for measure, scores, row in zip(measures, observed, counts, strict=True):
            real = abs(scores[system] - scores[baseline]) - rounding_of(scores)
            row[start : start + len(real)] = (abs(measure.score(one) - measure.score(other)) >= real[:, None]).sum(1)
    return counts


def compare_spans(
    design: Design,
    measures: Sequence[Measure],
    spans: Sequence[range],
    load: Callable[[range], Statistics],
    threads: int = 1,
) -> Comparison:
    """The whole comparison in this process, with one span per thread in memory."""

    def summed(run: int, span: range) -> Statistics:
        return sum_span(design, run, span, only or load(span))

    def scored(run: int, over: Callable[..., Iterable[Statistics]]) -> dict[str, Scored]:
        return score_run(design, run, measures, add_spans(over(partial(summed, run), spans)))

    only, runs = load(spans[0]) if len(spans) == 1 else None, range(len(design.runs))
    with ThreadPoolExecutor(threads) as pool:
        results = list(pool.map(partial(scored, over=map), runs)) if only else [scored(run, pool.map) for run in runs]
    return conclude(design, measures, lambda name: [result[name] for result in results])

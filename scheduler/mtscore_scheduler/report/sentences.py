"""The sentences whose text goes into the page."""

from typing import Any

import numpy as np

from mtscore.metrics.arrays import Integers
from mtscore.store.corpus import line_numbers
from mtscore.store.labels import Labels
from mtscore_scheduler.report.figures import rounded
from mtscore_scheduler.report.reading import Reader

LONGEST_LINE = 3000
_MOST_PAIRS = 40_000
_MOST_CHARACTERS = 12_000_000


def _by_interest(reader: Reader, count: int, random: np.random.Generator) -> Integers:
    """Segments in an order of which any beginning is a good choice.

    Every other one is random. The rest take turns by the first metric: each system's worst, and those where it lies
    furthest below and above the other systems.
    """
    segments, measure = reader.job.spec["segments"], reader.offer.measures[0]
    scores = reader.scores(np.arange(segments), [measure])[:, 0] * (1 if measure.higher_is_better else -1)
    mean = np.nansum(scores, axis=1) / np.maximum(np.count_nonzero(~np.isnan(scores), axis=1), 1)
    turns = []
    for own in scores.T:
        for key in (own, own - mean, mean - own) if scores.shape[1] > 1 else (own,):
            lowest = np.argpartition(key, count - 1)[:count]
            turns.append(lowest[np.argsort(key[lowest], kind="stable")])
    notable = _first_of_each(np.stack(turns, axis=1).ravel())[:count]
    return _first_of_each(np.stack([notable, random.choice(segments, count, replace=False)], axis=1).ravel())[:count]


def _first_of_each(values: Integers) -> Integers:
    return values[np.sort(np.unique(values, return_index=True)[1])]


def _clipped(line: str) -> str:
    return line if len(line) <= LONGEST_LINE else line[:LONGEST_LINE] + " […]"


def choose_sentences(
    reader: Reader, documents: Labels | None, decimals: dict[str, int], random: np.random.Generator
) -> list[dict[str, Any]]:
    """As many as a page can hold, the most interesting first."""
    spec, measures = reader.job.spec, reader.offer.measures
    order = _by_interest(reader, min(spec["segments"], max(_MOST_PAIRS // spec["systems"], 1)), random)
    chosen = np.sort(order)
    scores = reader.scores(chosen, measures)
    figures = zip(*(rounded(scores[:, at], decimals[each.name] - 1) for at, each in enumerate(measures)), strict=True)
    lines = (
        [*map(_clipped, row)]
        for texts in reader.texts(chosen)
        for row in zip(*texts.systems, *texts.references, *texts.source, strict=True)
    )
    numbers = line_numbers(reader.store, reader.job)
    rows: dict[int, dict[str, Any]] = {
        segment: {"segment": int(numbers[segment]), "lines": own_lines, "scores": own_figures}
        | ({"document": _clipped(documents.names[documents.codes[segment]])} if documents else {})
        for segment, own_lines, own_figures in zip(chosen.tolist(), lines, figures, strict=True)
    }
    ordered = [rows[segment] for segment in order.tolist()]
    sizes = np.cumsum([sum(map(len, row["lines"])) for row in ordered])
    return ordered[: max(int(np.searchsorted(sizes, _MOST_CHARACTERS, "right")), 1)]

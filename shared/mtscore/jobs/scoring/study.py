"""Munkova's study of one system of a finished scoring job."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from mtscore.analysis.families import choose_families
from mtscore.analysis.study import Study, analyze
from mtscore.errors import InputError, unknown_name
from mtscore.store.batches import batch_segments
from mtscore.store.corpus import line_numbers, read_text
from mtscore.store.schema import Store
from mtscore.store.segment_scores import page_segment_scores
from mtscore.store.summary import read_summary
from mtscore.store.tables import Job


class StudiedSystem(NamedTuple):
    name: str
    study: Study
    outputs: dict[int, str]
    """The text of each listed sentence, by its line in the user's files."""


def study_system(
    store: Store, job: Job, system: str | None, families: Sequence[str] | None, **choices: Any
) -> StudiedSystem:
    """By default, the first system. `choices` are those of `analyze`."""
    summary = read_summary(store, job.id)
    if system is not None and system not in summary.systems:
        raise InputError(unknown_name("system", system, summary.systems))
    place = summary.systems.index(system) if system is not None else 0
    chosen = choose_families(families, summary.metrics)
    scores = {name: np.empty(job.spec["segments"]) for family in chosen for name in family}
    for first, page in page_segment_scores(store, job, list(scores)):
        for name, values in page.items():
            scores[name][first - 1 :][: len(values)] = values[:, place]
    lower = [name for name, metric in summary.metrics.items() if not metric.higher_is_better]
    numbers = line_numbers(store, job)
    study = analyze(scores, chosen, lower_is_better=lower, numbers=numbers, **choices)
    listed = [each.segment for each in (*study.sentences.best, *study.sentences.worst, *study.sentences.outliers)]
    outputs = _outputs(store, job, place, np.searchsorted(numbers, listed).tolist())
    return StudiedSystem(summary.systems[place], study, {int(numbers[at]): text for at, text in outputs.items()})


def _outputs(store: Store, job: Job, system: int, segments: list[int]) -> dict[int, str]:
    """By stored segment, counted from 0."""
    starts = [batch.start for batch in batch_segments(store, job)]
    by_part = defaultdict(list)
    for segment in segments:
        by_part[int(np.searchsorted(starts, segment, "right")) - 1].append(segment)
    outputs: dict[int, str] = {}
    for part, wanted in by_part.items():
        lines = read_text(store, job, "systems", part)[system]
        outputs |= {segment: lines[segment - starts[part]] for segment in wanted}
    return outputs

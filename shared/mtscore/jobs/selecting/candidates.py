"""A scoring job as candidates, and the text of those that were picked."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from mtscore.combination import MetricScores
from mtscore.combination.features import Integers
from mtscore.errors import JobError
from mtscore.selection import Candidates, Picks, chosen_lines, write_selection
from mtscore.selection.attributes import collect_attributes
from mtscore.store.corpus import line_numbers, read_text, skipped_lines
from mtscore.store.schema import Store
from mtscore.store.segment_scores import read_segment_scores
from mtscore.store.summary import read_summary
from mtscore.store.tables import Job


def _output_batches(store: Store, job: Job) -> Iterator[list[list[str]]]:
    for part in range(job.spec["batches"]):
        if not (outputs := read_text(store, job, "systems", part)):
            raise JobError(f"Job {job.id} no longer has its text. Score the corpus again.")
        yield outputs


def read_metrics(store: Store, job: Job, names: Sequence[str]) -> dict[str, MetricScores]:
    described = read_summary(store, job.id).metrics
    return {
        name: MetricScores(values, described[name].higher_is_better, described[name].bounded, described[name].signature)
        for name, values in (read_segment_scores(store, job, names) if names else {}).items()
    }


def has_source(store: Store, job: Job) -> bool:
    return bool(read_text(store, job, "source", 0))


def load_candidates(store: Store, job: Job, scores: Mapping[str, MetricScores]) -> Candidates:
    """Add what a selector needs beside the scores: the systems, their outputs' lengths and the sources' attributes."""
    lengths = np.hstack([[[*map(len, lines)] for lines in outputs] for outputs in _output_batches(store, job)])
    parts = (read_text(store, job, "source", part) for part in range(job.spec["batches"]))
    sources = [line for files in parts for lines in files for line in lines]
    attributes = collect_attributes(sources, job.spec["language"]) if sources else {}
    return Candidates(read_summary(store, job.id).systems, scores, attributes, lengths.T.astype(np.float64, order="C"))


def write_picks(store: Store, job: Job, picks: Picks, text: Path | None, table: Path | None) -> None:
    """Both have a line for each of the user's, so that they stay aligned. One that the job skipped has no winner."""
    skipped = {each.line for each in skipped_lines(store, job)}
    size, picked = len(picks.winners) + len(skipped), _picked_lines(store, job, picks.winners)
    lines = ("" if number in skipped else next(picked) for number in range(1, size + 1))
    spread = picks.spread(line_numbers(store, job) - 1, size) if skipped else picks
    write_selection(spread, read_summary(store, job.id).systems, lines, text, table)


def _picked_lines(store: Store, job: Job, winners: Integers) -> Iterator[str]:
    """As they were submitted, with one batch in memory at a time."""
    first = 0
    for outputs in _output_batches(store, job):
        yield from chosen_lines(winners[first : first + len(outputs[0])], outputs)
        first += len(outputs[0])

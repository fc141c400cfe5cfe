"""Reading back a scoring job's text, and which lines of the user's files it came from."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select

from mtscore.corpus.bad_lines import SkippedLine
from mtscore.store import artifacts
from mtscore.store.packing import pack, split_lines, unpack, unpack_text
from mtscore.store.pruning import require_still_whole
from mtscore.store.schema import Store
from mtscore.store.tables import BatchSpan, Job, table_of
from mtscore.store.writes import Write

SKIPPED = "skipped"
"""The artifact that lists the bad lines that a job left out, if there were any."""


def batch_span(store: Store, job_id: int, part: int) -> tuple[int, int]:
    """A batch's first and last segment, counted from 1."""
    spans = table_of(BatchSpan)
    with store.reading() as connection:
        span = connection.execute(select(spans).filter_by(job_id=job_id, part=part)).one()
    return span.first_segment, span.last_segment


def read_joined(store: Store, job: Job, role: str, part: int, piece: int | None = None) -> str:
    """One batch's text, as it was submitted, from each file of "references", "systems" or "source" in turn.

    A piece of "systems" is numbered by its first system.
    """
    if not (stored := artifacts.fetch(store, job.id, role, part, piece)):
        require_still_whole(store, job.id)
    return unpack_text(stored)


def read_text(store: Store, job: Job, role: str, part: int) -> list[list[str]]:
    """The same, as the lines of each file."""
    return split_lines(text, job.spec.get(role, 1)) if (text := read_joined(store, job, role, part)) else []


def read_new_systems(store: Store, job: Job, part: int) -> list[list[str]]:
    """Those that the job did not inherit."""
    inherited = job.spec["inherited"]
    return split_lines(read_joined(store, job, "systems", part, inherited), job.spec["systems"] - inherited)


def save_skipped(job_id: int, skipped: Sequence[SkippedLine]) -> Write:
    return artifacts.put(job_id, [artifacts.Packed(SKIPPED, 0, pack(skipped))]) if skipped else lambda _: None


def skipped_lines(store: Store, job: Job) -> list[SkippedLine]:
    """In order. A line that was bad in two files is here twice."""
    return [SkippedLine(*each) for packed in artifacts.fetch(store, job.id, SKIPPED) for each in unpack(packed)[0]]


def line_numbers(store: Store, job: Job) -> NDArray[np.int64]:
    """Each stored segment's line in the user's files, counted from 1. It rises, with a gap at each skipped line."""
    skipped = np.array(sorted({each.line for each in skipped_lines(store, job)}), np.int64)
    require_still_whole(store, job.id)
    return np.delete(np.arange(1, job.spec["segments"] + len(skipped) + 1, dtype=np.int64), skipped - 1)

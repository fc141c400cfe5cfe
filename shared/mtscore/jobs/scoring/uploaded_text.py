"""Storing a corpus a batch at a time, and noting what planning needs to know of it."""

import hashlib
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import groupby, islice
from typing import Any

from mtscore.checks import InputChecks
from mtscore.corpus.aligned import TextBatch
from mtscore.jobs.upload import Upload
from mtscore.metrics.text.script import SAMPLE_LINES
from mtscore.store import artifacts
from mtscore.store.artifacts import Packed
from mtscore.store.packing import compress, join_lines
from mtscore.store.tables import BatchSpan, SegmentLabel
from mtscore.store.writes import insert_rows

_TEXT_ROLES = ("references", "systems", "source")


@contextmanager
def storing_meanwhile() -> Iterator[Callable[[Callable[[], None]], None]]:
    """Gives a function that runs one action at a time on another thread.

    Hashing, compressing and storing release the GIL, so they can run while the next batch is read.
    """
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-4)  # By default that thread would wait 5 ms for the reading one after each of its calls.
    try:
        with ThreadPoolExecutor(1) as thread:
            pending = thread.submit(lambda: None)

            def follow_with(action: Callable[[], None]) -> None:
                nonlocal pending
                pending.result()
                pending = thread.submit(action)

            yield follow_with
            pending.result()
    finally:
        sys.setswitchinterval(interval)


class UploadedText:
    def __init__(self, upload: Upload, references: int, checks: InputChecks) -> None:
        self._upload, self._checks = upload, checks
        self._digests: dict[tuple[str, int], Any] = defaultdict(hashlib.sha256)
        self.batches: list[slice] = []
        """Each one's segments, counted from 0."""
        self.reference_characters = 0
        self.script_sample: list[list[str]] = [[] for _ in range(references)]

    @property
    def segments(self) -> int:
        return self.batches[-1].stop if self.batches else 0

    def add_all(self, batches: Iterable[TextBatch], on_progress: Callable[[int], None]) -> None:
        with storing_meanwhile() as store_next:
            for part, batch in enumerate(batches):
                self._note(batch)
                encoded = {role: [*map(join_lines, getattr(batch, role))] for role in _TEXT_ROLES}
                encoded |= {f"label {key}": [join_lines(lines)] for key, lines in batch.labels.items()}
                store_next(partial(self._store, part, encoded, batch.labels))
                self._checks.add(batch.references, batch.systems, batch.source)
                on_progress(self.segments * len(batch.systems))

    def fingerprints(self, role: str | None = None) -> list[tuple[str, str]]:
        return [(kind, digest.hexdigest()) for (kind, _), digest in self._digests.items() if role in (None, kind)]

    def _note(self, batch: TextBatch) -> None:
        self.batches.append(slice(self.segments, self.segments + len(batch.systems[0])))
        for sample, lines in zip(self.script_sample, batch.references, strict=True):
            sample += islice(filter(str.strip, lines), SAMPLE_LINES - len(sample))
            self.reference_characters += sum(map(len, lines))

    def _store(self, part: int, encoded: dict[str, list[bytes]], labels: dict[str, list[str]]) -> None:
        for role, files in encoded.items():
            for index, text in enumerate(files):
                self._digests[role, index].update(text)
        job_id, first = self._upload.job_id, self.batches[part].start + 1
        texts = [Packed(role, part, compress(b"".join(encoded[role]))) for role in _TEXT_ROLES if encoded[role]]
        span = {"part": part, "first_segment": first, "last_segment": self.batches[part].stop}
        self._upload.write(
            artifacts.put(job_id, texts),
            insert_rows(BatchSpan, job_id, [span]),
            *(insert_rows(SegmentLabel, job_id, _label_runs(key, first, lines)) for key, lines in labels.items()),
        )


def _label_runs(key: str, first: int, labels: list[str]) -> list[dict[str, Any]]:
    runs = []
    for value, run in groupby(map(str.strip, labels)):
        size = len(list(run))
        runs.append({"key": key, "first_segment": first, "last_segment": first + size - 1, "value": value})
        first += size
    return runs

"""Reading what an export holds from a finished job, a batch at a time."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from mtscore.errors import InputError, unknown_name
from mtscore.jobs.scoring.conditions import parse_condition
from mtscore.store.batches import batch_segments, label_keys
from mtscore.store.corpus import line_numbers, read_text
from mtscore.store.jobs import get_job
from mtscore.store.labels import read_labels
from mtscore.store.pruning import require_data
from mtscore.store.schema import Store
from mtscore.store.segment_scores import score_reader
from mtscore.store.summary import read_summary
from mtscore.store.tables import Job

_THREADS = 4


@dataclass(frozen=True)
class Contents:
    """By default, every metric for every output, and nothing else."""

    metrics: Sequence[str] = ()
    """Each may be several names, separated by commas."""
    systems: Sequence[str] = ()
    where: Sequence[str] = ()
    """Conditions, which must all hold."""
    texts: bool = False
    """The labels, source, references and hypothesis."""
    edits: bool = False


class Page(NamedTuple):
    """One batch, with the chosen systems alone. What was not asked for is empty."""

    lines: NDArray[np.int64]
    """Each segment's line in the user's files."""
    labels: dict[str, pl.Series]
    given: dict[str, pl.Series]
    """The source and the references, by their columns' names."""
    hypotheses: list[pl.Series]
    numbers: dict[str, NDArray[Any]]
    """Scores and edit counts, as (segments, systems)."""
    meets: NDArray[np.bool_]
    """Whether the conditions hold, as (segments, systems)."""


def _chosen(kind: str, wanted: Sequence[str], known: Sequence[str]) -> list[str]:
    for name in wanted:
        if name not in known:
            raise InputError(unknown_name(kind, name, known))
    return list(dict.fromkeys(wanted or known))


def _flat(numbers: dict[str, NDArray[Any]]) -> pl.DataFrame:
    return pl.DataFrame({name: values.ravel() for name, values in numbers.items()}, nan_to_null=True)


class Pages:
    """Making this checks the contents against the job."""

    def __init__(self, store: Store, job: Job, contents: Contents) -> None:
        self._store, self._job, self._contents = store, require_data(job), contents
        summary = read_summary(store, job.id)
        self.systems = _chosen("system", contents.systems, summary.systems)
        self._positions = [summary.systems.index(name) for name in self.systems]
        wanted = ",".join(contents.metrics).lower().replace(",", " ").split()
        self._metrics = _chosen("metric", wanted, list(summary.metrics))
        self._conditions = [parse_condition(text, summary.metrics) for text in contents.where]
        tested = [name for condition in self._conditions for name in condition.metrics]
        self._read_scores = score_reader(store, job, list(dict.fromkeys([*self._metrics, *tested])))
        if contents.edits and not job.spec["references"]:
            raise InputError(f"Job {job.id} has no reference, so there are no edits to count.")
        self._lines = line_numbers(store, job)
        self._labels = {
            key: (pl.Series(labels.names, dtype=pl.String), labels.codes)
            for key in (label_keys(store, job.id) if contents.texts else [])
            if (labels := read_labels(store, job.id, key))
        }

    def each(self, on_progress: Callable[[int], None]) -> Iterator[Page]:
        """In order. The next few are read meanwhile. `on_progress` is told how many segments are done."""
        batches = batch_segments(self._store, self._job)
        pending: deque[Future[Page]] = deque()
        with ThreadPoolExecutor(threads := min(_THREADS, pl.thread_pool_size())) as pool:
            for part, segments in enumerate(batches):
                for ahead in range(part + len(pending), min(part + threads + 1, len(batches))):
                    pending.append(pool.submit(self._read, ahead, batches[ahead]))
                yield pending.popleft().result()
                on_progress(segments.stop)

    def _read(self, part: int, segments: slice) -> Page:
        contents, lines = self._contents, self._lines[segments]
        scores = {name: values[:, self._positions] for name, values in self._read_scores(part, segments).items()}
        meets = np.ones((len(lines), len(self.systems)), bool)
        for names, test in self._conditions:
            meets &= _flat({name: scores[name] for name in names}).select(test).to_numpy().reshape(meets.shape)
        page = Page(lines, {}, {}, [], {name: scores[name] for name in self._metrics}, meets)
        if not contents.texts and not contents.edits:
            return page
        references, outputs = (read_text(self._store, self._job, role, part) for role in ("references", "systems"))
        source = read_text(self._store, self._job, "source", part) if contents.texts else []
        require_data(get_job(self._store, self._job.id))
        hypotheses = [outputs[position] for position in self._positions]
        if contents.edits:
            page.numbers.update(self._count_edits(references, hypotheses))
        if contents.texts:
            names = ["source"] * len(source)
            names += ["reference"] if len(references) == 1 else [f"reference{n + 1}" for n in range(len(references))]
            page.given.update(zip(names, map(pl.Series, source + references), strict=True))
            page.hypotheses.extend(map(pl.Series, hypotheses))
            page.labels.update({key: values.gather(codes[segments]) for key, (values, codes) in self._labels.items()})
        return page

    def _count_edits(self, references: list[list[str]], hypotheses: list[list[str]]) -> dict[str, NDArray[np.int64]]:
        from mtscore.metrics.batch import Batch
        from mtscore.metrics.edits import count_edits
        from mtscore.metrics.options import Options

        return count_edits(Batch.of(references, hypotheses, Options.choose(**self._job.spec["options"])), self._metrics)

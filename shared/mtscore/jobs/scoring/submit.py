"""Streaming a corpus into the store, and planning its shards."""

import hashlib
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from itertools import groupby, islice
from typing import Any

from mtscore.combination import Combination
from mtscore.corpus.aligned import Corpus, TextBatch
from mtscore.corpus.files import CorpusFiles
from mtscore.errors import InputError
from mtscore.jobs.scoring import steps
from mtscore.jobs.scoring.combinations import check_combination, describe_combination
from mtscore.jobs.upload import Upload, fingerprint, uploading
from mtscore.metrics.consensus import CONSENSUS
from mtscore.metrics.metric import Metric
from mtscore.metrics.ngram_counts import partitions_for
from mtscore.metrics.nist import NIST
from mtscore.metrics.options import Options
from mtscore.metrics.registry import METRICS, choose_metrics
from mtscore.metrics.text.script import SAMPLE_LINES, script_of_language, script_of_references
from mtscore.store import artifacts
from mtscore.store.artifacts import Packed
from mtscore.store.bulk import insert_rows
from mtscore.store.corpus import save_skipped
from mtscore.store.jobs import SCORING, PlannedShard, Stage
from mtscore.store.packing import compress, join_lines
from mtscore.store.schema import Store
from mtscore.store.tables import BatchSpan, Job, JobMetric, JobSystem, SegmentLabel

# A batch of this size takes from half a second (sentences) to a few (paragraphs), and about 100 MB.
_BATCH_CHARACTERS = 2_500_000
_BATCH_PAIRS = 50_000
# Consensus matches each output with half of the others. This many such matches cost what all other metrics do.
_MATCHES_AS_DEAR_AS_THE_REST = 16
# Measured beside scoring one system, so that the progress bar moves evenly.
_SHARE_OF_EACH_NIST_STAGE = 0.1


@dataclass(frozen=True)
class ScoringRequest:
    files: CorpusFiles
    metrics: Sequence[str] | None = None
    language: str | None = None
    options: dict[str, Any] = field(default_factory=dict)
    """The arguments of `Options.choose`, but for the script."""
    batch_size: int | None = None
    name: str | None = None
    tags: dict[str, str] = field(default_factory=dict)
    combinations: dict[str, Combination] = field(default_factory=dict)
    """Saved weights to apply, by name. The metrics that they need are added to those asked for."""


@contextmanager
def _prompt_thread_switches() -> Iterator[None]:
    """Reading holds the GIL, and by default the storing thread would wait 5 ms for it after each of its calls."""
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-4)
    try:
        yield
    finally:
        sys.setswitchinterval(interval)


class _UploadedText:
    """Stores batches, and notes what planning needs to know of them."""

    def __init__(self, upload: Upload, references: int) -> None:
        self.upload = upload
        self.spans: list[tuple[int, int]] = []
        self.reference_characters = 0
        self.script_sample: list[list[str]] = [[] for _ in range(references)]
        self.digests: dict[tuple[str, int], Any] = defaultdict(hashlib.sha256)

    @property
    def segments(self) -> int:
        return self.spans[-1][1] if self.spans else 0

    def add_all(self, batches: Iterable[TextBatch], on_progress: Callable[[int], None]) -> None:
        """Hashing, compressing and storing release the GIL, so they run while the next batch is read."""
        with _prompt_thread_switches(), ThreadPoolExecutor(1) as storing:
            pending = None
            for batch in batches:
                self._note(batch)
                encoded = {role: [*map(join_lines, getattr(batch, role))] for role in steps.TEXT_ROLES}
                encoded |= {f"label {key}": [join_lines(lines)] for key, lines in batch.labels.items()}
                if pending:
                    pending.result()
                pending = storing.submit(self._store, len(self.spans) - 1, encoded, batch.labels)
                on_progress(self.segments * len(batch.systems))
            if pending:
                pending.result()

    def _note(self, batch: TextBatch) -> None:
        self.spans.append((self.segments + 1, self.segments + len(batch.systems[0])))
        for sample, lines in zip(self.script_sample, batch.references, strict=True):
            sample += islice(filter(str.strip, lines), SAMPLE_LINES - len(sample))
            self.reference_characters += sum(map(len, lines))

    def _store(self, part: int, encoded: dict[str, list[bytes]], labels: dict[str, list[str]]) -> None:
        for role, files in encoded.items():
            for index, text in enumerate(files):
                self.digests[role, index].update(text)
        job_id, (first, last) = self.upload.job_id, self.spans[part]
        texts = [Packed(role, part, compress(b"".join(encoded[role]))) for role in steps.TEXT_ROLES if encoded[role]]
        span = {"part": part, "first_segment": first, "last_segment": last}
        self.upload.write(
            artifacts.put(job_id, texts),
            insert_rows(BatchSpan, job_id, [span]),
            *(insert_rows(SegmentLabel, job_id, _label_runs(key, first, lines)) for key, lines in labels.items()),
        )

    def fingerprints(self, role: str | None = None) -> list[tuple[str, str]]:
        return [(kind, digest.hexdigest()) for (kind, _), digest in self.digests.items() if role in (None, kind)]


def _label_runs(key: str, first: int, labels: list[str]) -> list[dict[str, Any]]:
    runs = []
    for value, run in groupby(map(str.strip, labels)):
        size = len(list(run))
        runs.append({"key": key, "first_segment": first, "last_segment": first + size - 1, "value": value})
        first += size
    return runs


def submit_scoring(store: Store, request: ScoringRequest, on_progress: Callable[[int], None] = lambda _: None) -> Job:
    """Upload a corpus and seal its job. `on_progress` is told how many pairs have been read."""
    with request.files.open(request.language) as corpus:
        return _submit(store, request, corpus, on_progress)


def _submit(store: Store, request: ScoringRequest, corpus: Corpus, on_progress: Callable[[int], None]) -> Job:
    references, systems = corpus.references, len(corpus.systems)
    if not systems:
        raise InputError("There is no system to score. Name its file, as in: mtscore score -r ref.txt output.txt")
    metrics = _choose_metrics(request, corpus)
    language = request.language or corpus.language
    script = script_of_language(language) if language else None
    Options.choose(**request.options)  # Refuse a bad option before any text is read.
    cost = max(references, 1) + (systems // 2 / _MATCHES_AS_DEAR_AS_THE_REST if CONSENSUS in metrics else 0)
    size = int(_BATCH_CHARACTERS / cost), request.batch_size or _BATCH_PAIRS // systems + 1

    with uploading(store, SCORING, request.name) as upload:
        text = _UploadedText(upload, references)
        text.add_all(corpus.batches(*size), on_progress)
        options = Options.choose(script or script_of_references(text.script_sample), **request.options)
        signatures = {metric.name: metric.signature(options, references) for metric in metrics}
        for name, combination in request.combinations.items():
            check_combination(name, combination, signatures)
        described = _describe(metrics, signatures, request.combinations)
        partitions = partitions_for(text.reference_characters, options) if NIST in metrics else 0
        spec = {
            "unit": "pairs",
            "segments": text.segments,
            "systems": systems,
            "references": references,
            "batches": len(text.spans),
            "partitions": partitions,
            "language": language,
            "options": asdict(options),
            "signatures": signatures,
            "combinations": {name: combination.to_json() for name, combination in request.combinations.items()},
        }
        skipped = sorted({each.line for each in corpus.skipped})
        return upload.seal(
            _plan(text.spans, systems, references, partitions),
            insert_rows(
                JobSystem, upload.job_id, [{"position": at, "name": name} for at, name in enumerate(corpus.systems)]
            ),
            insert_rows(JobMetric, upload.job_id, described),
            save_skipped(upload.job_id, corpus.skipped),
            tags=request.tags,
            spec=spec,
            fingerprint=fingerprint(signatures, spec["combinations"], corpus.systems, text.fingerprints(), skipped),
            reference_fingerprint=fingerprint(text.fingerprints("references")),
        )


def _choose_metrics(request: ScoringRequest, corpus: Corpus) -> list[Metric]:
    counts = corpus.references, len(corpus.systems)
    names = [metric.name for metric in choose_metrics(request.metrics, *counts)]
    for name, combination in request.combinations.items():
        if outside := [metric for metric in combination.metrics if metric not in METRICS]:
            raise InputError(
                f"{name!r} uses {outside[0]}, which mtscore does not compute. Score without it, "
                "and then run `mtscore import-scores` and `mtscore combine`."
            )
        names += combination.metrics
    return choose_metrics(names, *counts)


def _describe(
    metrics: list[Metric], signatures: dict[str, str], combinations: dict[str, Combination]
) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = [
        {"name": metric.name, "signature": signatures[metric.name]}
        | {"higher_is_better": metric.higher_is_better, "bounded": metric.bounded}
        for metric in metrics
    ]
    rows += [describe_combination(name, combination) for name, combination in combinations.items()]
    return [row | {"position": position} for position, row in enumerate(rows)]


def _plan(spans: list[tuple[int, int]], systems: int, references: int, partitions: int) -> list[Stage]:
    """Work is counted in pairs, shared out over the stages."""
    counting = _SHARE_OF_EACH_NIST_STAGE * min(references, systems) if partitions else 0

    def per_batch(step: str, work_per_segment: float) -> Stage:
        return Stage(step, [PlannedShard(f"segments {a}-{b}", work_per_segment * (b - a + 1)) for a, b in spans])

    stages = [per_batch(steps.SCORE, systems - 2 * counting), Stage(steps.TOTAL, [PlannedShard("all segments")])]
    if partitions:
        work = counting * spans[-1][1] / partitions
        counts = [PlannedShard(f"n-gram partition {part + 1} of {partitions}", work) for part in range(partitions)]
        stages[:0] = [per_batch(steps.SPLIT_NGRAMS, counting), Stage(steps.COUNT_NGRAMS, counts)]
    return stages

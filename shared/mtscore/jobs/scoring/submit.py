"""Making a scoring job from a corpus's files."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from mtscore.checks import InputChecks
from mtscore.combination import Combination
from mtscore.corpus.aligned import Corpus
from mtscore.corpus.files import CorpusFiles
from mtscore.errors import InputError
from mtscore.jobs.scoring.combinations import check_combination, describe_combination
from mtscore.jobs.scoring.plan import plan_stages
from mtscore.jobs.scoring.plugin_calls import specify_plugins
from mtscore.jobs.scoring.uploaded_text import UploadedText
from mtscore.jobs.upload import fingerprint, uploading
from mtscore.metrics.consensus import CONSENSUS
from mtscore.metrics.metric import Metric
from mtscore.metrics.ngram_counts import partitions_for
from mtscore.metrics.nist import NIST
from mtscore.metrics.options import Options, Tokenizer
from mtscore.metrics.registry import METRICS, choose_metrics, split_plugins
from mtscore.metrics.text.script import script_of_language, script_of_references
from mtscore.plugins import Plugin, PluginMetric
from mtscore.store.corpus import save_skipped
from mtscore.store.jobs import SCORING
from mtscore.store.schema import Store
from mtscore.store.tables import Job, JobMetric, JobSystem
from mtscore.store.writes import Write, insert_rows

# A batch of this size takes from half a second (sentences) to a few (paragraphs), and about 100 MB.
_BATCH_CHARACTERS = 2_500_000
_BATCH_PAIRS = 50_000
# Consensus matches each output with half of the others. This many such matches cost what all other metrics do.
_MATCHES_AS_DEAR_AS_THE_REST = 16
_FEW_PARTITIONS = 2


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
    queues: dict[str, str] = field(default_factory=dict)
    """By plugin metric."""
    strict: bool = False
    """Whether input that the checks warn of is refused."""


def submit_scoring(store: Store, request: ScoringRequest, on_progress: Callable[[int], None] = lambda _: None) -> Job:
    """Upload a corpus and seal its job. `on_progress` is told how many pairs have been read."""
    with request.files.open(request.language) as corpus:
        return _submit(store, request, corpus, on_progress)


def _submit(store: Store, request: ScoringRequest, corpus: Corpus, on_progress: Callable[[int], None]) -> Job:
    references, systems = corpus.references, len(corpus.systems)
    if not systems:
        raise InputError(
            "There is no system to score. Name its file, as in `mtscore score -r ref.txt output.txt`, "
            "or its column of a table, with --output-column."
        )
    metrics, plugins = _choose_metrics(request, corpus)
    plugin_specs = specify_plugins(plugins, references, systems, request.queues)
    language = request.language or corpus.language
    script = script_of_language(language) if language else None
    asked = Options.choose(**request.options)
    asked.word_signature()  # So a bad option or a missing tokenizer is refused before any text is read.
    checks = start_checks(corpus, asked)
    cost = max(references, 1) + (systems // 2 / _MATCHES_AS_DEAR_AS_THE_REST if CONSENSUS in metrics else 0)
    size = int(_BATCH_CHARACTERS / cost), request.batch_size or _BATCH_PAIRS // systems + 1

    with uploading(store, SCORING, request.name) as upload:
        text = UploadedText(upload, references, checks)
        text.add_all(corpus.batches(*size), on_progress)
        skipped = sorted({each.line for each in corpus.skipped})
        options = Options.choose(script or script_of_references(text.script_sample), **request.options)
        signatures = {metric.name: metric.signature(options, references) for metric in metrics}
        for name, combination in request.combinations.items():
            check_combination(name, combination, signatures)
        described = [
            *(_describe(metric.name, signatures[metric.name], metric) for metric in metrics),
            *(_describe(each.name, each.signature(references), each.plugin) for each in plugins),
            *(describe_combination(name, combination) for name, combination in request.combinations.items()),
        ]
        spec = {
            "unit": "pairs",
            "segments": text.segments,
            "systems": systems,
            "inherited": 0,
            "references": references,
            "batches": len(text.batches),
            "partitions": _partitions(text, options) if NIST in metrics else 0,
            "language": language,
            "options": asdict(options),
            "signatures": signatures,
            "plugins": plugin_specs,
            "combinations": {name: combination.to_json() for name, combination in request.combinations.items()},
            "warnings": input_warnings(checks, skipped, strict=request.strict),
        }
        return upload.seal(
            plan_stages(spec, text.batches),
            insert_systems(upload.job_id, corpus.systems),
            insert_rows(JobMetric, upload.job_id, [row | {"position": at} for at, row in enumerate(described)]),
            save_skipped(upload.job_id, corpus.skipped),
            tags=request.tags,
            spec=spec,
            fingerprint=fingerprint(described, corpus.systems, text.fingerprints(), skipped),
            reference_fingerprint=fingerprint(text.fingerprints("references")),
        )


def insert_systems(job_id: int, names: Sequence[str], first: int = 0) -> Write:
    rows = [{"position": position, "name": name, "scored_in": job_id} for position, name in enumerate(names, first)]
    return insert_rows(JobSystem, job_id, rows)


def start_checks(corpus: Corpus, options: Options) -> InputChecks:
    return InputChecks(corpus.systems, pretokenized=options.tokenize is Tokenizer.NONE)


def input_warnings(checks: InputChecks, skipped_lines: Collection[int], *, strict: bool) -> list[dict[str, Any]]:
    """What the checks found, as a job's spec holds it."""
    warnings = []
    for finding in checks.findings():
        line = finding.segment
        for skipped in sorted(skipped_lines):
            line += skipped <= line
        warnings.append(
            {"system": finding.system, "kind": finding.kind, "line": line, "message": finding.message(line)}
        )
    if strict and warnings:
        raise InputError("\n".join(["--strict refuses this input.", *(str(each["message"]) for each in warnings)]))
    return warnings


def _choose_metrics(request: ScoringRequest, corpus: Corpus) -> tuple[list[Metric], list[PluginMetric]]:
    names, plugins = split_plugins(request.metrics)
    for each in plugins:
        each.check_corpus(corpus.references, corpus.has_source)
    for name, combination in request.combinations.items():
        if outside := [metric for metric in combination.metrics if metric not in METRICS]:
            raise InputError(
                f"{name!r} uses {outside[0]}, which is not built in. Score without {name!r}, and once the job has "
                f"{outside[0]}, from -m or `mtscore import-scores`, run `mtscore combine`."
            )
        if any(each.name == name for each in plugins):
            raise InputError(f"A plugin and a combination are both named {name!r}. Give the weights as NAME=FILE.")
        names += combination.metrics
    return choose_metrics(names, corpus.references, len(corpus.systems)) if names else [], plugins


def _partitions(text: UploadedText, options: Options) -> int:
    """Enough that each fits in memory, and that a job of several batches is not counted by one core."""
    return max(partitions_for(text.reference_characters, options), min(len(text.batches) // 2, _FEW_PARTITIONS))


def _describe(name: str, signature: str, metric: Metric | Plugin) -> dict[str, Any]:
    """As a row of `job_metric`."""
    return {
        "name": name,
        "signature": signature,
        "higher_is_better": metric.higher_is_better,
        "bounded": metric.bounded,
    }

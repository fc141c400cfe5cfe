"""Making a job that is a finished one with more systems. It goes on working when its parent is removed."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from mtscore.corpus.aligned import TextBatch
from mtscore.corpus.files import CorpusFiles
from mtscore.errors import InputError
from mtscore.jobs.scoring.combinations import is_combination, uses_metric
from mtscore.jobs.scoring.plan import plan_stages
from mtscore.jobs.scoring.plugin_calls import require_plugin
from mtscore.jobs.scoring.settings import rescores_all, settings_of
from mtscore.jobs.scoring.submit import input_warnings, insert_systems, start_checks
from mtscore.jobs.scoring.uploaded_text import storing_meanwhile
from mtscore.jobs.upload import Upload, fingerprint, uploading
from mtscore.metrics.consensus import CONSENSUS
from mtscore.store import artifacts
from mtscore.store.artifacts import Packed
from mtscore.store.batches import batch_segments
from mtscore.store.corpus import read_text, skipped_lines
from mtscore.store.inheritance import Inheritance
from mtscore.store.jobs import SCORING, job_tags
from mtscore.store.packing import compress, join_lines
from mtscore.store.schema import Store
from mtscore.store.summary import Summary, read_summary
from mtscore.store.tables import Job


@dataclass(frozen=True)
class ExtensionRequest:
    parent: Job
    files: CorpusFiles
    name: str | None = None
    tags: dict[str, str] = field(default_factory=dict)
    """These add to the parent's, or replace them."""
    strict: bool = False


def submit_extension(store: Store, request: ExtensionRequest, on_progress: Callable[[int], None]) -> Job:
    """`on_progress` is told how many of the new pairs have been read."""
    parent = request.parent
    options, _ = settings_of(parent)
    summary, batches = read_summary(store, parent.id), batch_segments(store, parent)
    left_out = {each.line for each in skipped_lines(store, parent)}
    with request.files.open(parent.spec["language"], left_out) as corpus:
        _check_names(parent, summary, corpus.systems)
        spec = _extended_spec(parent, summary, len(corpus.systems))
        checks, digests = start_checks(corpus, options), [hashlib.sha256() for _ in corpus.systems]
        with uploading(store, SCORING, request.name) as upload:
            heir = Inheritance(parent.id, upload.job_id)
            with storing_meanwhile() as store_next:
                sizes = [batch.stop - batch.start for batch in batches]
                for part, added in enumerate(corpus.batches_of(sizes, f"job {parent.id}")):
                    encoded = [*map(join_lines, added.systems)]
                    store_next(partial(_store_batch, upload, heir, part, spec["inherited"], b"".join(encoded)))
                    for digest, text in zip(digests, encoded, strict=True):
                        digest.update(text)
                    references, source = (read_text(store, parent, role, part) for role in ("references", "source"))
                    _check_same_segments(parent, added, references, source)
                    checks.add(references, added.systems, source)
                    on_progress(batches[part].stop * len(added.systems))
            spec["warnings"] = spec["warnings"] + input_warnings(checks, left_out, strict=request.strict)
            rescored = [*spec["signatures"], *spec["combinations"]] if rescores_all(spec) else []
            return upload.seal(
                plan_stages(spec, batches),
                heir.systems(rescored=bool(rescored)),
                heir.the_rest(rescored, dropped=spec["outdated"]),
                insert_systems(upload.job_id, corpus.systems, spec["inherited"]),
                tags=job_tags(store, parent.id) | request.tags,
                spec=spec,
                fingerprint=fingerprint(parent.fingerprint, corpus.systems, [each.hexdigest() for each in digests]),
                reference_fingerprint=parent.reference_fingerprint,
            )


def _check_names(parent: Job, summary: Summary, added: list[str]) -> None:
    if not added:
        raise InputError(f"There is no system to add. Name one, as in: mtscore score --extend {parent.id} new=new.txt")
    for name in added:
        if name in summary.systems:
            raise InputError(f"Job {parent.id} already has a system {name!r}. Give this one another, as NAME=FILE.")


def _check_same_segments(parent: Job, added: TextBatch, references: list[list[str]], source: list[list[str]]) -> None:
    """A table or XML file may hold references and a source beside the new outputs."""
    for theirs, ours in zip(added.source, source, strict=False):
        if theirs != ours and [*map(str.split, theirs)] != [*map(str.split, ours)]:
            raise InputError(
                f"The new outputs come with another source than that of job {parent.id}. "
                "Give them the same segments in the same order."
            )
    if any(lines not in references for lines in added.references):
        raise InputError(f"The new outputs come with other references than those of job {parent.id}. Score them anew.")


def _extended_spec(parent: Job, summary: Summary, added: int) -> dict[str, Any]:
    # An import or `combine` may since have replaced a plugin's or combination's scores, under the same name.
    signatures = {name: metric.signature for name, metric in summary.metrics.items()}
    plugins = {name: each for name, each in parent.spec["plugins"].items() if each["signature"] == signatures[name]}
    saved = parent.spec["combinations"]
    combinations = {name: saved[name] for name in saved if is_combination(signatures[name], name, saved[name])}
    for name, each in plugins.items():
        plugin = require_plugin(name, each["signature"], parent.spec["references"])
        plugins[name] = each | {"segments_per_call": plugin.segments_per_call(added)}
    attached = [name for name in signatures if name not in (*parent.spec["signatures"], *plugins, *combinations)]
    outdated = [name for name in attached if uses_metric(signatures[name], CONSENSUS.name)]
    return parent.spec | {
        "parent": parent.id,
        "systems": len(summary.systems) + added,
        "inherited": len(summary.systems),
        "plugins": plugins,
        "combinations": combinations,
        "outdated": outdated,
        "lacking": [name for name in attached if name not in outdated],
    }


def _store_batch(upload: Upload, heir: Inheritance, part: int, piece: int, added: bytes) -> None:
    upload.write(heir.artifacts(part), artifacts.put(upload.job_id, [Packed("systems", part, compress(added), piece)]))

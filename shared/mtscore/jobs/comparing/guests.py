"""A baseline from another job: finding it, and checking that its scores measure the same thing."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

import numpy as np

from mtscore.analysis.choices import split_names
from mtscore.analysis.signatures import depends_on_rivals, signature_difference
from mtscore.errors import InputError, unknown_name
from mtscore.jobs.comparing.sources import Guest, Offer, read_offer
from mtscore.store.corpus import line_numbers, read_text, skipped_lines
from mtscore.store.jobs import find_job
from mtscore.store.schema import Store
from mtscore.store.segment_scores import read_segment_scores
from mtscore.store.summary import Summary, read_summary
from mtscore.store.tables import Job

log = logging.getLogger(__name__)


def find_baseline(store: Store, job: Job, given: str, scored_job: Callable[[str], Job]) -> str | Guest:
    """One of the job's own systems, which wins, or else JOB:SYSTEM. Either name may hold colons.

    `scored_job` gives the job of a reference if its data can be read, and refuses otherwise.
    """
    own = read_summary(store, job.id).systems
    if given in own:
        return given
    readings = []
    for at in (at for at, character in enumerate(given) if character == ":"):
        with suppress(InputError):
            other = find_job(store, given[:at])
            readings.append((other.id, given[at + 1 :], read_summary(store, other.id).systems))
    if not readings:
        other_job = f" Nor is there a job {given.partition(':')[0]!r}." if ":" in given else ""
        raise InputError(f"{unknown_name('baseline', given, own)}{other_job} Another job's system is JOB:SYSTEM.")
    if len(fitting := [(job_id, name, systems) for job_id, name, systems in readings if name in systems]) > 1:
        choices = " or ".join(f"{job_id}:{name}" for job_id, name, _ in fitting)
        raise InputError(f"The baseline {given!r} can be read in more than one way. Give {choices}.")
    job_id, name, systems = (fitting or readings)[0]
    other = scored_job(str(job_id))
    if not fitting:
        raise InputError(f"Job {job_id}: {unknown_name('system', name, systems)}")
    return name if other.id == job.id else Guest(other, systems.index(name), given)


def read_shared_offer(
    store: Store, job: Job, guest: Guest, names: Sequence[str] | None, needed: Sequence[str]
) -> Offer:
    """As `read_offer`, with the guest as a last system. By default, the metrics that both jobs have."""
    ours, theirs = read_summary(store, job.id), read_summary(store, guest.job.id)
    offer, asked = read_offer(store, job, names, needed), split_names([*(names or ()), *needed])
    obstacles = {name: why for name in offer.signatures if (why := _obstacle(name, ours, theirs, guest))}
    shared = [name for name in offer.signatures if name not in obstacles]
    signatures = {name: (ours.metrics[name].signature, theirs.metrics[name].signature) for name in shared}
    by_difference: dict[str, list[str]] = {}
    for name, (one, other) in signatures.items():
        if one != other:
            by_difference.setdefault(signature_difference(one, other), []).append(name)
    texts = _text_difference(store, job, guest.job)
    differences = [texts, *_skipping_difference(store, job, guest.job)] if texts else []
    differences += [f"The signatures of {', '.join(each)} differ: {how}." for how, each in by_difference.items()]
    differences += [f"{name}: {why}." for name, why in obstacles.items() if name in asked or not shared]
    if differences:
        alike = [] if texts else [name for name, (one, other) in signatures.items() if one == other]
        advice = f", or compare by -m {','.join(alike)}" if alike else ""
        heading = f"Job {job.id} cannot be compared with job {guest.job.id}."
        raise InputError("\n".join([heading, *differences, f"Score both systems in one job{advice}."]))
    for why in dict.fromkeys(obstacles.values()):
        log.warning("Left out %s: %s.", ", ".join(name for name in obstacles if obstacles[name] == why), why)

    measures, given = [measure for measure in offer.measures if measure.name in shared], {}
    for measure in (each for each in measures if each.is_mean):
        scores = read_segment_scores(store, guest.job, [measure.name])[measure.name]
        given[measure.statistic] = np.column_stack([offer.given[measure.statistic], scores[:, guest.place]])
    if imported := [name for name in shared if "|imported|" in offer.signatures[name]]:
        log.warning("Each job imported its own %s. Check that the same model made both.", ", ".join(imported))
    return Offer(measures, {name: offer.signatures[name] for name in shared}, given, guest)


def _obstacle(name: str, ours: Summary, theirs: Summary, guest: Guest) -> str | None:
    if name not in ours.metrics:
        return "human judgments are compared only within their own job"
    if depends_on_rivals(ours.metrics[name].signature):
        return "consensus depends on the other systems of each job"
    if name not in theirs.scores[theirs.systems[guest.place]]:
        return f"{guest.name} has no such scores"
    return None


def _skipping_difference(store: Store, job: Job, other: Job) -> list[str]:
    """A likely cause of texts that differ. By itself it is no obstacle, since one job's files may have been cleaned."""
    ours, theirs = ({each.line for each in skipped_lines(store, one)} for one in (job, other))
    if ours == theirs:
        return []
    line = min(ours ^ theirs)
    return [f"They skipped different lines. Only job {job.id if line in ours else other.id} left out line {line:,}."]


def _text_difference(store: Store, job: Job, other: Job) -> str | None:
    for key in ("segments", "references"):
        if job.spec[key] != other.spec[key]:
            return f"They differ in their number of {key}: {job.spec[key]:,} against {other.spec[key]:,}."
    if not job.spec["references"]:
        if not all(read_text(store, each, "source", 0) for each in (job, other)):
            return "They have no references, so both need a source to show that they are of one test set."
        role = "source"
    elif job.reference_fingerprint != other.reference_fingerprint:
        role = "references"
    else:
        return None
    lines = zip(_segments(store, job, role), _segments(store, other, role), strict=True)
    if not (differing := [at for at, (one, another) in enumerate(lines) if one != another]):
        return None
    what, first = "references" if job.spec["references"] else "sources", line_numbers(store, job)[differing[0]]
    return f"Their {what} differ in {len(differing):,} of {job.spec['segments']:,} segments, first in {first}."


def _segments(store: Store, job: Job, role: str) -> Iterator[tuple[str, ...]]:
    for part in range(job.spec["batches"]):
        yield from zip(*read_text(store, job, role, part), strict=True)

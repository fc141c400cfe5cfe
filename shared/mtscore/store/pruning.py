"""Removing old jobs, or all but their summaries, and refusing to read what is gone."""

import re
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, Table, case, exists, func, select, update

from mtscore.errors import InputError, JobError
from mtscore.store.jobs import JOBS, SCORING, SHARDS, get_job
from mtscore.store.removal import JOB_TABLES, Remover, clear_abandoned
from mtscore.store.schema import Store
from mtscore.store.tables import (
    Artifact,
    CorpusScore,
    FittedJob,
    Job,
    JobMetric,
    JobState,
    JobSystem,
    JobTag,
    JudgmentFile,
    table_of,
)

_SECONDS = {"s": 1, "min": 60, "h": 3_600, "d": 86_400, "w": 604_800}
_LONGEST_AGE = timedelta(days=36_500)
_JOBS_THAT_IT_READS = ("scoring_job", "baseline_job")
"""The keys of a comparison's spec that name other jobs."""

_ARTIFACTS = table_of(Artifact)
_SUMMARY = [table_of(model) for model in (JobTag, JobSystem, JobMetric, CorpusScore)]
# Artifacts go last, so a pruned job that still has some was cut short.
_DETAILS = [*(table for table in JOB_TABLES if table not in (*_SUMMARY, _ARTIFACTS)), _ARTIFACTS]


class Action(StrEnum):
    DELETE = "delete"
    KEEP_SUMMARY = "keep summary"
    SPARE = "spare"


class Verdict(NamedTuple):
    job: Job
    action: Action
    reason: str | None = None
    """Why it is spared."""


def require_data(job: Job) -> Job:
    """Refuse a job whose text, statistics and segment scores were pruned.

    A job is marked before its first row goes. So what was read is whole if the job, fetched again afterwards, passes.
    """
    if job.pruned_at:
        raise JobError(
            f"Job {job.id} was pruned on {job.pruned_at:%Y-%m-%d}, and this needs its text or segment scores. "
            f"`mtscore results {job.id}` still shows its corpus scores. For the rest, score the corpus again"
            f"{' under another name' * bool(job.name)}."
        )
    return job


def require_still_whole(store: Store, job_id: int) -> None:
    """Call this after reading, so that a job that was removed meanwhile does not pass for one with gaps."""
    require_data(get_job(store, job_id))


def set_pin(store: Store, job_id: int, *, pinned: bool) -> Job:
    moment = datetime.now(UTC) if pinned else None
    with store.writing() as connection:
        connection.execute(update(JOBS).where(JOBS.c.id == job_id).values(pinned_at=moment))
    return get_job(store, job_id)


def parse_age(text: str) -> timedelta:
    """A bare number has no unit to guess, and `m` could mean minutes or months."""
    if not (found := re.fullmatch(rf"([0-9]+(?:\.[0-9]+)?) *({'|'.join(_SECONDS)})", text.strip().lower())):
        raise InputError(f"{text!r} is not an age. Give a number and one of {', '.join(_SECONDS)}, as 30d.")
    return timedelta(seconds=min(float(found[1]) * _SECONDS[found[2]], _LONGEST_AGE.total_seconds()))


def _has_rows(table: Table) -> ColumnElement[bool]:
    return exists().where(table.c.job_id == JOBS.c.id)


_fits, _judged = table_of(FittedJob), table_of(JudgmentFile)
_WHY_SPARED = case(
    (JOBS.c.state == JobState.RUNNING, "running"),
    (JOBS.c.pinned_at.is_not(None), "pinned"),
    (_has_rows(_judged), "judged"),
    # `evaluate` and `select` use a judged job's fits.
    (
        (JOBS.c.state == JobState.DONE)
        & exists().where(_fits.c.job_id == JOBS.c.id, _fits.c.scoring_job == _judged.c.job_id),
        "fitted to a judged job",
    ),
).label("reason")


def _in_use(connection: Connection) -> dict[int, str]:
    """The jobs that running ones read, each with the words for that."""
    running = select(JOBS.c.id, JOBS.c.spec).where(JOBS.c.state == JobState.RUNNING, JOBS.c.kind != SCORING)
    return {
        spec[key]: f"job {reader} is reading it"
        for reader, spec in connection.execute(running)
        for key in _JOBS_THAT_IT_READS
        if spec.get(key)
    }


def plan_pruning(store: Store, age: timedelta, *, keep_summary: bool) -> list[Verdict]:
    """What to do with each job that ended so long ago, or else began then. This changes nothing.

    An unfinished job has no summary to keep, and a finished fit or comparison is nothing but one.
    """
    cut_short = JOBS.c.pruned_at.is_not(None) & _has_rows(_ARTIFACTS)
    old = func.coalesce(JOBS.c.finished_at, JOBS.c.created_at) <= datetime.now(UTC) - age
    if keep_summary:
        old &= JOBS.c.pruned_at.is_(None) & ((JOBS.c.kind == SCORING) | (JOBS.c.state != JobState.DONE))
    visible = JOBS.c.state.not_in([JobState.UPLOADING, JobState.DELETING])
    query = select(JOBS, _WHY_SPARED, old.label("old"), cut_short.label("cut_short")).where(visible, old | cut_short)
    plan = []
    with store.reading() as connection:
        in_use = _in_use(connection)
        for row in connection.execute(query.order_by(JOBS.c.id)).mappings():
            job = Job(**{name: row[name] for name in JOBS.c.keys()})  # noqa: SIM118 (it iterates over columns)
            reason = row["reason"] or in_use.get(job.id)
            if row["cut_short"] and (reason or not row["old"]):
                plan.append(Verdict(job, Action.KEEP_SUMMARY))
            elif reason:
                plan.append(Verdict(job, Action.SPARE, reason))
            else:
                keeps = keep_summary and job.state == JobState.DONE
                plan.append(Verdict(job, Action.KEEP_SUMMARY if keeps else Action.DELETE))
    return plan


def prune_jobs(
    store: Store, plan: Sequence[Verdict], on_progress: Callable[[int], None] = lambda _: None
) -> list[Verdict]:
    """Carry out a plan, and return what was done. A job that was pinned, judged or resumed since then is spared."""
    clear_abandoned(store)
    remover, done = Remover(store), []
    for planned in plan:
        verdict = planned if planned.action is Action.SPARE else _mark(remover, planned)
        if verdict.action is Action.DELETE:
            remover.finish(verdict.job.id)
        elif verdict.action is Action.KEEP_SUMMARY:
            remover.empty(verdict.job.id, _DETAILS)
        done.append(verdict)
        on_progress(len(done))
    remover.return_free_space()
    if not store.is_sqlite and any(each.action is not Action.SPARE for each in done):
        _vacuum(store)
    return done


def _mark(remover: Remover, planned: Verdict) -> Verdict:
    """Decide again while holding the job's row, and from then on keep readers away."""
    job, action, _ = planned
    if job.pruned_at and action is Action.KEEP_SUMMARY:
        return planned
    this = JOBS.c.id == job.id
    with remover.writing() as connection:
        # Shards before the job, as a commit locks them, or the two could deadlock.
        shards = select(SHARDS.c.part).where(SHARDS.c.job_id == job.id).order_by(SHARDS.c.stage, SHARDS.c.part)
        connection.execute(shards.with_for_update())
        state = connection.scalar(select(JOBS.c.state).where(this).with_for_update())
        # A statement of its own, to see the judgments of a transaction that the lock waited for.
        reason = connection.scalar(select(_WHY_SPARED).where(this)) or _in_use(connection).get(job.id)
        if reason or state not in (job.state, JobState.DELETING, None):
            return Verdict(job, Action.SPARE, reason or "resumed")
        if action is Action.DELETE:
            remover.hide(connection, job.id)
        else:
            connection.execute(update(JOBS).where(this).values(pruned_at=datetime.now(UTC)))
    return planned


def _vacuum(store: Store) -> None:
    """Autovacuum waits until a fifth of a table is dead. This lets the very next job reuse the space."""
    names = ", ".join(table.name for table in (JOBS, *JOB_TABLES))
    with store.reading() as connection:
        connection.execution_options(isolation_level="AUTOCOMMIT").exec_driver_sql(f"VACUUM (SKIP_LOCKED) {names}")

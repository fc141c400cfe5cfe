"""A job's life in the store: upload, seal, stop, resume, and finding it again."""

import getpass
import os
import socket
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, func, insert, select, update

from mtscore.corpus.files import check_name
from mtscore.errors import InputError, JobError
from mtscore.queues import DEFAULT_QUEUE
from mtscore.store.schema import Store
from mtscore.store.tables import Job, JobState, JobTag, Shard, table_of

SCORING = "score"
"""The kind of job that holds a corpus. Other kinds work on such jobs."""
LAST = "last"

JOBS, SHARDS = table_of(Job), table_of(Shard)
_VISIBLE = JOBS.c.state.not_in([JobState.UPLOADING, JobState.DELETING])


class PlannedShard(NamedTuple):
    label: str
    work: float = 0
    queue: str = DEFAULT_QUEUE


class Stage(NamedTuple):
    step: str
    shards: Sequence[PlannedShard]


class Progress(NamedTuple):
    work_done: float
    shards_left: int
    shards_leased: int
    last_error: str | None
    """Why a shard was given back, if one is waiting to be tried again."""


def _owner() -> str:
    try:
        user = getpass.getuser()
    except (KeyError, OSError):  # A container's user may have only a number.
        user = str(os.getuid())
    return f"{user}@{socket.gethostname()}"


def check_job_name(name: str) -> None:
    if check_name("job", name) == LAST or name.isdecimal():
        raise InputError(f"{name!r} cannot name a job: a number is read as an id, and {LAST!r} as your latest job.")


def begin_upload(store: Store, kind: str) -> int:
    fields = {"kind": kind, "state": JobState.UPLOADING, "owner": _owner(), "created_at": datetime.now(UTC)}
    new = insert(JOBS).values(**fields, lease_until=store.now + store.lease_seconds, spec={}, result={}, work=0)
    with store.writing() as connection:
        job_id: int = connection.execute(new.returning(JOBS.c.id)).scalar_one()
    return job_id


def continue_upload(store: Store, connection: Connection, job_id: int) -> None:
    """Renew the lease. Every transaction of an upload starts here, so none adds rows to one that was cleared."""
    uploading = update(JOBS).where(JOBS.c.id == job_id, JOBS.c.state == JobState.UPLOADING)
    if not connection.execute(uploading.values(lease_until=store.now + store.lease_seconds)).rowcount:
        raise JobError("The upload stalled for longer than its lease, and was cleared. Submit it again.")


def seal(connection: Connection, job_id: int, stages: Sequence[Stage], tags: dict[str, str], **fields: Any) -> None:
    """Make an upload a job. Its last stage must be a single shard."""
    shards = [
        {"job_id": job_id, "stage": number, "part": part, "step": stage.step, "attempts": 0, "lease_until": 0}
        | shard._asdict()
        for number, stage in enumerate(stages)
        for part, shard in enumerate(stage.shards)
    ]
    work = round(sum(shard.work for stage in stages for shard in stage.shards))
    connection.execute(update(JOBS).where(JOBS.c.id == job_id).values(state=JobState.RUNNING, work=work, **fields))
    connection.execute(insert(SHARDS), shards)
    if tags:
        rows = [{"job_id": job_id, "key": key, "value": value} for key, value in tags.items()]
        connection.execute(insert(table_of(JobTag)), rows)


def stop_job(store: Store, job_id: int, state: JobState, error: str | None = None) -> bool:
    """Take back every lease, and keep what is done. Returns whether the job was running."""
    free = {"token": None, "lease_until": 0, "published_at": None, "attempts": 0, "error": None}
    with store.writing() as connection:
        # Shards before the job, as a commit locks them, or the two could deadlock.
        in_order = select(SHARDS.c.part).where(SHARDS.c.job_id == job_id).order_by(SHARDS.c.stage, SHARDS.c.part)
        connection.execute(in_order.with_for_update())
        connection.execute(update(SHARDS).where(SHARDS.c.job_id == job_id).values(**free))
        running = update(JOBS).where(JOBS.c.id == job_id, JOBS.c.state == JobState.RUNNING)
        return bool(connection.execute(running.values(state=state, error=error)).rowcount)


def resume_job(store: Store, job_id: int) -> None:
    stopped = JOBS.c.state.in_([JobState.INTERRUPTED, JobState.CANCELLED, JobState.FAILED])
    with store.writing() as connection:
        connection.execute(update(JOBS).where(JOBS.c.id == job_id, stopped).values(state=JobState.RUNNING, error=None))


def _newest(store: Store, *conditions: Any, limit: int | None = 1) -> list[Job]:
    query = select(JOBS).where(_VISIBLE, *conditions).order_by(JOBS.c.id.desc()).limit(limit)
    with store.reading() as connection:
        return [Job(**row) for row in connection.execute(query).mappings()]


def list_jobs(store: Store, limit: int | None) -> list[Job]:
    return _newest(store, limit=limit)


def job_named(store: Store, name: str) -> Job | None:
    return next(iter(_newest(store, JOBS.c.name == name)), None)


def get_job(store: Store, job_id: int) -> Job:
    """A job that was there a moment ago."""
    for job in _newest(store, JOBS.c.id == job_id):
        return job
    raise JobError(f"Job {job_id} was deleted.")


def any_running(store: Store, job_ids: Sequence[int]) -> bool:
    running = select(JOBS.c.id).where(JOBS.c.id.in_(job_ids), JOBS.c.state == JobState.RUNNING)
    with store.reading() as connection:
        return connection.execute(running.limit(1)).first() is not None


def find_job(store: Store, reference: str) -> Job:
    """The job that a user means by an id, a name, or `last`."""
    if reference == LAST:
        conditions = [JOBS.c.owner == _owner(), JOBS.c.kind == SCORING]
    elif reference.isdecimal() and len(reference) < 10:
        conditions = [JOBS.c.id == int(reference)]
    else:
        conditions = [JOBS.c.name == check_name("job", reference)]
    for job in _newest(store, *conditions):
        return job
    missing = f"job from {_owner()}" if reference == LAST else f"job {reference!r}"
    raise InputError(f"There is no {missing} in {store.name}. `mtscore jobs` lists the jobs.")


def job_tags(store: Store, job_id: int) -> dict[str, str]:
    tags = table_of(JobTag)
    with store.reading() as connection:
        return {row.key: row.value for row in connection.execute(select(tags).where(tags.c.job_id == job_id))}


def job_progress(store: Store, *jobs: Job) -> Progress:
    """Of one job, or of several together."""
    leased = func.count().filter(SHARDS.c.token.is_not(None), SHARDS.c.lease_until > store.now)
    query = select(func.coalesce(func.sum(SHARDS.c.work), 0), func.count(), leased, func.max(SHARDS.c.error))
    with store.reading() as connection:
        work_left, left, held, error = connection.execute(
            query.where(SHARDS.c.job_id.in_([job.id for job in jobs]))
        ).one()
    return Progress(max(sum(job.work for job in jobs) - work_left, 0), left, held, error)

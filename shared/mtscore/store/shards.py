"""Leasing shards: claim, renew, and then commit or give back."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, delete, func, select, text, tuple_, update

from mtscore.store.database import APPLICATION
from mtscore.store.jobs import JOBS, SHARDS
from mtscore.store.schema import Store
from mtscore.store.tables import JobState, Shard
from mtscore.store.writes import Write

QUEUED_PER_JOB = 3
"""A job has at most this many messages in a queue, so that jobs are served in turn. Each claim sends the next."""

_KEY = (SHARDS.c.job_id, SHARDS.c.stage, SHARDS.c.part)


@dataclass(frozen=True)
class Outcome:
    """What a shard computed, ready to be stored."""

    writes: Sequence[Write] = ()
    result: dict[str, Any] | None = None
    """Given by a job's last shard, and ends the job."""


class Backlog(NamedTuple):
    jobs: int
    unfinished: int
    leased: int
    published: int


def _ready(store: Store, job_ids: Sequence[int]) -> list[ColumnElement[bool]]:
    """Shards that nobody holds, in the current stage of these running jobs, or else of all."""
    siblings = SHARDS.alias()
    current = select(
        JOBS.c.id, select(func.min(siblings.c.stage)).where(siblings.c.job_id == JOBS.c.id).scalar_subquery()
    )
    running = current.where(JOBS.c.state == JobState.RUNNING, *([JOBS.c.id.in_(job_ids)] if job_ids else []))
    return [tuple_(SHARDS.c.job_id, SHARDS.c.stage).in_(running), SHARDS.c.lease_until <= store.now]


def _same(shard: Shard) -> ColumnElement[bool]:
    return (SHARDS.c.job_id == shard.job_id) & (SHARDS.c.stage == shard.stage) & (SHARDS.c.part == shard.part)


def _held(shard: Shard) -> ColumnElement[bool]:
    return _same(shard) & (SHARDS.c.token == shard.token)


def claim_shard(store: Store, *job_ids: int, which: tuple[int, int] | None = None) -> Shard | None:
    """Lease the shard at (stage, part), or else the next of these jobs, if it is ready. This counts as an attempt."""
    wanted = [SHARDS.c.stage == which[0], SHARDS.c.part == which[1]] if which else []
    first = select(*_KEY).where(*_ready(store, job_ids), *wanted).order_by(*_KEY).limit(1)
    lease = {
        "token": secrets.token_hex(16),
        "lease_until": store.now + store.lease_seconds,
        "attempts": SHARDS.c.attempts + 1,
        "published_at": None,
        "error": None,
    }
    with store.writing(durable=False) as connection:
        found = connection.execute(first.with_for_update(skip_locked=True)).mappings().first()
        if not found:
            return None
        claim = update(SHARDS).where(_same(Shard(**found))).values(**lease).returning(SHARDS)
        return Shard(**connection.execute(claim).mappings().one())


def renew_lease(store: Store, shard: Shard) -> None:
    with store.writing() as connection:
        connection.execute(update(SHARDS).where(_held(shard)).values(lease_until=store.now + store.lease_seconds))


def commit_shard(store: Store, shard: Shard, outcome: Outcome) -> bool:
    """Store the outcome and retire the shard together, or do neither if another process has taken it over."""
    with store.writing(durable=outcome.result is not None) as connection:
        if not connection.execute(delete(SHARDS).where(_held(shard))).rowcount:
            return False
        for write in outcome.writes:
            write(connection)
        if outcome.result is not None:
            done = {"state": JobState.DONE, "result": outcome.result, "finished_at": datetime.now(UTC)}
            connection.execute(update(JOBS).where(JOBS.c.id == shard.job_id).values(**done))
    return True


def give_back(store: Store, shard: Shard, error: str, *, delay: float, was_attempt: bool) -> None:
    """Let the shard be claimed again after `delay` seconds."""
    with store.writing() as connection:
        connection.execute(
            update(SHARDS).where(_held(shard)).values(token=None, lease_until=store.now + delay, error=error)
        )
        if not was_attempt:
            refund = update(SHARDS).where(_same(shard), SHARDS.c.attempts > 0).values(attempts=SHARDS.c.attempts - 1)
            connection.execute(refund)


def is_held(store: Store, shard: Shard) -> bool:
    with store.reading() as connection:
        return connection.execute(select(SHARDS.c.part).where(_held(shard))).first() is not None


def take_due_shards(store: Store, *job_ids: int, lost_after: float | None = None) -> list[Shard]:
    """Mark as published, and return, the shards that need a message now: of these jobs, or else of all.

    With `lost_after`, that includes those whose message has gone unanswered for so many seconds.
    """
    turn = func.row_number().over(partition_by=[SHARDS.c.job_id, SHARDS.c.queue], order_by=SHARDS.c.part).label("turn")
    ready = select(*_KEY, turn).where(*_ready(store, job_ids)).subquery()
    next_up = select(ready.c.job_id, ready.c.stage, ready.c.part).where(ready.c.turn <= QUEUED_PER_JOB)
    unsent: ColumnElement[bool] = SHARDS.c.published_at.is_(None)
    if lost_after is not None:
        unsent |= SHARDS.c.published_at < store.now - lost_after
    due = select(*_KEY).where(tuple_(*_KEY).in_(next_up), unsent, SHARDS.c.lease_until <= store.now)
    mark = update(SHARDS).where(tuple_(*_KEY).in_(due.with_for_update(skip_locked=True))).values(published_at=store.now)
    with store.writing() as connection:
        rows = connection.execute(mark.returning(SHARDS)).mappings().all()
    return sorted((Shard(**row) for row in rows), key=lambda shard: (shard.job_id, shard.part))


def awaited_queues(store: Store, *job_ids: int) -> list[str]:
    """The queues of the shards that are ready to be claimed: of these jobs, or else of all."""
    with store.reading() as connection:
        return list(connection.scalars(select(SHARDS.c.queue).where(*_ready(store, job_ids)).distinct()))


def backlog(store: Store) -> Backlog:
    """The shards of all running jobs."""
    leased = func.count().filter(SHARDS.c.token.is_not(None), SHARDS.c.lease_until > store.now)
    counts = select(func.count(SHARDS.c.job_id.distinct()), func.count(), leased, func.count(SHARDS.c.published_at))
    running = select(JOBS.c.id).where(JOBS.c.state == JobState.RUNNING)
    with store.reading() as connection:
        return Backlog(*connection.execute(counts.where(SHARDS.c.job_id.in_(running))).one())


def end_stalled_transactions(store: Store) -> None:
    """End writes whose client has been silent for a lease, since their row locks would keep a shard from others.

    PostgreSQL's own time-outs before version 17 miss a client that freezes in the middle of a COPY.
    """
    if not store.is_sqlite:
        stalled = text(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() "
            "AND usename = current_user AND application_name = :name AND backend_xid IS NOT NULL "
            "AND wait_event_type = 'Client' AND state_change < now() - make_interval(secs => :lease)"
        )
        with store.reading() as connection:
            connection.execute(stalled, {"name": APPLICATION, "lease": store.lease_seconds})

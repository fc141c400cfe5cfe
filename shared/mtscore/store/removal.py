"""Deleting jobs, in transactions short enough that other jobs carry on."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Connection, Table, delete, select, tuple_, update
from sqlmodel import SQLModel

from mtscore.store.jobs import JOBS, SHARDS
from mtscore.store.schema import Store
from mtscore.store.tables import Artifact, JobState, JobSystem, SegmentScore, table_of

_ROWS_AT_ONCE = 20_000
_ROWS_LIKE_AN_ARTIFACT = 1_000
_PAGES_AT_ONCE = 2_000
_TURN_SECONDS = 0.5
_PAUSE_SECONDS = 0.11
"""A process that waits for SQLite's lock tries it every tenth of a second."""

_SCORES, _SYSTEMS = table_of(SegmentScore), table_of(JobSystem)
JOB_TABLES = [table for table in SQLModel.metadata.tables.values() if "job_id" in table.c]


class Remover:
    """Takes turns with other writers. SQLite has no queue for its lock, so without a pause they would never get it."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._turn_began = time.monotonic()

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        self._give_way()
        with self.store.writing() as connection:
            yield connection

    def hide(self, connection: Connection, job_id: int) -> None:
        """The job vanishes, and frees its name. Unless `finish` removes it, `clear_abandoned` will."""
        # With its shards gone, no worker can commit anything more.
        connection.execute(delete(SHARDS).where(SHARDS.c.job_id == job_id))
        self._lease(connection, job_id, state=JobState.DELETING, name=None)

    def finish(self, job_id: int) -> None:
        self.empty(job_id, JOB_TABLES)
        with self.writing() as connection:
            connection.execute(delete(JOBS).where(JOBS.c.id == job_id))

    def empty(self, job_id: int, tables: Sequence[Table]) -> None:
        """Delete a job's rows from each table in turn. A small job takes one transaction."""
        # Segment scores go first, while `job_system` still tells whose they are.
        left = [(_SCORES, owner) for owner in self._unshared_scores(job_id)]
        left += [(table, job_id) for table in tables if table is not _SCORES]
        start = None
        while left:
            with self.writing() as connection:
                self._lease(connection, job_id)
                while left and not (start := _delete_some(connection, *left[0], start)):
                    del left[0]

    def return_free_space(self) -> None:
        """Shrink a SQLite file. PostgreSQL's autovacuum makes the space reusable by itself."""
        while self.store.is_sqlite:
            self._give_way()
            with self.store.reading() as connection:
                free = connection.exec_driver_sql("PRAGMA freelist_count").scalar_one()
                # As a statement, Python's driver would run only its first step, which frees one page.
                connection.connection.executescript(f"PRAGMA incremental_vacuum({_PAGES_AT_ONCE})")
                if connection.exec_driver_sql("PRAGMA freelist_count").scalar_one() in (0, free):
                    return

    def _give_way(self) -> None:
        if self.store.is_sqlite and time.monotonic() - self._turn_began > _TURN_SECONDS:
            time.sleep(_PAUSE_SECONDS)
            self._turn_began = time.monotonic()

    def _unshared_scores(self, job_id: int) -> list[int]:
        """A job shares segment scores with those that extend it. The last of them to be removed deletes the rows."""
        owners = select(_SYSTEMS.c.scored_in).filter_by(job_id=job_id)
        users = _SYSTEMS.alias()
        needed = (
            select(users.c.scored_in)
            .join(JOBS, JOBS.c.id == users.c.job_id)
            .where(users.c.scored_in.in_(owners), JOBS.c.state != JobState.DELETING, JOBS.c.pruned_at.is_(None))
        )
        with self.store.reading() as connection:
            return list(connection.scalars(owners.except_(needed)))

    def _lease(self, connection: Connection, job_id: int, **fields: Any) -> None:
        until = self.store.now + self.store.lease_seconds
        connection.execute(update(JOBS).where(JOBS.c.id == job_id).values(lease_until=until, **fields))


def _delete_some(connection: Connection, table: Table, job_id: int, start: Any) -> tuple[Any, ...] | None:
    """Delete a job's rows in key order, from `start`. Returns the key to go on from, if any are left."""
    count = _ROWS_AT_ONCE // _ROWS_LIKE_AN_ARTIFACT + 1 if table is table_of(Artifact) else _ROWS_AT_ONCE
    key = list(table.primary_key)[1:]
    # Without a start, PostgreSQL would pass over all the rows deleted so far, each time.
    rest = [table.c.job_id == job_id, *([tuple_(*key) >= start] if start else [])]
    first_kept = connection.execute(select(*key).where(*rest).order_by(*key).offset(count).limit(1)).first()
    connection.execute(delete(table).where(*rest, *([tuple_(*key) < tuple(first_kept)] if first_kept else [])))
    return tuple(first_kept) if first_kept else None


def delete_job(store: Store, job_id: int) -> None:
    remover = Remover(store)
    with remover.writing() as connection:
        remover.hide(connection, job_id)
    remover.finish(job_id)


def clear_abandoned(store: Store) -> None:
    """Remove the uploads and half-deleted jobs whose process has gone silent."""
    abandoned = JOBS.c.state.in_([JobState.UPLOADING, JobState.DELETING]) & (JOBS.c.lease_until < store.now)
    with store.reading() as connection:
        found = connection.scalars(select(JOBS.c.id).where(abandoned)).all()
    for job_id in found:
        still_abandoned = select(JOBS.c.id).where(JOBS.c.id == job_id, abandoned).with_for_update(skip_locked=True)
        take_over = {"state": JobState.DELETING, "lease_until": store.now + store.lease_seconds}
        with store.writing() as connection:
            taken = connection.execute(update(JOBS).where(JOBS.c.id.in_(still_abandoned)).values(**take_over)).rowcount
        if taken:
            delete_job(store, job_id)

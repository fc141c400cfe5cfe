"""Deleting jobs, in transactions short enough that other jobs carry on."""

from sqlalchemy import Table, delete, select, tuple_, update
from sqlmodel import SQLModel

from mtscore.store.jobs import JOBS, SHARDS
from mtscore.store.schema import Store
from mtscore.store.tables import Artifact, JobState, table_of

_ROWS_AT_ONCE = 50_000
_ARTIFACTS_AT_ONCE = 100
_PAGES_AT_ONCE = 2_000


def delete_job(store: Store, job_id: int) -> None:
    """The job vanishes at once, and frees its name. If this is cut short, `clear_abandoned` finishes it."""
    with store.writing() as connection:
        # With its shards gone, no worker can commit anything more.
        connection.execute(delete(SHARDS).where(SHARDS.c.job_id == job_id))
        hidden = {"state": JobState.DELETING, "name": None, "lease_until": store.now + store.lease_seconds}
        connection.execute(update(JOBS).where(JOBS.c.id == job_id).values(**hidden))
    for table in SQLModel.metadata.tables.values():
        if "job_id" in table.c:
            while _delete_some(store, table, job_id):
                pass
    with store.writing() as connection:
        connection.execute(delete(JOBS).where(JOBS.c.id == job_id))


def _delete_some(store: Store, table: Table, job_id: int) -> bool:
    """Delete a job's first rows in key order. Returns whether more are left."""
    count = _ARTIFACTS_AT_ONCE if table is table_of(Artifact) else _ROWS_AT_ONCE
    owned, key = table.c.job_id == job_id, list(table.primary_key)
    with store.writing() as connection:
        first_kept = connection.execute(select(*key).where(owned).order_by(*key).offset(count).limit(1)).first()
        before = [tuple_(*key[1:]) < tuple(first_kept[1:])] if first_kept else []
        connection.execute(delete(table).where(owned, *before))
        if first_kept:
            connection.execute(
                update(JOBS).where(JOBS.c.id == job_id).values(lease_until=store.now + store.lease_seconds)
            )
    return first_kept is not None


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


def return_free_space(store: Store) -> None:
    """Shrink a SQLite file. PostgreSQL's autovacuum makes the space reusable by itself."""
    while store.is_sqlite:
        with store.writing() as connection:
            free = connection.exec_driver_sql("PRAGMA freelist_count").scalar_one()
            for _ in range(min(free, _PAGES_AT_ONCE)):  # Python's driver runs one step, which frees one page.
                connection.exec_driver_sql("PRAGMA incremental_vacuum(1)").close()
            if connection.exec_driver_sql("PRAGMA freelist_count").scalar_one() in (0, free):
                return

"""Adding to a job that is done."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection, select

from mtscore.errors import JobError
from mtscore.store.jobs import JOBS
from mtscore.store.schema import Store
from mtscore.store.tables import JobState


@contextmanager
def amending(store: Store, job_id: int) -> Iterator[Connection]:
    """A transaction that holds the job's row, so that other amendments and its deletion wait their turn."""
    done = select(JOBS.c.id).filter_by(id=job_id, state=JobState.DONE).with_for_update()
    with store.writing() as connection:
        if connection.scalar(done) is None:
            raise JobError(f"Job {job_id} was deleted.")
        yield connection

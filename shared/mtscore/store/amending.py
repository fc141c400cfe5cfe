"""Adding to a job that is done."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection, select

from mtscore.errors import JobError
from mtscore.store.jobs import JOBS
from mtscore.store.pruning import require_data
from mtscore.store.schema import Store
from mtscore.store.tables import Job, JobState


@contextmanager
def amending(store: Store, job_id: int) -> Iterator[Connection]:
    """A transaction that holds the job's row, so that other amendments, pruning and deletion wait their turn."""
    done = select(JOBS).filter_by(id=job_id, state=JobState.DONE).with_for_update()
    with store.writing() as connection:
        if (row := connection.execute(done).mappings().first()) is None:
            raise JobError(f"Job {job_id} was deleted.")
        require_data(Job(**row))
        yield connection

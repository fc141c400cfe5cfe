"""Finding the fits that were made on a scoring job."""

from sqlalchemy import select

from mtscore.store.jobs import JOBS
from mtscore.store.schema import Store
from mtscore.store.tables import FittedJob, Job, JobState, table_of

FITTING = "fit"
"""The kind of job that searches for weights."""


def fits_of(store: Store, job_id: int) -> list[Job]:
    """The finished fits that used this job's judgments, alone or with others', newest first."""
    links = table_of(FittedJob)
    used = JOBS.c.id.in_(select(links.c.job_id).filter_by(scoring_job=job_id))
    query = select(JOBS).where(used, JOBS.c.state == JobState.DONE).order_by(JOBS.c.id.desc())
    with store.reading() as connection:
        return [Job(**row) for row in connection.execute(query).mappings()]


def latest_fit(store: Store, job_id: int) -> Job | None:
    """Its `result` has the weights, counts, held-out figures and verdict, and its `spec` what was searched."""
    return next(iter(fits_of(store, job_id)), None)

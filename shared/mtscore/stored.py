"""Reading finished scoring jobs from Python."""

from contextlib import closing
from dataclasses import dataclass, field
from datetime import datetime
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING

from mtscore.errors import InputError, JobError
from mtscore.results import frame_by_system
from mtscore.settings import Settings
from mtscore.store import jobs
from mtscore.store.schema import Store
from mtscore.store.summary import read_summary
from mtscore.store.tables import Job, JobState

if TYPE_CHECKING:
    import polars as pl

Location = str | PathLike[str] | None
"""A SQLite file or a PostgreSQL URL. The default is the command's: MTSCORE_DB, or else the user's own store."""


@dataclass(frozen=True)
class StoredJob:
    """A finished scoring job. It holds no connection."""

    id: int
    name: str | None
    tags: dict[str, str]
    created_at: datetime
    corpus: dict[str, dict[str, float]]
    """The corpus scores, by system and then by metric, imported and combined ones included."""
    signatures: dict[str, str]
    _settings: Settings = field(repr=False, compare=False)

    def corpus_frame(self) -> "pl.DataFrame":
        """`system` and a column per metric."""
        return frame_by_system(self.corpus)

    def segment_frame(self) -> "pl.DataFrame":
        """`system`, `segment` (from 1) and a column per metric, as `mtscore export` writes them."""
        import polars as pl

        from mtscore.jobs.scoring.export import segment_frames

        with _opened(self._settings) as store:
            return pl.concat(segment_frames(store, jobs.get_job(store, self.id)))


def read_job(job: int | str = jobs.LAST, db: Location = None) -> StoredJob:
    """The job with this id or name, or by default this user's latest.

    Raises:
        InputError: There is no such store or scoring job.
        JobError: It has not finished.
    """
    settings = _settings(db)
    with _opened(settings) as store:
        found = jobs.find_job(store, str(job))
        if found.kind != jobs.SCORING:
            raise InputError(f"Job {found.id} is a {found.kind} job. Give one made by `mtscore score`.")
        if found.state != JobState.DONE:
            raise JobError(f"Job {found.id} has no results: its state is {found.state}. See: mtscore status {found.id}")
        return _read(store, found, settings)


def list_jobs(db: Location = None) -> list[StoredJob]:
    """Every finished scoring job, the newest first."""
    settings = _settings(db)
    with _opened(settings) as store:
        finished = (
            job for job in jobs.list_jobs(store, None) if (job.kind, job.state) == (jobs.SCORING, JobState.DONE)
        )
        return [_read(store, job, settings) for job in finished]


def _settings(db: Location) -> Settings:
    settings = Settings.load(db=None if db is None else fspath(db))
    if "://" in (location := settings.db.get_secret_value()):
        return settings
    # Opening would make an empty store. The path is absolute so that a change of folder does not lose it.
    if not (path := Path(location).expanduser().absolute()).is_file():
        raise InputError("There is no store where `db` or MTSCORE_DB points. Give the one that `mtscore score` used.")
    return Settings.load(db=str(path))


def _opened(settings: Settings) -> closing[Store]:
    return closing(Store(settings))


def _read(store: Store, job: Job, settings: Settings) -> StoredJob:
    summary = read_summary(store, job.id)
    signatures = {name: metric.signature for name, metric in summary.metrics.items()}
    return StoredJob(
        job.id, job.name, jobs.job_tags(store, job.id), job.created_at, summary.scores, signatures, settings
    )

"""Submitting a job of any kind: upload its inputs under a lease, then seal it."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from sqlalchemy.exc import IntegrityError

from mtscore.errors import InputError, ServiceError
from mtscore.jobs.leases import renewing
from mtscore.store import jobs
from mtscore.store.jobs import Stage
from mtscore.store.removal import clear_abandoned, delete_job
from mtscore.store.schema import Store
from mtscore.store.tables import Job
from mtscore.store.writes import Write


def fingerprint(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


class Upload:
    def __init__(self, store: Store, kind: str, name: str | None) -> None:
        self.store, self.name = store, name
        self.job_id = jobs.begin_upload(store, kind)
        self.is_sealed = False

    def write(self, *writes: Write, durable: bool = False) -> None:
        """One short transaction, which also renews the lease."""
        with self.store.writing(durable=durable) as connection:
            jobs.continue_upload(self.store, connection, self.job_id)
            for write in writes:
                write(connection)

    def seal(self, stages: Sequence[Stage], *writes: Write, tags: dict[str, str] | None = None, **fields: Any) -> Job:
        """Make the job exist, with these fields. A job that has its name, fingerprint and tags is returned instead."""
        try:
            sealing = partial(jobs.seal, job_id=self.job_id, stages=stages, tags=tags or {}, name=self.name, **fields)
            self.write(*writes, sealing, durable=True)
        except IntegrityError:
            if not self.name or not (namesake := jobs.job_named(self.store, self.name)):
                raise
            has_tags = (tags or {}).items() <= jobs.job_tags(self.store, namesake.id).items()
            if namesake.fingerprint != fields["fingerprint"] or not has_tags:
                other = "inputs or settings" if has_tags else "tags"
                raise InputError(
                    f"Job {namesake.id} is already named {self.name!r}, and has other {other}. "
                    f"Choose another name, or run `mtscore delete {namesake.id}`."
                ) from None
            return namesake
        self.is_sealed = True
        return jobs.get_job(self.store, self.job_id)


@contextmanager
def uploading(store: Store, kind: str, name: str | None = None) -> Iterator[Upload]:
    """An upload that leaves nothing behind unless it is sealed."""
    if name is not None:
        jobs.check_job_name(name)
    clear_abandoned(store)
    upload = Upload(store, kind, name)
    try:
        with renewing(store, upload.write):
            yield upload
    finally:
        if not upload.is_sealed:
            with suppress(ServiceError):  # Then it is cleared when its lease has run out.
                delete_job(store, upload.job_id)

"""Reading back a scoring job's text."""

from sqlalchemy import select

from mtscore.store import artifacts
from mtscore.store.packing import unpack_lines
from mtscore.store.schema import Store
from mtscore.store.tables import BatchSpan, Job, table_of


def batch_span(store: Store, job_id: int, part: int) -> tuple[int, int]:
    """A batch's first and last segment, counted from 1."""
    spans = table_of(BatchSpan)
    with store.reading() as connection:
        span = connection.execute(select(spans).filter_by(job_id=job_id, part=part)).one()
    return span.first_segment, span.last_segment


def read_text(store: Store, job: Job, role: str, part: int) -> list[list[str]]:
    """One batch's lines, as they were submitted, from each file of "references", "systems" or "source"."""
    stored = artifacts.fetch(store, job.id, role, part)
    return [lines for packed in stored for lines in unpack_lines(packed, job.spec.get(role, 1))]

"""A write that is prepared outside a transaction, so that the transaction itself is short."""

from collections.abc import Callable, Iterable
from typing import Any

from sqlalchemy import Connection, insert
from sqlmodel import SQLModel

from mtscore.store.tables import table_of

Write = Callable[[Connection], object]


def insert_rows(model: type[SQLModel], job_id: int, rows: Iterable[dict[str, Any]]) -> Write:
    """For a job's few rows of any type. There must be at least one."""
    owned = [{"job_id": job_id, **row} for row in rows]
    return lambda connection: connection.execute(insert(table_of(model)), owned)

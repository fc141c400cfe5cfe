"""Storing and fetching a job's packed data, by name, part and piece."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from sqlalchemy import delete, select

from mtscore.store.schema import Store
from mtscore.store.tables import Artifact, table_of
from mtscore.store.writes import Write, insert_rows

_ARTIFACTS = table_of(Artifact)


class Packed(NamedTuple):
    name: str
    part: int
    data: bytes
    piece: int = 0


def put(job_id: int, artifacts: Iterable[Packed]) -> Write:
    return insert_rows(Artifact, job_id, map(Packed._asdict, artifacts))


def discard(job_id: int, name: str, part: int | None = None) -> Write:
    return lambda connection: connection.execute(delete(_ARTIFACTS).where(*_matching(job_id, name, part)))


def fetch(store: Store, job_id: int, name: str, part: int | None = None, piece: int | None = None) -> list[bytes]:
    """One piece, or those of one part, or those of all parts, in order."""
    query = select(_ARTIFACTS.c.data).where(*_matching(job_id, name, part))
    query = query if piece is None else query.filter_by(piece=piece)
    with store.reading() as connection:
        return list(connection.scalars(query.order_by(_ARTIFACTS.c.part, _ARTIFACTS.c.piece)))


def stream(store: Store, job_id: int, name: str, part: int, pieces: int, at_once: int = 32) -> Iterator[bytes]:
    """The pieces of one part in order, with few of them in memory."""
    query = select(_ARTIFACTS.c.data).where(*_matching(job_id, name, part)).order_by(_ARTIFACTS.c.piece)
    for first in range(0, pieces, at_once):
        with store.reading() as connection:
            page = connection.scalars(query.where(_ARTIFACTS.c.piece.between(first, first + at_once - 1))).all()
        yield from page


def _matching(job_id: int, name: str, part: int | None) -> list[Any]:
    in_part = [] if part is None else [_ARTIFACTS.c.part == part]
    return [_ARTIFACTS.c.job_id == job_id, _ARTIFACTS.c.name == name, *in_part]

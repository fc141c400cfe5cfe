"""What services have returned, so that no line is paid for twice."""

import hashlib
from collections.abc import Iterator, Sequence

from sqlalchemy import delete, select
from sqlalchemy.dialects import postgresql, sqlite

from mtscore.selection.services.direction import Direction
from mtscore.selection.services.service import Service
from mtscore.store.schema import Store
from mtscore.store.service_tables import Translation
from mtscore.store.tables import table_of

_TRANSLATIONS = table_of(Translation)
_LINES_AT_ONCE = 2_000


def _digest(line: str) -> bytes:
    return hashlib.blake2b(line.encode(), digest_size=16).digest()


def keep_translations(
    store: Store, service: Service, direction: Direction, translations: dict[str, str], seconds: float
) -> None:
    """Store one request's translations, by source line, over any earlier ones."""
    shared = {"translator": service.identity, "direction": str(direction), "seconds": seconds}
    # In key order, or two runs that store the same lines could deadlock.
    by_digest = sorted((_digest(line), text) for line, text in translations.items())
    new = sqlite.insert(_TRANSLATIONS) if store.is_sqlite else postgresql.insert(_TRANSLATIONS)
    newer = {name: new.excluded[name] for name in ("text", "seconds")}
    with store.writing() as connection:
        connection.execute(
            new.on_conflict_do_update(index_elements=list(_TRANSLATIONS.primary_key), set_=newer),
            [shared | {"source_digest": digest, "text": text} for digest, text in by_digest],
        )


def kept_translations(
    store: Store, service: Service, direction: Direction, lines: Sequence[str]
) -> Iterator[tuple[str, str, float]]:
    """Each of these lines that has a translation, with it and its request's seconds."""
    columns = _TRANSLATIONS.c
    query = select(columns.source_digest, columns.text, columns.seconds)
    query = query.filter_by(translator=service.identity, direction=str(direction))
    for first in range(0, len(lines), _LINES_AT_ONCE):
        line_of = {_digest(line): line for line in lines[first : first + _LINES_AT_ONCE]}
        with store.reading() as connection:
            rows = connection.execute(query.where(columns.source_digest.in_(line_of))).all()
        yield from ((line_of[digest], text, seconds) for digest, text, seconds in rows)


def forget_translations(store: Store, service: Service) -> int:
    """Returns how many there were."""
    with store.writing() as connection:
        return connection.execute(delete(_TRANSLATIONS).filter_by(translator=service.identity)).rowcount

"""Inserting many rows of numbers at once, by each database's fastest way."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sqlalchemy import Connection, Integer, Table

from mtscore.store.writes import Write

_SQLITE_VALUES_AT_ONCE = 4_000
_COPY_HEADER, _COPY_TRAILER = b"PGCOPY\n\xff\r\n\0" + bytes(8), b"\xff\xff"


def insert_columns(table: Table, columns: dict[str, ArrayLike], **texts: str) -> Write:
    """Insert columns of numbers that broadcast against each other. Each of `texts` is the same in every row."""
    shaped = dict(zip(columns, np.broadcast_arrays(*columns.values()), strict=True))
    names = ", ".join(f'"{name}"' for name in [*texts, *columns])

    def write(connection: Connection) -> None:
        cursor: Any = connection.connection.cursor()
        if connection.dialect.name == "sqlite":
            _insert_values(cursor, f"INSERT INTO {table.name} ({names}) VALUES ", list(texts.values()), shaped)
        else:
            with cursor.copy(f"COPY {table.name} ({names}) FROM STDIN (FORMAT binary)") as copy:
                copy.write(b"".join([_COPY_HEADER, _copy_rows(table, texts, shaped).data, _COPY_TRAILER]))
        cursor.close()

    return write


def _insert_values(cursor: Any, statement: str, texts: list[str], columns: dict[str, NDArray[Any]]) -> None:
    """Many rows to a statement, since each statement gives up the GIL and must then wait for it."""
    rows = np.stack(list(columns.values()), axis=-1, dtype=np.float64).reshape(-1, len(columns))
    row = ",".join([*(f"?{number}" for number in range(1, len(texts) + 1)), *"?" * len(columns)])
    step = _SQLITE_VALUES_AT_ONCE // len(columns)
    for first in range(0, len(rows), step):
        some = rows[first : first + step]
        cursor.execute(statement + ",".join([f"({row})"] * len(some)), texts + some.ravel().tolist())


def _copy_rows(table: Table, texts: dict[str, str], columns: dict[str, NDArray[Any]]) -> NDArray[Any]:
    """PostgreSQL's binary format: a row is its field count, then each field's size and its big-endian value."""
    values: dict[str, Any] = {name: text.encode() for name, text in texts.items()} | columns
    types = {name: f"S{len(values[name])}" for name in texts}
    types |= {name: ">i4" if isinstance(table.c[name].type, Integer) else ">f8" for name in columns}
    layout = [
        ("field count", ">i2"),
        *(pair for name in values for pair in ((f"{name} size", ">i4"), (name, types[name]))),
    ]
    rows = np.empty(next(iter(columns.values())).shape, layout)
    rows["field count"] = len(values)
    for name, value in values.items():
        rows[f"{name} size"], rows[name] = np.dtype(types[name]).itemsize, value
    return rows.reshape(-1).view(np.uint8)

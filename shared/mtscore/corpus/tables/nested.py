"""Spreading the lists and objects of JSON Lines and Parquet over columns of text."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import polars as pl

from mtscore.corpus.headings import REFERENCE, fold
from mtscore.corpus.tables.rows import ROW, Rows, cell, check_width

NOT_READ = "[…]"
"""Stands for a value that is too deeply nested, or for a list too long to be of sentences."""
_LONGEST_LIST = 1000


class _Path(NamedTuple):
    name: str
    inner: str | int | None
    """A key of an object, or a place in a list."""
    heading: str


def flattened(rows: Rows, frames: Iterator[pl.DataFrame]) -> Rows:
    """A list becomes the columns `references 1`, `references 2` and so on. An object's keys become columns."""
    if (first := next(frames, None)) is None:
        return rows
    paths = [path for column in first if column.name != ROW for path in _paths(column)]
    check_width(rows.file, len(paths))
    uses, lengths = Counter(path.heading for path in paths), Counter(path.name for path in paths)
    rows.headings = [
        f"{name}.{inner}" if isinstance(inner, str) and uses[heading] > 1 else heading.strip()
        for name, inner, heading in paths
    ]
    references = [column.name for column in first if column.dtype == pl.List and _is_of_references(column.name)]

    def pieces() -> Iterator[pl.DataFrame]:
        for frame in chain([first], frames):
            for name in references:
                if len(longer := frame[ROW].filter(frame[name].list.len() > lengths[name])):
                    problem = f"{name!r} has more than the {lengths[name]} items of the first rows. Pad those with ''."
                    raise rows.error(longer[0], problem)
            texts = (_text(rows, frame[name], inner).alias(cell(at)) for at, (name, inner, _) in enumerate(paths))
            yield pl.DataFrame([frame[ROW], *texts])

    rows.pieces = pieces()
    return rows


def _is_of_references(name: str) -> bool:
    return bool(REFERENCE.fullmatch(fold(name)))


def _paths(column: pl.Series) -> list[_Path]:
    name = column.name
    if column.dtype == pl.List and (length := max(column.list.len().fill_null(0), default=0)) <= _LONGEST_LIST:
        return [_Path(name, at, f"{name} {at + 1}") for at in range(length)]
    if column.dtype != pl.Struct:
        return [_Path(name, None, name)]
    keys = column.struct.fields
    if "text" in keys:
        return [_Path(name, "text", name)]
    return [_Path(name, key, f"{name} {at}" if _is_of_references(name) else key) for at, key in enumerate(keys, 1)]


def _text(rows: Rows, column: pl.Series, inner: str | int | None) -> pl.Series:
    if inner is not None:
        column = column.struct.unnest()[inner] if isinstance(inner, str) else column.list.get(inner, null_on_oob=True)
    if column.dtype.is_nested() or column.dtype == pl.Duration:
        return pl.repeat(NOT_READ, len(column), eager=True)
    if column.dtype == pl.Binary:
        return pl.Series([None if data is None else rows.file.decode(data) for data in column], dtype=pl.String)
    return (column.fill_nan(None) if column.dtype.is_float() else column).cast(pl.String)

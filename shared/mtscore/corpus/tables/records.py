"""JSON Lines and Parquet, whose columns have names and types of their own."""

import json
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from itertools import chain, islice
from typing import Any

import polars as pl

from mtscore.corpus.streams import NOT_TEXT, InputFile
from mtscore.corpus.tables.rows import PIECE_ROWS, ROW, Rows, cell, count_of, whole_lines
from mtscore.errors import InputError

_SAMPLE = 1000
"""This many records show which keys there are, and how long their lists."""
_PARQUET_BYTES, _PARQUET_ROWS = 1 << 24, 1 << 18
_DAMAGE = (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError)


def read_json_lines(file: InputFile) -> Rows:
    rows = Rows(file, [], unit="line")
    # The mark of a bad byte may stand in a JSON string only as an escape.
    blocks = (block.replace(NOT_TEXT.encode(), b"\\u0000") for block in whole_lines(file))
    first = next(blocks, b"")
    schema = _schema(list(islice(_records(rows, first, 1), _SAMPLE)))

    def frames() -> Iterator[pl.DataFrame]:
        line = 1
        for block in chain([first], blocks) if schema else ():
            count = count_of(b"\n", block)
            try:
                frame = pl.read_ndjson(block, schema=schema)
            except _DAMAGE:  # Python names the line, and takes the NaN that it writes itself.
                mended = (json.dumps(_shaped(record, schema)) for record in _records(rows, block, line))
                frame = pl.read_ndjson("\n".join(mended).encode() or b"\n", schema=schema)
            if len(frame) == count:
                yield frame.with_row_index(ROW, line)
            else:
                filled = [number for number, text in enumerate(block.split(b"\n"), line) if text.strip(b" \t\r")]
                yield frame.with_columns(pl.Series(ROW, filled, pl.UInt32))
            line += count

    return _flattened(rows, frames())


def _records(rows: Rows, block: bytes, first_line: int) -> Iterator[dict[str, Any]]:
    for number, line in enumerate(block.split(b"\n"), first_line):
        if not line.strip(b" \t\r"):
            continue
        try:
            record = json.loads(line.decode(), parse_constant=lambda _: None)
        except (ValueError, RecursionError) as error:
            if b"\\u0000" in line:
                raise rows.not_text(number) from None
            record = getattr(error, "msg", "too large")
        if not isinstance(record, dict):
            reason = f" ({record})" if isinstance(record, str) and line.lstrip().startswith(b"{") else ""
            raise InputError(f"{rows.file.name}, line {number:,}, is not a JSON object{reason}. Put one on each line.")
        yield record


def _schema(records: list[dict[str, Any]]) -> dict[str, pl.DataType]:
    """Every value is read as text, so that no type is guessed from a sample."""
    schema: dict[str, pl.DataType] = {}
    for key in dict.fromkeys(chain.from_iterable(records)):
        values = [record.get(key) for record in records]
        lists = [value for value in values if isinstance(value, list)]
        if inner := dict.fromkeys(chain.from_iterable(value for value in values if isinstance(value, dict))):
            schema[key] = pl.Struct(dict.fromkeys(inner, pl.String))
        elif lists:
            if all(isinstance(item, str | None) for item in chain.from_iterable(lists)):
                schema[key] = pl.List(pl.String)
        else:
            schema[key] = pl.String()
    return schema


def _shaped(record: dict[str, Any], schema: Mapping[str, pl.DataType]) -> dict[str, Any]:
    """A lone reference may stand where other records have a list."""
    shaped = {key: record.get(key) for key in schema}
    for key, value in shaped.items():
        if isinstance(schema[key], pl.List) and not isinstance(value, list):
            shaped[key] = [value]
        elif isinstance(schema[key], pl.Struct) and not isinstance(value, dict):
            shaped[key] = None
    return shaped


def read_parquet(file: InputFile, stack: ExitStack) -> Rows:
    def frames() -> Iterator[pl.DataFrame]:
        try:
            table = pl.scan_parquet(path := file.on_disk(stack), glob=False, hive_partitioning=False)
            usable = [name for name, kind in table.collect_schema().items() if _can_be_text(kind) and name != ROW]
            count = table.select(pl.len()).collect().item()
            # Polars' own batches are read far ahead of their use, so that memory would grow with the file.
            step = min(count * _PARQUET_BYTES // path.stat().st_size + 1, _PARQUET_ROWS)
            for first in range(0, count, step):
                frame = table.select(pl.selectors.by_name(usable)).slice(first, step).collect()
                yield from frame.with_row_index(ROW, first + 1).iter_slices(PIECE_ROWS)
        except _DAMAGE as error:
            raise file.unreadable(f"it is not a whole Parquet file ({str(error).splitlines()[0]})") from None

    return _flattened(Rows(file, []), frames())


def _can_be_text(kind: Any) -> bool:
    if isinstance(kind, pl.Struct):
        return all(_can_be_text(field.dtype) and not field.dtype.is_nested() for field in kind.fields)
    return kind == pl.List(pl.String) or not (kind.is_nested() or kind in (pl.Duration, pl.Object))


def _flattened(rows: Rows, frames: Iterator[pl.DataFrame]) -> Rows:
    """A list becomes the columns `references 1`, `references 2` and so on. An object's keys become columns."""
    if (first := next(frames, None)) is None:
        return rows
    paths: list[tuple[str, str | int | None]] = []
    lengths = {}
    for name, kind in first.drop(ROW).schema.items():
        if isinstance(kind, pl.Struct):
            paths += [(name, field.name) for field in kind.fields]
        elif isinstance(kind, pl.List):
            lengths[name] = max(first[name].list.len().fill_null(0), default=0)
            paths += [(name, at) for at in range(lengths[name])]
        else:
            paths.append((name, None))
    keys = [inner if isinstance(inner, str) else name for name, inner in paths]
    for name, inner in paths:
        if isinstance(inner, str):
            rows.headings.append(f"{name}.{inner}" if keys.count(inner) > 1 else inner.strip())
        else:
            rows.headings.append(name.strip() if inner is None else f"{name} {inner + 1}")

    def pieces() -> Iterator[pl.DataFrame]:
        for frame in chain([first], frames):
            for name, length in lengths.items():
                if len(longer := frame[ROW].filter(frame[name].list.len() > length)):
                    problem = f"{name!r} has more than the {length} items of the first rows. Pad those with ''."
                    raise rows.error(longer[0], problem)
            yield pl.DataFrame(
                [
                    frame[ROW],
                    *(_text(rows, frame[name], inner).alias(cell(at)) for at, (name, inner) in enumerate(paths)),
                ]
            )

    rows.pieces = pieces()
    return rows


def _text(rows: Rows, column: pl.Series, inner: str | int | None) -> pl.Series:
    if inner is not None:
        column = column.struct.field(inner) if isinstance(inner, str) else column.list.get(inner, null_on_oob=True)
    if column.dtype == pl.Binary:
        return pl.Series([None if data is None else rows.file.decode(data) for data in column], dtype=pl.String)
    return (column.fill_nan(None) if column.dtype.is_float() else column).cast(pl.String)

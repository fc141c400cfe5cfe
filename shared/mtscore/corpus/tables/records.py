"""JSON Lines and Parquet, whose columns have names and types of their own."""

import json
import logging
import math
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from itertools import chain, islice
from typing import Any

import polars as pl

from mtscore.corpus.streams import NOT_TEXT, InputFile
from mtscore.corpus.tables.nested import NOT_READ, flattened
from mtscore.corpus.tables.rows import PIECE_ROWS, ROW, Rows, check_width
from mtscore.corpus.tables.text_pieces import count_of, whole_lines
from mtscore.errors import InputError

log = logging.getLogger("mtscore")

_SAMPLE = 1000
"""This many records show which keys there are, and how long their lists."""
_PARQUET_BYTES, _PARQUET_ROWS = 1 << 24, 1 << 18
_DAMAGE = (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError)


def read_json_lines(file: InputFile) -> Rows:
    rows = Rows(file, [], unit="line")
    # The mark of a bad byte may stand in a JSON string only as an escape.
    blocks = (block.replace(NOT_TEXT.encode(), b"\\u0000") for block in whole_lines(file))
    first = next(blocks, b"")
    sample = list(islice(_records(rows, first, 1), _SAMPLE))
    schema = _schema(file, sample)
    texts = [key for key in schema if schema[key] == pl.String and str in {type(each.get(key)) for each in sample}]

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
                frame = frame.with_row_index(ROW, line)
            else:
                filled = [number for number, text in enumerate(block.split(b"\n"), line) if text.strip(b" \t\r")]
                frame = frame.with_columns(pl.Series(ROW, filled, pl.UInt32))
            _warn_of_nested(rows, frame, texts)
            yield frame
            line += count

    return flattened(rows, frames())


def _records(rows: Rows, block: bytes, first_line: int) -> Iterator[dict[str, Any]]:
    for number, line in enumerate(block.split(b"\n"), first_line):
        if not line.strip(b" \t\r"):
            continue
        try:
            record = json.loads(line.decode(), parse_constant=_finite, parse_float=_finite)
        except (ValueError, RecursionError) as error:
            if b"\\u0000" in line:
                raise rows.not_text(number) from None
            record = getattr(error, "msg", "too large")
        if not isinstance(record, dict):
            reason = f" ({record})" if isinstance(record, str) and line.lstrip().startswith(b"{") else ""
            raise InputError(f"{rows.file.name}, line {number:,}, is not a JSON object{reason}. Put one on each line.")
        yield record


def _finite(number: str) -> float | None:
    """Polars parses neither NaN nor 1e999."""
    return value if math.isfinite(value := float(number)) else None


def _warn_of_nested(rows: Rows, frame: pl.DataFrame, texts: list[str]) -> None:
    """Where a failed call left an object in place of a text, its JSON is read. Each key is told of once."""
    for key in list(texts):
        column = frame.get_column(key)
        if (is_nested := column.str.starts_with('{"') | column.str.starts_with('["')).any():
            problem = f"{key!r} looks like a list or an object, and is read as the text of its JSON."
            log.warning("%s", rows.error(frame[ROW].filter(is_nested)[0], problem))
            texts.remove(key)


def _schema(file: InputFile, records: list[dict[str, Any]]) -> dict[str, pl.DataType]:
    """Every value is read as text, so that no type is guessed from a sample."""
    keys = dict.fromkeys(key for key in chain.from_iterable(records) if key != ROW)
    check_width(file, len(keys))
    schema: dict[str, pl.DataType] = {}
    for key in keys:
        values = [value for record in records if (value := record.get(key)) is not None]
        lists = [value for value in values if isinstance(value, list)]
        if any(values) and all(isinstance(value, dict) for value in values):
            inner = dict.fromkeys(chain.from_iterable(values), pl.String)
            check_width(file, len(inner))
            schema[key] = pl.Struct(inner)
        elif lists and all(isinstance(item, str | None) for item in chain.from_iterable(lists)):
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
            columns = [_readable(name, kind) for name, kind in table.collect_schema().items() if name != ROW]
            count = table.select(pl.len()).collect().item()
            # Polars' own batches are read far ahead of their use, so that memory would grow with the file.
            step = min(count * _PARQUET_BYTES // path.stat().st_size + 1, _PARQUET_ROWS)
            for first in range(0, count, step):
                frame = table.slice(first, step).with_columns(columns).drop(ROW, strict=False).collect()
                yield from frame.with_row_index(ROW, first + 1).iter_slices(PIECE_ROWS)
        except _DAMAGE as error:
            raise file.unreadable(f"it is not a whole Parquet file ({str(error).splitlines()[0]})") from None

    return flattened(Rows(file, []), frames())


def _readable(name: str, kind: Any) -> pl.Expr:
    """What cannot be text, such as a vector, is never read."""
    column = pl.selectors.by_name(name).as_expr()
    if isinstance(kind, pl.List | pl.Array) and kind.inner == pl.String:
        return column.cast(pl.List(pl.String))
    is_other = (kind.is_nested() and not isinstance(kind, pl.Struct)) or kind == pl.Duration
    return pl.lit(NOT_READ).alias(name) if is_other else column

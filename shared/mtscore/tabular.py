"""Writing tables in the format that a file's extension names."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, takewhile
from pathlib import Path
from threading import Event
from typing import IO

import polars as pl
from polars.io.plugins import register_io_source

from mtscore.drafts import check_writable
from mtscore.errors import InputError
from mtscore.extras import needing_extra

_SEPARATORS = {"tsv": "\t", "csv": ","}
FORMATS = [*_SEPARATORS, "jsonl", "parquet", "xlsx"]

# Apostrophes that are there already count too, so that a program can tell which one to take off again.
_LIKE_A_FORMULA = r"^'*[=+\-@\t\r]"
_ROWS_IN_A_GROUP = 50_000
_STOP_SECONDS = 10


def write_frames(frames: Iterable[pl.DataFrame], file: IO[bytes], format_name: str, *, verbatim: bool = False) -> int:
    """Write one or more frames with the same columns as one table, with few of them in memory.

    A spreadsheet runs a cell of TSV or CSV that looks like a formula, so unless `verbatim`, such a cell gets an
    apostrophe in front. Returns how many did. The other formats keep every text as it is.
    """
    escaped = 0
    if format_name == "parquet":
        _write_parquet(iter(frames), file)
    elif format_name == "xlsx":
        from mtscore.workbook import write_workbook

        write_workbook(frames, file)
    else:
        for index, frame in enumerate(frames):
            if format_name == "jsonl":
                frame.write_ndjson(file)
                continue
            shown, count = (frame, 0) if verbatim else _kept_as_text(frame)
            shown.write_csv(file, separator=_SEPARATORS[format_name], include_header=index == 0)
            escaped += count
    return escaped


def _kept_as_text(frame: pl.DataFrame) -> tuple[pl.DataFrame, int]:
    texts = [column for column in frame if column.dtype == pl.String]
    counts = [int(column.str.contains(_LIKE_A_FORMULA).sum()) for column in texts]
    shown = frame.with_columns(_escaped(column) for column, count in zip(texts, counts, strict=True) if count)
    shown.columns = _escaped(pl.Series(frame.columns, dtype=pl.String)).to_list()
    return shown, sum(counts)


def _escaped(texts: pl.Series) -> pl.Series:
    return texts.str.replace(_LIKE_A_FORMULA, "'$0")


def _write_parquet(frames: Iterator[pl.DataFrame], file: IO[bytes]) -> None:
    """Polars streams only what it pulls, and holds its thread until the end. This one stays free for Ctrl-C."""
    first, stopped, ended = next(frames), Event(), Event()
    failures: list[Exception] = []

    def source(*_pushed_down: object) -> Iterator[pl.DataFrame]:
        try:
            yield from takewhile(lambda _: not stopped.is_set(), chain([first], frames))
        except Exception as error:  # Polars would wrap it in an error of its own.
            failures.append(error)
        finally:
            ended.set()

    table = register_io_source(source, schema=first.schema)
    with ThreadPoolExecutor(1) as pool:
        try:
            pool.submit(table.sink_parquet, file, compression_level=1, row_group_size=_ROWS_IN_A_GROUP).result()
        except pl.exceptions.ComputeError as error:  # As it reports a full disk.
            raise OSError(str(error).rpartition("IO error: ")[2]) from None
        finally:
            stopped.set()
            ended.wait(_STOP_SECONDS)  # The process would abort if it exited with a thread of Polars still in `source`.
    if failures:
        raise failures[0]


def format_of(path: Path) -> str:
    """By its extension, if this installation can write it."""
    if (extension := path.suffix.lower().removeprefix(".")) not in FORMATS:
        raise InputError(f"Cannot tell the format of {path}. End its name in .{', .'.join(FORMATS)}.")
    if extension == "xlsx":
        with needing_extra("xlsx", f"Writing {path}"):
            import xlsxwriter  # noqa: F401
    return extension


def check_destination(path: Path, inputs: Sequence[str] = ()) -> str:
    """Refuse, before any work, a table that could not be written or would replace an input. Returns its format."""
    format_name, target = format_of(path), path.resolve()
    if any(target == Path(each).resolve() for each in inputs):
        raise InputError(f"{path} is also an input, and would be overwritten. Write to another file.")
    check_writable(path)
    return format_name

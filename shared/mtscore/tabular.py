"""Writing tables to files, whole or not at all."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import polars as pl

from mtscore.errors import InputError

_SEPARATORS = {"tsv": "\t", "csv": ","}
FORMATS = [*_SEPARATORS, "jsonl"]


def write_frames(frames: Iterable[pl.DataFrame], file: IO[bytes], format_name: str) -> None:
    """Write frames with the same columns as one table."""
    for index, frame in enumerate(frames):
        if format_name == "jsonl":
            file.write(frame.write_ndjson().encode())
        else:
            # A spreadsheet would run a cell that starts with one of these. A leading apostrophe keeps it text.
            as_text = frame.with_columns(pl.col(pl.String).str.replace(r"^[=+\-@\t\r]", "'$0"))
            file.write(as_text.write_csv(separator=_SEPARATORS[format_name], include_header=index == 0).encode())


def format_of(path: Path) -> str:
    if (extension := path.suffix.lower().removeprefix(".")) not in FORMATS:
        raise InputError(f"Cannot tell the format of {path}. End its name in .{', .'.join(FORMATS)}.")
    return extension


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only if the block ends well."""
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        with draft.open("wb") as file:
            try:
                yield file
                file.flush()
                draft.replace(target)
            finally:
                draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None

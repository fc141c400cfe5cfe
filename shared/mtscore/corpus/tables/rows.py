"""A table of any format as its headings, and pieces of rows whose cells are all text."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from mtscore.corpus.bad_lines import not_text
from mtscore.corpus.streams import NOT_TEXT, InputFile
from mtscore.errors import InputError

ROW = "#"
"""The column that holds each row's number, as a spreadsheet counts them. No heading is folded to this."""
ROWS_ABOVE_HEADER = 50
PIECE_BYTES = 1 << 22
PIECE_ROWS = 1 << 13
_PIECE_LINES = 1 << 15
"""Even an empty line takes memory in each column."""
LONGEST_ROW = 1 << 25
"""In bytes. A longer row cannot even be skipped."""
MOST_COLUMNS = 2000

_LONGEST_QUOTE = 60

Recognizer = Callable[[Sequence[str]], int]
"""Counts the cells of a row that are headings it knows."""


@dataclass
class Rows:
    file: InputFile
    headings: list[str]
    """As written, but stripped. A column with an empty one is of no use."""
    pieces: Iterator[pl.DataFrame] = field(default_factory=lambda: iter(()))
    """Each has `ROW`, and a column for each heading, named by `cell`. An empty cell may be null."""
    header_row: int = 0
    separator: str = ""
    unit: str = "row"
    """It is "line" for as long as each row of a text file has been one."""

    def error(self, row: int, problem: str) -> InputError:
        return InputError(f"{self.file.name}, row {row:,}: {problem}")

    def refuse_repeated(self, headings: Sequence[str]) -> None:
        if repeated := [heading for heading, count in Counter(headings).items() if heading and count > 1]:
            raise self.error(self.header_row or 1, f"two columns are named {repeated[0]!r}. Rename one.")

    def no_rows(self) -> InputError:
        return InputError(f"{self.file.name} has no rows. A table needs one for each segment.")

    def not_text(self, row: int) -> InputError:
        return InputError(not_text(self.file, f"{self.unit} {row:,}"))


def check_width(file: InputFile, columns: int) -> None:
    if columns > MOST_COLUMNS:
        raise InputError(f"{file.name} has more than {MOST_COLUMNS:,} columns. Keep those that are to be scored.")


def cell(position: int) -> str:
    return f"#{position}"


def quoted(text: str | None) -> str:
    return repr(text if text and len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}..." if text else "")


def find_header(top: Sequence[Sequence[str]], recognize: Recognizer) -> tuple[tuple[int, bool], int] | None:
    """The row with most known headings, after its merit.

    Segments can be words such as "Input" too. So one stray word is no heading, and nor is a row that follows two as
    wide as itself, unless those are notes such as "Date:".
    """
    best, widths = None, [0, 0]
    for at, cells in enumerate(top):
        filled = [text for text in map(str.strip, cells) if text]
        known, width = recognize(filled[:MOST_COLUMNS]), len(filled)
        stands_out = width > (min(widths[-2:]) if known > 1 else max(widths))
        if known and stands_out and (not best or (known, width > 1) > best[0]):
            best = (known, width > 1), at
        widths.append(0 if filled and filled[0].endswith(":") else width)
    return best


def count_of(byte: bytes, data: bytes) -> int:
    """Several times as fast as `bytes.count`."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == byte[0]))


def whole_lines(file: InputFile) -> Iterator[bytes]:
    """The text as UTF-8, in pieces that end with a line feed."""
    held, size, line, first_line = [], 0, 1, 1
    is_first, ends_with_cr = True, False
    for text in file.text():
        if is_first and text:  # Excel's "CSV (Macintosh)" ends its rows with a carriage return alone.
            is_first, ends_with_cr = False, "\r" in text and "\n" not in text.rstrip("\n") and "\r\n" not in text
        held.append(block := (text.replace("\r", "\n") if ends_with_cr else text).encode())
        size, line = size + len(block), line + count_of(b"\n", block)
        if (size >= PIECE_BYTES or line - first_line >= _PIECE_LINES) and (end := block.rfind(b"\n") + 1):
            piece = b"".join([*held[:-1], block[:end]])
            held, size, first_line = [block[end:]], len(block) - end, line
            yield piece
        elif size > LONGEST_ROW:
            if NOT_TEXT in text:
                raise InputError(not_text(file, f"line {line:,}"))
            raise InputError(f"{file.name}, line {line:,}, is longer than {LONGEST_ROW >> 20} MB. Give a row a line.")
    if rest := b"".join(held):
        yield rest if rest.endswith(b"\n") else rest + b"\n"

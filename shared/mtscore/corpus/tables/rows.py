"""A table of any format as its headings, and pieces of rows whose cells are all text."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import polars as pl

from mtscore.corpus.bad_lines import not_text
from mtscore.corpus.streams import InputFile
from mtscore.errors import InputError

ROW = "#"
"""The column that holds each row's number, as a spreadsheet counts them. No heading is folded to this."""
ROWS_ABOVE_HEADER = 50
PIECE_ROWS = 1 << 13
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

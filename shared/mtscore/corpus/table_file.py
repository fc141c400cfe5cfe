"""Reading a table as people and spreadsheets save it, and refusing a cell by its row."""

import csv
import re
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

import polars as pl

from mtscore.corpus.bad_lines import BadLineLog
from mtscore.corpus.lines import read_lines
from mtscore.corpus.streams import InputFile
from mtscore.errors import InputError

ROW = "#"
"""The column that holds each row's number, as a spreadsheet counts them. No heading is folded to this."""
LARGEST_NUMBER = 1e12

_SEPARATORS = "\t;,|"
_LINES_ABOVE_HEADER = 50
_LONGEST_QUOTE = 60
_QUOTED_CELL = re.compile(rb'(?m)(?:^|(?<=\t))"(?:[^"\t]|"")*+"(?=\t|$)')


def fold(heading: str) -> str:
    """Headings are the same whatever their letter case, spaces and punctuation."""
    return re.sub(r"[^\w+]|_", "", heading.casefold())


def quoted(cell: str | None) -> str:
    return repr(cell if cell and len(cell) <= _LONGEST_QUOTE else f"{cell[:_LONGEST_QUOTE]}..." if cell else "")


@dataclass(frozen=True)
class TableFile:
    name: str
    cells: pl.DataFrame
    """Text under folded headings, and `ROW`. Cells are stripped, an empty one is null, and no row is empty."""
    separator: str = ""

    def find(self, headings: Sequence[str]) -> str | None:
        """The first of these columns that the table has."""
        return next((folded for folded in map(fold, headings) if folded in self.cells.columns), None)

    def where(self, kept: pl.Series) -> "TableFile":
        return replace(self, cells=self.cells.filter(kept))

    def error(self, row: int, problem: str) -> InputError:
        return InputError(f"{self.name}, row {row:,}: {problem}")

    def refuse(self, bad: pl.Series, column: str, problem: Callable[[str], str]) -> None:
        """Raise for the first bad row, if there is one. `problem` words it, given its cell."""
        if bad.any():
            row = self.cells.filter(bad).row(0, named=True)
            raise self.error(row[ROW], problem(row[column] or ""))

    def numbers(self, column: str) -> pl.Series:
        """Finite numbers, with a decimal point or comma. An empty cell stays null."""
        text = self.cells[column]
        values = text.cast(pl.Float64, strict=False)
        if values.null_count() > text.null_count():
            values = text.str.replace_many([",", "−"], [".", "-"]).cast(pl.Float64, strict=False)
            self._check_commas(column, text.str.contains(",", literal=True) & values.is_not_null())
        usable = (values.is_finite() & (values.abs() <= LARGEST_NUMBER)).fill_null(False)
        self.refuse(
            text.is_not_null() & ~usable,
            column,
            lambda cell: f"the {column} {quoted(cell)} is not a number between ±{LARGEST_NUMBER:g}. Correct it.",
        )
        return values

    def _check_commas(self, column: str, commas: pl.Series) -> None:
        """1,234 is a fraction only if semicolons, or another cell such as 0,5, show that commas are decimal."""
        text = self.cells[column]
        thousands = text.str.contains(r"^[-+−]?[1-9]\d{0,2},\d{3}$")
        if text.str.contains(".", literal=True).any() or (self.separator != ";" and not (commas & ~thousands).any()):
            self.refuse(
                commas & thousands,
                column,
                lambda cell: f"the comma in {cell!r} could mark decimals or thousands. Write it with a point, or none.",
            )

    def counts(self, column: str) -> pl.Series:
        """Whole numbers, in every row. 7.0 is one; 7.000 could be seven thousand, and is not."""
        values = self.cells[column].str.replace(r"[.,]00?$", "").cast(pl.Int64, strict=False)
        self.refuse(
            values.is_null(), column, lambda cell: f"the {column} {quoted(cell)} is not a plain whole number, as 1234."
        )
        return values


def read_table(path: str, encoding: str, required: Sequence[Sequence[str]], advice: str) -> TableFile:
    """Read from the first line that has a heading out of each group of `required`. `advice` follows a refusal."""
    name, data = _read_text(path, encoding)
    *top, _ = data.split(b"\n", _LINES_ABOVE_HEADER + 1)
    for above, line in enumerate(top):
        for separator in _SEPARATORS:
            headings = [
                fold(cell)
                for cell in next(csv.reader([line.decode()[:100_000].replace("\r", " ")], delimiter=separator))
            ]
            if all(set(map(fold, group)) & set(headings) for group in required):
                start = sum(map(len, top[:above])) + above
                return _parse(name, data[start:], separator, headings, above + 1)
    wanted = " and ".join(repr(group[0]) for group in required)
    raise InputError(f"{name} has no header row with the columns {wanted}. {advice}")


def read_column(path: str, encoding: str, heading: str) -> TableFile:
    """A file of one value a line, with no header."""
    name, data = _read_text(path, encoding)
    lines = pl.Series(heading, [data.decode()]).str.split("\n").explode()
    return TableFile(name, _tidy(lines.to_frame(), 1))


def _read_text(path: str, encoding: str) -> tuple[str, bytes]:
    with closing(InputFile(path, encoding)) as file:
        data = b"".join("\n".join([*lines, ""]).encode() for lines in read_lines(file, BadLineLog()))
    # Excel's "CSV (Macintosh)" ends its rows with a carriage return alone.
    return file.name, data.replace(b"\r", b"\n") if data.count(b"\n") == 1 else data


def _parse(name: str, data: bytes, separator: str, headings: list[str], header_row: int) -> TableFile:
    # Programs write quotation marks between tabs as they are. Spreadsheets quote the cell.
    is_raw = separator == "\t" and b'"' in data and b'"' in _QUOTED_CELL.sub(b"", data)
    # Two more columns than the header has catch a separator within an unquoted cell.
    columns = [f"#{position}" for position in range(len(headings) + 2)]
    try:
        frame = pl.read_csv(
            separator.join(columns).encode() + b"\n" + data,
            separator=separator,
            quote_char=None if is_raw else '"',
            infer_schema=False,
            truncate_ragged_lines=True,
        )
    except pl.exceptions.PolarsError:
        odd = (row for row, line in enumerate(data.split(b"\n"), header_row) if line.count(b'"') % 2)
        place = f"{name}, row {row:,}:" if (row := next(odd, None)) else f"{name}:"
        raise InputError(f"{place} a quotation mark is out of place. Quote the whole cell, and double it.") from None
    table = TableFile(name, _tidy(frame.slice(1), header_row + 1), separator)
    named = {column: heading for column, heading in zip(columns, headings, strict=False) if heading}
    for column in columns[columns.index([*named][-1]) + 1 :]:
        table.refuse(
            table.cells[column].is_not_null(),
            column,
            lambda cell: (
                f"{quoted(cell)} is under no heading. Name its column, or quote a cell that holds {separator!r}."
            ),
        )
    if repeated := [heading for at, heading in enumerate(headings) if heading and heading in headings[:at]]:
        raise table.error(header_row, f"two columns are named {repeated[0]!r}. Rename one.")
    cells = table.cells.select(ROW, *named).rename(named)
    # Files that were joined end to end repeat their header.
    suspects = cells.filter(pl.all_horizontal(pl.exclude(ROW).str.contains(r"\pL")))
    headers = suspects.filter(
        *(pl.col(each).str.to_lowercase().str.replace_all(r"[^\w+]|_", "") == each for each in named.values())
    )
    return replace(table, cells=cells.filter(~pl.col(ROW).is_in(headers[ROW].implode())))


def _tidy(frame: pl.DataFrame, first_row: int) -> pl.DataFrame:
    stripped = frame.select(pl.all().str.strip_chars().replace("", None))
    return stripped.with_row_index(ROW, first_row).filter(pl.any_horizontal(pl.exclude(ROW).is_not_null()))

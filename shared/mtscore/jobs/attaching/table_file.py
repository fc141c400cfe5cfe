"""Reading a table as people and spreadsheets save it, and refusing a cell by its row."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace

import polars as pl

from mtscore.corpus.bad_lines import BadLineLog
from mtscore.corpus.formats import format_of
from mtscore.corpus.headings import fold
from mtscore.corpus.lines import read_lines
from mtscore.corpus.streams import NOT_TEXT, InputFile
from mtscore.corpus.tables.opening import open_rows
from mtscore.corpus.tables.rows import ROW, Rows, cell, quoted
from mtscore.errors import InputError

_LARGEST_NUMBER = 1e12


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
        cells = self.cells[column]
        values = cells.cast(pl.Float64, strict=False)
        if values.null_count() > cells.null_count():
            values = cells.str.replace_many([",", "−"], [".", "-"]).cast(pl.Float64, strict=False)
            self._check_commas(column, cells.str.contains(",", literal=True) & values.is_not_null())
        usable = (values.is_finite() & (values.abs() <= _LARGEST_NUMBER)).fill_null(False)
        self.refuse(
            cells.is_not_null() & ~usable,
            column,
            lambda text: f"the {column} {quoted(text)} is not a number between ±{_LARGEST_NUMBER:g}. Correct it.",
        )
        return values

    def _check_commas(self, column: str, commas: pl.Series) -> None:
        """1,234 is a fraction only if semicolons, or another cell such as 0,5, show that commas are decimal."""
        cells = self.cells[column]
        thousands = cells.str.contains(r"^[-+−]?[1-9]\d{0,2},\d{3}$")
        if cells.str.contains(".", literal=True).any() or (self.separator != ";" and not (commas & ~thousands).any()):
            self.refuse(
                commas & thousands,
                column,
                lambda text: f"the comma in {text!r} could mark decimals or thousands. Write it with a point, or none.",
            )

    def counts(self, column: str) -> pl.Series:
        """Whole numbers, in every row. 7.0 is one; 7.000 could be seven thousand, and is not."""
        values = self.cells[column].str.replace(r"[.,]00?$", "").cast(pl.Int64, strict=False)
        self.refuse(
            values.is_null(), column, lambda text: f"the {column} {quoted(text)} is not a plain whole number, as 1234."
        )
        return values


def read_table(
    path: str, encoding: str, required: Sequence[Sequence[str]], advice: str, sheet: str | None = None
) -> TableFile:
    """Read from the first row that has a heading out of each group of `required`. `advice` follows a refusal."""

    def recognize(cells: Sequence[str]) -> int:
        headings = set(map(fold, cells))
        return len(required) * all(headings.intersection(map(fold, group)) for group in required)

    with ExitStack() as stack:
        file = stack.enter_context(closing(InputFile(path, encoding)))
        rows = open_rows(file, format_of(path), recognize, stack, sheet)
        if rows is None or not recognize(rows.headings):
            wanted = " and ".join(repr(group[0]) for group in required)
            raise InputError(f"{file.name} has no header row with the columns {wanted}. {advice}")
        return TableFile(file.name, _cells(rows), rows.separator)


def _cells(rows: Rows) -> pl.DataFrame:
    headings = [*map(fold, rows.headings)]
    rows.refuse_repeated(headings)
    named = {cell(at): heading for at, heading in enumerate(headings) if heading}
    nothing = pl.DataFrame(schema=dict.fromkeys(named, pl.String)).with_row_index(ROW)
    cells = _tidy(pl.concat([nothing, *(piece.select(ROW, *named) for piece in rows.pieces)]).rename(named))
    if len(undecodable := cells.filter(pl.any_horizontal(pl.exclude(ROW).str.contains(NOT_TEXT, literal=True)))):
        raise rows.not_text(undecodable[ROW][0])
    # Files that were joined end to end repeat their header.
    suspects = cells.filter(pl.all_horizontal(pl.exclude(ROW).str.contains(r"\pL")))
    headers = suspects.filter(
        *(pl.col(each).str.to_lowercase().str.replace_all(r"[^\w+]|_", "") == each for each in named.values())
    )
    return cells.filter(~pl.col(ROW).is_in(headers[ROW].implode()))


def read_column(path: str, encoding: str, heading: str) -> TableFile:
    """A file of one value a line, with no header."""
    with closing(InputFile(path, encoding)) as file:
        lines = pl.concat(pl.Series(heading, lines, pl.String) for lines in read_lines(file, BadLineLog()))
    return TableFile(file.name, _tidy(lines.to_frame().with_row_index(ROW, 1)))


def _tidy(frame: pl.DataFrame) -> pl.DataFrame:
    stripped = frame.with_columns(pl.exclude(ROW).str.strip_chars().replace("", None))
    return stripped.filter(pl.any_horizontal(pl.exclude(ROW).is_not_null()))

"""TSV and CSV, as programs and spreadsheets save them."""

import csv
import logging
from collections.abc import Iterator
from itertools import chain

import polars as pl

from mtscore.corpus.bad_lines import not_text
from mtscore.corpus.choices import InputFormat
from mtscore.corpus.streams import NOT_TEXT, InputFile
from mtscore.corpus.tables.quoting import QUOTED_CELL, Quoting, end_of_rows, first_stray, judge_quoting, quotation_marks
from mtscore.corpus.tables.rows import (
    MOST_COLUMNS,
    ROW,
    ROWS_ABOVE_HEADER,
    Recognizer,
    Rows,
    cell,
    check_width,
    find_header,
    quoted,
)
from mtscore.corpus.tables.text_pieces import LONGEST_ROW, count_of, whole_lines
from mtscore.errors import InputError

log = logging.getLogger("mtscore")

_LONGEST_HEADER = 100_000
_STATED_QUOTING = {InputFormat.RAW_TSV: Quoting.NONE, InputFormat.QUOTED_TSV: Quoting.CELLS}


def read_delimited(file: InputFile, kind: InputFormat, recognize: Recognizer, *, holds_sentences: bool) -> Rows | None:
    """None if it has no header. The separator is the one that shows most known headings."""
    blocks = whole_lines(file)
    first = next(blocks, b"")
    *top, _ = first.split(b"\n", ROWS_ABOVE_HEADER + 1)
    lines = [line[:_LONGEST_HEADER].decode(errors="ignore").replace("\r", " ") for line in top]
    found = []
    for separator in ",;\t|" if kind is InputFormat.CSV else "\t;,|":
        cells = [next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in lines]
        if header := find_header(cells, recognize):
            merit, at = header
            found.append((merit, at, separator, cells[at]))
    if not found:
        if bad := next((number for number, line in enumerate(lines, 1) if NOT_TEXT in line), None):
            raise InputError(not_text(file, f"line {bad}"))
        return None
    _, at, separator, headings = max(found, key=lambda each: each[0])
    check_width(file, max(place for place, heading in enumerate(headings, 1) if heading.strip()))
    rows = Rows(file, [*map(str.strip, headings[:MOST_COLUMNS])], header_row=at + 1, separator=separator, unit="line")
    quotes_header = top[at].lstrip(separator.encode()).startswith(b'"')
    quoting = _STATED_QUOTING.get(kind, Quoting.CELLS if quotes_header else None)
    body = first[sum(map(len, top[: at + 1])) + at + 1 :]
    blocks = chain([body], blocks)
    if top[at].endswith(b"\r\r"):  # As Python's csv module writes on Windows, to a file opened without newline="".
        blocks = (block.replace(b"\r\r\n", b"\n") for block in blocks)
    rows.pieces = _Parser(rows, quoting, holds_sentences).pieces(blocks)
    return rows


class _Parser:
    def __init__(self, rows: Rows, quoting: Quoting | None, holds_sentences: bool) -> None:
        self._rows, self._quoting, self._holds_sentences = rows, quoting, holds_sentences
        self._next_row = rows.header_row + 1
        self._width = max(at for at, heading in enumerate(rows.headings) if heading) + 1
        self._watches_for_short_rows = holds_sentences

    def pieces(self, blocks: Iterator[bytes]) -> Iterator[pl.DataFrame]:
        open_row = b""
        for block in chain(blocks, [None]):
            data = open_row + (block or b"")
            end = self._usable(data, may_go_on=block is not None and len(open_row) < LONGEST_ROW)
            open_row = data[end:]
            if end:
                yield self._parse(data[:end])

    def _usable(self, data: bytes, *, may_go_on: bool) -> int:
        """How much of this is whole rows. The first rows with quotation marks settle what those mean."""
        if self._quoting is Quoting.NONE or b'"' not in data:
            return len(data)
        rows = self._rows
        marks = quotation_marks(data)
        stray = first_stray(data, marks, rows.separator)
        closed = end_of_rows(data, marks) if stray is None else 0
        end = closed if stray is None and may_go_on else len(data)
        if self._quoting is None and b'"' in data[:end]:
            width = len(rows.headings)
            self._quoting = judge_quoting(data[:end], rows.separator, width, holds_sentences=self._holds_sentences)
            if self._quoting is Quoting.PROBABLY_CELLS:
                log.warning(
                    "Taking the quotation marks around cells of %s for a spreadsheet's. "
                    "If they are part of the text, add --input-format raw-tsv.",
                    rows.file.name,
                )
        if self._quoting is not Quoting.NONE and closed < end:
            line = self._next_row + data.count(b"\n", 0, closed if stray is None else stray)
            other = " If the file quotes no cells, add --input-format raw-tsv." * self._holds_sentences
            problem = "a quotation mark is out of place. Quote the whole cell, and double it."
            raise rows.error(line, problem + other * (rows.separator == "\t"))
        return end

    def _parse(self, data: bytes) -> pl.DataFrame:
        rows, is_raw = self._rows, self._quoting in (None, Quoting.NONE)
        # Two more columns than the header has catch a separator within an unquoted cell.
        columns = [*map(cell, range(len(rows.headings) + 2))]
        frame = pl.read_csv(
            rows.separator.join(columns).encode() + b"\n" + data,
            separator=rows.separator,
            quote_char=None if is_raw else '"',
            infer_schema=False,
            truncate_ragged_lines=True,
        ).with_row_index(ROW, self._next_row)
        if not is_raw and rows.unit == "line" and len(frame) != count_of(b"\n", data):
            rows.unit = "row"
        for column in columns[self._width :]:
            if frame[column].count() and len(beyond := frame.filter(pl.col(column).str.strip_chars() != "")):
                raise rows.error(
                    beyond[ROW][0],
                    f"{quoted(beyond[column][0].strip())} is under no heading. "
                    f"Name its column, or quote a cell that holds {rows.separator!r}.",
                )
        if self._watches_for_short_rows and frame[cell(self._width - 1)].has_nulls():
            self._warn_of_short_row(data if is_raw else QUOTED_CELL.sub(b"x", data))
        self._next_row += len(frame)
        return frame.drop(columns[-2:])

    def _warn_of_short_row(self, data: bytes) -> None:
        mark = self._rows.separator.encode()
        for row, line in enumerate(data.split(b"\n"), self._next_row):
            if line.count(mark) + 1 < self._width and line.replace(mark, b"").strip():
                problem = "it has fewer cells than the header, and the rest count as empty. Is a line broken in two?"
                log.warning("%s", self._rows.error(row, problem))
                self._watches_for_short_rows = False
                return

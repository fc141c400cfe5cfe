"""Excel workbooks. A sheet is held in memory whole, so their size is limited."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain, islice
from typing import IO, Any

import polars as pl

from mtscore.corpus.streams import InputFile
from mtscore.corpus.tables.rows import (
    PIECE_ROWS,
    ROW,
    ROWS_ABOVE_HEADER,
    Recognizer,
    Rows,
    cell,
    check_width,
    find_header,
)
from mtscore.errors import InputError, unknown_name
from mtscore.extras import needing_extra

with needing_extra("xlsx", "Reading a workbook"):
    from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

LARGEST_UNPACKED = 1 << 30
MOST_CELLS = 30_000_000
"""In the rectangle that a sheet's cells span, since the empty ones in it take memory too."""

_ROW_NUMBER = re.compile(rb'row r="(\d{1,9})"')
_FAR_COLUMN = re.compile(rb' r="([A-Z]{2,3})\d+"[^<>/]*>')
"""Of a cell past column Z that is more than a format. The columns up to Z always fit."""
_STEP, _OVERLAP = 1 << 22, 200


def read_workbook(file: InputFile, sheet: str | None, recognize: Recognizer, stack: ExitStack) -> Rows | None:
    """The sheet of this name, or else the one visible sheet that has a header."""
    try:
        opened = stack.enter_context(file.on_disk(stack).open("rb"))
        _check_size(file, zipfile.ZipFile(opened))
        opened.seek(0)
        workbook = CalamineWorkbook.from_filelike(opened)
        sheets = [each for each in workbook.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        names = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
        if sheet is not None and not (names := [each.name for each in sheets if each.name.lower() == sheet.lower()]):
            raise InputError(f"{file.name}: {unknown_name('sheet', sheet, (each.name for each in sheets))}")
        found = {name: rows for name in names if (rows := _read_sheet(file, workbook, name, recognize))}
    except (CalamineError, zipfile.BadZipFile, zlib.error, OSError) as error:
        raise file.unreadable(
            f"it is not a whole xlsx workbook, or has a password ({error}). Save it as .xlsx"
        ) from None
    if len(found) > 1:
        raise InputError(f"{file.name} has several tables. Choose one with --sheet, out of: {', '.join(found)}.")
    return next(iter(found.values()), None)


def _check_size(file: InputFile, archive: zipfile.ZipFile) -> None:
    if sum(member.file_size for member in archive.infolist()) > LARGEST_UNPACKED:
        raise InputError(f"{file.name} unpacks to more than {LARGEST_UNPACKED >> 30} GB. Save it as CSV.")
    for name in archive.namelist():
        if name.startswith("xl/worksheets/"):
            with archive.open(name) as sheet:
                _check_extent(file, sheet)


def _check_extent(file: InputFile, sheet: IO[bytes]) -> None:
    """By the cells themselves, since not every program states a sheet's extent, or states it truly."""
    data, last_column, last_row = b"", b"A", 0
    while block := sheet.read(_STEP):
        data = data[-_OVERLAP:] + block
        last_column = max({last_column, *_FAR_COLUMN.findall(data)}, key=lambda letters: (len(letters), letters))
        last_row = max([last_row, *map(int, _ROW_NUMBER.findall(data))])
        columns = sum((letter - 64) * 26**place for place, letter in enumerate(last_column[::-1]))
        if columns * last_row > MOST_CELLS:
            corner = f"{last_column.decode()}{last_row}"
            raise InputError(f"{file.name} has a sheet that reaches to {corner}. Delete the cells that are unused.")


def _read_sheet(file: InputFile, workbook: CalamineWorkbook, name: str, recognize: Recognizer) -> Rows | None:
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
    if sheet.end is None:
        return None
    texts = (
        [value if type(value) is str else _text(value) for value in row]
        for row in sheet.iter_rows(preserve_errors=True)
    )
    top = list(islice(texts, ROWS_ABOVE_HEADER + 1))
    if not (header := find_header(top, recognize)):
        return None
    at = header[1]
    check_width(file, len(top[at]))
    rows = Rows(file, [heading.strip() for heading in top[at]], header_row=at + 1)

    def pieces() -> Iterator[pl.DataFrame]:
        body, first_row = chain(top[at + 1 :], texts), at + 2
        while piece := list(islice(body, PIECE_ROWS)):
            columns = [pl.Series(cell(place), cells, pl.String) for place, cells in enumerate(zip(*piece, strict=True))]
            yield pl.DataFrame(columns).with_row_index(ROW, first_row)
            first_row += len(piece)

    rows.pieces = pieces()
    return rows


def _text(value: Any) -> str:
    """Much as the cell shows it."""
    if isinstance(value, CellError):
        return value.value
    if isinstance(value, bool):
        return str(value).upper()
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)

"""Writing a table as an Excel workbook. What a sheet cannot hold is refused, never cut."""

from collections.abc import Iterable
from tempfile import TemporaryDirectory
from typing import IO, Any

import polars as pl
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from mtscore.errors import InputError

MOST_ROWS = 1_048_575
"""Below the header."""
_LONGEST_CELL = 32_767
"""In UTF-16 units, of which an emoji takes two."""
_OTHER_FORMATS = "Write .parquet, .jsonl or .tsv."


def check_rows(rows: int) -> None:
    if rows > MOST_ROWS:
        raise InputError(f"The table has more than the {MOST_ROWS:,} rows that an Excel sheet holds. {_OTHER_FORMATS}")


def write_workbook(frames: Iterable[pl.DataFrame], file: IO[bytes]) -> None:
    with TemporaryDirectory(prefix="mtscore-") as folder:
        book = Workbook(file, {"constant_memory": True, "tmpdir": folder, "use_zip64": True, "nan_inf_to_errors": True})
        sheet = book.add_worksheet()
        try:
            _fill(book, sheet, frames)
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None
        finally:
            sheet.row_data_fh.close()


def _fill(book: Any, sheet: Any, frames: Iterable[pl.DataFrame]) -> None:
    # Text is never written as a formula. This mark keeps it from becoming one when somebody edits the cell.
    as_text, heading = book.add_format({"quote_prefix": True}), book.add_format({"quote_prefix": True, "bold": True})
    sheet.freeze_panes(1, 0)
    row = 0
    for index, frame in enumerate(frames):
        check_rows(row + frame.height)
        _check_cells(frame)
        if index == 0:
            for column, name in enumerate(frame.columns):
                sheet.write_string(0, column, name, heading)
        writers = [
            (column, sheet.write_string, as_text) if kind == pl.String else (column, sheet.write_number, None)
            for column, kind in enumerate(frame.dtypes)
        ]
        for cells in frame.iter_rows():
            row += 1
            for (column, write, style), cell in zip(writers, cells, strict=True):
                if cell is not None:
                    write(row, column, cell, style)


def _check_cells(frame: pl.DataFrame) -> None:
    for texts in frame.select(pl.col(pl.String)):
        too_long = texts.str.len_chars() + texts.str.count_matches(r"[\x{10000}-\x{10FFFF}]") > _LONGEST_CELL
        if too_long.any():
            place = f" of segment {frame['segment'].filter(too_long)[0]:,}" if "segment" in frame else ""
            raise InputError(
                f"The {texts.name}{place} is longer than the {_LONGEST_CELL:,} characters that an Excel cell holds. "
                f"{_OTHER_FORMATS}"
            )

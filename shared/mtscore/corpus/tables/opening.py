"""Opening a table of any format."""

from contextlib import ExitStack

from mtscore.corpus.choices import InputFormat
from mtscore.corpus.streams import NOT_TEXT, InputFile
from mtscore.corpus.tables.delimited import read_delimited
from mtscore.corpus.tables.records import read_json_lines, read_parquet
from mtscore.corpus.tables.rows import Recognizer, Rows


def open_rows(
    file: InputFile,
    kind: InputFormat,
    recognize: Recognizer,
    stack: ExitStack,
    sheet: str | None = None,
    *,
    holds_sentences: bool = False,
) -> Rows | None:
    """None if no header is found. The columns of JSON Lines and Parquet are given whether or not they are known."""
    if kind is InputFormat.XLSX:
        from mtscore.corpus.tables.workbook import read_workbook

        return read_workbook(file, sheet, recognize, stack)
    if kind is InputFormat.PARQUET:
        return read_parquet(file, stack)
    if kind is InputFormat.JSONL:
        rows: Rows | None = read_json_lines(file)
    else:
        rows = read_delimited(file, kind, recognize, holds_sentences=holds_sentences)
    if rows and NOT_TEXT in "".join(rows.headings):
        raise rows.not_text(rows.header_row or 1)
    return rows

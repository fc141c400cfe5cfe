"""Whether the quotation marks in a delimited file enclose cells, as a spreadsheet's do, or are part of the text."""

import re
from enum import Enum, auto

import numpy as np

from mtscore.corpus.tables.rows import count_of

_QUOTE = ord('"')
QUOTED_CELL = re.compile(rb'"([^"]*(?:""[^"]*)*)"')


class Quoting(Enum):
    NONE = auto()
    CELLS = auto()
    PROBABLY_CELLS = auto()
    """Excel would have written these, but so might a program that quotes nothing."""


def first_stray(data: bytes, separator: str) -> int | None:
    """The place of the first mark that neither opens a cell, closes one, nor is doubled. `data` is whole lines."""
    codes = np.frombuffer(data, np.uint8)
    marks = np.flatnonzero(codes == _QUOTE)
    opening, closing = marks[::2], marks[1::2]
    strays = [
        *opening[~np.isin(codes[opening - 1], [*f'{separator}\n"'.encode()])][:1],
        *closing[~np.isin(codes[closing + 1], [*f'{separator}\r\n"'.encode()])][:1],
    ]
    return int(min(strays)) if strays else None


def end_of_rows(data: bytes) -> int:
    """Where the last row ends that leaves no quoted cell open."""
    end, is_open = len(data), count_of(b'"', data) % 2
    while is_open:
        start = data.rfind(b"\n", 0, data.rfind(b'"', 0, end)) + 1
        end, is_open = start, (is_open + data.count(b'"', start, end)) % 2
    return end


def judge_quoting(data: bytes, separator: str, width: int, *, holds_sentences: bool) -> Quoting:
    """From the first rows that have any marks, under a header that has none."""
    mark = separator.encode()
    widths = {line.count(mark) + 1 for line in data.split(b"\n") if line.strip()}
    if first_stray(data, separator) is not None or data.count(b'"') % 2:
        return Quoting.NONE if separator == "\t" or max(widths) <= width else Quoting.CELLS
    if separator != "\t":
        return Quoting.CELLS
    cells = QUOTED_CELL.findall(data)
    if any(b"\t" in text or b"\n" in text for text in cells):
        # A quotation that runs over several sentences looks like one cell, but leaves every line its full width.
        return Quoting.NONE if widths == {width} and not any(b'"' in text for text in cells) else Quoting.CELLS
    if not holds_sentences or any(not text or b'"' in text or b"\r" in text for text in cells):
        return Quoting.CELLS
    # No cell needed its marks, unless Excel wrote them: between tabs, it still quotes a comma or a semicolon.
    bare = QUOTED_CELL.sub(b"", data)
    as_excel = any(sign not in bare and all(sign in text for text in cells) for sign in (b",", b";"))
    return Quoting.PROBABLY_CELLS if as_excel else Quoting.NONE

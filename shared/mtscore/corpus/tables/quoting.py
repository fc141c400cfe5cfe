"""Whether the quotation marks in a delimited file enclose cells, as a spreadsheet's do, or are part of the text."""

import re
from enum import Enum, auto

import numpy as np
from numpy.typing import NDArray

_QUOTE, _RETURN, _LINE_FEED = b'"\r\n'
QUOTED_CELL = re.compile(rb'"([^"]*(?:""[^"]*)*)"')


class Quoting(Enum):
    NONE = auto()
    CELLS = auto()
    PROBABLY_CELLS = auto()
    """Excel would have written these, but so might a program that quotes nothing."""


def quotation_marks(data: bytes) -> NDArray[np.intp]:
    return np.flatnonzero(np.frombuffer(data, np.uint8) == _QUOTE)


def first_stray(data: bytes, marks: NDArray[np.intp], separator: str) -> int | None:
    """The place of the first mark that neither opens a cell, closes one, nor is doubled. `data` is whole lines."""
    codes, closing = np.frombuffer(data, np.uint8), marks[1::2]

    def first_without(places: NDArray[np.intp], side: int, neighbours: str) -> NDArray[np.intp]:
        is_other = np.ones(256, np.bool_)
        is_other[[*neighbours.encode()]] = False
        return places[is_other[codes[places + side]]][:1]

    strays = [*first_without(marks[::2], -1, f'{separator}\n"'), *first_without(closing, 1, f'{separator}\r\n"')]
    strays += [*first_without(closing[codes[closing + 1] == _RETURN], 2, "\n")]
    return int(min(strays)) if strays else None


def end_of_rows(data: bytes, marks: NDArray[np.intp]) -> int:
    """Where the last row ends that leaves no quoted cell open."""
    if len(marks) % 2 == 0:
        return len(data)
    ends = np.flatnonzero(np.frombuffer(data, np.uint8) == _LINE_FEED)
    return int(ends[marks.searchsorted(ends) % 2 == 0].max(initial=-1)) + 1


def judge_quoting(data: bytes, separator: str, width: int, *, holds_sentences: bool) -> Quoting:
    """From the first rows that have any marks, under a header that has none."""
    mark = separator.encode()
    widths = {line.count(mark) + 1 for line in data.split(b"\n") if line.strip()}
    marks = quotation_marks(data)
    if first_stray(data, marks, separator) is not None or len(marks) % 2:
        # Spark's CSV writes \" within a quoted cell. That is to be refused, and not read as text.
        fits = max(widths) <= width and b'\\"' not in data
        return Quoting.NONE if separator == "\t" or fits else Quoting.CELLS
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

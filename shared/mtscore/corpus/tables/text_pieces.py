"""Cutting a text table into pieces of whole lines, for Polars to parse."""

from collections.abc import Iterator

import numpy as np

from mtscore.corpus.bad_lines import not_text
from mtscore.corpus.streams import NOT_TEXT, InputFile
from mtscore.errors import InputError

PIECE_BYTES = 1 << 22
_PIECE_LINES = 1 << 15
"""Even an empty line takes memory in each column."""
LONGEST_ROW = 1 << 25
"""In bytes. A longer row cannot even be skipped."""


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

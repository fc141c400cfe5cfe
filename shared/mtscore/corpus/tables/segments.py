"""Turning rows into runs of segments."""

from collections.abc import Iterable, Iterator, Sequence

import polars as pl

from mtscore.corpus.bad_lines import BadLineLog
from mtscore.corpus.feed import Run
from mtscore.corpus.limits import LONGEST_SEGMENT
from mtscore.corpus.streams import NOT_TEXT
from mtscore.corpus.tables.rows import ROW, Rows


def runs_of(rows: Rows, pieces: Iterable[pl.DataFrame], columns: Sequence[str], bad: BadLineLog) -> Iterator[Run]:
    """A cell stays as it is written, but that a line break in it becomes a space."""
    count = 0
    for piece in pieces:
        run = []
        for column in columns:
            cells = piece[column].fill_null("")
            if cells.str.contains(r"[\n\x00]").any() or (cells.str.len_bytes() > LONGEST_SEGMENT).any():
                cells = cells.str.replace_all(r"\r?\n", " ")
                undecodable = cells.str.contains(NOT_TEXT, literal=True)
                for at in (undecodable | (cells.str.len_chars() > LONGEST_SEGMENT)).arg_true():
                    report = bad.undecodable if undecodable[at] else bad.too_long
                    report(rows.file, count + at + 1, f"{rows.unit} {piece[ROW][at]:,}")
            run.append(cells.to_list())
        count += len(piece)
        yield run

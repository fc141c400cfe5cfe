"""Turning rows into runs of segments."""

from collections.abc import Iterable, Iterator, Sequence

import polars as pl

from mtscore.corpus.bad_lines import BadLineLog
from mtscore.corpus.feed import Run
from mtscore.corpus.limits import LONGEST_SEGMENT
from mtscore.corpus.streams import NOT_TEXT
from mtscore.corpus.tables.rows import ROW, Rows
from mtscore.corpus.tables.text_pieces import PIECE_BYTES


def runs_of(rows: Rows, pieces: Iterable[pl.DataFrame], columns: Sequence[str], bad: BadLineLog) -> Iterator[Run]:
    """A cell stays as it is written, but that a line break in it becomes a space."""
    count, texts = 0, pl.col(columns)
    for piece in pieces:
        size, is_odd = piece.select(
            size=pl.sum_horizontal(texts.str.len_bytes().cast(pl.Int64).sum()),
            is_odd=pl.any_horizontal(
                (texts.str.contains(r"[\n\x00]") | (texts.str.len_bytes() > LONGEST_SEGMENT)).any()
            ),
        ).row(0)
        if is_odd:
            piece = piece.with_columns(texts.str.replace_all(r"\r?\n", " "))
            for column in columns:
                undecodable = piece[column].str.contains(NOT_TEXT, literal=True)
                for at in (undecodable | (piece[column].str.len_chars() > LONGEST_SEGMENT)).arg_true():
                    report = bad.undecodable if undecodable[at] else bad.too_long
                    report(rows.file, count + at + 1, f"{rows.unit} {piece[ROW][at]:,}")
        count += len(piece)
        # Parquet keeps a repeated text once, so a piece that is small there can be huge as Python's strings.
        for part in piece.iter_slices(len(piece) * PIECE_BYTES // max(size, PIECE_BYTES) + 1):
            yield [(cells.fill_null("") if cells.has_nulls() else cells).to_list() for cells in part[list(columns)]]

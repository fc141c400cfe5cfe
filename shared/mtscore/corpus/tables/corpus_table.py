"""A table that holds a corpus, or a part of one."""

import logging
import shlex
from collections.abc import Iterator
from itertools import chain

import polars as pl

from mtscore.corpus.choices import InputFormat
from mtscore.corpus.feed import Feed, Role
from mtscore.corpus.headings import fold
from mtscore.corpus.limits import MOST_SYSTEMS
from mtscore.corpus.roles import Named, Opening
from mtscore.corpus.tables.layout import Layout, find_layout, recognizer
from mtscore.corpus.tables.long import long_feeds
from mtscore.corpus.tables.opening import open_rows
from mtscore.corpus.tables.rows import PIECE_ROWS, ROW, Rows, cell, quoted
from mtscore.corpus.tables.segments import runs_of
from mtscore.errors import InputError

log = logging.getLogger("mtscore")

_AROUND_HEADING = " \ufeff"
"""Files that were joined also repeat their byte order mark."""


def table_feeds(named: Named, opening: Opening) -> list[Feed]:
    file, sheet = named.file, opening.columns.sheet
    rows = open_rows(file, named.format, recognizer(opening), opening.stack, sheet, holds_sentences=True)
    if rows is None:
        wanted = ", ".join(map(repr, opening.columns.named or ("source", "reference", "hypothesis")))
        as_lines = " If each line is just a segment, add --input-format lines." * (named.format is not InputFormat.XLSX)
        raise InputError(
            f"{file.name} has no header row with a column such as {wanted}. "
            f"Add one, or name its columns with --reference-column and --output-column.{as_lines}"
        )
    if (first := next(rows.pieces, None)) is None:
        raise rows.no_rows()
    layout = find_layout(rows, first.head(PIECE_ROWS), opening)
    pieces = _segment_rows(rows, chain([first], rows.pieces), layout, is_alone=len(opening.files) == 1)
    for place in layout.languages:
        pieces = _of_one_language(rows, pieces, place)
    if layout.system is not None:
        return long_feeds(named, opening, rows, pieces, layout)
    if sum(column.role is Role.SYSTEM for column in layout.columns.values()) > MOST_SYSTEMS:
        raise InputError(f"{file.name} has more than {MOST_SYSTEMS:,} systems. Choose some with --output-column.")
    if layout.segment is not None:
        _check_order(file.name, first[cell(layout.segment)].head(PIECE_ROWS).to_list(), opening.first_ids)
    places = sorted(layout.columns)
    chosen = opening.choose(named, [layout.columns[at] for at in places])
    runs = runs_of(rows, pieces, [cell(places[at]) for at in chosen], opening.bad)
    return [Feed(file.name, list(chosen.values()), runs, "row")] if chosen else []


def _check_order(name: str, ids: list[str | None], earlier: dict[str, list[str]]) -> None:
    """Wide tables are matched by position, so ids that two of them share must come in the same order."""
    own = list(dict.fromkeys(filter(None, ids)))
    for other, theirs in earlier.items():
        common = set(own).intersection(theirs)
        if [each for each in own if each in common] != [each for each in theirs if each in common]:
            raise InputError(
                f"{name} and {other} have their ids in different orders, and rows are matched by position. "
                "Sort both in the same way."
            )
    earlier[name] = own


def _of_one_language(rows: Rows, pieces: Iterator[pl.DataFrame], place: int) -> Iterator[pl.DataFrame]:
    """One score over several languages would be none of theirs, and all would get the first one's tokenizer."""
    heading, seen = rows.headings[place], {}
    for piece in pieces:
        for row, language in piece.filter(piece[cell(place)].is_first_distinct()).select(ROW, cell(place)).iter_rows():
            if fold(language or ""):
                seen[fold(language)] = quoted(language)
            if len(seen) > 1:
                raise rows.error(
                    row,
                    f"{heading!r} changes from {' to '.join(seen.values())}. Give each language a table of its own. "
                    f"To score them together, with one tokenizer, add --label-column {shlex.quote(heading)}.",
                )
        yield piece


def _segment_rows(
    rows: Rows, pieces: Iterator[pl.DataFrame], layout: Layout, *, is_alone: bool
) -> Iterator[pl.DataFrame]:
    """Without repeats of the header, as in files that were joined, and without empty rows.

    Beside other files an empty row may be an empty segment, and stays, unless every segment has an id.
    """
    headings = {cell(at): heading for at, heading in enumerate(rows.headings) if heading}
    has_keys = layout.system is not None or layout.segment is not None
    is_empty = pl.all_horizontal(pl.col(*headings).str.strip_chars().fill_null("") == "")
    is_header = pl.all_horizontal(
        pl.col(column).str.strip_chars(_AROUND_HEADING).eq_missing(heading) for column, heading in headings.items()
    )
    first_column, first_heading = next(iter(headings.items()))
    first_empty, has_told = None, has_keys
    for piece in pieces:
        # Few rows pass this quick look at one column.
        leading = piece[first_column].str.strip_chars().fill_null("")
        if len(headings) > 1 and rows.header_row and leading.str.ends_with(first_heading).any():
            piece = piece.filter(~is_header)
        if (is_alone or has_keys) and (leading == "").any():
            first_empty = first_empty or piece.filter(is_empty)[ROW].first()
            piece = piece.filter(~is_empty)
        if first_empty and not has_told and len(piece) and piece[ROW][-1] > first_empty:
            log.warning("%s has empty rows, from row %s on. They count as no segments.", rows.file.name, first_empty)
            has_told = True
        if len(piece):
            yield piece

"""A long table: a row for each system and segment, in any order. Its rows wait on disk, system by system."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from tempfile import TemporaryFile
from typing import Any

import polars as pl

from mtscore.corpus.feed import DOCUMENT, Column, Feed, Role
from mtscore.corpus.headings import LANGUAGE, REFERENCE_NAME, fold
from mtscore.corpus.limits import MOST_SYSTEMS
from mtscore.corpus.roles import Named, Opening
from mtscore.corpus.streams import NOT_TEXT
from mtscore.corpus.tables.layout import Layout
from mtscore.corpus.tables.rows import ROW, Rows, cell, quoted
from mtscore.corpus.tables.segments import runs_of
from mtscore.corpus.tables.spool import Spool, in_groups

MOST_UNSORTED = 20_000_000
"""Rows of one system, since their keys are held in memory to sort them."""

_BYTES_PER_SYSTEM, _MOST_BYTES = 1 << 18, 1 << 26
"""Taking rows apart costs the same for each system, however few it has. So with many, more are taken at once."""
# Beside a row's number and output, the spool keeps its segment's id and document, and a hash of its references.
_ID, _DOCUMENT, _CONTEXT = "id", "document", "context"
_KEY = [_DOCUMENT, _ID]
_KEY_HASH, _POSITION = "key", "position"


class _LongTable:
    """The first system's rows bring the source, references and labels. The others must agree with them."""

    def __init__(self, rows: Rows, layout: Layout, spool: Spool) -> None:
        self._rows, self._layout, self._spool = rows, layout, spool
        [self.output] = self._cells(Role.SYSTEM)
        self.shared = {cell(at): column for at, column in layout.columns.items() if column.role is not Role.SYSTEM}
        self._digests: dict[str, Any] = {}
        self._last_key = pl.DataFrame(schema=dict.fromkeys(_KEY, pl.String))
        self._ids_rise = True
        self._sizes: Counter[str] = Counter()

    @property
    def systems(self) -> list[str]:
        return list(self._digests)

    def _cells(self, *roles: Role) -> list[str]:
        return [cell(at) for at, column in self._layout.columns.items() if column.role in roles]

    def add_all(self, pieces: Iterator[pl.DataFrame]) -> None:
        """Polars releases the GIL, so a piece is taken apart while the next is read."""
        assert self._layout.system is not None
        if (first := next(pieces, None)) is None:
            raise self._rows.no_rows()
        size = min(first[cell(self._layout.system)].n_unique() * _BYTES_PER_SYSTEM, _MOST_BYTES)
        with ThreadPoolExecutor(1) as spooling:
            pending = spooling.submit(self._add, first)
            for piece in in_groups(pieces, size):
                pending.result()
                pending = spooling.submit(self._add, piece)
            pending.result()

    def _add(self, piece: pl.DataFrame) -> None:
        layout, nothing = self._layout, pl.lit("")
        assert layout.system is not None
        if {"category", "severity"} <= set(map(fold, self._rows.headings)):  # MQM marks each error within the text.
            piece = piece.with_columns(pl.col(self.output, *self.shared).str.replace_all("</?v>", ""))
        scopes = [  # Ids may start again in each document, and in each language.
            pl.col(cell(at)).str.strip_chars()
            for at, (role, key) in layout.columns.items()
            if role is Role.LABEL and (key == DOCUMENT or LANGUAGE.fullmatch(fold(self._rows.headings[at])))
        ]
        compared = self._cells(Role.REFERENCE, Role.TARGET, *[Role.SOURCE] * (layout.segment is None))
        context = pl.concat_str(nothing, *(pl.col(name).str.strip_chars() for name in compared), ignore_nulls=True)
        keys = {
            _ID: nothing if layout.segment is None else pl.col(cell(layout.segment)).str.strip_suffix(".0"),
            _DOCUMENT: pl.concat_str(nothing, *scopes, separator="\t", ignore_nulls=True),
            "system": pl.col(cell(layout.system)).str.normalize("NFC"),
        }
        piece = piece.with_columns(
            context.hash().alias(_CONTEXT), **{name: key.str.strip_chars().fill_null("") for name, key in keys.items()}
        )
        piece = piece.with_columns(piece.select(*_KEY, _CONTEXT).hash_rows().alias(_KEY_HASH))
        firsts = piece.filter(piece["system"].is_first_distinct())
        for system, row in zip(firsts["system"], firsts[ROW], strict=True):
            if system not in self._digests:
                self._check_new(system, row)
                self._digests[system] = hashlib.sha1()
        kept = [ROW, *_KEY, _CONTEXT, self.output]
        for (system,), own in piece.partition_by("system", as_dict=True).items():
            self._digests[system].update(own[_KEY_HASH].to_numpy().tobytes())
            self._sizes[system] += len(own)
            is_first = system == next(iter(self._digests))
            self._spool.add(system, own[[*kept, *(self.shared if is_first else ())]])
            if is_first:
                self._watch_order(own.select(_KEY))

    def _check_new(self, system: str, row: int) -> None:
        if NOT_TEXT in system:
            raise self._rows.not_text(row)
        if not system:
            raise self._rows.error(row, "the system is missing. Name it in every row.")
        if len(self._digests) == MOST_SYSTEMS:
            problem = f"{quoted(system)} is one more than {MOST_SYSTEMS:,} systems. Is --system-column right?"
            raise self._rows.error(row, problem)

    def _watch_order(self, keys: pl.DataFrame) -> None:
        """Numbers that count the segments must rise, though they may start again with each document."""
        keys, self._last_key = pl.concat([self._last_key, keys]), keys.tail(1)
        numbers = keys[_ID].cast(pl.Int64, strict=False)
        restarts = (numbers <= 1) & (keys[_DOCUMENT] != keys[_DOCUMENT].shift())
        self._ids_rise &= not ((numbers.diff() <= 0) & ~restarts).any()

    def align(self) -> None:
        """Rows that are out of order are sorted on disk. Only their keys are held, of two systems at a time."""
        if self._ids_rise and len({digest.digest() for digest in self._digests.values()}) == 1:
            return
        if max(self._sizes.values()) > MOST_UNSORTED:
            raise self._rows.file.unreadable(
                f"its rows are out of order, and a system has more than {MOST_UNSORTED:,}. Sort it by segment"
            )
        first, *others = self.systems
        own = self._keyed(first)
        numbers = own[_ID].cast(pl.Int64, strict=False)
        if not numbers.has_nulls():
            by_document = [] if numbers.n_unique() == len(own) else [pl.col(ROW).min().over(_DOCUMENT)]
            own = own.sort([*by_document, numbers])
        self._spool.reorder(first, own[_POSITION], [ROW, self.output, *self.shared])
        order = own.select(ROW, _ID, _KEY_HASH, _CONTEXT)
        for system in others:
            own = self._keyed(system)
            ordered = order.select(_KEY_HASH).join(own, on=_KEY_HASH, maintain_order="left")
            if not len(ordered) == len(own) == len(order):
                self._check_has_all(system, own, first, order)
                self._check_has_all(first, order, system, own)
            if len(differing := (ordered[_CONTEXT] != order[_CONTEXT]).arg_true()):
                raise self._rows.error(
                    ordered[ROW][differing[0]],
                    f"its reference or source is not that of row {order[ROW][differing[0]]:,}, though both seem to be "
                    "the same segment. Correct it, or name the column that identifies segments with --segment-column.",
                )
            self._spool.reorder(system, ordered[_POSITION], [ROW, self.output])

    def _keyed(self, system: str) -> pl.DataFrame:
        """One row for each segment. Without ids, a system's rows are counted."""
        own = pl.concat(self._spool.read(system, [ROW, *_KEY, _CONTEXT]), rechunk=True).with_row_index(_POSITION)
        if self._layout.segment is None:
            own = own.with_columns(pl.int_range(1, pl.len() + 1).cast(pl.String).alias(_ID), document=pl.lit(""))
        own = own.with_columns(own.select(_KEY).hash_rows().alias(_KEY_HASH))
        if own[_KEY_HASH].n_unique() == len(own):
            return own
        outputs = (frame.to_series().str.strip_chars().hash() for frame in self._spool.read(system, [self.output]))
        own = own.with_columns(pl.concat(outputs)).filter(pl.struct(_KEY_HASH, self.output).is_first_distinct())
        if len(repeats := own.filter(~pl.col(_KEY_HASH).is_first_distinct())):
            problem = f"{system} already has another output for segment {quoted(repeats[_ID][0])}. Keep one of them."
            raise self._rows.error(repeats[ROW][0], problem)
        return own

    def _check_has_all(self, system: str, own: pl.DataFrame, other: str, others: pl.DataFrame) -> None:
        if len(lacking := others.join(own, on=_KEY_HASH, how="anti", maintain_order="left")):
            raise self._rows.error(
                lacking[ROW][0],
                f"{other} has segment {quoted(lacking[_ID][0])}, but {system} does not. "
                "Give every system a row for every segment, even if its output is empty.",
            )


def long_feeds(
    named: Named, opening: Opening, rows: Rows, pieces: Iterator[pl.DataFrame], layout: Layout
) -> list[Feed]:
    try:
        spool = Spool(opening.stack.enter_context(TemporaryFile(prefix="mtscore-")))  # noqa: SIM115
        table = _LongTable(rows, layout, spool)
        table.add_all(pieces)
        table.align()
    except OSError as error:
        raise rows.file.no_room(error) from None
    has_reference = any(column.role in (Role.REFERENCE, Role.TARGET) for column in table.shared.values())
    offered = [(table.systems[0], name, column) for name, column in table.shared.items()]
    for system in table.systems:
        is_reference = not has_reference and re.match(REFERENCE_NAME, system)
        offered.append((system, table.output, Column(Role.REFERENCE if is_reference else Role.SYSTEM, system)))
    feeds = []
    for at, column in opening.choose(named, [column for *_, column in offered]).items():
        system, name, _ = offered[at]
        runs = runs_of(rows, in_groups(spool.read(system, [ROW, name]), _BYTES_PER_SYSTEM), [name], opening.bad)
        feeds.append(Feed(rows.file.name, [column], runs, "segment"))
    return feeds

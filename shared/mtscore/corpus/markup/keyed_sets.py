"""Test sets whose segments are matched by document and id, within a file and between files.

They can come in any order, and a system can first appear in the last document, so all wait in a temporary database.
"""

import json
import logging
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

from mtscore.corpus.feed import DOCUMENT, Column, Feed, Role, Run
from mtscore.corpus.languages import join_pair, pick, primary, split_pair
from mtscore.corpus.markup.segment_marks import Context, Segment, Side
from mtscore.corpus.roles import Named, Opening
from mtscore.corpus.streams import InputFile
from mtscore.errors import InputError

log = logging.getLogger("mtscore")

_AT_ONCE = 1 << 10
_SCHEMA = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE texts (side INTEGER, document TEXT, id TEXT, line INTEGER, text TEXT, UNIQUE (side, document, id));
    CREATE TABLE labels (file INTEGER, document TEXT, labels TEXT, PRIMARY KEY (file, document));
    CREATE TABLE segments (document TEXT, id TEXT, UNIQUE (document, id));
"""
_OF_SIDE = "FROM segments s LEFT JOIN texts t ON t.side = ? AND t.document = s.document AND t.id = s.id"


class _Text(NamedTuple):
    number: int
    file: InputFile
    side: Side
    role: Role
    """What the corpus takes it as."""


class KeyedSets:
    def __init__(self, opening: Opening) -> None:
        self._opening = opening
        self._database = opening.stack.enter_context(closing(sqlite3.connect("", check_same_thread=False)))
        self._database.executescript(_SCHEMA)
        self._sides = self._files = 0
        self._used: list[_Text] = []

    def add(self, named: Named, context: Context, segments: Iterator[Segment | None]) -> list[Feed]:
        """Its feeds can be read once `align` has been called."""
        file, self._files = named.file, self._files + 1
        numbers, keys = self._load(file, segments)
        targets = list(dict.fromkeys(side.language for side in numbers if side.role is not Role.SOURCE))
        if len({primary(tag) for tag in targets} - {None}) > 1:
            targets = [pick(file.name, "target", split_pair(self._opening.language)[1], targets)]
        sides = self._asked_for([side for side in numbers if side.role is Role.SOURCE or side.language in targets])
        offered = [column for _, column in sides] + [Column(Role.LABEL, key) for key in keys]
        language, feeds = join_pair(context.source_language, targets[0] if targets else None), []
        for at, column in self._opening.choose(named, offered).items():
            if column.role is Role.LABEL:
                feeds.append(Feed(file.name, [column], self._labels(self._files, column.name), "segment"))
            elif column.role not in (Role.SAME_SOURCE, Role.SAME_REFERENCE):
                self._used.append(text := _Text(numbers[sides[at][0]], file, sides[at][0], column.role))
                feeds.append(Feed(file.name, [column], self._texts(text), "segment", language))
        return feeds

    def _load(self, file: InputFile, segments: Iterator[Segment | None]) -> tuple[dict[Side, int], list[str]]:
        """Each side's number, and the keys of the labels. A lone document is no label worth having."""
        numbers: dict[Side, int] = {}
        keys: dict[str, None] = {}
        last: list[Segment] = []

        def rows() -> Iterator[tuple[int, str, str, int, str]]:
            for segment in filter(None, segments):
                side, labels, number, text, line = segment
                if not last or labels is not last[0].labels:
                    keys.update(dict.fromkeys(labels))
                    noted = self._files, labels[DOCUMENT], json.dumps(labels)
                    self._database.execute("INSERT OR IGNORE INTO labels VALUES (?, ?, ?)", noted)
                last[:] = [segment]
                yield numbers.setdefault(side, self._sides + len(numbers)), labels[DOCUMENT], number, line, text

        try:
            self._database.executemany("INSERT INTO texts VALUES (?, ?, ?, ?, ?)", rows())
        except sqlite3.IntegrityError:
            [twice] = last
            raise InputError(
                f"{file.name}, line {twice.line:,}: segment {twice.id} of document {twice.labels[DOCUMENT]!r} is "
                f"there twice in {_described(twice.side)}. Give each document and segment an id of its own."
            ) from None
        except sqlite3.OperationalError as error:
            raise file.no_room(error) from None
        if not numbers:
            raise InputError(
                f"{file.name} has no <seg> elements. If it has a segment a line, add --input-format lines."
            )
        self._sides += len(numbers)
        if self._count("FROM labels WHERE file = ?", self._files) == 1:
            del keys[DOCUMENT]
        return numbers, list(keys)

    def _asked_for(self, sides: list[Side]) -> list[tuple[Side, Column]]:
        """The options that name a table's columns choose among translators and systems."""
        asked, names = self._opening.columns, [side.name if side.role is not Role.SOURCE else "" for side in sides]
        references, outputs = self._opening.find(asked.references, names), self._opening.find(asked.outputs, names)
        replaced = {Role.REFERENCE: references, Role.SYSTEM: outputs}
        usual = [at for at, side in enumerate(sides) if not replaced.get(side.role) and at not in references | outputs]
        return [
            *((sides[at], Column(sides[at].role, names[at])) for at in usual),
            *((sides[at], Column(Role.REFERENCE, names[at])) for at in references),
            *((sides[at], Column(Role.SYSTEM, name or names[at])) for at, name in outputs.items()),
        ]

    def align(self) -> None:
        """The corpus is the segments that have a reference, in the order of their file."""
        leading = [text.number for text in self._used if text.role is Role.REFERENCE] or [self._used[0].number]
        self._database.execute(
            "INSERT OR IGNORE INTO segments SELECT document, id FROM texts NOT INDEXED "
            "WHERE side IN (SELECT value FROM json_each(?)) ORDER BY rowid",
            [json.dumps(leading)],
        )
        size, surplus = self._count("FROM segments"), {}
        for text in self._used:
            lacking = f"{_OF_SIDE} WHERE t.side IS NULL"
            if count := self._count(lacking, text.number):
                query = f"SELECT s.document, s.id {lacking} ORDER BY s.rowid"
                document, number = self._database.execute(query, [text.number]).fetchone()
                problem = (
                    f"{text.file.name}: {_described(text.side)} lacks {count:,} of {size:,} segments, first segment "
                    f"{number} of document {document!r}."
                )
                if text.role is Role.SYSTEM:
                    raise InputError(f"{problem} Add them, or choose other systems with --output-column.")
                log.warning("%s They count as empty.", problem)
            if more := self._count("FROM texts WHERE side = ?", text.number) + count - size:
                surplus[text.file.name] = more
        for name, more in surplus.items():
            log.warning("Left out %s segment%s of %s with no reference.", f"{more:,}", "s" * (more != 1), name)

    def _count(self, rows: str, *parameters: int) -> int:
        return int(self._database.execute(f"SELECT count(*) {rows}", parameters).fetchone()[0])

    def _texts(self, text: _Text) -> Iterator[Run]:
        cursor = self._database.execute(f"SELECT ifnull(t.text, ''), t.line {_OF_SIDE} ORDER BY s.rowid", [text.number])
        count = 0
        while rows := cursor.fetchmany(_AT_ONCE):
            texts, lines = zip(*rows, strict=True)
            self._opening.bad.check(text.file, count + 1, texts, lines)
            count += len(texts)
            yield [list(texts)]

    def _labels(self, file: int, key: str) -> Iterator[Run]:
        cursor = self._database.execute(
            "SELECT replace(ifnull(json_extract(l.labels, ?), ''), char(10), ' ') FROM segments s "
            "LEFT JOIN labels l ON l.file = ? AND l.document = s.document ORDER BY s.rowid",
            [f"$.{key}", file],
        )
        while rows := cursor.fetchmany(_AT_ONCE):
            yield [[label for (label,) in rows]]


def _described(side: Side) -> str:
    kind = side.role.name.lower()
    return f"{kind} {side.name!r}" if side.name and side.role is not Role.SOURCE else f"the {kind}"

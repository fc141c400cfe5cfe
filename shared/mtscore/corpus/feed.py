"""What every format becomes: columns of segments, which are read ahead and taken in runs."""

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

DOCUMENT = "document"
"""The key of the label that names each segment's document."""

Run = list[list[str]]
"""The same segments from each column."""


class Role(Enum):
    REFERENCE = auto()
    SYSTEM = auto()
    SOURCE = auto()
    LABEL = auto()
    TARGET = auto()
    """A translation that its file does not call either a reference or an output. No feed has it."""
    SAME_SOURCE = auto()
    SAME_REFERENCE = auto()
    """A second file's copy, which is only compared with the first, to be sure that the files are aligned."""


class Column(NamedTuple):
    role: Role
    name: str = ""
    """A system's name, or a label's key."""


class Feed:
    def __init__(
        self,
        name: str,
        columns: Sequence[Column],
        runs: Iterator[Run],
        unit: str = "line",
        language: str | None = None,
    ) -> None:
        self.name, self.columns, self.unit, self.language = name, columns, unit, language
        self.count = 0
        """All segments read so far."""
        self.waiting = 0
        """Those of them that have not been taken."""
        self._runs = runs
        self._held: Run = [[] for _ in columns]

    def fill(self, characters: float, segments: int) -> int:
        """Read on until this many characters or segments wait, or the file ends. Returns how many make about that."""
        held = _characters(self._held)
        while self.waiting < segments and (held < characters or not self.waiting):
            if (run := next(self._runs, None)) is None:
                break
            for column, lines in zip(self._held, run, strict=True):
                column += lines
            self.waiting += len(run[0])
            self.count += len(run[0])
            held += _characters(run)
        return min(segments, self.waiting, int(self.waiting * characters / held) + 1 if held > characters else segments)

    def take(self, count: int) -> Run:
        taken = [column[:count] for column in self._held]
        self._held = [column[count:] for column in self._held]
        self.waiting -= len(taken[0])
        return taken


def _characters(run: Run) -> int:
    return sum(sum(map(len, lines)) + len(lines) for lines in run)

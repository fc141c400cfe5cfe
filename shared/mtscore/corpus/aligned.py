"""An opened corpus: its files read side by side, and cut into batches."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from typing import NamedTuple

from mtscore.corpus.bad_lines import BadLineLog, SkippedLine
from mtscore.corpus.feed import Feed, Role, Run
from mtscore.errors import InputError

_ORIGINALS = {Role.SAME_SOURCE: Role.SOURCE, Role.SAME_REFERENCE: Role.REFERENCE}
_SURPLUS_STEP = 1 << 20
_LINES_THAT_SHOW_AN_ENCODING = 100_000


class TextBatch(NamedTuple):
    """A run of segments: the lines of each reference, of each system, of the source if there is one, and by label."""

    references: list[list[str]]
    systems: list[list[str]]
    source: list[list[str]]
    labels: dict[str, list[str]]


class Corpus:
    """It is read once, through `batches` or `batches_of`. Whether its files end together is known only at the end."""

    def __init__(self, feeds: Sequence[Feed], bad: BadLineLog) -> None:
        self._feeds, self._bad = feeds, bad
        self._columns = [column for feed in feeds for column in feed.columns]
        self._lines = 0
        self.systems = self._names(Role.SYSTEM)
        self.references = len(self._names(Role.REFERENCE))
        self.has_source = bool(self._names(Role.SOURCE))
        self.label_keys = self._names(Role.LABEL)
        self.language = next((feed.language for feed in feeds if feed.language), None)
        """As `en-de` or `de`, if a file states it."""

    @property
    def skipped(self) -> list[SkippedLine]:
        """The bad lines that were left out so far, in order. A line that is bad in two files is here twice."""
        return sorted(each for each in set(self._bad.skipped) if each.line <= self._lines)

    def batches(self, characters: int, segments: int) -> Iterator[TextBatch]:
        """Each has about `characters` from all files together, and at most `segments`."""
        share, kept = characters / len(self._columns), 0
        while size := min(feed.fill(share * len(feed.columns), segments) for feed in self._feeds):
            if (run := self._take(size))[0]:
                kept += len(run[0])
                yield self._by_role(run)
        for feed in self._feeds:
            if not feed.count:
                raise InputError(f"{feed.name} is empty. Each file needs one {feed.unit} per segment.")
        if self._has_text_left():
            raise self._unequal(self._feeds[0].name, self._feeds[0].count)
        if not kept:
            raise InputError(f"No line is left to score: line 1 is {self.skipped[0].reason}.")

    def batches_of(self, sizes: Iterable[int], other: str) -> Iterator[TextBatch]:
        """Batches of exactly these sizes, to go with those of `other`, such as "job 7". Open it with `left_out`."""
        sizes = list(sizes)
        lines = sum(sizes) + len(self._bad.dropped)
        for size in sizes:
            run: Run = [[] for _ in self._columns]
            while missing := size - len(run[0]):
                if min(feed.fill(math.inf, missing) for feed in self._feeds) < missing:
                    self._has_text_left()
                    raise self._unequal(other, lines)
                for column, more in zip(run, self._take(missing), strict=True):
                    column += more
            yield self._by_role(run)
        for feed in self._feeds:
            feed.take(feed.fill(math.inf, lines - self._lines))
        if self._has_text_left() or any(feed.count < lines for feed in self._feeds):
            raise self._unequal(other, lines)

    def _names(self, role: Role) -> list[str]:
        return [column.name for column in self._columns if column.role is role]

    def _take(self, size: int) -> Run:
        run = [lines for feed in self._feeds for lines in feed.take(size)]
        numbers, dropped = range(self._lines + 1, self._lines + size + 1), self._bad.dropped
        self._lines += size
        self._compare_copies(run, numbers)
        if not dropped or dropped.isdisjoint(numbers):
            return run
        if self._lines >= _LINES_THAT_SHOW_AN_ENCODING:
            self._bad.check_share(max(feed.count for feed in self._feeds))
        kept = [number not in dropped for number in numbers]
        dropped.difference_update(numbers)
        return [list(compress(lines, kept)) for lines in run]

    def _compare_copies(self, run: Run, numbers: range) -> None:
        roles = [column.role for column in self._columns]
        for at, role in enumerate(roles):
            if role in _ORIGINALS and run[at] != run[first := roles.index(_ORIGINALS[role])]:
                for number, copy, original in zip(numbers, run[at], run[first], strict=True):
                    if copy.split() != original.split() and number not in self._bad.dropped:
                        files = [feed.name for feed in self._feeds for _ in feed.columns]
                        kind = _ORIGINALS[role].name.lower()
                        raise InputError(
                            f"Segment {number:,} has one {kind} in {files[first]} and another in {files[at]}. "
                            f"Give both the same segments in the same order, or name the right one with --{kind}."
                        )

    def _by_role(self, run: Run) -> TextBatch:
        def of(role: Role) -> Run:
            return [lines for column, lines in zip(self._columns, run, strict=True) if column.role is role]

        labels = dict(zip(self.label_keys, of(Role.LABEL), strict=True))
        return TextBatch(of(Role.REFERENCE), of(Role.SYSTEM), of(Role.SOURCE), labels)

    def _has_text_left(self) -> bool:
        """Read every file to its end, so that it is counted. Surplus lines are harmless if they are blank."""
        found = False
        for feed in self._feeds:
            while size := feed.fill(_SURPLUS_STEP, _SURPLUS_STEP):
                found |= any(any(map(str.strip, lines)) for lines in feed.take(size))
        self._bad.check_share(max(feed.count for feed in self._feeds))
        return found or any(each.line > self._lines for each in self._bad.skipped)

    def _unequal(self, first: str, count: int) -> InputError:
        sizes = {feed.name: feed for feed in self._feeds if feed.count != count}.values()
        others = " and ".join(f"{feed.name} has {feed.count:,} {feed.unit}{'s' * (feed.count != 1)}" for feed in sizes)
        return InputError(f"{others} but {first} has {count:,}. Each file needs one line per segment.")

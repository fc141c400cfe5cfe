"""Lines that are too long or cannot be decoded: refusing them, or noting them to be left out of all files."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from mtscore.corpus.choices import BadLines
from mtscore.corpus.limits import LONGEST_SEGMENT, too_long
from mtscore.corpus.streams import NOT_TEXT, InputFile
from mtscore.errors import InputError

_NAME_THE_ENCODING = "Name the file's encoding, as in --encoding utf-16 or --encoding cp1252."
_TOLERATED_SHARE, _TOLERATED_LINES = 0.1, 5


class SkippedLine(NamedTuple):
    line: int
    reason: str


class BadLineLog:
    """A reader reports a bad line by its number, and by `place` if a user would look for it otherwise, as "row 7"."""

    def __init__(self, policy: BadLines = BadLines.REFUSE, left_out: Collection[int] = (), advice: str = "") -> None:
        self.skipped: list[SkippedLine] = []
        self.dropped = set(left_out)
        """The lines to leave out that reading has not passed yet."""
        self._skips = policy is BadLines.SKIP
        self._advice = advice
        self._undecodable: dict[InputFile, set[int]] = defaultdict(set)
        self._first_refusal: dict[InputFile, str] = {}

    def too_long(self, file: InputFile, line: int, place: str = "") -> None:
        refusal = str(too_long(f"{file.name}, {place or f'line {line:,}'},"))
        self._note(line, f"longer than {LONGEST_SEGMENT:,} characters in {_within(file, place)}", refusal)

    def undecodable(self, file: InputFile, line: int, place: str = "") -> None:
        refusal = not_text(file, place or f"line {line:,}")
        self._note(line, f"not {file.encoding} text in {_within(file, place)}", refusal)
        self._undecodable[file].add(line)
        self._first_refusal.setdefault(file, refusal)

    def untranslated(self, file: InputFile, line: int, place: str) -> None:
        refusal = f"{file.name}, {place}, has a unit with no translation to use as a reference. Add it."
        self._note(line, f"not translated in {_within(file, place)}", refusal)

    def check(self, file: InputFile, first: int, texts: Sequence[str], file_lines: Sequence[int]) -> None:
        """Report the bad ones among the segments from number `first` on, which stand on these lines of markup."""
        for number, (text, line) in enumerate(zip(texts, file_lines, strict=True), first):
            if NOT_TEXT in text:
                self.undecodable(file, number, f"line {line:,}")
            elif len(text) > LONGEST_SEGMENT:
                self.too_long(file, number, f"line {line:,}")

    def check_share(self, lines: int) -> None:
        """A few damaged lines are skipped. Many mean a wrong encoding, and skipping them would bias the scores."""
        for file, undecodable in self._undecodable.items():
            count = len(undecodable)
            if self._skips and count > max(_TOLERATED_SHARE * lines, min(_TOLERATED_LINES, lines // 2)):
                raise InputError(f"{self._first_refusal[file]} {count:,} of its lines are so, too many to skip.")

    def _note(self, line: int, reason: str, refusal: str) -> None:
        if self._skips:
            self.skipped.append(SkippedLine(line, reason))
            self.dropped.add(line)
        elif line not in self.dropped:
            raise InputError(f"{refusal} {self._advice}".rstrip())


def _within(file: InputFile, place: str) -> str:
    return f"{file.name}, at its {place}" if place else file.name


def not_text(file: InputFile, place: str) -> str:
    return f"{file.name}, {place}, is not {file.encoding} text, or holds a NUL. {_NAME_THE_ENCODING}"

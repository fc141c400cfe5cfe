"""Reading a file of one segment per line, a block at a time."""

import codecs
import io
import sys
from pathlib import Path

from mtscore.corpus.limits import LONGEST_SEGMENT, too_long
from mtscore.errors import InputError

STANDARD_INPUT = "-"
_BLOCK_CHARACTERS = 1 << 16

# No text file holds a NUL, but UTF-16 read as UTF-8 does. Marking bad bytes with one lets one search find both.
_NOT_TEXT = "\0"
codecs.register_error("mtscore.mark", lambda error: (_NOT_TEXT, error.end))


class LineFile:
    """A segment ends at LF or CRLF, and nowhere else."""

    def __init__(self, path: str, encoding: str) -> None:
        self.name = "standard input" if path == STANDARD_INPUT else path
        self.waiting: list[str] = []
        """The lines that have been read and not yet taken."""
        self.count = 0
        """All lines read so far."""
        self.ended = False
        self._unfinished: str | None = None
        self._encoding = encoding
        try:
            io.TextIOWrapper(io.BytesIO(), encoding)
            raw = sys.stdin.buffer if path == STANDARD_INPUT else Path(path).open("rb")  # noqa: SIM115
        except LookupError:
            raise InputError(f"Unknown encoding {encoding!r}. Try utf-8, utf-16, cp1252 or gb18030.") from None
        except OSError as error:
            raise self._unreadable(error.strerror) from None
        self._stream = io.TextIOWrapper(raw, encoding, "mtscore.mark", newline="\n")

    def close(self) -> None:
        self._stream.close()

    def fill(self, characters: int, lines: int) -> None:
        """Read on until this many characters or lines are waiting, or the file ends."""
        held = sum(map(len, self.waiting))
        while not self.ended and len(self.waiting) < lines and (held < characters or not self.waiting):
            held += self._read_block(min(characters, _BLOCK_CHARACTERS))

    def take(self, count: int) -> list[str]:
        taken, self.waiting = self.waiting[:count], self.waiting[count:]
        return taken

    def _read_block(self, size: int) -> int:
        try:
            block = self._stream.read(size)
        except (OSError, UnicodeError) as error:
            raise self._unreadable(error) from None
        self.ended = not block
        text = block.removeprefix("\ufeff") if self._unfinished is None else self._unfinished + block
        if _NOT_TEXT in text:
            line = self.count + text.count("\n", 0, text.index(_NOT_TEXT)) + 1
            raise InputError(
                f"{self.name}, line {line:,}, is not {self._encoding} text. "
                "Name the file's encoding, as in --encoding utf-16 or --encoding cp1252."
            )
        lines = (text.replace("\r\n", "\n") if "\r" in text else text).split("\n")
        # Only the first line can have begun in an earlier block, so only it can be over the limit.
        if len(lines[0].removesuffix("\r")) > LONGEST_SEGMENT:
            raise too_long(f"{self.name}, line {self.count + 1:,},")
        self._unfinished = "" if self.ended and text else lines.pop()
        self.waiting += lines
        self.count += len(lines)
        return len(block)

    def _unreadable(self, reason: object) -> InputError:
        return InputError(f"Cannot read {self.name}: {reason}.")

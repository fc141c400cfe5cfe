"""Many lines as one array of code points, with Unicode normalisation and lowercasing."""

import codecs
import sys
import unicodedata
from collections.abc import Callable, Sequence
from enum import IntFlag
from functools import cache, partial
from itertools import pairwise

import numpy as np

from mtscore.jit import kernel
from mtscore.jit.bits import MASK_WINDOW
from mtscore.jit.cache import cached_table
from mtscore.metrics.arrays import Flags, Integers, Sequences, Symbols, read_only
from mtscore.metrics.bounds import bounds_of
from mtscore.metrics.lazy import lazy

CODE_POINTS = sys.maxunicode + 1
SPACES = [point for point in range(0x3001) if chr(point).isspace()]


class Trait(IntFlag):
    """What a line contains. Only the few lines with a rare trait are rewritten."""

    VISIBLE = 1  # anything but white space
    COMPOSABLE = 2  # a character that NFC may change, move or join to its neighbour
    MARKUP = 4  # the start of an XML entity or tag, or a line break
    SPECIAL_CASE = 8  # a capital whose lower case is not one fixed character


_VISIBLE = int(Trait.VISIBLE)


def _build_traits() -> Flags:
    table = np.full(CODE_POINTS, _VISIBLE, np.uint8)
    table[SPACES] = 0
    composable = list(range(0x1161, 0x11C3))  # Hangul vowels and final consonants compose by rule, not by table.
    for character in map(chr, range(CODE_POINTS)):
        if unicodedata.combining(character):
            composable.append(ord(character))
        if (parts := unicodedata.decomposition(character)) and not parts.startswith("<"):
            stable = unicodedata.is_normalized("NFC", character)
            composable.append(int(parts.split()[-1], 16) if stable else ord(character))
    table[composable] |= int(Trait.COMPOSABLE)
    table[[*map(ord, "&<\n")]] |= int(Trait.MARKUP)
    table[[*map(ord, "İΣ")]] |= int(Trait.SPECIAL_CASE)
    return table


@cache
def _trait_table() -> Flags:
    return cached_table("traits", _build_traits)


@cache
def _lower_table() -> Symbols:
    return cached_table("lower", lambda: np.array([ord(chr(c).lower()[0]) for c in range(CODE_POINTS)], np.uint32))


@kernel
def _collect_traits(points: Symbols, bounds: Integers, table: Flags, traits: Flags) -> int:
    together = 0
    for line in range(len(traits)):
        found = np.uint8(0)
        for at in range(np.uint64(bounds[line]), np.uint64(bounds[line + 1])):
            found |= table[points[at]]
        traits[line] = found
        together |= int(found)
    return together


@kernel
def _look_up(points: Symbols, table: Symbols, replaced: Symbols) -> None:
    for at in range(len(points)):
        replaced[at] = table[points[at]]


@kernel
def _drop_spaces(
    points: Symbols, bounds: Integers, table: Flags, inner_too: bool, kept: Symbols, kept_bounds: Integers
) -> None:
    count = np.uint64(0)
    for line in range(len(bounds) - 1):
        start, end = bounds[line], bounds[line + 1]
        while start < end and not table[points[start]] & _VISIBLE:
            start += 1
        while start < end and not table[points[end - 1]] & _VISIBLE:
            end -= 1
        if inner_too:
            for at in range(np.uint64(start), np.uint64(end)):
                kept[count] = points[at]
                count += np.uint64(table[points[at]] & _VISIBLE)
        else:
            for at in range(np.uint64(end - start)):
                kept[count + at] = points[np.uint64(start) + at]
            count += np.uint64(end - start)
        kept_bounds[line + 1] = count


@kernel
def _copy_spans(points: Symbols, starts: Symbols, ends: Symbols, places: Integers, copied: Symbols) -> None:
    for span in range(len(starts)):
        start, place = np.uint64(starts[span]), np.uint64(places[span])
        for offset in range(np.uint64(ends[span] - starts[span])):
            copied[place + offset] = points[start + offset]


def _encode(text: str, padding: int = 0) -> Symbols:
    """The result must not be empty. Beyond Latin-1, NumPy is three times as fast as the codec."""
    return np.array([text], (np.str_, len(text) + padding)).view(np.uint32)


def _decode(points: memoryview) -> str:
    return codecs.utf_32_le_decode(points, "surrogatepass", True)[0]


class Text:
    """Line k is `points[bounds[k] : bounds[k + 1]]`, and padding follows the last."""

    def __init__(self, points: Symbols, bounds: Integers) -> None:
        self.points, self.bounds = read_only(points), bounds

    @classmethod
    def of(cls, lines: Sequence[str]) -> "Text":
        return cls(_encode("".join(lines), MASK_WINDOW), bounds_of(np.fromiter(map(len, lines), np.int64, len(lines))))

    @classmethod
    def of_spans(cls, points: Symbols, starts: Symbols, ends: Symbols, spaces: int = 0) -> "Text":
        """A line for each span, with so many spaces after it."""
        places = bounds_of(np.add(ends - starts, spaces, dtype=np.int64))
        copied = np.full(places[-1] + MASK_WINDOW, ord(" "), np.uint32)
        _copy_spans(points, starts, ends, places, copied)
        return cls(copied, places)

    @classmethod
    def of_files(cls, text: str, files: int) -> "Text":
        """Of files that follow each other, with LF after every line: each one's first line, then each one's second.

        No string is made for a line, which would hold the GIL.
        """
        points = read_only(_encode(text))
        ends = np.flatnonzero(points == ord("\n")).astype(np.uint32)
        starts = np.insert(ends[:-1] + 1, 0, 0)
        return cls.of_spans(points, starts.reshape(files, -1).T.ravel(), ends.reshape(files, -1).T.ravel())

    def __str__(self) -> str:
        """All lines, with nothing between them."""
        return _decode(self.points.data[: self.bounds[-1]])

    def lines(self) -> list[str]:
        whole = str(self)
        return [whole[start:end] for start, end in pairwise(self.bounds.tolist())]

    @lazy
    def _traits(self) -> tuple[Flags, int]:
        """Those of each line, and of all together."""
        traits = np.empty(len(self.bounds) - 1, np.uint8)
        return traits, _collect_traits(self.points, self.bounds, _trait_table(), traits)

    def has(self, trait: Trait) -> Flags:
        """Non-zero for each line with the trait."""
        return self._traits[0] & np.uint8(trait.value)

    def has_any(self, trait: Trait) -> bool:
        return bool(self._traits[1] & int(trait))

    def _rewritten(self, trait: Trait, rewrite: Callable[[str], str]) -> tuple["Text", list[int]]:
        """Apply `rewrite` to the lines that have a trait. Also returns the lines that it changed."""
        if not self.has_any(trait):
            return self, []
        suspects = self.has(trait).nonzero()[0]
        encoded, lengths = self.points.data, np.diff(self.bounds)
        pieces: list[memoryview] = []
        changed, copied = [], 0
        spans = (suspects.tolist(), self.bounds[suspects].tolist(), self.bounds[suspects + 1].tolist())
        for line, start, end in zip(*spans, strict=True):
            old = _decode(encoded[start:end])
            if (new := rewrite(old)) != old:
                pieces += (encoded[copied:start], _encode(new).data)
                copied, lengths[line] = end, len(new)
                changed.append(line)
        if not changed:
            return self, []
        return Text(np.frombuffer(b"".join([*pieces, encoded[copied:]]), np.uint32), bounds_of(lengths)), changed

    def composed(self) -> tuple["Text", list[int]]:
        """The text in NFC, and the lines that were not."""
        return self._rewritten(Trait.COMPOSABLE, partial(unicodedata.normalize, "NFC"))

    @lazy
    def lowered(self) -> "Text":
        """The text as `str.lower` gives it."""
        text, _ = self._rewritten(Trait.SPECIAL_CASE, str.lower)
        points = np.empty_like(text.points)
        _look_up(text.points, _lower_table(), points)
        return Text(points, text.bounds)

    def characters(self, *, inner_spaces: bool) -> Sequences:
        """Each line's characters, without the white space around it, and with or without that inside it."""
        kept, bounds = np.empty_like(self.points), np.zeros(len(self.bounds), np.int64)
        _drop_spaces(self.points, self.bounds, _trait_table(), not inner_spaces, kept, bounds)
        return Sequences(read_only(kept), bounds)

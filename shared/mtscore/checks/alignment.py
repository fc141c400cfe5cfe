"""Whether each line of a system translates the same segment as the reference's line does.

Lengths say where to look: a translation is long where its reference is. The text there decides.
"""

from collections.abc import Callable, Iterator
from functools import cache
from statistics import fmean

import numpy as np

from mtscore.checks.findings import Kind
from mtscore.checks.window import Column, Sign

_FARTHEST_SHIFT = 32
_PROBE = 8  # lines read at each place
_FEWEST_LINES = 4
_SUSPECTS = 3  # places per window
_UNRELATED_LINES = 40
_COMPARED_BYTES = 160
# Likeness runs from 0 to 1. Two translations of a sentence mostly have over 0.3, and neighbours under 0.1.
_ALIKE = 0.2
_RELATED = 0.15
_CLEARLY_BETTER = 0.1
_NO_BETTER = 0.02


class _Likeness:
    """Dice's coefficient over runs of four bytes, which are a syllable or so in any script."""

    def __init__(self, output: Column, reference: Column) -> None:
        self.lines = len(output)
        self.comparable = ~(output.blank | reference.blank)
        self._said, self._expected = self._grams_of(output.lines), self._grams_of(reference.lines)

    @staticmethod
    def _grams_of(lines: list[str]) -> Callable[[int], set[int]]:
        @cache
        def grams(at: int) -> set[int]:
            text = lines[at][:_COMPARED_BYTES].lower().encode(errors="replace")[:_COMPARED_BYTES].ljust(4)
            return set(np.ndarray(len(text) - 3, np.uint32, text, strides=1).tolist())

        return grams

    def at(self, index: int, shift: int = 0) -> float:
        """With a shift, the line that is that much further on in the reference (above 0) or the output is taken."""
        if index + abs(shift) >= self.lines:
            return 0.0
        said, expected = self._said(index + max(-shift, 0)), self._expected(index + max(shift, 0))
        return 2 * len(said & expected) / (len(said) + len(expected))

    def following(self, first: int, count: int) -> list[int]:
        """The next lines that have text on both sides."""
        return [first + at for at in self.comparable[first : first + 2 * count].nonzero()[0][:count].tolist()]


def misalignment(output: Column, reference: Column) -> dict[Kind, Sign]:
    """The earliest shift in a window, or else the earliest stretch that has nothing to do with the reference."""
    likeness = _Likeness(output, reference)
    unrelated: dict[Kind, Sign] = {}
    for place in sorted(_places(output, reference)):
        probe = likeness.following(place, _PROBE)
        if len(probe) < _FEWEST_LINES or _lines_up(likeness, probe):
            continue
        if shift := _best_shift(likeness, probe):
            return {Kind.SHIFTED: _trace_shift(likeness, probe[-1], shift)}
        if not unrelated and _is_unrelated(likeness, place):
            start = _onset(lambda at: (_RELATED - likeness.at(at)) * likeness.comparable[at], probe[-1])
            unrelated = {Kind.UNRELATED: (start, "")}
    return unrelated


def _places(output: Column, reference: Column) -> Iterator[int]:
    """The window's end, for text whose lengths say nothing, and the places where lengths agree worst."""
    yield max(len(output) - _UNRELATED_LINES, 0)
    if len(output) <= _PROBE:
        return
    # Changes from line to line are compared, so that a system that is wordy throughout still fits.
    ratios = np.log((output.lengths + 4) / (reference.lengths + 4))
    misfits = np.minimum(abs(np.diff(ratios)), 0.5) * ~(output.blank[1:] | output.blank[:-1])
    worst = np.convolve(misfits, np.ones(min(2 * _PROBE, len(misfits))), "valid")
    for _ in range(_SUSPECTS):
        if worst[place := int(worst.argmax())] > 0:
            yield min(place + _PROBE // 2, len(output) - _PROBE)
            worst[max(place - _PROBE, 0) : place + _PROBE] = 0


def _lines_up(likeness: _Likeness, probe: list[int]) -> bool:
    """Stops at the second line that fits, so sound text costs little. Lines from a template also fit their next."""
    fitting = (at for at in probe if likeness.at(at) >= max(_ALIKE, likeness.at(at, 1) + _CLEARLY_BETTER))
    return next(fitting, None) is not None and next(fitting, None) is not None


def _best_shift(likeness: _Likeness, probe: list[int]) -> int:
    """The smallest shift with which most of the lines fit clearly better, or 0."""
    needed = [max(_RELATED, likeness.at(at) + _CLEARLY_BETTER) for at in probe]
    for distance in range(1, _FARTHEST_SHIFT + 1):
        for shift in (distance, -distance):
            misses = 0
            for at, least in zip(probe, needed, strict=True):
                if (misses := misses + (likeness.at(at, shift) < least)) * 8 > len(probe) * 3:
                    break
            else:
                return shift
    return 0


def _is_unrelated(likeness: _Likeness, place: int) -> bool:
    """Even a poor translation is more like its own reference than like the next one."""
    lines = likeness.following(max(min(place, likeness.lines - _UNRELATED_LINES), 0), _UNRELATED_LINES)
    if len(lines) < _UNRELATED_LINES // 2 or (own := fmean(map(likeness.at, lines))) >= _RELATED:
        return False
    return own < fmean(likeness.at(at, 1) for at in lines) + _NO_BETTER


def _onset(evidence: Callable[[int], float], last: int) -> int:
    """Walk back from `last` to the line from which the evidence adds up to most."""
    start, total, best = last, 0.0, 0.0
    for at in range(last, -1, -1):
        if (total := total + evidence(at)) > best:
            start, best = at, total
        elif total < best - 2:
            break
    return start


def _trace_shift(likeness: _Likeness, last: int, shift: int) -> Sign:
    """Follow a shift back to its start, and on through any other shift that it grew from."""

    def gain(at: int) -> float:
        return likeness.at(at, shift) - max(likeness.at(at), _CLEARLY_BETTER * likeness.comparable[at])

    while True:
        start = _onset(gain, last)
        before = [at for at in likeness.following(max(start - _PROBE, 0), _PROBE) if at < start]
        if len(before) < _FEWEST_LINES or not (earlier := _best_shift(likeness, before)):
            break
        last, shift = before[-1], earlier
    lines = f"{abs(shift)} line{'s' * (abs(shift) > 1)}"
    return start, f"its text comes {lines} too {'early' if shift > 0 else 'late'}"

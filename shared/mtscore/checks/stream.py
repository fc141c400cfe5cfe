"""Cutting batches of any size into the same windows, and running every check on each."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from mtscore.checks import alignment, runs
from mtscore.checks.findings import Finding, Kind
from mtscore.checks.window import Column, Numbers, Sign, Window

# Per file: about 6,000 sentences, which spreads the cost of NumPy's calls and bounds the text that is held.
_WINDOW_CHARACTERS = 1_000_000
_CHARACTERS_PER_LINE = 50  # what a string takes beside its text
# A problem that starts too near the end of a window to be sure of is seen from its start in the next.
_OVERLAP = 64

_CHECKS: dict[Kind, Callable[[Column, Window], Sign | None]] = {
    Kind.BLANK: runs.blank_lines,
    Kind.BLANK_REFERENCE: runs.blank_reference,
    Kind.COPY_OF_REFERENCE: runs.copy_of_reference,
    Kind.COPY_OF_SOURCE: runs.copy_of_source,
    Kind.OTHER_SCRIPT: runs.other_script,
    Kind.TOKENIZED: runs.tokenized,
}
# A kind is not reported after one of these, which would name one fault twice.
_EXPLAINED_BY = {
    Kind.OTHER_SCRIPT: {Kind.COPY_OF_SOURCE},
    Kind.UNRELATED: {Kind.COPY_OF_SOURCE, Kind.OTHER_SCRIPT, Kind.SHIFTED},
    Kind.SHIFTED: {Kind.UNRELATED},
}


class InputChecks:
    """Give it every batch in order, and then ask for the findings: for each system, the first of each kind.

    With `pretokenized`, the user has said that the text is tokenized, and a system may be so if the reference is.
    """

    def __init__(self, system_names: Iterable[str], *, pretokenized: bool = False) -> None:
        self._found: dict[str, dict[Kind, Finding]] = {name: {} for name in system_names}
        self._pretokenized = pretokenized
        self._references = 0
        self._first_segment = 1
        # What waits for its window: each file's lines, their lengths as (files, segments) per batch, and their size.
        self._lines: list[list[str]] = []
        self._lengths: list[Numbers] = []
        self._size = 0

    def add(
        self,
        references: Sequence[Sequence[str]],
        systems: Sequence[Sequence[str]],
        source: Sequence[Sequence[str]] = (),
    ) -> None:
        """Each argument has the same run of lines from each of its files. There is at most one source."""
        files = [*references, *systems, *source]
        self._references, self._lines = len(references), self._lines or [[] for _ in files]
        for waiting, lines in zip(self._lines, files, strict=True):
            waiting += lines
        lengths = np.stack([np.fromiter(map(len, lines), np.int64, len(lines)) for lines in files])
        self._lengths.append(lengths)
        self._size += int(lengths.sum()) + _CHARACTERS_PER_LINE * lengths.size
        if self._size >= _WINDOW_CHARACTERS * len(files):
            self._check_full_windows()

    def findings(self) -> list[Finding]:
        """By system, and then by segment. Call it after the last batch."""
        if self._size:
            self._check(np.hstack(self._lengths), slice(0, None))
        return [each for found in self._found.values() for each in sorted(found.values(), key=lambda it: it.segment)]

    def _check_full_windows(self) -> None:
        lengths, start = np.hstack(self._lengths), 0
        before = np.append(0, (lengths + _CHARACTERS_PER_LINE).sum(axis=0).cumsum())
        while True:
            full = int(before.searchsorted(before[start] + _WINDOW_CHARACTERS * len(lengths)))
            if (stop := max(full, start + 2 * _OVERLAP)) >= len(before):
                break
            self._check(lengths, slice(start, stop))
            start = stop - _OVERLAP
        for waiting in self._lines:
            del waiting[:start]
        self._lengths, self._size = [lengths[:, start:]], int(before[-1] - before[start])
        self._first_segment += start

    def _check(self, lengths: Numbers, part: slice) -> None:
        columns = [Column(*whole)[part] for whole in zip(self._lines, lengths, strict=True)]
        references, outputs = columns[: self._references], columns[self._references :]
        window = Window(references, outputs.pop() if len(outputs) > len(self._found) else None, self._pretokenized)
        for (system, found), output in zip(self._found.items(), outputs, strict=True):
            signs = {kind: check(output, window) for kind, check in _CHECKS.items() if _is_open(kind, found)}
            if window.reference and _is_open(Kind.SHIFTED, found):
                signs |= alignment.misalignment(output, window.reference)
            for kind, sign in signs.items():
                if sign and _is_open(kind, found):
                    found[kind] = Finding(system, kind, self._first_segment + part.start + sign[0], sign[1])


def _is_open(kind: Kind, found: dict[Kind, Finding]) -> bool:
    return found.keys().isdisjoint({kind, *_EXPLAINED_BY.get(kind, ())})

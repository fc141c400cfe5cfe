"""The problems that show in single lines, and count only when many lines near each other have them."""

import re
from collections.abc import Callable

import numpy as np

from mtscore.checks.scripts import SCRIPTS, script_weights
from mtscore.checks.window import Column, Flags, Numbers, Sign, Window

# Evidence is in whole points. A line with the problem gives up to this many, and a line without takes some away.
_LINE = 100
_ALARM = 20 * _LINE
_LEAST_ALARM = 3 * _LINE
_TELLING_LENGTH = 25  # Anybody's translation of a shorter line may equal the reference.
_SAMPLE_STEP = 16
_SAMPLED_FROM = 256

_HAN_OR_KANA = "[\u3041-\u30fa\u4e00-\u9fff]"
_SPACED_WORDS = re.compile(f"{_HAN_OR_KANA}(?: {_HAN_OR_KANA}{{1,4}}){{3}} ")


def _first_run(evidence: Numbers, alarm: int = _ALARM) -> Sign | None:
    """Page's CUSUM: the start of the first stretch whose evidence adds up to `alarm`, or to half of a short file."""
    alarm = min(alarm, max(_LEAST_ALARM, len(evidence) * _LINE // 2))
    total = np.append(0, evidence.cumsum())
    if not (end := int((total - np.minimum.accumulate(total) >= alarm).argmax())):
        return None
    lowest = int(total[:end].argmin())
    return lowest + int((evidence[lowest:] > 0).argmax()), ""


def _first_sampled_run(lines: int, evidence_of: Callable[[slice], Numbers]) -> Sign | None:
    """Read every line only if a sample of them raises the alarm."""
    if lines > _SAMPLED_FROM and not _first_run(evidence_of(slice(None, None, _SAMPLE_STEP)) * _SAMPLE_STEP):
        return None
    return _first_run(evidence_of(slice(None)))


def _many(missing: Flags) -> Sign | None:
    """Ten lines more than one in fifty."""
    return _first_run(np.where(missing, _LINE, -_LINE // 50), _ALARM // 2) if missing.any() else None


def blank_lines(output: Column, window: Window) -> Sign | None:
    """Where there was something to translate."""
    expected = window.reference or window.source
    return _many(output.blank & ~expected.blank if expected else output.blank)


def blank_reference(output: Column, window: Window) -> Sign | None:
    return _many(window.reference.blank & ~output.blank) if window.reference else None


def _same_lines(output: Column, other: Column) -> Flags:
    """But for a space or two at the ends."""
    same: Flags = abs(output.lengths - other.lengths) <= 2
    ours, theirs = output.lines, other.lines
    same[same] = [ours[at].strip() == theirs[at].strip() for at in same.nonzero()[0].tolist()]
    return same


def _copy_evidence(output: Column, other: Column) -> Numbers:
    """It grows where over four lines in five are the same."""
    weights = np.minimum(output.lengths, _TELLING_LENGTH) * (_LINE // _TELLING_LENGTH)
    return np.where(_same_lines(output, other), weights, -4 * weights)


def copy_of_reference(output: Column, window: Window) -> Sign | None:
    return min(filter(None, (_first_copy(output, reference, None) for reference in window.references)), default=None)


def copy_of_source(output: Column, window: Window) -> Sign | None:
    return _first_copy(output, window.source, window.reference) if window.source else None


def _first_copy(output: Column, original: Column, excuse: Column | None) -> Sign | None:
    """A line that equals `excuse` as well, such as a URL, says nothing."""

    def evidence(part: slice) -> Numbers:
        points = _copy_evidence(output[part], original[part])
        return points * ~_same_lines(output[part], excuse[part]) if excuse else points

    return _first_sampled_run(len(output), evidence)


def other_script(output: Column, window: Window) -> Sign | None:
    """A line is in another script if its main one is absent from the reference, or the reference's from it."""
    if not (reference := window.reference):
        return None

    def evidence(part: slice) -> Numbers:
        said, expected = script_weights(output.lines[part]), script_weights(reference.lines[part])
        rows, ours, theirs = np.arange(len(said)), said.argmax(axis=1), expected.argmax(axis=1)
        differs = (said[rows, theirs] == 0) | (expected[rows, ours] == 0)
        points: Numbers = np.where(differs, _LINE, -_LINE) * ((ours > 0) & (theirs > 0))
        return points

    if not (sign := _first_sampled_run(len(output), evidence)):
        return None
    start = slice(sign[0], sign[0] + _ALARM // _LINE)
    ours, theirs = (SCRIPTS[script_weights(each.lines[start]).sum(axis=0).argmax()] for each in (output, reference))
    return sign[0], f"{ours}, not {theirs}" if ours != theirs else ""


def _tokenized_lines(lines: list[str]) -> Flags:
    """A detached full stop, subword marks, or spaces between Chinese or Japanese words."""
    return np.array(
        [
            line.rstrip().endswith((" .", " 。", " ।"))
            or "@@ " in line
            or "▁" in line
            or (line[:1] > "\u3000" and bool(_SPACED_WORDS.search(line)))
            for line in lines
        ],
        bool,
    )


def tokenized(output: Column, window: Window) -> Sign | None:
    """Over one line in three, since questions, headlines and quotations show no sign."""

    def evidence(part: slice) -> Numbers:
        marked = _tokenized_lines(output.lines[part])
        if window.pretokenized and window.reference:
            marked &= ~_tokenized_lines(window.reference.lines[part])
        return np.where(marked, _LINE, -_LINE // 2)

    return _first_sampled_run(len(output), evidence)

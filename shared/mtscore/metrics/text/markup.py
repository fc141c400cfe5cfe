"""The entities, tags and line breaks that mteval and Tercom replace before they tokenize."""

from functools import cache

import numpy as np

from mtscore.jit import inline, kernel, subroutine
from mtscore.jit.bits import ONE, signed
from mtscore.metrics.arrays import Flags, Integers, Symbols
from mtscore.metrics.text.splitter import SPACE
from mtscore.metrics.text.text import Text, Trait

Replacements = tuple[tuple[str, str], ...]
"""Old and new text, applied in this order. No new text is longer than its old."""

_ENTITIES = (("&quot;", '"'), ("&amp;", "&"), ("&lt;", "<"), ("&gt;", ">"))
MTEVAL_MARKUP = (("<skipped>", ""), ("-\n", ""), ("\n", " "), *_ENTITIES)
TERCOM_MARKUP = (("\n-", ""), ("\n", " "), *_ENTITIES)


@inline
def _may_hold(line: Symbols, old: Symbols) -> bool:
    """Whether the first and last characters of `old` stand as far apart somewhere. This loop is vectorised."""
    found, last = False, np.uint64(len(old) - 1)
    for at in range(np.uint64(max(len(line) - len(old) + 1, 0))):
        found |= (line[at] == old[0]) & (line[at + last] == old[last])
    return found


@subroutine
def _replace(line: Symbols, old: Symbols, new: Symbols) -> int:
    """`str.replace`, in place. Returns the line's new length."""
    read = written = np.uint64(0)
    while read < np.uint64(len(line)):
        same = np.uint64(0)
        if line[read] == old[0]:
            while same < min(np.uint64(len(old)), np.uint64(len(line)) - read) and line[read + same] == old[same]:
                same += ONE
        if same == np.uint64(len(old)):
            for point in new:
                line[written], written = point, written + ONE
            read += same
        else:
            line[written], read, written = line[read], read + ONE, written + ONE
    return signed(written)


@kernel
def _copy_replacing(
    points: Symbols,
    bounds: Integers,
    marked: Flags,
    classes: Flags,
    texts: Symbols,
    text_bounds: Integers,
    plain: Symbols,
    plain_bounds: Integers,
) -> None:
    """A marked line first loses its trailing white space. `texts` holds each old text and then its new one."""
    for line in range(len(marked)):
        source, target = points[bounds[line] : bounds[line + 1]], plain[plain_bounds[line] :]
        length = len(source)
        for at in range(length):
            target[at] = source[at]
        if marked[line]:
            while length and classes[target[length - 1]] == SPACE:
                length -= 1
            for old in range(0, len(text_bounds) - 1, 2):
                first, middle, last = text_bounds[old], text_bounds[old + 1], text_bounds[old + 2]
                if _may_hold(target[:length], texts[first:middle]):
                    length = _replace(target[:length], texts[first:middle], texts[middle:last])
        plain_bounds[line + 1] = plain_bounds[line] + length


@cache
def _encoded(replacements: Replacements) -> Text:
    return Text.of([text for pair in replacements for text in pair])


def without_markup(text: Text, replacements: Replacements, classes: Flags) -> Text:
    if not text.has_any(Trait.MARKUP):
        return text
    points, bounds, texts = np.empty_like(text.points), np.zeros_like(text.bounds), _encoded(replacements)
    _copy_replacing(
        text.points, text.bounds, text.has(Trait.MARKUP), classes, texts.points, texts.bounds, points, bounds
    )
    points[bounds[-1] :] = ord(" ")
    return Text(points, bounds)

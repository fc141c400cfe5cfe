"""Which writing system each of some lines is in."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from mtscore.checks.window import Numbers

_SAMPLE_WIDTH = 48
_BLOCKS = {
    "Latin": "0041-005A 0061-007A 00C0-024F 1E00-1EFF",
    "Greek": "0370-03FF 1F00-1FFF",
    "Cyrillic": "0400-052F",
    "Armenian": "0530-058F",
    "Hebrew": "0590-05FF",
    "Arabic": "0600-06FF 0750-077F FB50-FDFF FE70-FEFC",
    "Devanagari": "0900-097F",
    "Bengali": "0980-09FF",
    "Gurmukhi": "0A00-0A7F",
    "Gujarati": "0A80-0AFF",
    "Odia": "0B00-0B7F",
    "Tamil": "0B80-0BFF",
    "Telugu": "0C00-0C7F",
    "Kannada": "0C80-0CFF",
    "Malayalam": "0D00-0D7F",
    "Sinhala": "0D80-0DFF",
    "Thai": "0E00-0E7F",
    "Lao": "0E80-0EFF",
    "Tibetan": "0F00-0FFF",
    "Burmese": "1000-109F",
    "Georgian": "10A0-10FF",
    "Ethiopic": "1200-139F",
    "Inuktitut": "1400-167F",
    "Khmer": "1780-17FF",
    "Korean": "1100-11FF AC00-D7AF",
    "Chinese": "3400-4DBF 4E00-9FFF",
    "Japanese": "3041-30FA FF66-FF9D",
}
SCRIPTS = ["none", *_BLOCKS]
# Latin names must not outweigh the denser text around them, nor kanji the kana that mark a line as Japanese.
_WEIGHTS = np.array([{"none": 0, "Korean": 3, "Chinese": 3, "Japanese": 30}.get(name, 1) for name in SCRIPTS])


@cache
def _script_of_unit() -> NDArray[np.uint8]:
    table = np.zeros(1 << 16, np.uint8)
    for script, blocks in enumerate(_BLOCKS.values(), 1):
        for block in blocks.split():
            table[int(block[:4], 16) : int(block[-4:], 16) + 1] = script
    return table


def script_weights(lines: list[str]) -> Numbers:
    """How much of each of `SCRIPTS` the start of each line has, as (lines, scripts)."""
    points = np.array(lines, f"U{_SAMPLE_WIDTH}").view(np.uint32).reshape(len(lines), -1)
    cells = _script_of_unit().take(points, mode="clip") + np.arange(len(lines))[:, None] * len(SCRIPTS)
    counts = np.bincount(cells.ravel(), minlength=len(lines) * len(SCRIPTS))
    weights: Numbers = counts.reshape(len(lines), -1) * _WEIGHTS
    return weights

"""Which script a corpus is written in, as far as tokenizing cares."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import islice

import numpy as np

from mtscore.errors import InputError
from mtscore.metrics.arrays import Flags
from mtscore.metrics.options import Script

SAMPLE_LINES = 500
"""The script is judged from this many lines that are not blank, at the start of each reference."""
_SAMPLE_WIDTH = 200

_LANGUAGES = {
    Script.CHINESE: "zh zho chi cmn yue wuu lzh",
    Script.JAPANESE: "ja jp jpn",
    Script.UNSPACED: "th tha lo lao km khm my mya bur",
}
_CODE = r"[a-z]{2,3}"
_SUBTAGS = r"(?:_[A-Za-z0-9]+|-[A-Z][a-z]{3}|-[A-Z]{2}|-\d{3})*"
_LANGUAGE_PAIR = re.compile(rf"(?:{_CODE}{_SUBTAGS}-)?({_CODE}){_SUBTAGS}")

_OTHER, _LETTER, _HAN, _KANA, _UNSPACED = range(5)
_BLOCKS = {
    _LETTER: [(0x41, 0x5A), (0x61, 0x7A), (0xC0, 0x1FFF), (0xAC00, 0xD7AF)],
    _HAN: [(0x3400, 0x4DBF), (0x4E00, 0x9FFF)],
    _KANA: [(0x3041, 0x30FA), (0xFF66, 0xFF9D)],
    _UNSPACED: [(0x0E00, 0x0EFF), (0x1000, 0x109F), (0x1780, 0x17FF)],
}
_WITHOUT_SPACES = re.compile(
    f"[{''.join(f'{chr(a)}-{chr(b)}' for kind in (_HAN, _KANA, _UNSPACED) for a, b in _BLOCKS[kind])}]"
)
# A Han character carries about as much as this many letters, so Latin names do not outweigh the text around them.
_LETTERS_PER_HAN = 3


@lru_cache(maxsize=256)
def script_of_language(language: str) -> Script:
    """The script of the target in `en-zh`, `en-zh_TW`, `eng_Latn-tha_Thai` or plain `ja`."""
    pair = _LANGUAGE_PAIR.fullmatch(language.lower() if language.isupper() else language)
    if not pair:
        raise InputError(f"{language!r} is not a language pair. Write it as en-de, or give the target alone.")
    return next((script for script, codes in _LANGUAGES.items() if pair[1] in codes.split()), Script.SPACED)


@cache
def _kinds() -> Flags:
    kinds = np.full(1 << 16, _OTHER, np.uint8)
    for kind, blocks in _BLOCKS.items():
        for first, last in blocks:
            kinds[first : last + 1] = kind
    return kinds


def script_of_references(references: Iterable[Iterable[str]]) -> Script:
    lines = [line[:_SAMPLE_WIDTH] for given in references for line in islice(filter(str.strip, given), SAMPLE_LINES)]
    sample = "".join(lines)
    if not _WITHOUT_SPACES.search(sample):  # Spares one sentence the counting below.
        return Script.SPACED
    units = np.frombuffer(sample.encode("utf-16-le", "surrogatepass"), np.uint16)
    _, letters, han, kana, unspaced = np.bincount(_kinds().take(units), minlength=5).tolist()
    if unspaced > max(letters, han + kana):
        return Script.UNSPACED
    if (han + kana) * _LETTERS_PER_HAN > letters:
        return Script.JAPANESE if kana * 10 > han else Script.CHINESE
    return Script.SPACED

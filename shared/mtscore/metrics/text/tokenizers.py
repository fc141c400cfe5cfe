"""The tokenizers, each but MeCab a table of character classes. All give the tokens that sacreBLEU gives."""

import string
from collections.abc import Iterable
from functools import cache
from importlib.metadata import version

import numpy as np

from mtscore.jit.cache import cached_table
from mtscore.metrics.arrays import Flags
from mtscore.metrics.options import Tokenizer
from mtscore.metrics.text import mecab
from mtscore.metrics.text.markup import MTEVAL_MARKUP, TERCOM_MARKUP, without_markup
from mtscore.metrics.text.splitter import (
    ALONE,
    APOSTROPHE,
    DIGIT,
    HYPHEN,
    LETTER,
    SEPARATOR,
    SPACE,
    WORD_EDGE,
    Rules,
    split,
)
from mtscore.metrics.text.text import CODE_POINTS, SPACES, Text
from mtscore.metrics.text.tokens import Tokens

# sacreBLEU means to list two ranges beyond U+FFFF, but writes them with four-digit escapes. What it really splits
# is U+2001 to U+2A6D, and published scores depend on that.
_CHINESE = (
    "2001-2A6D 2E80-2FDF 2FF0-303F 3100-312F 31A0-31EF 3200-4DB5 4E00-9FBB F900-FA2D FA30-FA6A FA70-FAD9 "
    "FE10-FE1F FE30-FE4F FF00-FFEF"
)
_TERCOM_ASIAN = (
    "2E80-2EFF 3001-3002 3008-3011 3014-301F 30FB 31C0-31EF 3200-4DBF 4E00-9FFF F900-FAFF FE30-FE4F "
    "FF01-FF02 FF08-FF09 FF0C FF0E FF1A-FF1B FF1F FF61-FF65"
)
_WESTERN = {**dict.fromkeys(string.punctuation, ALONE), ".": SEPARATOR, ",": SEPARATOR, "-": HYPHEN, "'": LETTER}
_WESTERN |= dict.fromkeys(string.digits, DIGIT)


def _classes(special: dict[str, int], alone: Iterable[str] = (), rest: int = LETTER) -> Flags:
    classes = np.full(CODE_POINTS, rest, np.uint8)
    for span in alone:
        classes[int(span[:4], 16) : int(span[-4:], 16) + 1] = ALONE
    classes[[*map(ord, special)]] = list(special.values())
    classes[SPACES] = SPACE
    return classes


def _international_classes() -> Flags:
    import regex  # Its Unicode tables are newer than Python's, and are the ones that sacreBLEU uses.

    everything = "".join(map(chr, range(CODE_POINTS)))
    categories = {r"\p{N}": DIGIT, r"\p{P}": SEPARATOR, r"\p{S}": ALONE}
    return _classes({found: kind for name, kind in categories.items() for found in regex.findall(name, everything)})


@cache
def _rules(name: str) -> Rules:
    match name:
        case Tokenizer.MTEVAL:
            return Rules(_classes(_WESTERN))
        case Tokenizer.INTERNATIONAL:
            return Rules(cached_table(f"intl-{version('regex')}", _international_classes), padded=False)
        case Tokenizer.CHINESE:
            return Rules(_classes(_WESTERN, _CHINESE.split()), padded=False, trim_start=True)
        case Tokenizer.CHARACTER:
            return Rules(_classes({}, rest=ALONE))
        case Tokenizer.NONE:
            return Rules(_classes({}))
        case "tercom":
            return Rules(_classes(_WESTERN | {"'": APOSTROPHE}, _TERCOM_ASIAN.split()))
        case _:
            return Rules(_classes(dict.fromkeys(string.punctuation, WORD_EDGE)))


def tokenize(text: Text, tokenizer: Tokenizer) -> Tokens:
    if tokenizer in mecab.ANALYZERS:
        return split(Text.of(mecab.spaced_words(tokenizer, text.lines())), _rules(Tokenizer.NONE))
    rules = _rules(tokenizer)
    return split(without_markup(text, MTEVAL_MARKUP, rules.classes) if tokenizer is Tokenizer.MTEVAL else text, rules)


def tercom_asian_tokens(text: Text) -> Tokens:
    """TER's tokens with `normalized` and `asian_support`."""
    rules = _rules("tercom")
    return split(without_markup(text, TERCOM_MARKUP, rules.classes), rules)


def chrf_words(text: Text) -> Tokens:
    """The words of chrF++: split at white space, with one punctuation mark cut from the end or else the start."""
    return split(text, _rules("chrf++"))

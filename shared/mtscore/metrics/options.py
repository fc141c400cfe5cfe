"""The settings that can change a score. A signature shows those that its metric depends on."""

import math
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, TypeVar

from mtscore.errors import InputError, unknown_name
from mtscore.metrics.text import mecab

Choice = TypeVar("Choice", bound=StrEnum)


class Tokenizer(StrEnum):
    MTEVAL = "13a"
    INTERNATIONAL = "intl"
    CHINESE = "zh"
    CHARACTER = "char"
    NONE = "none"
    JAPANESE_MECAB = "ja-mecab"
    KOREAN_MECAB = "ko-mecab"


class Script(StrEnum):
    SPACED = "spaced"
    CHINESE = "chinese"
    JAPANESE = "japanese"
    UNSPACED = "unspaced"  # Thai, Lao, Khmer and Burmese


class Normalization(StrEnum):
    NFC = "nfc"
    NONE = "none"


class Smoothing(StrEnum):
    EXP = "exp"
    NONE = "none"
    FLOOR = "floor"
    ADD_K = "add-k"


# MeCab is never a default, or the same command would give other scores where an extra is installed.
_DEFAULT_TOKENIZER = {Script.SPACED: Tokenizer.MTEVAL, Script.CHINESE: Tokenizer.CHINESE}
_DEFAULT_SMOOTH_VALUE = {Smoothing.FLOOR: 0.1, Smoothing.ADD_K: 1.0}


def _one_of(choices: type[Choice], value: str) -> Choice:
    try:
        return choices(value)
    except ValueError:
        raise InputError(unknown_name(choices.__name__.lower(), str(value), choices)) from None


@dataclass(frozen=True)
class Options:
    script: Script
    tokenize: Tokenizer
    lowercase: bool
    normalize: Normalization
    smooth: Smoothing
    smooth_value: float
    single_order: bool
    """Whether `bleu1` to `bleu4` use their own order alone, in place of all orders up to it."""

    @classmethod
    def choose(
        cls,
        script: str = Script.SPACED,
        tokenize: str | None = None,
        lowercase: bool = False,
        normalize: str = Normalization.NFC,
        smooth: str = Smoothing.EXP,
        smooth_value: float | None = None,
        single_order: bool = False,
    ) -> "Options":
        """Check what a user asked for, and fill in the defaults that follow from it."""
        script, smooth = Script(script), _one_of(Smoothing, smooth)
        if smooth_value is None:
            smooth_value = _DEFAULT_SMOOTH_VALUE.get(smooth, 0.0)
        elif smooth_value and smooth not in _DEFAULT_SMOOTH_VALUE:
            raise InputError(f"Smoothing {smooth} takes no value. Choose floor or add-k, or leave the value out.")
        if not 0 <= smooth_value < math.inf:
            raise InputError(f"The smoothing value must be a number from 0 up, not {smooth_value}.")
        tokenizer = _one_of(Tokenizer, tokenize or _DEFAULT_TOKENIZER.get(script, Tokenizer.CHARACTER))
        normalization = _one_of(Normalization, normalize)
        return cls(script, tokenizer, bool(lowercase), normalization, smooth, float(smooth_value), bool(single_order))

    def common_signature(self) -> dict[str, Any]:
        return {"case": "lc" if self.lowercase else "mixed", "norm": self.normalize}

    def word_signature(self) -> dict[str, Any]:
        name = mecab.versioned_name(self.tokenize) if self.tokenize in mecab.ANALYZERS else self.tokenize
        return {"tok": name, **self.common_signature()}

"""TER: the fewest edits and shifts to any reference, over the mean reference length. It always ignores case."""

from typing import Any

import numpy as np

from mtscore.metrics.arrays import Floats, Integers, Sequences
from mtscore.metrics.batch import Batch
from mtscore.metrics.kernels.shifts import edits_with_shifts
from mtscore.metrics.metric import FIXED_POINT, Metric, Statistic, percentage, to_fixed_point
from mtscore.metrics.options import Options, Script, Tokenizer
from mtscore.metrics.text.text import Text
from mtscore.metrics.text.tokenizers import tercom_asian_tokens, tokenize
from mtscore.metrics.text.tokens import Tokens

_TOKENS = {Script.SPACED: "tercom", Script.CHINESE: "asian", Script.JAPANESE: "asian", Script.UNSPACED: "char"}


def _asian_words(batch: Batch) -> Sequences:
    """sacreBLEU normalises a reference twice and a hypothesis once, and the second pass can split more."""
    once = tercom_asian_tokens(batch.text.lowered).joined()
    twice = tercom_asian_tokens(once).joined()
    whole = {False: (str(once), once.bounds.tolist()), True: (str(twice), twice.bounds.tolist())}
    is_reference = np.zeros(len(once.bounds) - 1, bool)
    is_reference[batch.given_references] = True
    versions = map(whole.__getitem__, is_reference.tolist())
    lines = [text[bounds[line] : bounds[line + 1]] for line, (text, bounds) in enumerate(versions)]
    return tokenize(Text.of(lines), Tokenizer.NONE).numbered()


def _spaced_tokens(text: Text) -> Tokens:
    return tokenize(text.lowered, Tokenizer.NONE)


def ter_words(batch: Batch) -> Sequences:
    match _TOKENS[batch.options.script]:
        case "asian":
            return _asian_words(batch)
        case "char":
            return batch.text.lowered.characters(inner_spaces=False)
        case _:
            return batch.words_by(_spaced_tokens)


def _measure(batch: Batch) -> Integers:
    """The fields are the edits, and the mean reference length in fixed point."""
    words = ter_words(batch)
    statistics = np.empty((*batch.hypotheses.shape, 2), np.int64)
    statistics[:, :, 0] = batch.by_reference(edits_with_shifts(words, batch.pairs)).min(axis=2)
    statistics[:, :, 1] = to_fixed_point(batch.mean_reference_length(words))
    return statistics


def _rate(rows: Floats, _options: Options) -> Floats:
    return percentage(rows[:, 0], rows[:, 1] / FIXED_POINT)


def _settings(options: Options) -> dict[str, Any]:
    return {"tok": _TOKENS[options.script], **options.common_signature(), "case": "lc"}


TER = Metric("ter", Statistic("ter", _measure), _rate, _settings, higher_is_better=False)

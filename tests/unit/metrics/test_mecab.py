import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.metrics import BLEU

import mtscore
from mtscore.metrics.options import Tokenizer
from mtscore.metrics.text.text import Text
from mtscore.metrics.text.tokenizers import tokenize
from tests import oracles

# Written for this test: an output, and then two references.
TEXTS = {
    "ja-mecab": [
        ["船は朝9時に港を出ました。", "私たちはＮＨＫのニュースを見た。", "", "\u3000東京都に　住んでいます &amp; OK "],
        ["船は午前9時に出港しました。", "私たちはNHKでニュースを見ました。", "はい。", "東京都に住んでいます。ok"],
        ["その船は朝九時に港を出た。", "われわれはＮＨＫのニュースを見た。", "ええ", "住まいは東京です。"],
    ],
    "ko-mecab": [
        ["배는 아침 9시에 항구를 떠났습니다.", "우리는 KBS 뉴스를 보았다.", "", " 서울에  살고 있습니다 &amp; OK "],
        ["배는 오전 9시에 출항했습니다.", "우리는 KBS에서 뉴스를 보았습니다.", "네.", "서울에 살고 있습니다. ok"],
        ["그 배는 아침 아홉 시에 항구를 떠났다.", "저희는 kbs 뉴스를 봤다.", "예", "사는 곳은 서울입니다."],
    ],
}
PIECES = sorted({line[at : at + 3] for files in TEXTS.values() for line in files[0] for at in range(len(line))})
lines = st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=12).map("".join)
each_tokenizer = pytest.mark.parametrize("name", TEXTS)


@each_tokenizer
@given(st.lists(lines, min_size=1, max_size=4))
def test_tokens_are_sacrebleus(name, given_lines):
    found = tokenize(Text.of(given_lines), Tokenizer(name)).joined().lines()
    assert [line.split() for line in found] == [*map(oracles.sacrebleu_tokenizer(name), given_lines)]


@each_tokenizer
def test_scores_and_the_signature_are_sacrebleus(name):
    said, *expected = TEXTS[name]
    for lowercase in (False, True):
        oracles.check_bleu(said, expected, name, lowercase)
    oracles.check_error_rates(said, expected, name)
    oracles.check_nist(said, expected, name)
    signature = mtscore.score(said, expected, "bleu", tokenize=name).signatures["bleu"]
    assert f"|tok:{BLEU(tokenize=name).tokenizer_signature}|" in signature


@each_tokenizer
def test_the_default_is_the_same_with_the_extra_installed(name):
    said, *expected = TEXTS[name]
    for language in (None, f"en-{name[:2]}"):
        signature = mtscore.score(said, expected, "bleu", language=language).signatures["bleu"]
        assert f"|tok:{'char' if name == 'ja-mecab' else '13a'}|" in signature


def test_a_missing_extra_is_named_with_its_own_packages(monkeypatch):
    monkeypatch.setitem(sys.modules, "ipadic", None)
    advice = r"needs the package ipadic, from mtscore's extra 'ja-mecab'.* pip install 'ipadic>=1' 'mecab-python3>="
    with ThreadPoolExecutor(1) as new_thread, pytest.raises(mtscore.InputError, match=advice):
        new_thread.submit(mtscore.score, ["船"], ["船"], "bleu", tokenize="ja-mecab").result()


def test_a_segment_that_mecab_gives_up_on_is_refused():
    with pytest.raises(mtscore.InputError, match="too long for ja-mecab"):
        mtscore.score(["Ω1" * 100_000], ["船"], "bleu", tokenize="ja-mecab")

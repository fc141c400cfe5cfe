import sys
import unicodedata

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sacrebleu.metrics import CHRF
from sacrebleu.tokenizers.tokenizer_ter import TercomTokenizer

import mtscore
from mtscore.metrics.options import Script, Tokenizer
from mtscore.metrics.text import tokens as numbering
from mtscore.metrics.text import vocabulary
from mtscore.metrics.text.mecab import ANALYZERS
from mtscore.metrics.text.script import script_of_language, script_of_references
from mtscore.metrics.text.text import Text
from mtscore.metrics.text.tokenizers import chrf_words, tercom_asian_tokens, tokenize
from tests.oracles import sacrebleu_tokenizer
from tests.strategies import lines

past_64 = st.builds(lambda length, line: "w" * length + line, st.sampled_from([50, 62, 63, 64, 127]), lines)
several_lines = st.lists(lines | past_64, min_size=1, max_size=6)
EVERY_CHARACTER = [chr(point) for point in range(sys.maxunicode + 1)]


def token_lists(tokens):
    return [line.split() for line in tokens.joined().lines()]


def tercom(line):
    return TercomTokenizer(normalized=True, asian_support=True)(line.rstrip()).split()


@pytest.mark.parametrize("name", [name for name in Tokenizer if name not in ANALYZERS])
@settings(max_examples=300)
@given(several_lines)
def test_tokens_are_sacrebleus(name, given_lines):
    assert token_lists(tokenize(Text.of(given_lines), name)) == [*map(sacrebleu_tokenizer(name), given_lines)]


markup = st.sampled_from(["&", "amp;", "&amp;", "lt;", "quot;", "<skip", "ped>", "<skipped>", "-", "\n", " ", "a"])


@given(st.lists(st.lists(markup, max_size=8).map("".join), min_size=1, max_size=4))
def test_markup_that_only_an_earlier_replacement_completes(given_lines):
    text = Text.of(given_lines)
    assert token_lists(tokenize(text, Tokenizer.MTEVAL)) == [*map(sacrebleu_tokenizer("13a"), given_lines)]
    assert token_lists(tercom_asian_tokens(text)) == [*map(tercom, given_lines)]


@settings(max_examples=300)
@given(several_lines)
def test_ter_and_chrf_words_are_sacrebleus(given_lines):
    text = Text.of(given_lines)
    assert token_lists(tercom_asian_tokens(text.lowered)) == [*map(tercom, given_lines)]
    assert token_lists(chrf_words(text)) == [*map(CHRF()._remove_punctuation, given_lines)]


@pytest.mark.parametrize("name", [Tokenizer.MTEVAL, Tokenizer.INTERNATIONAL, Tokenizer.CHINESE, "tercom"])
def test_every_character_has_sacrebleus_class(name):
    assigned = EVERY_CHARACTER[:0x30000]
    given_lines = ["".join(f"a{c}1.{c} " for c in assigned[at : at + 512]) for at in range(0, len(assigned), 512)]
    if name == "tercom":
        found, oracle = tercom_asian_tokens(Text.of(given_lines).lowered), tercom
    else:
        found, oracle = tokenize(Text.of(given_lines), name), sacrebleu_tokenizer(name)
    assert token_lists(found) == [*map(oracle, given_lines)]


@given(several_lines)
def test_lowercase_and_nfc_are_pythons(given_lines):
    assert Text.of(given_lines).lowered.lines() == [line.lower() for line in given_lines]
    text, changed = Text.of(given_lines).composed()
    assert text.lines() == [unicodedata.normalize("NFC", line) for line in given_lines]
    assert changed == [at for at, line in enumerate(given_lines) if not unicodedata.is_normalized("NFC", line)]


def test_no_character_escapes_nfc_or_lowercasing():
    characters = EVERY_CHARACTER[:0x30000]
    assert Text.of(characters).lowered.lines() == [character.lower() for character in characters]
    for form in (characters, [unicodedata.normalize("NFD", character) for character in characters]):
        assert Text.of(form).composed()[0].lines() == [unicodedata.normalize("NFC", line) for line in form]


@pytest.mark.parametrize("factor", [numbering.HASH_FACTOR, np.uint64(0)], ids=["hashed", "all hashes equal"])
@given(st.lists(st.tuples(st.sampled_from([0, 14, 15, 16, 31, 32, 40]), st.text("ab\0", min_size=1, max_size=3))))
def test_tokens_share_a_number_only_if_they_share_their_text(factor, shapes):
    words = ["x" * length + ending for length, ending in shapes]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(numbering, "HASH_FACTOR", factor)
        numbered = tokenize(Text.of([" ".join(words)]), Tokenizer.NONE).numbered()
    assert numbered.symbols[: len(words)].tolist() == [words.index(word) for word in words]


@pytest.mark.parametrize("factor", [numbering.HASH_FACTOR, np.uint64(0)], ids=["hashed", "all hashes equal"])
def test_a_vocabulary_keeps_its_numbers_as_it_grows(monkeypatch, factor):
    monkeypatch.setattr(vocabulary, "HASH_FACTOR", factor)
    known, expected = vocabulary.Vocabulary(), {}

    def numbers(words, adding):
        tokens = tokenize(Text.of([" ".join(words)]), Tokenizer.NONE)
        return known.number(tokens, adding=adding).symbols[: len(words)].tolist()

    for words in (["a", "b", "a"], ["x" * 50_000, "b"], [f"{'w' * (n % 40)}{n % 700}" for n in range(2000)]):
        assert numbers(words, adding=True) == [expected.setdefault(word, len(expected)) for word in words]
    assert numbers([*expected, "new", "other"], adding=False) == [*expected.values(), *[numbering.EMPTY_SLOT] * 2]
    assert len(known) == len(expected)


@given(st.lists(st.tuples(*[st.text(st.characters(exclude_characters="\n"), max_size=5)] * 3), min_size=1))
def test_joined_files_give_their_lines_segment_by_segment(segments):
    joined = "".join(f"{line}\n" for lines in zip(*segments, strict=True) for line in lines)
    assert Text.of_files(joined, 3).lines() == [line for segment in segments for line in segment]


@pytest.mark.parametrize(
    ("reference", "script"),
    [
        ("The ferry to 青岛 leaves at nine.", Script.SPACED),
        ("Паром уходит в девять.", Script.SPACED),
        ("배는 아홉 시에 떠납니다.", Script.SPACED),
        ("我用iPhone订了去青岛的船票。", Script.CHINESE),
        ("船は九時に出ます。", Script.JAPANESE),
        ("เรือออกตอนเก้าโมง", Script.UNSPACED),
        ("12:30", Script.SPACED),
    ],
)
def test_the_script_is_read_from_the_references(reference, script):
    assert script_of_references([[""] * 2000 + [reference]]) is script


@pytest.mark.parametrize(
    ("language", "script"),
    [("en-zh", "chinese"), ("zh-en", "spaced"), ("zh-TW", "chinese"), ("en-zh_CN", "chinese"), ("EN-JA", "japanese"),
     ("en-US-zh-Hans", "chinese"), ("eng_Latn-tha_Thai", "unspaced"), ("km", "unspaced")],
)  # fmt: skip
def test_the_script_follows_the_target_language(language, script):
    assert script_of_language(language) == script


def test_a_language_name_is_refused():
    with pytest.raises(mtscore.InputError, match="en-de"):
        script_of_language("English to German")

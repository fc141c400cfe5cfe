import random

import jiwer
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk.translate.nist_score import corpus_nist
from sacrebleu.metrics import BLEU, CHRF, TER

import mtscore
from mtscore.metrics.options import Smoothing, Tokenizer
from mtscore.metrics.text.mecab import ANALYZERS
from tests import definitions, oracles
from tests.oracles import close_to, read_lines
from tests.strategies import edited, long_corpora, unicode_corpora

corpora = unicode_corpora() | long_corpora()
tokenizers = st.sampled_from([str(name) for name in Tokenizer if name not in ANALYZERS])


@settings(max_examples=200)
@given(corpora, tokenizers, st.booleans(), st.sampled_from([str(name) for name in Smoothing]))
def test_bleu(corpus, tokenize, lowercase, smooth):
    oracles.check_bleu(*corpus, tokenize, lowercase, smooth)


@settings(max_examples=200)
@given(corpora)
def test_chrf(corpus):
    oracles.check_chrf(*corpus)


@given(corpora, st.sampled_from(["13a", "intl", "zh", "none"]))
def test_error_rates(corpus, tokenize):
    oracles.check_error_rates(*corpus, tokenize)


@settings(max_examples=200)
@given(corpora, tokenizers)
def test_nist(corpus, tokenize):
    oracles.check_nist(*corpus, tokenize)


@settings(max_examples=200)
@given(unicode_corpora(), st.sampled_from(["en", "zh"]))
def test_ter_on_any_text(corpus, language):
    oracles.check_ter(*corpus, language)


@settings(max_examples=30)
@given(long_corpora(lengths=(12, 26, 40, 63, 65, 129), references=2))
def test_ter_past_the_beam(corpus):
    oracles.check_ter(*corpus)


@settings(max_examples=150)
@given(st.integers(0, 1 << 32), st.integers(1, 5), st.sampled_from([24, 49, 50, 51, 52, 64, 79, 130]), st.booleans())
def test_ter_on_very_unequal_lengths(seed, short, ratio, swapped):
    chance = random.Random(seed)
    vocabulary = [f"w{number}" for number in range(chance.choice([3, 30, 100]))]
    texts = [[" ".join(chance.choices(vocabulary, k=k))] for k in (short, short * ratio + chance.randint(0, short))]
    oracles.check_ter(texts[swapped], [texts[not swapped]])


def test_ter_counts_characters_in_thai():
    hypothesis, reference = "เรือออกตอนเก้าโมง OK", "ตอนแปดโมงเรือออก ok"
    expected = TER().sentence_score(" ".join(hypothesis), [" ".join(reference)]).score
    assert mtscore.score([hypothesis], [reference], "ter").corpus["ter"] == close_to(expected)


@pytest.mark.parametrize("words", [2, 300])
def test_transcripts_of_thousands_of_words(words):
    chance, vocabulary = random.Random(words), [f"w{number}" for number in range(words)]
    base = chance.choices(vocabulary, k=3000)
    hypothesis, *references = ([" ".join(edited(base, vocabulary, chance))] for _ in range(3))
    oracles.check_bleu(hypothesis, references)
    oracles.check_chrf(hypothesis, references)
    oracles.check_nist(hypothesis, references)
    assert oracles.ours("wer", hypothesis, references[:1])[0] == close_to(100 * jiwer.wer(references[0], hypothesis))


@pytest.mark.parametrize("seed", range(40))
def test_cer_when_the_best_path_strays_far_from_the_diagonal(seed):
    chance = random.Random(seed)
    start, middle, end = (
        "".join(chance.choices("abcdefgh", k=chance.randint(*k))) for k in [(100, 500), (950, 1400), (100, 500)]
    )
    texts = [start + middle], [middle + end]
    hypothesis, reference = texts[seed % 2], texts[1 - seed % 2]
    assert oracles.ours("cer", hypothesis, [reference])[0] == close_to(100 * jiwer.cer(reference, hypothesis))


@pytest.mark.parametrize("seed", range(6))
def test_wer_of_many_segments_of_unlike_lengths(seed):
    """They share the lanes of a vector, and lie on both sides of the lengths at which the method changes."""
    chance = random.Random(seed)
    vocabulary = [f"w{number}" for number in range([2, 40, 3000][seed % 3])]
    lengths = [1, 63, 64, 65, 66, 127, 128, 129, 200, 1023, 1024, 1025, 1100]
    bases = [chance.choices(vocabulary, k=chance.choice(lengths)) for _ in range(60 + seed)]
    references = [" ".join(words) for words in bases]
    hypotheses = [" ".join(edited(chance.choice([words, *bases[:1]]), [*vocabulary, "new"], chance)) for words in bases]
    expected = close_to([100 * jiwer.wer(*pair) for pair in zip(references, hypotheses, strict=True)])
    assert mtscore.score(hypotheses, references, "wer").segments["wer"].tolist() == expected
    assert mtscore.Scorer(references, "wer").score(hypotheses).segments["wer"].tolist() == expected


@given(corpora)
def test_precision_recall_and_f1_use_the_reference_with_the_highest_f(corpus):
    hypotheses, references = corpus
    result = mtscore.score(*corpus, "precision,recall,f1", tokenize="none", normalize="none")
    for at, alternatives in enumerate(oracles.by_segment(references)):
        said = hypotheses[at].split()
        counts = [(definitions.shared_words(said, text.split()), len(text.split())) for text in alternatives]
        shared, length = max(counts, key=lambda count: (count[0] / max(len(said) + count[1], 1), count[1]))
        expected = [100 * shared / max(whole, 0.1) for whole in (len(said), length, (len(said) + length) / 2)]
        assert [values[at] for values in result.segments.values()] == close_to(expected)


@given(long_corpora(), st.integers(1, 4))
def test_bleu_by_order_is_unsmoothed(corpus, order):
    peer = BLEU(smooth_method="none", max_ngram_order=order)
    expected = peer.corpus_score(corpus[0], [[text] for text in oracles.by_segment(corpus[1])[0]])
    assert oracles.ours(f"bleu{order}", *corpus)[0] == close_to(expected.score)
    alone = oracles.ours(f"bleu{order}", *corpus, single_order=True)[0]
    assert alone == close_to(expected.bp * expected.precisions[order - 1])


@given(unicode_corpora())
def test_consensus_is_the_mean_chrf_against_the_other_systems(corpus):
    outputs = [corpus[0], *corpus[1]]
    results = mtscore.score_systems(dict(enumerate(outputs)), metrics="consensus", normalize="none")
    for judged, result in results.items():
        others = outputs[:judged] + outputs[judged + 1 :]
        expected = [
            sum(CHRF().sentence_score(text, [other[at]]).score for other in others) / len(others)
            for at, text in enumerate(outputs[judged])
        ]
        assert result.segments["consensus"].tolist() == close_to(expected)
        assert result.corpus["consensus"] == close_to(sum(expected) / len(expected))


@pytest.mark.parametrize(
    ("name", "system", "language", "step", "ter_step"),
    [
        ("wmt22-en-de", "Online-B", "de", 2, 4),
        ("wmt22-de-en", "LT22", "en", 2, 4),
        ("wmt22-en-ru", "PROMT", "ru", 2, 4),
        ("wmt22-en-zh", "DLUT", "zh", 4, 40),
        ("wmt24-en-cs", "Gemini-1.5-Pro", "cs", 3, 15),
        ("wmt24-en-zh", "IKUN", "zh", 6, 60),
    ],
)
def test_real_sentences_and_paragraphs(data, name, system, language, step, ter_step):
    hypotheses = read_lines(data / name / "systems" / f"{system}.txt")
    references = [read_lines(path) for path in sorted((data / name).glob("reference*.txt"))]
    sample = hypotheses[::step], [lines[::step] for lines in references]
    tokenize = "zh" if language == "zh" else "13a"
    oracles.check_bleu(*sample, tokenize)
    oracles.check_bleu(*sample, "intl", lowercase=True)
    oracles.check_chrf(*sample)
    oracles.check_error_rates(*sample, tokenize)
    oracles.check_nist(*sample, tokenize)
    oracles.check_ter(hypotheses[::ter_step], [lines[::ter_step] for lines in references], language)


def test_jiwer_and_nltk_as_their_users_call_them(data):
    hypotheses = read_lines(data / "ted-en-de/systems/Nemo.txt")
    references = read_lines(data / "ted-en-de/reference.txt")
    found = mtscore.score(hypotheses, references, "wer,cer,nist", tokenize="none", normalize="none").corpus
    assert found["wer"] == close_to(100 * jiwer.wer(references, hypotheses))
    assert found["cer"] == close_to(100 * jiwer.cer(references, hypotheses))
    assert found["nist"] == close_to(corpus_nist([[r.split()] for r in references], [h.split() for h in hypotheses]))

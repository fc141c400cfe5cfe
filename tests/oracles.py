"""Checks of `mtscore.score` against sacreBLEU, jiwer and the plain definitions, segment by segment."""

from functools import cache

import jiwer
import pytest
from sacrebleu.metrics import BLEU, CHRF, TER

import mtscore
from tests import definitions


def read_lines(path):
    return path.read_bytes().decode().removesuffix("\n").split("\n")


def close_to(expected):
    return pytest.approx(expected, abs=1e-9, rel=0)


@cache
def sacrebleu_tokenizer(name):
    tokenizer = BLEU(tokenize=name).tokenizer
    return lambda line: tokenizer(line.rstrip()).split()


def by_segment(references):
    return [definitions.present(alternatives) for alternatives in zip(*references, strict=True)]


def ours(metric, hypotheses, references, **options):
    by_name = dict(enumerate(references))  # Random text in a square can look transposed.
    result = mtscore.score(hypotheses, by_name, [metric], normalize="none", **{"language": "en", **options})
    return result.corpus[metric], result.segments[metric].tolist()


def sacrebleu_scores(metric, hypotheses, references, segment_metric=None):
    statistics = [
        metric._extract_corpus_statistics([hypothesis], [[text] for text in alternatives])[0]
        for hypothesis, alternatives in zip(hypotheses, by_segment(references), strict=True)
    ]
    corpus = metric._aggregate_and_compute([list(row) for row in statistics]).score
    return corpus, [(segment_metric or metric)._compute_score_from_stats(row).score for row in statistics]


def assert_same(found, expected):
    assert found[1] == close_to(expected[1])
    assert found[0] == close_to(expected[0])


def check_bleu(hypotheses, references, tokenize="13a", lowercase=False, smooth="exp"):
    settings = {"tokenize": tokenize, "lowercase": lowercase, "smooth_method": smooth, "force": True}
    expected = sacrebleu_scores(BLEU(**settings), hypotheses, references, BLEU(**settings, effective_order=True))
    assert_same(ours("bleu", hypotheses, references, tokenize=tokenize, lowercase=lowercase, smooth=smooth), expected)


def check_chrf(hypotheses, references):
    for name, word_order in (("chrf", 0), ("chrf++", 2)):
        expected = sacrebleu_scores(CHRF(word_order=word_order), hypotheses, references)
        assert_same(ours(name, hypotheses, references), expected)


def check_ter(hypotheses, references, language="en"):
    asian = language in ("zh", "ja")
    expected = sacrebleu_scores(TER(normalized=asian, asian_support=asian), hypotheses, references)
    assert_same(ours("ter", hypotheses, references, language=language), expected)


def jiwer_edits(hypothesis, reference):
    if not hypothesis or not reference:
        return len(hypothesis) + len(reference)
    said, expected = (
        " ".join(token.encode("utf-32", "surrogatepass").hex() for token in tokens)
        for tokens in (hypothesis, reference)
    )
    counts = jiwer.process_words(expected, said)
    return counts.substitutions + counts.deletions + counts.insertions


def check_error_rates(hypotheses, references, tokenize="13a"):
    words = sacrebleu_tokenizer(tokenize)
    for name, edits, split in (
        ("wer", jiwer_edits, words),
        ("cer", jiwer_edits, str.strip),
        ("per", definitions.per_edits, words),
        ("cder", definitions.cder_edits, words),
    ):
        counts = [
            definitions.nearest(edits, split(hypothesis), [split(text) for text in alternatives])
            for hypothesis, alternatives in zip(hypotheses, by_segment(references), strict=True)
        ]
        expected = definitions.rate(*map(sum, zip(*counts, strict=True))), [definitions.rate(*row) for row in counts]
        assert_same(ours(name, hypotheses, references, tokenize=tokenize), expected)


def check_nist(hypotheses, references, tokenize="13a"):
    words = sacrebleu_tokenizer(tokenize)
    tokenized = [[words(text) for text in alternatives] for alternatives in by_segment(references)]
    expected = definitions.nist([words(text) for text in hypotheses], tokenized)
    assert_same(ours("nist", hypotheses, references, tokenize=tokenize), expected)

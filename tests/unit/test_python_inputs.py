"""What the Python functions take and give, beyond lists and dictionaries."""

import pickle
from itertools import zip_longest

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mtscore
from mtscore.metrics import held_corpus
from mtscore.metrics.registry import METRICS
from mtscore.metrics.text import vocabulary
from tests.corpora import ALL_METRICS, Corpus
from tests.faulty_outputs import read_set
from tests.strategies import long_corpora, unicode_corpora

SAID = ["The boat left early.", "We took the train, then a bus.", "NA"]
FIRST = ["The boat left late.", "We took a bus, then the train.", "NA"]
SECOND = ["The boat had left early.", "We took the train and a bus.", ""]
WITH_REFERENCES = ALL_METRICS.removesuffix(",consensus")
COLUMNS = [np.array, lambda lines: np.array(lines, object), pd.Series, pl.Series, iter, tuple]
COLUMNS += [lambda lines: pd.Series(lines, dtype="category"), lambda lines: pl.Series(lines, dtype=pl.Categorical)]


def assert_same(found, expected):
    assert (found.corpus, found.signatures) == (expected.corpus, expected.signatures)
    np.testing.assert_equal(found.segments, expected.segments)


@pytest.mark.parametrize("column", COLUMNS)
def test_any_column_scores_as_a_list_does(column):
    assert_same(mtscore.score(column(SAID), column(FIRST)), mtscore.score(SAID, FIRST))
    assert_same(mtscore.score(column(SAID), [column(FIRST), column(SECOND)]), mtscore.score(SAID, [FIRST, SECOND]))


@pytest.mark.parametrize("table", [dict, pd.DataFrame, pl.DataFrame])
def test_a_table_gives_systems_or_references_by_column(table):
    found = mtscore.score_systems(table({"old": SAID, "new": SECOND}), table({"a": FIRST, "b": SECOND}))
    assert list(found) == ["old", "new"]
    assert_same(found["old"], mtscore.score(SAID, np.array([FIRST, SECOND])))


@pytest.mark.parametrize("column", [list, pd.Series, pl.Series, lambda lines: pd.Series(lines, dtype="string")])
@pytest.mark.parametrize("at", [0, 2])
def test_a_null_is_refused_with_its_place(column, at):
    gapped = column([None if index == at else line for index, line in enumerate(FIRST)])
    for call, name in (
        (lambda: mtscore.score(gapped, FIRST), "hypotheses"),
        (lambda: mtscore.score(SAID, gapped), "references"),
        (lambda: mtscore.score(SAID, [FIRST, gapped], language="de"), r"references\[1\]"),
        (lambda: mtscore.Scorer(gapped), "references"),
        (lambda: mtscore.Scorer(FIRST).score(gapped), "hypotheses"),
    ):
        with pytest.raises(mtscore.InputError, match=rf"{name}\[{at}\] is missing"):
            call()


@pytest.mark.parametrize(
    ("hypotheses", "references", "message"),
    [
        (SAID, list(zip(FIRST, SECOND, strict=True)), "not one per segment"),
        (SAID, pl.Series([[line] for line in FIRST]), "not one per segment"),
        (SAID, np.array([FIRST, SECOND]).T, "not one per segment"),
        (SAID[:2], [[FIRST[0], SECOND[0]], [FIRST[1]]], "not one per segment"),
        (SAID[:1], [[FIRST[0], SECOND[0]]], "not one per segment"),
        (SAID[:2], [[FIRST[0], SECOND[0]], [FIRST[1], SECOND[1]]], "each list reads like the references of one"),
        (SAID, [FIRST, SECOND[:2]], r"references\[1\] has 2 segments but references\[0\] has 3"),
        ([line.split() for line in SAID], FIRST, r"hypotheses\[0\] is list"),
        (set(SAID), FIRST, "must be a list"),
        (pd.DataFrame({"a": SAID}), FIRST, "not DataFrame"),
        (pd.Series(SAID).sort_values(), pd.Series(FIRST), "same pandas index in different orders"),
    ],
)
def test_what_might_be_misread_is_refused(hypotheses, references, message):
    with pytest.raises(mtscore.InputError, match=message):
        mtscore.score(hypotheses, references)
    if not isinstance(references, pd.Series):
        with pytest.raises(mtscore.InputError, match=message):
            mtscore.Scorer(references).score(hypotheses)


@pytest.mark.parametrize("name", ["wmt22-en-de", "wmt22-en-zh"])
def test_real_squares_pass_one_way_round_and_hardly_ever_the_other(data, name):
    _, references, systems = read_set(data / name)
    said, refused = next(iter(systems.values())), 0
    for start in range(0, 1000, 2):
        square = [lines[start : start + 2] for lines in references]
        held_corpus.HeldCorpus({"mine": said[start : start + 2]}, square)
        try:
            held_corpus.HeldCorpus({"mine": said[start : start + 2]}, list(zip_longest(*square)))
        except mtscore.InputError:
            refused += 1
    assert refused >= 475, refused


@settings(max_examples=150)
@given(unicode_corpora() | long_corpora(), st.sampled_from(["en", "zh", "th"]), st.booleans())
def test_a_scorer_gives_the_scores_of_a_plain_call(corpus, language, lowercase):
    said, references, options = corpus[0], dict(enumerate(corpus[1])), {"language": language, "lowercase": lowercase}
    scorer = mtscore.Scorer(references, WITH_REFERENCES, **options)
    for output in (said, said[::-1], [""] * len(said)):
        assert_same(scorer.score(output), mtscore.score(output, references, WITH_REFERENCES, **options))


@pytest.mark.parametrize("factor", [vocabulary.HASH_FACTOR, np.uint64(0)], ids=["hashed", "all hashes equal"])
def test_a_scorer_serves_several_systems_over_several_batches_and_in_another_process(monkeypatch, factor):
    corpus = Corpus(60)
    corpus.systems["system0"] = [line.replace("wort1", "wart1") for line in corpus.systems["system0"]]
    expected = mtscore.score_systems(corpus.systems, corpus.references, METRICS, smooth="floor")
    monkeypatch.setattr(held_corpus, "_BATCH_CHARACTERS", 2000)
    monkeypatch.setattr(vocabulary, "HASH_FACTOR", factor)
    scorer = mtscore.Scorer(corpus.references, METRICS, smooth="floor")
    corpus.references[0].clear()
    for each in (scorer, pickle.loads(pickle.dumps(scorer))):
        found = each.score_systems(corpus.systems)
        for name, scores in expected.items():
            assert_same(found[name], scores)
    with pytest.raises(mtscore.InputError, match="at least two"):
        scorer.score(corpus.systems["system0"])


def test_results_come_as_dataframes():
    results = mtscore.score_systems({"old": SAID[:2], "new": FIRST[:2]}, FIRST[:2], "wer")
    assert results["new"].segment_frame().to_dicts() == [{"segment": 1, "wer": 0}, {"segment": 2, "wer": 0}]
    assert results.corpus_frame().rows() == [("old", results["old"].corpus["wer"]), ("new", 0)]
    second = results["old"].segments["wer"][1]
    assert results.segment_frame().rows() == [("old", 1, 20), ("new", 1, 0), ("old", 2, second), ("new", 2, 0)]

from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.metrics import BLEU, CHRF, TER
from sacrebleu.significance import PairedTest

import mtscore
from mtscore.analysis import compare
from mtscore.analysis.design import BLOCK, Design
from mtscore.analysis.draws import bootstrap_counts
from mtscore.analysis.multiplicity import group_letters, holm
from mtscore.combination.planes import satisfied_on_plane
from tests.oracles import read_lines

SAMPLES = 2000


def compare_scores(by_system, **options):
    blank = [""] * len(next(iter(by_system.values())))
    return compare(dict.fromkeys(by_system, blank), scores={"human": by_system}, **options)


@pytest.fixture(scope="module")
def wmt(data):
    folder = data / "wmt22-en-de"
    systems = {name: read_lines(folder / f"systems/{name}.txt")[:400] for name in ("Online-A", "Online-G", "PROMT")}
    return systems, read_lines(folder / "reference-A.txt")[:400]


@pytest.mark.parametrize(("test", "theirs"), [("bootstrap", "bs"), ("randomization", "ar")])
def test_p_and_intervals_agree_with_sacrebleu(wmt, test, theirs):
    systems, reference = wmt
    ours = compare(systems, reference, "bleu,chrf,ter", baseline="Online-A", test=test, samples=10 * SAMPLES)
    peers = {"bleu": BLEU(), "chrf": CHRF(), "ter": TER()}
    _, results = PairedTest([*systems.items()], peers, [reference], theirs, SAMPLES)()
    expected = {
        (metric, system): result
        for metric, key in zip(peers, ["BLEU", "chrF2", "TER"], strict=True)
        for system, result in zip(systems, results[key], strict=True)
    }
    assert any(0.02 < row.p < 0.3 for row in ours.comparisons)
    for row in ours.comparisons:
        error = (row.p * (1 - row.p) / SAMPLES) ** 0.5
        assert row.p == pytest.approx(expected[row.metric, row.system].p_value, abs=4 * error + 2 / SAMPLES)
    for row in ours.estimates:
        assert row.score == pytest.approx(expected[row.metric, row.system].score)
        if test == "bootstrap":
            assert (row.high - row.low) / 2 == pytest.approx(expected[row.metric, row.system].ci, rel=0.08)


@pytest.mark.parametrize("test", ["bootstrap", "randomization"])
def test_two_copies_of_a_system_give_p_of_one(wmt, test):
    systems, reference = wmt
    rows = compare({"a": systems["PROMT"], "b": systems["PROMT"]}, reference, test=test).comparisons
    assert len(rows) == 14
    assert {(row.delta, row.low, row.high, row.p, row.p_adjusted) for row in rows} == {(0, 0, 0, 1, 1)}


@pytest.mark.parametrize("test", ["bootstrap", "randomization"])
def test_about_one_in_twenty_null_comparisons_is_significant(wmt, test):
    """Two real systems' outputs are dealt at random to two new ones, which then differ by chance alone."""
    (systems, reference), random = wmt, np.random.default_rng(0)
    outputs, segments = np.array([systems["Online-A"], systems["PROMT"]], object)[:, :200], np.arange(200)
    found = []
    for trial in range(500):
        coins = random.integers(2, size=200)
        dealt = {"a": outputs[coins, segments], "b": outputs[1 - coins, segments]}
        [row] = compare(dealt, reference[:200], "bleu", test=test, samples=399, seed=trial).comparisons
        found.append(row.verdict != "unclear")
    assert 0.025 < np.mean(found) < 0.08


def test_correction_holds_the_rate_over_all_pairs():
    random = np.random.default_rng(1)
    trials = [
        compare_scores(dict(zip("abcde", random.normal(size=(5, 60)), strict=True)), seed=trial).comparisons
        for trial in range(200)
    ]
    assert np.mean([any(row.p <= 0.05 for row in rows) for rows in trials]) > 0.2
    assert 0.01 < np.mean([any(row.verdict != "unclear" for row in rows) for rows in trials]) < 0.08


def test_randomization_approaches_the_exact_test():
    gaps = np.array([3, -1, 2, 2, 0, 4, -2, 1.0])
    exact = np.mean([abs(gaps @ signs) >= gaps.sum() for signs in product([1, -1], repeat=8)])
    [row] = compare_scores({"a": np.zeros(8), "b": gaps}, samples=50_000).comparisons
    assert row.p == pytest.approx(exact, abs=0.007)


def test_whole_documents_are_drawn():
    """Ten copies of a segment in one document tell no more than the segment does."""
    scores = dict(zip("ab", np.random.default_rng(2).integers(100, size=(2, 40)), strict=True))
    copied = {name: np.tile(values, 10) for name, values in scores.items()}
    [once] = compare_scores(scores).comparisons
    [by_document] = compare_scores(copied, documents=[*range(40)] * 10).comparisons
    [by_segment] = compare_scores(copied).comparisons
    assert (by_document.low, by_document.high, by_document.p) == pytest.approx((once.low, once.high, once.p))
    assert by_segment.high - by_segment.low < (once.high - once.low) / 2


def test_scores_with_gaps_are_compared_where_both_have_them():
    nan = np.nan
    scores = {"a": [1, 2, 3, 90, nan], "b": [2, 4, 6, nan, 0], "c": [nan, nan, nan, nan, 7], "d": [nan] * 5}
    result = compare_scores(scores, lower_is_better=["human"])
    assert [(row.system, row.score, row.rated) for row in result.estimates] == [
        ("b", 3, 4),
        ("c", 7, 1),
        ("a", 24, 4),
        ("d", None, 0),
    ]
    found = {(row.system, row.baseline): (row.delta, row.rated, row.p is None) for row in result.comparisons}
    assert (found["b", "a"], found["c", "a"], found["c", "b"]) == ((2, 3, False), (None, 0, True), (None, 1, True))


def test_ratings_from_one_document_prove_nothing_when_documents_are_drawn():
    scores = {"a": [1, 2, np.nan, np.nan], "b": [5, 9, np.nan, np.nan]}
    [row] = compare_scores(scores, documents="xxyz", test="bootstrap").comparisons
    assert (row.p, row.verdict, row.rated) == (None, "unclear", 2)


def test_a_verdict_follows_the_direction_of_its_metric(wmt):
    systems, reference = wmt
    result = compare({"real": systems["PROMT"], "cut": [line[:20] for line in reference]}, reference, "bleu,wer")
    assert [(row.delta > 0, row.verdict) for row in result.comparisons] == [(False, "worse"), (True, "worse")]
    assert [(row.system, row.group) for row in result.estimates] == [("real", "a"), ("cut", "b")] * 2


def test_a_seed_fixes_the_result_whatever_else_is_compared(wmt):
    systems, reference = wmt
    two = {name: systems[name] for name in ("Online-A", "Online-G")}
    [alone], [reseeded] = (compare(two, reference, "chrf", seed=seed).comparisons for seed in (0, 1))
    among = compare(systems, reference, "chrf,nist").comparisons[0]
    assert (among.p, among.low) == (alone.p, alone.low) != (reseeded.p, reseeded.low)


def test_draws_across_blocks_are_multinomial():
    design = Design.choose(["a"], 4 * BLOCK + 100)
    counts = np.hstack([bootstrap_counts(design, 0, first) for first in range(0, design.units, BLOCK)])
    assert (counts.sum(axis=1) == design.units).all()
    assert abs(counts.mean(axis=0) - 1).max() < 0.16
    assert counts[:, :BLOCK].sum(axis=1).var() == pytest.approx(BLOCK * (1 - BLOCK / design.units), rel=0.15)


def test_too_few_samples_or_units_are_pointed_out():
    many = {name: np.arange(40.0) + at for at, name in enumerate("abcdefgh")}
    assert not compare_scores(many).cautions
    assert "100 samples are too few" in compare_scores(many, samples=100).cautions[0]
    assert "4 documents are too few" in compare_scores(many, documents="wxyz" * 10).cautions[1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"baseline": "A"}, "Did you mean 'a'"),
        ({"test": "t"}, "Unknown test"),
        ({"samples": 5}, "from 100 to"),
        ({"alpha": 5}, "between 0 and 1"),
        ({"seed": -1}, "from 0 up"),
        ({"documents": ["d"]}, "1 document names for 2"),
        ({"documents": ["d", "d"]}, "only one document"),
        ({"scores": {"human": {"a": [1]}}}, "1 scores for human of a"),
        ({"scores": {"human": {"z": [1, 2]}}}, "by system, out of: a, b"),
        ({"scores": {"human": {}}}, "No segment has"),
    ],
)
def test_bad_arguments_are_refused(options, message):
    with pytest.raises(mtscore.InputError, match=message):
        compare({"a": ["x", "y"], "b": ["x", "z"]}, ["x", "y"], "wer", **options)


def test_holm():
    assert holm(np.array([0.01, np.nan, 0.04, 0.03])) == pytest.approx([0.03, np.nan, 0.06, 0.06], nan_ok=True)


@given(st.sets(st.sampled_from([*combinations(range(6), 2)])))
def test_systems_share_a_letter_exactly_when_they_are_not_apart(apart):
    letters = group_letters(range(6), apart)
    assert {(a, b) for a, b in combinations(range(6), 2) if not set(letters[a]) & set(letters[b])} == apart
    assert letters[0][0] == "a"


def test_a_plane_of_the_weight_grid_matches_counting():
    differences = np.random.default_rng(3).integers(-4, 5, (300, 3))
    across, along = np.arange(9), np.array([1, 2, 5, 11])
    expected = [[(differences @ [y, 3, x] > 0).sum() for y in along] for x in across]
    assert satisfied_on_plane(differences, np.array([2, 3, 4]), (2, 0), (across, along)).tolist() == expected

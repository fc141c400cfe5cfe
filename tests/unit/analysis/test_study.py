import json
from dataclasses import asdict

import numpy as np
import pytest
from scipy import stats

import mtscore
from mtscore.analysis import analyze
from mtscore.analysis.repeated_measures import range_tail
from tests.oracles import read_lines

# Field's bushtucker data, from Discovering Statistics.
ROWS = [
    [8, 7, 1, 6],
    [9, 5, 2, 5],
    [6, 2, 3, 8],
    [5, 3, 1, 9],
    [8, 4, 5, 8],
    [7, 5, 6, 7],
    [10, 2, 7, 2],
    [12, 6, 8, 1],
]
BUSHTUCKER = dict(zip("abcd", np.array(ROWS).T, strict=True))


def test_known_answers():
    [family] = analyze(BUSHTUCKER, ["a,b,c,d"]).families
    test = family.anova
    assert (test.df, test.sphericity.df) == ((3, 21), 5)
    assert (test.f, test.sphericity.w) == pytest.approx((3.793806, 0.136248), abs=5e-7)
    assert test.sphericity.chi_squared == pytest.approx(11.406, abs=5e-4)
    assert (test.p, test.sphericity.p) == pytest.approx((0.0255703, 0.0468458), abs=5e-8)
    assert (test.greenhouse_geisser_epsilon, test.greenhouse_geisser_p) == pytest.approx(
        (0.5328456, 0.0625841), abs=5e-8
    )
    assert (test.huynh_feldt_epsilon, test.huynh_feldt_p) == pytest.approx((0.6657636, 0.0483306), abs=5e-8)
    assert [round(pair.p, 4) for pair in family.contrasts] == [0.0084, 0.0040, 0.5772, 0.9996, 0.6885, 0.8095]
    assert [round(pair.p_pooled, 4) for pair in family.contrasts] == [0.0423, 0.0348, 0.3207, 0.9997, 0.6875, 0.6320]
    assert family.redundant == ["d"]
    assert "drop d" in family.verdict


def test_the_verdict_follows_the_chosen_variant_of_tukey():
    assert analyze(BUSHTUCKER, ["a,b,c,d"], alpha=0.01).families[0].redundant == ["d"]
    assert analyze(BUSHTUCKER, ["a,b,c,d"], alpha=0.01, pooled=True).families[0].redundant == [*"abcd"]


def test_effect_sizes_and_correlations():
    [family] = analyze(BUSHTUCKER, ["a,b,c,d"]).families
    test, pair, a, b = family.anova, family.contrasts[0], BUSHTUCKER["a"], BUSHTUCKER["b"]
    assert test.partial_eta_squared == pytest.approx(3 * test.f / (3 * test.f + 21))
    assert test.generalized_eta_squared == pytest.approx(np.mean(ROWS, axis=0).var() / np.var(ROWS))
    expected = stats.ttest_rel(a, b).statistic / 8**0.5, stats.pearsonr(a, b)[0], stats.spearmanr(a, b)[0]
    assert (pair.cohens_dz, pair.pearson, pair.spearman) == pytest.approx(expected)


@pytest.mark.parametrize("df", [2, 7, 60, 5000])
@pytest.mark.parametrize("groups", [2, 4, 17])
def test_the_studentized_range_matches_scipy(groups, df):
    for q in (0.3, 3, 6, 40):
        assert range_tail(q, groups, df) == pytest.approx(stats.studentized_range.sf(q, groups, df), abs=1e-8)


def test_f1_adds_nothing_on_real_output(data):
    folder = data / "wmt22-de-en"
    scores = mtscore.score(read_lines(folder / "systems/Online-A.txt"), read_lines(folder / "reference-A.txt")).segments
    study = analyze(scores)
    assert [[*family.predictable] for family in study.families] == [["f1"], [], []]
    assert "f1 adds nothing" in study.families[0].verdict
    assert study.sentences.best[0].scores["wer"] == 0
    assert study.sentences.worst[0].scores["wer"] >= 100
    assert sum(group.size for group in study.sentences.groups) == study.segments == len(scores["f1"])


def test_sentences_are_grouped_and_an_odd_one_stands_out():
    random = np.random.default_rng(0)
    quality = np.repeat([10, 30, 50, 70, 90], 20)
    good, errors = quality + random.uniform(size=100), 100 - quality + random.uniform(size=100)
    good[0] = np.nan
    good[45], errors[45] = 58, 58
    sentences = analyze({"chrf": good, "ter": errors}, ["chrf,ter"]).sentences
    assert [sentence.segment for sentence in sentences.outliers] == [46]
    assert [group.size for group in sentences.groups] == [20, 20, 20, 20, 19]
    assert sentences.best[0].segment > 80
    assert sentences.worst[0].segment <= 20


def test_a_constant_metric_is_left_out_with_a_word():
    study = analyze(BUSHTUCKER | {"e": [0.1] * 8}, ["a,b,e"])
    assert [*study.families[0].means] == ["a", "b"]
    assert "same score by e" in study.cautions[0]


@pytest.mark.parametrize(("shift", "f", "p"), [(0, 0, 1), (0.1, None, 0)])
def test_metrics_that_move_together_give_finite_results(shift, f, p):
    values = np.linspace(0, 7, 50) ** 2
    study = analyze({"a": values, "b": values + shift, "c": values}, ["a,b,c"])
    [family] = study.families
    assert (family.anova.f, family.anova.p, family.contrasts[0].p) == (f, p, p)
    assert [*family.predictable] == ["c", "b"]
    json.dumps(asdict(study), allow_nan=False)


@pytest.mark.parametrize(
    ("scores", "families", "message"),
    [
        ({"a": [1, 2], "b": [2, 4]}, ["a,b"], "at least 3 segments"),
        ({"a": [1, 1, 1], "b": [2, 4, 5]}, ["a,b"], "same score by a"),
        ({"a": [1, 2, 3], "b": [2, 4]}, ["a,b"], "2 scores for b"),
        ({"a": [1, 2, 3], "b": "xyz"}, ["a,b"], "not numbers"),
        (BUSHTUCKER, ["a"], "at least two metrics"),
        (BUSHTUCKER, ["a,z"], "Unknown metric 'z'"),
        (BUSHTUCKER, None, "family of your own"),
    ],
)
def test_what_cannot_be_studied_is_refused(scores, families, message):
    with pytest.raises(mtscore.InputError, match=message):
        analyze(scores, families)

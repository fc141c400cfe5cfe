import json
from dataclasses import replace

import numpy as np
import pytest

from mtscore import combination as c
from mtscore.errors import InputError


def rated_set(units=60, systems=5, seed=0, metrics="ab", documents=None):
    """Humans prefer a high first metric and a low second one."""
    values = np.random.default_rng(seed).normal(size=(len(metrics), units, systems))
    scores = {name: c.MetricScores(values[i], i != 1, signature=f"{name}|v:1") for i, name in enumerate(metrics)}
    return c.RatedSet(values[0] - values[1], scores, documents)


@pytest.mark.parametrize(
    ("metrics", "satisfied"), [("bleu,nist", 4), ("bleu,wer", 4), ("nist,wer", 3), ("bleu,nist,wer", 4)]
)
def test_table_1_of_the_paper(metrics, satisfied):
    nist = c.MetricScores(np.array([[92.3, 86.7, 89.5, 90.2]]), bounded=True)
    scores = {"bleu": [[54.0, 47.8, 53.4, 50.4]], "nist": nist, "wer": [[69.7, 71.1, 71.8, 71.9]]}
    rated, names = c.RatedSet([[-3, -4, -1, -2]], scores), metrics.split(",")
    paper, ours = c.fit(rated, names, min_weight=0.01), c.fit(rated, names)
    assert (paper.satisfied, ours.satisfied, ours.pairs, ours.heldout) == (satisfied, satisfied, 6, None)
    assert paper.combination.weights == (0.01,) * len(names)
    assert ours.combination.weights == (0.01,) + (0,) * (len(names) - 1)


def test_stages_give_the_fit_for_any_number_of_shards():
    sets = [rated_set(metrics="abc"), rated_set(30, 3, seed=1, metrics="abc")]
    inequalities, expected = c.Inequalities.of(sets, list("abc")), c.fit(sets, list("abc"))
    grid = c.plan_search(inequalities).grid
    start = [c.GridPoint(*point) for point in json.loads(json.dumps(c.find_incumbents(inequalities, grid)))]
    results = [c.search_shard(inequalities, grid, start, shard, 7) for shard in reversed(range(7))]
    assert (
        c.conclude_fit(inequalities, grid, c.reduce_shards(results)) == expected == c.Fit.from_json(expected.to_json())
    )
    assert expected.pairs == 60 * 10 + 30 * 3
    assert expected.verdict.startswith("Combining helped")


def test_held_out_weights_never_see_their_fold():
    rated = rated_set(documents=[f"d{unit // 6}" for unit in range(60)])
    result = c.fit(rated, ["a", "b"])
    for fold, weights in enumerate(result.fold_weights):
        training = np.where((np.arange(60) // 6 % 5 == fold)[:, None], np.nan, rated.human)
        assert c.fit(c.RatedSet(training, rated.scores), ["a", "b"]).combination.weights == weights
    shown = {method.name: method for method in c.evaluate(rated, {"mine": result}).methods}["mine"]
    assert (shown.kind, shown.pairwise_accuracy) == ("held-out", pytest.approx(result.heldout.accuracy))
    with pytest.raises(InputError, match="Fit again"):
        result.held_out_scores(rated_set(seed=1))


def test_without_documents_folds_are_runs():
    assert c.Inequalities.of(rated_set(10), ["a", "b"]).unit_folds.tolist() == [0, 0, 1, 1, 2, 2, 3, 3, 4, 4]


def test_a_fit_that_gains_nothing_says_so():
    rated = rated_set()
    result = c.fit(c.RatedSet(rated.scores["a"].values, rated.scores), ["a", "b"])
    assert result.heldout.best_single == 1
    assert result.verdict.startswith("Combining did not help")


def test_an_unreasonable_grid_is_refused_with_a_step_that_would_do():
    rated = rated_set(400, metrics="abcdefgh")
    inequalities = c.Inequalities.of(c.RatedSet(rated_set(400, seed=1).human, rated.scores), list("abcdefgh"))
    with pytest.raises(InputError, match=r"step of 0\.01 would take about .* A step of 0\.\d+ would take"):
        c.plan_search(inequalities, 0.01)
    assert c.plan_search(inequalities) == c.plan_search(inequalities)
    assert c.plan_search(inequalities).grid.step > 0.01


def test_a_saved_combination_gives_the_count_of_its_fit_and_checks_signatures():
    rated = rated_set()
    result = c.fit(rated, ["a", "b"], step=0.2)
    loaded = c.Combination.from_json(result.combination.to_json())
    scores = loaded.apply(rated.scores)
    agree = (scores[:, :, None] > scores[:, None]) & (rated.human[:, :, None] > rated.human[:, None])
    assert agree.sum() == result.satisfied
    with pytest.raises(InputError, match=r"a\|v:1.*a\|v:2"):
        loaded.apply({**rated.scores, "a": replace(rated.scores["a"], signature="a|v:2")})


@pytest.mark.parametrize(("field", "value"), [("weight", -1), ("weight", "1"), ("low", 99), ("metric", "b")])
def test_a_damaged_combination_is_refused(field, value):
    saved = json.loads(c.fit(rated_set(), ["a", "b"]).combination.to_json())
    saved["terms"][0][field] = value
    with pytest.raises(InputError, match=r"w\.json cannot be used"):
        c.Combination.from_json(json.dumps(saved), "w.json")


@pytest.mark.parametrize(
    ("human", "bleu", "metrics", "message"),
    [
        ([[1, 1]], [[1, 2]], ["bleu", "wer"], "rated differently"),
        ([[1, 2]], [[1, np.nan]], ["bleu", "wer"], "unit 1 of system 2"),
        ([[1, 2]], [1, 2], ["bleu", "wer"], "shape"),
        ([[1, "x"]], [[1, 2]], ["bleu", "wer"], "not an array of numbers"),
        ([[1, 2]], [[1, 2]], ["bleu"], "two to eight"),
        ([[1, 2]], [[1, 2]], ["blue", "wer"], "Did you mean 'bleu'"),
    ],
)
def test_bad_input_is_refused(human, bleu, metrics, message):
    with pytest.raises(InputError, match=message):
        c.fit(c.RatedSet(human, {"bleu": bleu, "wer": [[1, 2]]}), metrics)


def test_judgments_past_the_limit_are_refused_before_any_pair_is_made():
    scores = np.zeros((1, 7000))
    with pytest.raises(InputError, match="24,496,500 pairs of outputs, and the limit is 20,000,000"):
        c.fit(c.RatedSet(scores, {"bleu": scores, "wer": scores}), ["bleu", "wer"])

import numpy as np
import pytest

from mtscore import RatedSet
from mtscore.selection import Candidates, selector_from_json, selector_to_json
from mtscore.selection.comparison import compare_strategies, held_out_merit
from mtscore.selection.learned import centred, features
from mtscore.selection.training import TRAINERS
from mtscore.selection.training_set import judged_sets

METRICS = ["bleu", "wer"]
NAN = np.nan


def job(human, scores, sources=None, language=None, outputs=None):
    return Candidates.of(sources, scores, language, outputs), RatedSet(human, scores)


def planted(seed=0, language=None, flip=False):
    """BLEU knows the truth for sources of up to 10 words and WER for longer ones, or the reverse."""
    random = np.random.default_rng(seed)
    lengths, human = random.integers(1, 21, 300), random.random((300, 4)) * 50 + [0, 10, 0, 0]
    short, noise = ((lengths <= 10) != flip)[:, None], random.random((2, 300, 4)) * 50
    scores = {"bleu": np.where(short, human, noise[0]), "wer": np.where(short, noise[1], 100 - human)}
    outputs = {name: ["x" * size for size in random.integers(5, 40, 300)] for name in "abcd"}
    return {"human": human, "scores": scores, "sources": ["w " * n for n in lengths]} | {
        "language": language,
        "outputs": outputs,
    }


def test_two_phase_finds_a_planted_rule():
    [judged] = judged_sets([job(**planted())])
    trainer = TRAINERS["two-phase"]([judged], METRICS)
    assert list(map(str, trainer.train(None).tree.rules.values())) == ["length <= 10 -> bleu", "length > 10 -> wer"]
    assert (held_out_merit(trainer, judged).argmax(axis=1) == judged.human.argmax(axis=1)).all()


def test_rules_over_several_jobs_tell_language_pairs_apart():
    first, second = planted(1, "en-de"), planted(2, "en-zh", flip=True)
    second["scores"]["wer"] = 100 - second["human"]
    sets = judged_sets([job(**first), job(**second)])
    selector = TRAINERS["two-phase"](sets, METRICS).train(None)
    scores = {"bleu": [[9, 1]], "wer": [[9, 1]]}
    assert [selector.pick(["two words"], scores, pair).winners[0] for pair in ("en-de", "en-zh")] == [0, 1]


def test_segments_on_which_all_metrics_do_equally_well_are_left_out():
    scores = {"bleu": [[2, 1]] * 9, "wer": [[1, 2]] * 6 + [[2, 1]] * 3}
    sets = judged_sets([job([[1, 2]] * 9, scores, ["a"] * 9)])
    assert TRAINERS["two-phase"](sets, METRICS).train(None).describe() == ["always -> wer  (right on 3 of 3)"]


@pytest.mark.parametrize("strategy", TRAINERS)
def test_a_folds_own_ratings_do_not_reach_its_picks(strategy):
    given = planted()
    [judged] = judged_sets([job(**given)])
    held = judged.folds == 2
    given["human"] = np.where(held[:, None], 1000 - 9 * given["human"], given["human"])
    [changed] = judged_sets([job(**given)])
    before, after = (held_out_merit(TRAINERS[strategy]([each], METRICS), each) for each in (judged, changed))
    np.testing.assert_allclose(before[held], after[held])
    if strategy != "two-phase":  # Its rule outlasts one reversed fold.
        assert not np.allclose(before[~held], after[~held])


@pytest.mark.parametrize("strategy", TRAINERS)
def test_a_trained_selector_survives_json(strategy):
    selector = TRAINERS[strategy](judged_sets([job(**planted())]), METRICS).train(None)
    assert selector_from_json(selector_to_json(selector)) == selector


def test_learned_is_a_ridge_regression_on_the_rated_outputs():
    given = planted()
    given["human"][::3, 1] = NAN
    [judged] = judged_sets([job(**given)])
    selector, rated = TRAINERS["learned"]([judged], METRICS).train(None), ~np.isnan(judged.human)
    columns = [*np.eye(4)[:, None, :].repeat(300, 1), *features(judged.candidates, METRICS, lengths=True)]
    design = np.stack([centred(np.where(rated, column, NAN))[rated] for column in columns], axis=1)
    signs = np.sign(judged.human[:, :, None] - judged.human[:, None, :])
    target = (np.nansum(signs, axis=2) / rated.sum(axis=1, keepdims=True))[rated]
    weights = np.array([*selector.priors.values(), *selector.weights.values(), *selector.length_weights])
    # At a ridge's optimum, each weight's gradient is its penalty times itself.
    penalties = design.T @ (target - design @ weights) / weights
    np.testing.assert_allclose(penalties[:4], 10 ** np.log10(penalties[0]).round())
    scaled = penalties[4:] / design[:, 4:].var(axis=0)
    np.testing.assert_allclose(scaled, 10 ** np.log10(scaled[0]).round())
    assert max(selector.priors, key=selector.priors.get) == "b"


def test_learned_skips_missing_outputs_and_takes_new_systems():
    selector = TRAINERS["learned"](judged_sets([job(**planted())]), METRICS).train(None)
    scores = {"bleu": [[NAN, 10, 50], [NAN] * 3], "wer": [[NAN, 90, 50], [NAN] * 3]}
    picks = selector.pick(None, scores, outputs={"b": [None, None], "a": ["xx", None], "new": ["yy", None]})
    assert picks.winners.tolist() == [2, -1]
    assert picks.quality[0] > 1


def test_average_score_and_hit_rate_by_hand():
    human, bleu = [[1, 4, NAN], [2, 5, 5], [3, NAN, NAN]], [[9, 1, 99], [1, 2, 9], [1, 1, 1]]
    [judged] = judged_sets([job(human, {"bleu": bleu}, outputs=dict.fromkeys(["a", "b", "oracle"], ("",) * 3))])
    found = {each.name: each for each in compare_strategies(judged, {}, {})}
    assert {name: (each.average_score, each.hit_rate, each.segments) for name, each in found.items()} == {
        "bleu": (3, 0.5, 2),  # The paper's example.
        "oracle": (4.5, 1, 2),
        "chance": (pytest.approx(3.25), pytest.approx((1 / 2 + 2 / 3) / 2), 2),
        "a": (1.5, 0, 2),
        "b": (4.5, 1, 2),
        "oracle (system)": (5, 1, 1),
    }
    assert found["bleu"].picks == {"a": 1, "b": 0, "oracle": 1}


def test_a_loss_is_called_one():
    [judged] = judged_sets([job([[9, 1], [9, 5], [9, 3], [9, 3]], {"bleu": [[1, 2]] * 4})])
    merits = {"best-system": judged.human, "learned": -judged.human}
    [learned] = [each for each in compare_strategies(judged, merits, {}) if each.name == "learned"]
    assert learned.verdict == "learned lost to the best single system by 6.000 (95% interval -7.600 to -4.400)."

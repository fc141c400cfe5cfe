import numpy as np
import pytest
from sacrebleu import sentence_chrf

from mtscore.errors import InputError
from mtscore.selection import NO_WINNER, PAPER, Learned, by_metric
from mtscore.selection.services.contest import UNJUDGED, Contest
from mtscore.selection.services.judges import settle_selector

ODD, BOAT, SHIP, EARLY = "Rain tomorrow", "The boat left", "The ship left", "The boat left early"


def judge(contest, selector):
    scores = contest.complete(contest.measure(selector))
    return scores, contest.pick(selector, scores)


def test_a_missing_output_does_not_count_in_a_lines_consensus():
    outputs = {
        "a": [ODD, None, None, None, None],
        "b": [SHIP, SHIP, None, None, None],
        "c": [BOAT, BOAT, BOAT, None, None],
        "d": [EARLY, EARLY, EARLY, EARLY, None],
    }
    scores, picks = judge(Contest(None, outputs), by_metric("consensus"))
    for line, found in zip(zip(*outputs.values(), strict=True), scores["consensus"], strict=True):
        for text, score in zip(line, found, strict=True):
            against = [sentence_chrf(text, [other]).score for other in line if text and other not in (None, text)]
            assert score == pytest.approx(np.mean(against) if against else np.nan, nan_ok=True)
    assert picks.winners.tolist() == [3, 3, 2, 3, NO_WINNER]
    assert [picks.rule(segment) == UNJUDGED for segment in range(4)] == [False, False, True, True]


def test_a_missing_output_loses_even_where_a_blank_one_would_win():
    _, picks = judge(Contest(["Ja"], {"a": [None], "b": [EARLY], "c": [BOAT]}, [["Yes"]]), PAPER)
    assert picks.winners.tolist() == [2]


def test_a_learned_prior_decides_between_two_but_never_for_a_missing_output():
    outputs = {"a": [BOAT, BOAT, None], "b": [SHIP, None, None], "c": [None, EARLY, EARLY]}
    _, picks = judge(Contest(None, outputs), Learned({"b": 5, "a": 2}, {"consensus": 0.01}))
    assert picks.winners.tolist() == [1, 0, 2]


def test_the_round_trip_nearest_to_the_source_wins():
    outputs = {"a": ["x", "x", "x"], "b": ["y", "y", "y"]}
    returned = {"a": [ODD, None, None], "b": [SHIP, ODD, None]}
    scores, picks = judge(Contest([BOAT] * 3, outputs, round_trips=returned), by_metric("round-trip"))
    assert scores["round-trip"][0, 1] == pytest.approx(sentence_chrf(SHIP, [BOAT]).score)
    assert picks.winners.tolist() == [1, 1, 0]


def test_the_judge_follows_from_what_there_is():
    judges = [settle_selector(None, *counts).metrics for counts in [(1, 3), (0, 3), (0, 2)]]
    assert judges == [["chrf"], ["consensus"], ["round-trip"]]
    for asked, message in [(PAPER, "needs a reference"), (by_metric("consensus"), "3 outputs"), (by_metric("x"), "x,")]:
        with pytest.raises(InputError, match=message):
            settle_selector(asked, 0, 2)

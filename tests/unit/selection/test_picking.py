import json

import numpy as np
import pytest

from mtscore import InputError, MetricScores
from mtscore.selection import (
    NO_WINNER,
    PAPER,
    by_metric,
    chosen_lines,
    load_selector,
    normalised_quality,
    selector_from_json,
    selector_to_json,
    write_selection,
)

NAN = np.nan


def test_normalised_quality_has_the_known_answers():
    found = normalised_quality(np.array([[0.21, 0.15, NAN], [-1, -0.75, NAN], [5, NAN, NAN], [5, 0, NAN]]))
    expected = [[1.2, 0.8571, NAN], [0.8571, 1.1429, NAN], [NAN, NAN, NAN], [NAN, 0.5, NAN]]
    np.testing.assert_allclose(found, expected, atol=1e-4)


def test_the_papers_rules_change_metric_after_12_and_20_words():
    scores = {"wer": [[10, 50, 50]] * 4, "nist": [[1, 2, 1]] * 4, "bleu": [[1, 1, 2]] * 4}
    picks = PAPER.pick(["word " * length for length in (12, 13, 20, 21)], scores)
    assert picks.winners.tolist() == [0, 1, 1, 2]
    assert [picks.rule(at) for at in (0, 1, 3)] == [
        "length <= 12 -> wer",
        "12 < length <= 20 -> nist",
        "length > 20 -> bleu",
    ]


def test_a_script_without_spaces_is_measured_in_characters():
    scores = {"bleu": [[21, 15], [18, 15]], "nist": [[1.41, 1.12], [0.29, 0.97]], "wer": [[100, 75], [67, 67]]}
    picks = PAPER.pick(["あ" * 21, "あ" * 14], scores, "ja-en")
    assert picks.winners.tolist() == [0, 1]
    assert picks.quality[0] == pytest.approx(1.2)


def test_the_first_wins_a_tie_and_a_missing_output_never_wins():
    picks = by_metric("wer").pick(None, {"wer": [[50, 50], [NAN, 900], [NAN, NAN]]})
    assert picks.winners.tolist() == [0, 1, NO_WINNER]
    lower_is_better = MetricScores(np.array([[2.0, 1.0]]), higher_is_better=False)
    assert by_metric("metricx").pick(None, {"metricx": lower_is_better}).winners.tolist() == [1]


def test_what_a_selector_lacks_is_named():
    with pytest.raises(InputError, match="needs wer, nist"):
        PAPER.pick(["a"], {"bleu": [[1, 2]]})
    with pytest.raises(InputError, match="source sentence's length"):
        PAPER.pick(None, dict.fromkeys(PAPER.metrics, ((1, 2),)))
    with pytest.raises(InputError, match="2 sources for 1"):
        by_metric("bleu").pick(["a", "b"], {"bleu": [[1, 2]]})


def test_lines_never_shift(tmp_path):
    outputs = {"=a": ["one\ntwo", None, None], "b": ["x", None, "z"]}
    picks = by_metric("chrf").pick(None, {"chrf": [[30, 10], [NAN, NAN], [NAN, 5]]}, outputs=outputs)
    lines = chosen_lines(picks.winners, list(outputs.values()))
    write_selection(picks, list(outputs), lines, tmp_path / "best.txt", tmp_path / "winners.csv")
    assert (tmp_path / "best.txt").read_text() == "one two\n\nz\n"
    assert (tmp_path / "winners.csv").read_text().splitlines() == [
        "segment,system,rule,quality",
        "1,'=a,always -> chrf,2.0",
        "2,,,",
        "3,b,always -> chrf,",
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_selector_survives_its_file(tmp_path, encoding):
    (tmp_path / "rules.json").write_text(selector_to_json(PAPER), encoding)
    assert load_selector(str(tmp_path / "rules.json"), ["bleu"]) == PAPER
    assert load_selector("BLEU", ["bleu"]) == by_metric("bleu")


@pytest.mark.parametrize(
    ("node", "change"),
    [
        (0, {"branches": [0, 2]}),
        (0, {"threshold": NAN}),
        (0, {"threshold": "x"}),
        (1, {"shares": [1]}),
        (0, {"attribute": "Length"}),
    ],
)
def test_a_damaged_selector_is_refused(node, change):
    saved = json.loads(selector_to_json(PAPER))
    saved["tree"]["nodes"][node] |= change
    with pytest.raises(InputError, match=r"rules\.json cannot be used"):
        selector_from_json(json.dumps(saved), "rules.json")

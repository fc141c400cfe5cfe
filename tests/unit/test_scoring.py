import numpy as np
import pytest

import mtscore
from mtscore.metrics import held_corpus
from mtscore.metrics.registry import METRICS

SAID = ["The boat left early.", "We took the 9.15 train, then a bus.", "", "ein Gescha\u0308ft"]
EXPECTED = ["The boat left late.", "We took a bus, then the 9.15 train.", "Nothing.", "ein Geschäft"]


def test_the_default_is_the_fourteen_metrics_each_with_a_signature():
    result = mtscore.score(SAID, EXPECTED)
    assert list(result.corpus) == list(METRICS)[:14] == list(result.segments) == list(result.signatures)
    assert result.signatures["bleu"] == "bleu|nrefs:1|tok:13a|case:mixed|norm:nfc|smooth:exp|v:1"
    assert result.segments["wer"].tolist() == [20, 60, 100, 0]


def test_one_reference_may_come_bare_or_in_a_list():
    assert mtscore.score(SAID, EXPECTED).corpus == mtscore.score(tuple(SAID), [np.array(EXPECTED)]).corpus


def test_normalisation_can_be_turned_off():
    assert mtscore.score(SAID, EXPECTED, "wer", normalize="none").segments["wer"][3] == 50


def test_scores_do_not_depend_on_the_batch_size(monkeypatch):
    systems = {"a": SAID, "b": EXPECTED[::-1]}
    whole = mtscore.score_systems(systems, [EXPECTED, SAID[::-1]], METRICS)
    monkeypatch.setattr(held_corpus, "_BATCH_CHARACTERS", 1)
    for name, result in mtscore.score_systems(systems, [EXPECTED, SAID[::-1]], METRICS).items():
        assert result.corpus == whole[name].corpus
        np.testing.assert_equal(result.segments, whole[name].segments)


def test_blank_references_give_error_rates_of_0_or_100_and_their_edits_count():
    result = mtscore.score(["", "x y", "a b c d"], ["", " ", "a b c d"], "wer,per,ter,cer,cder")
    assert all(values.tolist() == [0, 100, 0] for values in result.segments.values())
    assert [result.corpus[name] for name in ("wer", "per", "ter", "cder")] == [50, 50, 50, 25]


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((SAID, EXPECTED[:3]), {}, "hypotheses has 4 segments but references has 3"),
        ((SAID, [[text] for text in EXPECTED]), {}, "one list per reference file"),
        (("a b", "a b"), {}, "must be a list"),
        ((["a"], None), {}, "must be a list"),
        (([], [[]]), {}, "is empty"),
        ((["a", None], ["a", "b"]), {}, r"hypotheses\[1\] is missing"),
        ((["a", "b"], ["a", b"b"]), {}, r"references\[1\] is bytes"),
        ((["a" * 200_001], ["a"]), {}, r"hypotheses\[0\] is longer than 200,000"),
        ((SAID, EXPECTED, "blue"), {}, "Did you mean 'bleu'"),
        ((SAID, EXPECTED, "consensus"), {}, "at least two"),
        ((SAID, []), {}, "needs a reference"),
        ((SAID, EXPECTED), {"tokenize": "moses"}, "Unknown tokenizer 'moses'"),
        ((SAID, EXPECTED), {"smooth_value": 2}, "takes no value"),
    ],
)
def test_bad_arguments_are_refused(arguments, options, message):
    with pytest.raises(mtscore.InputError, match=message):
        mtscore.score(*arguments, **options)

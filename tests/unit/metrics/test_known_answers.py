import csv
import re
from itertools import groupby

import pytest

import mtscore
from tests.oracles import close_to, read_lines


@pytest.mark.parametrize("name", ["wmt22-en-de", "wmt22-de-en", "wmt22-en-ru", "wmt22-en-zh"])
def test_published_wmt22_scores(data, name):
    rows = list(csv.DictReader(read_lines(data / name / "expected.tsv"), delimiter="\t"))
    assert len(rows) > 20
    for letters, group in groupby(sorted(rows, key=lambda row: row["references"]), lambda row: row["references"]):
        references = [read_lines(data / name / f"reference-{letter}.txt") for letter in letters.split(",")]
        for row in group:
            hypotheses = read_lines(data / name / "systems" / f"{row['system']}.txt")
            found = mtscore.score(hypotheses, references, row["metric"], normalize="none").corpus[row["metric"]]
            assert found == close_to(float(row["score"])), row


def test_the_figure_of_shi_et_al(reference_material):
    paper = (reference_material / "papers/shi-two-phase-selection.txt").read_text(encoding="utf-8")
    texts = [
        re.sub("[,.]", "", text) for text in re.findall(r"(?m)^(?:Reference|Google|J-Server): (?!BLEU)(.*)", paper)
    ]
    expected = {
        (0, 1): (20.86, 1.4104, 100),
        (0, 2): (14.68, 1.1240, 75),
        (3, 4): (17.84, 0.2893, 66.67),
        (3, 5): (15.41, 0.9767, 66.67),
    }
    for (reference, output), (bleu, nist, wer) in expected.items():
        found = mtscore.score([texts[output]], [texts[reference]], "bleu,nist,wer", tokenize="none", smooth="add-k")
        assert [round(found.corpus[name], digits) for name, digits in (("bleu", 2), ("nist", 4), ("wer", 2))] == [
            bleu,
            nist,
            wer,
        ]

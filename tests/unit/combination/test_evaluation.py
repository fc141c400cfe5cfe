import re
from itertools import combinations, permutations

import numpy as np
import polars as pl
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import kendalltau, rankdata

import mtscore
from mtscore import RatedSet, evaluate, fit
from mtscore.combination.ranking import room_for_improvement

PAPER = ["bleu", "nist", "wer"]


def _lines(path):
    return path.read_bytes().decode().removesuffix("\n").split("\n")


def load_rated_set(folder, metrics):
    systems = {path.stem: _lines(path) for path in sorted((folder / "systems").glob("*.txt"))}
    reference = _lines(next(folder.glob("reference*.txt")))
    scored = mtscore.score_systems(systems, reference, metrics=metrics)
    human = np.full((len(reference), len(systems)), np.nan)
    ratings = pl.read_csv(folder / "judgments.tsv", separator="\t", infer_schema_length=None)
    for segment, system, score in ratings.group_by("segment", "system").agg(pl.col("score").mean()).iter_rows():
        human[segment - 1, list(systems).index(system)] = score
    scores = {metric: np.stack([scored[name].segments[metric] for name in systems], axis=1) for metric in metrics}
    return RatedSet(human, scores, _lines(folder / "documents.txt"))


def plain_dcg(human, scores):
    gains, orders = rankdata(human), map(list, permutations(range(len(human))))
    allowed = [order for order in orders if (np.diff(scores[order]) <= 0).all()]
    return np.mean([(gains[order] / np.log(np.arange(len(human)) + 2)).sum() for order in allowed])


def plain_tie_accuracy(human, scores, threshold):
    gaps = [(human[a] - human[b], scores[a] - scores[b]) for a, b in combinations(range(len(human)), 2)]
    return np.mean([np.sign(truth) == np.sign(gap) * (abs(gap) > threshold) for truth, gap in gaps])


@given(
    arrays(float, (4, 4), elements=st.sampled_from([np.nan, 0, 1, 2]), fill=st.nothing()),
    arrays(float, (4, 4), elements=st.integers(0, 4), fill=st.nothing()),
)
def test_measures_equal_their_definitions(human, scores):
    rated = ~np.isnan(human)
    units = [(h[r], s[r]) for h, s, r in zip(human, scores, rated, strict=True) if r.sum() > 1]
    assume(any(np.ptp(h) for h, _ in units))
    result = evaluate(RatedSet(human, {"chrf": scores}))
    (method,) = result.methods
    assert result.unit_dcg["chrf"] == pytest.approx([plain_dcg(h, s) for h, s in units])
    assert method.ndcg == pytest.approx(np.mean([plain_dcg(h, s) / plain_dcg(h, h) for h, s in units]))
    calibrated = max(np.mean([plain_tie_accuracy(h, s, threshold) for h, s in units]) for threshold in range(5))
    assert method.tie_calibrated_accuracy == pytest.approx(calibrated)
    tau = pytest.approx(kendalltau(human[rated], scores[rated]).statistic) if np.ptp(scores[rated]) else None
    assert method.kendall == tau


def test_the_twelve_formulas_on_one_unit():
    scores = {"bleu": [[4, 3, 2, 1]], "nist": [[1, 2, 2, 0]], "wer": [[0, 0, 5, 9]]}
    result = evaluate(RatedSet([[4, 3, 2, 1]], scores))
    methods = {method.name: method for method in result.methods}
    assert len(methods) == 12
    assert result.ideal_dcg == pytest.approx([10.5655], abs=5e-5)
    assert (methods["bleu"].times_best, methods["nist"].times_best, result.room_for_improvement) == (1, 0, 0)
    assert methods["weighted(bleu,nist)"].kind == "in-sample"
    assert methods["vote(bleu,nist,wer)"].dcg == pytest.approx(plain_dcg([4, 3, 2, 1], np.array([2, 2, 1, 0])))


@pytest.mark.parametrize(("first_table", "room"), [(0, 1.0914), (3, 1.0091)])
def test_room_for_improvement_in_the_papers_tables(reference_material, first_table, room):
    paper = (reference_material / "papers" / "mosbah-metric-combination.txt").read_text()
    rows = [[float(cell) for cell in row.split()] for row in re.findall(r"^#\d+\t(.*)$", paper, re.MULTILINE)]
    tables = [rows[start * 10 : start * 10 + 10] for start in range(first_table, first_table + 3)]
    gains = np.array([alone[-3:] + summed + weighted for alone, summed, weighted in zip(*tables, strict=True)])
    assert room_for_improvement(gains, np.full(10, 10.563)) == pytest.approx(room, abs=5e-5)


def test_agreement_of_chrf_on_ted(data):
    result = evaluate(load_rated_set(data / "ted-en-de", ["chrf"]))
    (chrf,) = result.methods
    assert (chrf.satisfied, chrf.ties, result.pairs) == (10_265, 2_798, 21_444)
    measured = [chrf.pairwise_accuracy, chrf.pearson, chrf.kendall, chrf.tie_calibrated_accuracy]
    assert measured == pytest.approx([0.543928, 0.158307, 0.146778, 0.480297], abs=5e-7)
    assert chrf.soft_pairwise_accuracy == pytest.approx(0.668, abs=0.005)


@pytest.mark.parametrize(
    ("name", "combined", "chrf"),
    [("ted-en-de", 0.537, 0.544), ("wmt24-en-cs", 0.566, 0.567), ("wmt24-en-zh", 0.539, 0.543)],
)
def test_held_out_accuracy_on_real_ratings(data, name, combined, chrf):
    rated = load_rated_set(data / name, [*PAPER, "chrf"])
    accuracy = {method.name: method.pairwise_accuracy for method in evaluate(rated).methods}
    assert accuracy["chrf"] == pytest.approx(chrf, abs=0.001)
    # The figure moves a little with the way that documents are dealt to folds.
    assert accuracy["weighted(bleu,nist,wer)"] == pytest.approx(combined, abs=0.004)
    assert accuracy["weighted(bleu,nist,wer)"] == pytest.approx(fit(rated, PAPER).heldout.accuracy)

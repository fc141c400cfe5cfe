"""Slices, baselines from other jobs and gates, against the library's results for the same lines alone."""

import json
from contextlib import closing
from dataclasses import asdict

import numpy as np
import pytest

import mtscore
from mtscore.analysis import compare, design
from mtscore.combination import RatedSet, evaluate
from mtscore.errors import GateError, InputError
from tests.in_process import document_of, file_of, printed, score_lines
from tests.integration.test_compare_and_analyze import assert_same, corpus
from tests.site import Site

REFERENCE, _OUTPUTS = corpus(120)
SYSTEMS = dict(zip(["prod:v1", "twin", "poor"], _OUTPUTS.values(), strict=True))
DOMAINS = np.array(["news" if at % 3 else "=chat" for at in range(119)] + ["lone"])
DOCUMENTS = np.array([f"d{at * 7 % 40}" for at in range(120)])
RATINGS = {name: np.random.default_rng(at).integers(100, size=120).astype(float) for at, name in enumerate(SYSTEMS)}
COSTS = RATINGS | {"twin": np.where(DOMAINS == "=chat", np.nan, RATINGS["twin"])}
METRICS = "bleu,chrf,ter,nist,wer,consensus"


def score(site, systems, *options, reference=REFERENCE):
    return score_lines(site, reference, systems, *options)


def table_of(site, scores):
    rows = [f"{at + 1}\t{name}\t{value}" for name in scores for at, value in enumerate(scores[name]) if value >= 0]
    return file_of(site, "scores.tsv", ["segment\tsystem\tscore", *rows])


def only(domain, by_system):
    return {name: np.array(values)[domain == DOMAINS].tolist() for name, values in by_system.items()}


def alone(domain):
    return only(domain, SYSTEMS), only(domain, {"": REFERENCE})[""]


@pytest.fixture(scope="module")
def scored(tmp_path_factory):
    """Job 1 has everything. Job 2, in other batches, has the first system again."""
    with closing(Site(tmp_path_factory.mktemp("sliced"))) as site:
        labels = [f"domain={file_of(site, 'domains.txt', DOMAINS)}", "--documents", file_of(site, "d.txt", DOCUMENTS)]
        score(site, SYSTEMS, "-m", METRICS, "--batch-size", 50, "--labels", *labels)
        old = {"other": SYSTEMS["poor"], "prod:v1": SYSTEMS["prod:v1"]}
        score(site, old, "-m", "bleu,chrf,ter,nist,consensus", "--batch-size", 7, "--name", "release:7")
        printed(site, "judge", 1, table_of(site, RATINGS))
        for job, costs in ((1, COSTS), (2, {"prod:v1": COSTS["prod:v1"]})):
            printed(site, "import-scores", job, table_of(site, costs), "--metric", "cost", "--lower-is-better")
        yield site


def test_a_slice_scores_as_its_lines_alone(scored):
    slices = document_of(scored, "results", 1, "--by", "domain")["slices"]
    assert [(each["name"], each["segments"]) for each in slices] == [("=chat", 40), ("news", 79), ("lone", 1)]
    for each in slices:
        expected = mtscore.score_systems(*alone(each["name"]), METRICS.replace("nist,", ""))
        for system in each["systems"]:
            cost = np.mean(only(each["name"], COSTS)[system["name"]])
            assert system["scores"].pop("nist") > 0
            assert system["scores"] == pytest.approx(
                expected[system["name"]].corpus | ({} if np.isnan(cost) else {"cost": cost}), abs=1e-9
            )
    lone = mtscore.score(SYSTEMS["poor"], REFERENCE, ["nist"]).segments["nist"][-1]
    found = document_of(scored, "results", 1, "--by", "DOMAIN", "-m", "nist")["slices"][2]["systems"][2]
    assert found["scores"] == {"nist": pytest.approx(lone)}


def test_a_combination_is_sliced_too(site, scored):
    printed(scored, "fit", 1, "-m", "bleu,wer", "--step", 0.5, "--min-weight", 0.5, "--save", site.folder / "mix.json")
    options = ["-m", "bleu", "--combination", site.folder / "mix.json"]
    score(site, SYSTEMS, *options, "--labels", f"domain={file_of(site, 'domains.txt', DOMAINS)}")
    systems, reference = alone("news")
    expected = score(site, systems, *options, reference=reference)["systems"]
    found = document_of(site, "results", 1, "--by", "domain")["slices"][1]["systems"]
    assert [each["scores"] for each in found] == [pytest.approx(each["scores"], abs=1e-9) for each in expected]


def test_documents_are_slices_in_every_format(scored):
    heading, *rows = scored.run("results", 1, "--level", "document", "-m", "chrf", "-f", "tsv").stdout.splitlines()
    assert (heading, len(rows)) == ("document\tsystem\tsegments\tchrf", 40 * 3)
    expected = mtscore.score(SYSTEMS["prod:v1"][::40], REFERENCE[::40], ["chrf"]).corpus["chrf"]
    assert rows[0].split("\t") == ["d0", "prod:v1", "3", repr(expected)]
    lines = printed(scored, "results", 1, "--by", "domain", "-m", "ter").splitlines()
    ter = {name: result.corpus["ter"] for name, result in mtscore.score_systems(*alone("news"), "ter").items()}
    marked = [line.split()[1] for line in lines if line.startswith("news") and line.endswith("*")]
    assert marked == [min(ter, key=ter.get)]


@pytest.mark.parametrize("resample", ["segment", "document"])
def test_a_slice_is_compared_as_its_lines_alone(scored, resample):
    options = ["-m", "bleu,ter,cost", "--resample", resample, "--samples", 1100]
    document = document_of(scored, "compare", 1, "--by", "domain", *options)
    assert document["comparisons"] == document_of(scored, "compare", 1, *options)["comparisons"]
    *tested, lone = document["slices"]
    for each in tested:
        name = each["name"]
        given = {"scores": {"cost": only(name, COSTS)}, "lower_is_better": ["cost"], "samples": 1100}
        documents = DOCUMENTS[name == DOMAINS].tolist() if resample == "document" else None
        assert_same(each, compare(*alone(name), "bleu,ter", documents=documents, **given))
    assert lone["segments"] == 1
    assert {(row["p"], row["verdict"]) for row in lone["comparisons"]} == {(None, "unclear")}
    assert all(row["score"] is not None and row["low"] is None for row in lone["estimates"])


def test_large_slices_are_summed_in_stretches(site, monkeypatch):
    monkeypatch.setattr(design, "_STRETCH", design.BLOCK)
    reference, systems = corpus(2500, 3)
    score(site, systems, "-m", "wer", "--labels", f"k={file_of(site, 'k', 'aaaab' * 500)}", reference=reference)
    for each in document_of(site, "compare", 1, "--by", "k", "--samples", 1100)["slices"]:
        kept = np.array([*"aaaab" * 500]) == each["name"]
        lines = {name: np.array(own)[kept].tolist() for name, own in systems.items()}
        assert_same(each, compare(lines, np.array(reference)[kept].tolist(), "wer", samples=1100))
    assert site.sql("SELECT DISTINCT name FROM artifact WHERE job_id = 2") == [("comparison",)]


def test_a_slice_is_evaluated_as_its_lines_alone(scored):
    news = document_of(scored, "evaluate", 1, "--by", "domain", "--step", 0.5)["slices"][1]
    chrf = [result.segments["chrf"] for result in mtscore.score_systems(*alone("news"), "chrf").values()]
    expected = evaluate(RatedSet(np.transpose([*only("news", RATINGS).values()]), {"chrf": np.transpose(chrf)}))
    found = next(method for method in news["methods"] if method["name"] == "chrf")
    assert (news["segments"], news["pairs"]) == (79, expected.pairs)
    assert found == pytest.approx(asdict(expected.methods[0]) | {"times_best": found["times_best"]})


@pytest.mark.parametrize("resample", ["segment", "document"])
def test_a_baseline_from_another_job_is_as_one_of_the_jobs_own(scored, resample, caplog):
    document = document_of(scored, "compare", 1, "--baseline", "release:7:prod:v1", "--resample", resample)
    guest = "release:7:prod:v1"
    expected = compare(
        SYSTEMS | {guest: SYSTEMS["prod:v1"]},
        REFERENCE,
        "bleu,chrf,ter,nist",
        baseline=guest,
        documents=DOCUMENTS.tolist() if resample == "document" else None,
        scores={"cost": COSTS | {guest: COSTS["prod:v1"]}},
        lower_is_better=["cost"],
    )
    assert_same(document, expected)
    assert all(f"Left out {name}:" in caplog.text for name in ("wer", "consensus", "human"))


def test_jobs_that_differ_are_refused_with_the_difference(scored):
    score(scored, SYSTEMS, "-m", "bleu,ter", "--lowercase", "--name", "lower")
    with pytest.raises(InputError, match=r"bleu differ: case:mixed against case:lc\.\n.* -m ter"):
        printed(scored, "compare", 1, "--baseline", "lower:twin")
    assert document_of(scored, "compare", 1, "--baseline", "lower:twin", "-m", "ter")["comparisons"][1]["p"] == 1
    score(scored, SYSTEMS, "-m", "bleu", "--name", "edited", reference=[*REFERENCE[:70], "x", *REFERENCE[71:]])
    with pytest.raises(InputError, match="references differ in 1 of 120 segments, first in 71"):
        printed(scored, "compare", 1, "--baseline", "edited:twin")


def gate(*arguments):
    return ["compare", 1, "-m", "bleu", "--baseline", "twin", "--max-drop", *arguments]


def test_a_gate_prints_the_results_and_exits_3(scored):
    done = scored.run(*gate("chrf=0.5"), "-f", "json", status=3)
    checks = json.loads(done.stdout)["gate"]["checks"]
    assert [(check["system"], check["result"]) for check in checks] == [("prod:v1", "passed"), ("poor", "failed")]
    assert "poor: chrf is worse by" in done.stderr
    with pytest.raises(GateError, match="poor: chrf is worse by"):
        printed(scored, "resume", job := json.loads(done.stdout)["job"])
    with pytest.raises(GateError):
        printed(scored, "status", job, "--wait")
    assert not document_of(scored, "results", job)["gate"]["passed"]


def test_a_gate_follows_each_metrics_direction_and_margin(scored):
    with pytest.raises(GateError, match="poor: ter"):
        printed(scored, *gate("chrf=90,ter=1"))
    assert document_of(scored, *gate("chrf=90", "--max-drop", "ter=90"))["gate"]["passed"]
    gains = document_of(scored, "compare", 1, "-m", "ter", "--baseline", "2:other", "--max-drop", "ter=0,chrf=0")
    assert [check["drop"] < 0 for check in gains["gate"]["checks"]] == [True, True, False] * 2
    luckiest = max(RATINGS, key=lambda name: RATINGS[name].mean())
    by_chance = document_of(scored, "compare", 1, "-m", "human", "--baseline", luckiest, "--max-drop", "human=0")
    assert [check["result"] for check in by_chance["gate"]["checks"]] == ["not significant"] * 2


def test_workers_gate_slices_against_another_job(cluster):
    cluster.start_workers()
    score(cluster, {"prod": SYSTEMS["twin"]}, "-m", "wer", "--batch-size", 7)
    score(cluster, {"new": SYSTEMS["poor"]}, "-m", "wer", "--labels", f"k={file_of(cluster, 'k', 'ab' * 60)}")
    with pytest.raises(GateError, match=r"new: wer .*\n  new in k 'a': wer .*\n  new in k 'b': wer"):
        printed(cluster, "compare", 2, "--baseline", "1:prod", "--by", "k", "--max-drop", "wer=1")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (gate("chrf=0.5", "--detach"), "Leave out --detach"),
        (gate("chfr=0.5"), "Did you mean 'chrf'"),
        (gate("chrf=nan"), "METRIC=MARGIN"),
        (gate("chrf=0,5"), "METRIC=MARGIN"),
        (gate("ter=-1"), "0 or more"),
        (gate("chrf=0.5", "--samples", 100, "--alpha", 0.001), "100 samples are too few"),
        (gate("chrf=90", "--by", "domain"), "in domain 'lone', by chrf: under two segments"),
        (["compare", 1, "--max-drop", "chrf=1"], "--baseline"),
        (["compare", 1, "--baseline", "2:other", "--max-drop", "wer=1"], "wer: 2:other has no such scores"),
        (["compare", 1, "--baseline", "2:other", "--max-drop", "cost=1"], "cost: 2:other has no such scores"),
        (["compare", 1, "--baseline", "2:other", "-m", "consensus"], "depends on the other systems"),
        (["compare", 1, "--baseline", "2:othr"], "Did you mean 'other'"),
        (["compare", 1, "--baseline", "99:twin"], "Nor is there a job '99'"),
        (["compare", 1, "--by", "domian"], "Did you mean 'domain'"),
        (["results", 2, "--level", "document"], "--documents FILE"),
        (["results", 1, "--level", "document", "--by", "domain"], "Give one of them"),
        (["evaluate", 1, "--level", "document", "--by", "domain"], "belongs to no one slice"),
    ],
)
def test_what_cannot_be_evaluated_is_refused(scored, arguments, message):
    with pytest.raises(InputError, match=message):
        printed(scored, *arguments)

import json
from contextlib import closing
from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import mtscore
from mtscore.corpus.levels import Level
from mtscore.errors import InputError
from mtscore.jobs.attaching.judgments import JudgmentRequest, attach_judgments
from mtscore.jobs.attaching.scores import ImportRequest, import_scores
from mtscore.jobs.fitting.rated import load_rated
from mtscore.jobs.fitting.results import evaluate_job, load_fit
from mtscore.jobs.fitting.submit import FitRequest, submit_fit
from mtscore.jobs.scoring.combinations import attach_combination, read_combinations
from mtscore.settings import Settings
from mtscore.store.fits import latest_fit
from mtscore.store.jobs import get_job
from mtscore.store.removal import delete_job
from mtscore.store.segment_scores import read_segment_scores
from mtscore.store.summary import read_summary
from mtscore_worker.broker import Broker
from tests.in_process import run_job
from tests.rated import RatedCorpus, open_store
from tests.servers import wait_for

CORPUS, SMALL = RatedCorpus(), RatedCorpus(4, seed=1)
PAPER = ["bleu", "nist", "wer"]
RATED = mtscore.RatedSet(CORPUS.human, CORPUS.scores, CORPUS.documents)


class Workbench:
    """A store, and fits run in this process or, if the site has a broker, on its workers."""

    def __init__(self, site, store):
        self.site, self.store = site, store

    def file(self, lines, name="table.tsv"):
        return str(self.site.folder / self.site.write(name, lines))

    def judge(self, job, lines):
        attach_judgments(self.store, job, JudgmentRequest(self.file(lines), replace=True))
        return job

    def rated(self, corpus=CORPUS):
        return self.judge(corpus.score(self.site, self.store), corpus.table())

    def add(self, job, name, lines, **options):
        import_scores(self.store, job, ImportRequest(self.file(lines), name, **options))

    def fit(self, jobs, metrics=PAPER, **options):
        job = submit_fit(self.store, FitRequest(jobs, metrics, **options))
        if "broker" not in self.site.settings:
            return run_job(self.store, job.id, threads=2)
        Broker(Settings.load(**self.site.settings)).publish_due(self.store, job.id)
        wait_for(lambda: get_job(self.store, job.id).state != "running", 120, "the fit")
        return get_job(self.store, job.id)


@pytest.fixture
def bench(site):
    with closing(open_store(site)) as store:
        yield Workbench(site, store)


@pytest.fixture(params=["embedded", "on workers"])
def anywhere(request):
    site = request.getfixturevalue("site" if request.param == "embedded" else "cluster")
    if request.param == "on workers":
        site.start_workers(1, processes=2)
    with closing(open_store(site)) as store:
        yield Workbench(site, store)


def brute_force(human, features, steps):
    """The definition: the first of the points, in lexicographic order, that satisfy the most inequalities."""
    differences = np.array(
        [
            (features[:, unit, a] - features[:, unit, b]) * np.sign(row[a] - row[b])
            for unit, row in enumerate(human)
            for a, b in combinations(range(len(row)), 2)
            if row[a] != row[b]
        ]
    )
    points = np.array([*product(range(steps + 1), repeat=len(features))][1:])
    counts = (points @ differences.T > 0).sum(axis=1)
    return (points[counts.argmax()] / steps).tolist(), counts.max(), len(differences)


def test_a_fit_equals_brute_force_for_any_number_of_shards(anywhere):
    job = SMALL.score(anywhere.site, anywhere.store)
    tables = st.lists(st.integers(0, 4), min_size=16, max_size=16).map(lambda cells: np.reshape(cells, (4, 4)))

    @settings(max_examples=25)
    @given(tables, st.lists(tables, min_size=2, max_size=5), st.sampled_from([1, 2, 5]), st.integers(1, 9))
    def check(human, features, steps, shards):
        human[0, :2] = 0, 1
        features = np.array(features)
        features[:, 3, 2:] = 0, 4  # So that scaling to the range divides each by four.
        names = [f"m{number}" for number in range(len(features))]
        anywhere.judge(job, SMALL.table(human))
        for name, values in zip(names, features, strict=True):
            anywhere.add(job, name, SMALL.table(values))
        result = anywhere.fit([job], names, step=1 / steps, shards=shards).result
        found = list(result["weights"].values()), result["satisfied"], result["pairs"]
        assert found == brute_force(human, features, steps)

    check()


def test_the_command_gives_the_fit_of_the_arrays(anywhere):
    site, expected = anywhere.site, mtscore.fit(RATED, ["chrf", "nist", "wer"])
    CORPUS.files(site)
    site.run("score", "-r", "ref.txt", *(f"{name}.txt" for name in CORPUS.systems), "--documents", "docs.txt")
    site.run("judge", "last", site.write("ratings.tsv", CORPUS.table()))
    if "broker" in site.settings:
        detached = site.run("fit", "last", "-m", "chrf,nist,wer", "--shards", 40, "--detach").stdout.strip()
        document = site.json("status", detached, "--wait")
    else:
        document = site.json("fit", "last", "-m", "chrF,nist", "-m", "wer", "--shards", 40)
    assert (document["weights"], document["satisfied"]) == (expected.weights, expected.satisfied)
    assert (document["step"], document["shards"], document["pairs"]) == (0.01, 40, expected.pairs)
    assert document["heldout"]["accuracy"] == expected.heldout.accuracy
    assert document["heldout"]["best_single"] == expected.heldout.best_single
    assert tuple(document["heldout"]["interval"]) == expected.heldout.interval
    assert expected.verdict in site.run("results", document["job"]).stdout
    assert site.sql("SELECT name FROM artifact WHERE job_id = :job", job=document["job"]) == [("fit",)]


def test_several_jobs_are_pooled_and_the_fit_outlives_them(bench):
    other = RatedCorpus(24, ("x", "y", "z"), seed=2)
    jobs = [bench.rated(), bench.rated(other)]
    fitted = bench.fit([*jobs, jobs[0]])
    expected = mtscore.fit([RATED, mtscore.RatedSet(other.human, other.scores, other.documents)], PAPER)
    assert [latest_fit(bench.store, job.id).id for job in jobs] == [fitted.id] * 2
    assert evaluate_job(bench.store, jobs[1]).fits == {"fit(bleu,nist,wer)": fitted.id}
    delete_job(bench.store, jobs[0].id)
    assert replace(load_fit(bench.store, fitted), combination=None) == replace(expected, combination=None)
    assert fitted.result["weights"] == expected.weights


def test_a_document_sums_statistics_and_averages_the_rest(bench):
    job = bench.rated()
    bench.add(job, "comet", CORPUS.table(CORPUS.scores["per"]))
    rated = load_rated(bench.store, job, Level.DOCUMENT).rated
    second = {name: lines[4:8] for name, lines in CORPUS.systems.items()}
    alone = mtscore.score_systems(second, CORPUS.references[0][4:8], ["bleu", "wer"]).values()
    for metric in ("bleu", "wer"):
        assert_allclose(rated.scores[metric].values[1], [each.corpus[metric] for each in alone])
    assert_allclose(rated.scores["comet"].values[1], CORPUS.scores["per"][4:8].mean(axis=0))
    assert_allclose(rated.human[1], np.nanmean(CORPUS.human[4:8], axis=0), atol=1e-9)

    bench.judge(job, ["document,system,rank", "doc1,alpha,1", "doc1,NA,2", "doc5,alpha,2", "doc5,NA,1"])
    fitted = bench.fit([job])
    assert (fitted.spec["level"], fitted.result["pairs"]) == ("document", 2)
    assert evaluate_job(bench.store, job).units == ["doc1", "doc5"]
    with pytest.raises(InputError, match="Use --level document"):
        bench.fit([job], level=Level.SEGMENT)


def test_an_imported_metric_is_used_in_its_direction(bench):
    job = bench.rated()
    bench.add(job, "errors", CORPUS.table(-CORPUS.human), higher_is_better=False)
    fitted = bench.fit([job], ["bleu", "errors"])
    assert fitted.result["weights"] == {"bleu": 0, "errors": 0.01}
    assert fitted.result["satisfied"] == fitted.result["pairs"]
    assert bench.fit([job]).spec["best_other"] == {"metric": "errors", "accuracy": 1}
    assert "errors, which is not in this combination, does better" in bench.site.run("results", fitted.id + 1).stdout

    weights = {"mine": load_fit(bench.store, fitted).combination}
    with pytest.raises(InputError, match="uses errors, which is not built in"):
        CORPUS.score(bench.site, bench.store, combinations=weights)
    attach_combination(bench.store, job, "mine", weights["mine"])
    low, high = np.nanmin(CORPUS.human), np.nanmax(CORPUS.human)
    mine = read_segment_scores(bench.store, job, ["mine"])["mine"]
    assert_allclose(mine, 100 * (CORPUS.human - low) / (high - low), atol=1e-4)


def test_what_cannot_be_fitted_is_refused_and_leaves_no_job(bench):
    job = CORPUS.score(bench.site, bench.store)
    with pytest.raises(InputError, match="no human judgments"):
        bench.fit([job])
    bench.judge(job, CORPUS.table())
    bench.add(job, "comet", CORPUS.table()[:-1])
    for options, message in [
        ({"metrics": ["bleu"]}, "two to eight"),
        ({"metrics": ["bleu", "blue"]}, "Did you mean 'bleu'"),
        ({"metrics": ["bleu", "comet"]}, "such as segment 40 of Tür"),
        ({"step": 0.0}, "The step is 0.0"),
        ({"shards": 10**6}, "Ask for 1 to 10,000"),
        ({"step": 0.0001, "limit_seconds": 0}, "at a step of 0.0001 would take about"),
    ]:
        with pytest.raises(InputError, match=message):
            bench.fit([job], **options)
    assert bench.site.sql("SELECT id FROM job") == [(job.id,)]
    assert "comet has no score for 1 of" in evaluate_job(bench.store, job).notices[0]


def test_a_name_reattaches_only_to_the_same_fit(bench):
    job = bench.rated()
    assert bench.fit([job], name="weights").id == bench.fit([job], name="weights", shards=3).id
    bench.judge(job, CORPUS.table(-CORPUS.human))
    with pytest.raises(InputError, match="other inputs or settings"):
        bench.fit([job], name="weights")
    result = evaluate_job(bench.store, job)
    assert not result.fits
    assert "have changed since" in result.notices[0]


def test_saved_weights_score_a_new_job(bench):
    site, new = bench.site, RatedCorpus(30, ("x", "y"), seed=3)
    bench.rated()
    site.run("fit", "last", "-m", "chrf,nist,wer", "--min-weight", 0.1, "--save", "mix.json")
    site.run("save-weights", "last", "again.json")
    assert (site.folder / "mix.json").read_text() == (site.folder / "again.json").read_text()
    expected = mtscore.fit(RATED, ["chrf", "nist", "wer"], min_weight=0.1).combination.apply(new.scores)

    new.files(site)
    systems = [f"{name}.txt" for name in new.systems]
    arguments = ["score", "-r", "ref.txt", *systems, "-m", "bleu", "--combination", "mix.json"]
    document = site.json(*arguments, "--batch-size", 7)
    assert list(document["signatures"]) == ["bleu", "chrf", "nist", "wer", "mix"]
    assert_allclose([system["scores"]["mix"] for system in document["systems"]], expected.mean(axis=0))
    site.run("combine", "last", "later=mix.json")
    for scores in read_segment_scores(bench.store, get_job(bench.store, document["job"]), ["mix", "later"]).values():
        assert_array_equal(scores, expected)
    assert read_summary(bench.store, document["job"]).metrics["later"].bounded
    assert "was fitted on chrf|" in site.run(*arguments, "--lowercase", status=2).stderr


@pytest.mark.parametrize("content", [b"", b"\xff\xfe\x00", b"[" * 10**5, b'{"weights": {"bleu": 1}}'], ids=range(4))
def test_a_file_that_holds_no_weights_is_refused(site, content):
    with pytest.raises(InputError, match=r"w\.json cannot be used"):
        read_combinations([str(site.folder / site.write("w.json", content))])


def test_evaluate_shows_fits_held_out_unless_asked(bench):
    bench.fit([bench.rated()], ["chrf", "per"])
    fitted = {"fit(chrf,per)": mtscore.fit(RATED, ["chrf", "per"])}
    for options, kind in (([], "held-out"), (["--in-sample"], "in-sample")):
        document = bench.site.json("evaluate", "last", *options)
        expected = mtscore.evaluate(RATED, fitted, in_sample=bool(options))
        assert document["methods"] == json.loads(json.dumps([vars(method) for method in expected.methods]))
        assert [method["kind"] for method in document["methods"]].count(kind) == 5
        assert len(document["methods"]) == 12 + 2 + 1
    heading, *rows = bench.site.run(
        "evaluate", "last", "--per-unit", "--level", "document", "-f", "tsv"
    ).stdout.splitlines()
    assert heading.split("\t")[:3] == ["document", "ideal DCG", "bleu"]
    assert [row.split("\t")[0] for row in rows] == [f"doc{number}" for number in range(10)]


def test_the_demo_fits_and_evaluates(site):
    done = site.run("demo")
    assert "model-labelled" in done.stderr
    assert "inequalities" in done.stdout
    assert "vote(bleu,nist,wer)" in done.stdout

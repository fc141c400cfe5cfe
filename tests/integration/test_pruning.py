from contextlib import closing
from datetime import timedelta

import numpy as np
import pytest

from mtscore.corpus.files import CorpusFiles
from mtscore.errors import InputError, JobError
from mtscore.jobs.attaching.judgments import JudgmentRequest, attach_judgments
from mtscore.jobs.comparing.guests import read_shared_offer
from mtscore.jobs.comparing.plan import Plan
from mtscore.jobs.comparing.result import read_comparison
from mtscore.jobs.comparing.sources import Guest, read_offer
from mtscore.jobs.comparing.submit import submit_comparison
from mtscore.jobs.fitting.submit import FitRequest, submit_fit
from mtscore.jobs.scoring.export import export_table, segment_frames
from mtscore.jobs.scoring.pages import Contents
from mtscore.jobs.scoring.statistics import grouped_statistics
from mtscore.jobs.scoring.submit import ScoringRequest, submit_scoring
from mtscore.store import removal
from mtscore.store.jobs import get_job, job_tags, list_jobs, resume_job, stop_job
from mtscore.store.pruning import parse_age, plan_pruning, prune_jobs, set_pin
from mtscore.store.segment_scores import read_segment_scores, save_outside_metric
from mtscore.store.sizes import job_sizes
from mtscore.store.summary import read_summary
from mtscore.store.tables import JobState
from tests.corpora import Corpus
from tests.in_process import run_job
from tests.rated import RatedCorpus, open_store, score_files

CORPUS = RatedCorpus(40)
SUMMARY_TABLES = {"job_tag", "job_system", "job_metric", "corpus_score"}
COMET = {"name": "comet", "signature": "", "higher_is_better": True, "bounded": False}


class Team:
    def __init__(self, site, store):
        self.site, self.store = site, store

    def score(self, **request):
        return CORPUS.score(self.site, self.store, **request)

    def submit(self, state=None):
        job = submit_scoring(self.store, ScoringRequest(CORPUS.files(self.site), ["bleu"]))
        if state:
            stop_job(self.store, job.id, state)
        return job

    def judge(self, job):
        path = self.site.folder / self.site.write("ratings.tsv", CORPUS.table())
        attach_judgments(self.store, job, JudgmentRequest(str(path), "utf-8"))

    def compare(self, job):
        return submit_comparison(Plan(self.store, job, read_offer(self.store, job, ["bleu"]), "segment", samples=100))

    def plan(self, age="0s", *, keep_summary=False):
        return plan_pruning(self.store, parse_age(age), keep_summary=keep_summary)

    def prune(self, age="0s", *, keep_summary=False):
        return outcome(prune_jobs(self.store, self.plan(age, keep_summary=keep_summary)))

    def tables_with(self, job):
        count = "SELECT count(*) FROM {} WHERE job_id = :job"
        return {each.name for each in removal.JOB_TABLES if self.site.sql(count.format(each.name), job=job.id)[0][0]}

    def bytes(self):
        if self.store.is_sqlite:
            return self.site.sql("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")[0][0]
        return self.site.sql("SELECT sum(pg_total_relation_size(relid))::int FROM pg_stat_user_tables")[0][0]


def outcome(verdicts):
    return {each.job.id: each.reason or each.action for each in verdicts}


@pytest.fixture(params=["sqlite", "postgresql"])
def team(request, site):
    if request.param == "postgresql":
        site.settings["db"] = request.getfixturevalue("postgres_server").new_database()
    with closing(open_store(site)) as store:
        yield Team(site, store)


on_sqlite = pytest.mark.parametrize("team", ["sqlite"], indirect=True)


def test_old_jobs_go_unless_they_are_running_pinned_judged_or_needed(team):
    old, young, pinned, judged, compared = (team.score(tags={"step": "1"}) for _ in range(5))
    set_pin(team.store, pinned.id, pinned=True)
    team.judge(judged)
    fit = run_job(team.store, submit_fit(team.store, FitRequest([judged], ["bleu", "wer"], step=0.5)).id)
    comparing, running, failed = team.compare(compared), team.submit(), team.submit(JobState.FAILED)
    comparison = run_job(team.store, team.compare(old).id)
    team.site.sql("UPDATE job SET created_at = '2020-01-01 00:00:00'")
    aged = "UPDATE job SET finished_at = created_at WHERE state = 'done' AND id NOT IN (:a, :b)"
    team.site.sql(aged, a=young.id, b=comparison.id)
    spared = {pinned.id: "pinned", judged.id: "judged", fit.id: "fitted to a judged job", running.id: "running"}
    spared |= {comparing.id: "running", compared.id: f"job {comparing.id} is reading it"}

    assert outcome(team.plan("30d")) == team.prune("30d") == spared | {old.id: "delete", failed.id: "delete"}
    assert {job.id for job in list_jobs(team.store, None)} == {*spared, young.id, comparison.id}
    assert team.tables_with(old) == team.tables_with(failed) == set()
    assert read_comparison(team.store, comparison)["comparisons"]
    assert run_job(team.store, comparing.id).state == "done"
    np.testing.assert_equal(read_segment_scores(team.store, young, list(CORPUS.scores)), CORPUS.scores)
    set_pin(team.store, pinned.id, pinned=False)
    assert team.prune("30d")[pinned.id] == "delete"


@on_sqlite
def test_the_job_of_a_running_comparisons_baseline_is_spared(team):
    job, other = team.score(), team.score()
    offer = read_shared_offer(team.store, job, Guest(other, 0, "other:alpha"), ["bleu"], [])
    comparing = submit_comparison(Plan(team.store, job, offer, "segment", baseline="other:alpha", samples=100))
    assert team.prune()[other.id] == f"job {comparing.id} is reading it"


def test_a_summary_outlives_the_rest_and_every_reader_says_what_is_gone(team):
    store, job, cancelled = team.store, team.score(tags={"step": "1"}), team.submit(JobState.CANCELLED)
    save_outside_metric(store, job, COMET, CORPUS.human, merge=False)
    summary, comparison = read_summary(store, job.id), run_job(store, team.compare(job).id)
    assert team.prune(keep_summary=True) == {job.id: "keep summary", cancelled.id: "delete"}
    assert (read_summary(store, job.id), job_tags(store, job.id)) == (summary, {"step": "1"})
    assert (team.tables_with(job), job_sizes(store, [job])) == (SUMMARY_TABLES, {job.id: 0})
    assert team.site.sql("SELECT count(*) FROM scores_by_system") == [(4 * 6,)]
    assert read_comparison(store, comparison)["comparisons"]
    # `job` was fetched before the pruning, as by a command that is under way.
    for use in (
        lambda: list(segment_frames(store, job)),
        lambda: read_segment_scores(store, job, ["comet"]),
        lambda: grouped_statistics(store, job, ["bleu"], np.zeros(40, int)),
        lambda: save_outside_metric(store, job, COMET, CORPUS.human, merge=False),
        lambda: team.judge(job),
    ):
        with pytest.raises(JobError, match=f"Job {job.id} was pruned on"):
            use()
    assert team.prune(keep_summary=True) == {}
    assert team.prune() == {job.id: "delete", comparison.id: "delete"}


def test_a_job_that_is_pinned_judged_or_resumed_at_the_last_moment_is_spared(team):
    pinned, judged, resumed = team.score(), team.score(), team.submit(JobState.INTERRUPTED)
    plan = team.plan()
    assert set(outcome(plan).values()) == {"delete"}
    set_pin(team.store, pinned.id, pinned=True)
    team.judge(judged)
    resume_job(team.store, resumed.id)
    run_job(team.store, resumed.id)
    assert outcome(prune_jobs(team.store, plan)) == {pinned.id: "pinned", judged.id: "judged", resumed.id: "resumed"}
    assert len(list_jobs(team.store, None)) == 3


@on_sqlite
@pytest.mark.parametrize(("keep_summary", "message"), [(True, "was pruned"), (False, "was deleted")])
def test_an_export_of_a_job_that_goes_meanwhile_fails_whole(team, keep_summary, message):
    job, path = score_files(team.store, CORPUS.files(team.site), ["bleu"], batch_size=2), team.site.folder / "a.parquet"
    with pytest.raises(JobError, match=message):
        export_table(
            team.store, job, path, Contents(texts=True), on_progress=lambda _: team.prune(keep_summary=keep_summary)
        )
    assert not path.exists()


def test_pruning_that_was_cut_short_shows_no_half_job_and_is_finished_by_the_next(team, monkeypatch):
    job, delete_some = team.score(), removal._delete_some

    def until_interrupted(connection, table, job_id, start):
        if table.name == "segment_score" and start:
            raise KeyboardInterrupt
        return delete_some(connection, table, job_id, start)

    monkeypatch.setattr(removal, "_ROWS_AT_ONCE", 50)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(removal, "_delete_some", until_interrupted)
        team.prune(keep_summary=True)
    assert team.site.sql("SELECT count(*) FROM segment_score") == [(160 - 50,)]
    assert team.site.sql("SELECT count(*) FROM scores_by_segment") == [(0,)]
    assert team.prune("30d") == {job.id: "keep summary"}
    assert team.tables_with(job) <= SUMMARY_TABLES


def test_cycles_of_scoring_and_pruning_level_off_and_a_jobs_size_is_near_what_it_takes(team, monkeypatch):
    monkeypatch.chdir(team.site.folder)
    corpus, empty, full = Corpus(1_500, systems=8, references=1, longest=6), team.bytes(), []
    corpus.write(team.site)
    files = CorpusFiles(["ref0.txt"], [f"{name}.txt" for name in corpus.systems])
    for _ in range(5):
        job = score_files(team.store, files, ["bleu", "chrf", "nist"])
        size = job_sizes(team.store, [job])[job.id]
        full.append(team.bytes() - empty)
        team.prune(keep_summary=True)
    assert size == pytest.approx(full[0], rel=0.3)
    assert full[4] - full[2] < size / 10


@on_sqlite
def test_the_commands(team):
    site, old = team.site, team.score(name="old")
    team.score(name="release")
    site.run("pin", "release")
    dry = site.json("prune", "--older-than", "0s", "--dry-run")
    assert [(row["action"], row["reason"]) for row in dry["jobs"]] == [("delete", None), ("spare", "pinned")]
    assert dry["bytes"] == job_sizes(team.store, [old])[old.id] > 0
    assert "Pruned 1 job (about" in site.run("prune", "--older-than", "0s", "--keep-summary").stderr
    release, pruned = site.run("jobs").stdout.splitlines()[2:]
    assert (" kB " in release, release.split()[-1], " 0 B " in pruned, pruned.split()[-1]) == (
        True,
        "pinned",
        True,
        "pruned",
    )
    assert site.json("results", "old")["systems"][0]["scores"].keys() == CORPUS.scores.keys()
    assert "was pruned" in site.run("export", "old", "rows.tsv", status=1).stderr
    site.run("unpin", "release")
    assert get_job(team.store, 2).pinned_at is None


def test_an_age_needs_a_unit_that_is_clear():
    assert [*map(parse_age, ["30d", " 1.5 H", "2w", "45min"])] == [timedelta(hours=n) for n in (720, 1.5, 336, 0.75)]
    assert parse_age("9" * 400 + "d").days == 36_500
    for text in ("30", "3m", "-1d", "d", "", "1d2h"):
        with pytest.raises(InputError, match="is not an age"):
            parse_age(text)

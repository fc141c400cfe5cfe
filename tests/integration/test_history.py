from contextlib import closing

import pytest

import mtscore
from mtscore.errors import InputError
from mtscore.jobs.history.table import value_order
from mtscore_scheduler.output import Format
from mtscore_scheduler.session import connect
from mtscore_scheduler.views.history import show_test_sets
from tests.browser import chromium, tab  # noqa: F401
from tests.in_process import document_of, file_of, printed, score_lines
from tests.integration.test_compare_and_analyze import corpus
from tests.integration.test_report import assert_clean, contents_of, tooltip, visit
from tests.site import Site

# ruff: noqa: F811

TEST_SETS = {"news": corpus(30), "<b>chat": corpus(12, 5)}


def outputs(test_set, quality):
    return list(TEST_SETS[test_set][1].values())[quality]


def bleu(test_set, quality):
    return mtscore.score(outputs(test_set, quality), TEST_SETS[test_set][0], ["bleu"]).corpus["bleu"]


def score(site, step, test_set, quality, *options, reference=None, names=("model", "prod")):
    tags = ["--tag", "suite=weekly", "--tag", f"step={step}", "--tag", f"test-set={test_set}"]
    systems = dict(zip(names, [outputs(test_set, quality), outputs(test_set, 1)], strict=False))
    return score_lines(site, reference or TEST_SETS[test_set][0], systems, "-m", "bleu,ter", *tags, *options)["job"]


def averages(document, metric="bleu"):
    return {(row.get("value"), row["name"]): row["scores"][metric] for row in document["macro_average"]}


@pytest.fixture(scope="module")
def tracked(tmp_path_factory):
    with closing(Site(tmp_path_factory.mktemp("history"))) as site:
        score(site, 10000, "news", 2)  # Scored again below.
        score(site, 900, "news", 2)
        score(site, 900, "<b>chat", 2, "--lowercase")
        score(site, 1000, "news", 2)
        score(site, 2000, "news", 2, reference=["x", *TEST_SETS["news"][0][1:]])
        score(site, 2000, "<b>chat", 2)
        score(site, 10000, "<b>chat", 0)
        printed(site, "prune", "--older-than", "0s", "--keep-summary")
        score(site, 10000, "news", 0, "--labels", f"domain={file_of(site, 'domains.txt', ['<i>a', 'b', 'b'] * 10)}")
        yield site


def test_test_sets_by_systems(tracked, capsys):
    document = document_of(tracked, "results", "--tag", "step=10000")
    assert [(job["job"], job["test_set"]) for job in document["jobs"]] == [(7, "<b>chat"), (8, "news")]
    assert document["jobs"][1]["systems"] == document_of(tracked, "results", 8)["systems"]
    mean = (bleu("news", 0) + bleu("<b>chat", 0)) / 2
    assert (averages(document)[None, "model"], document["gaps"]) == (pytest.approx(mean), [])
    with connect(tracked.settings["db"]) as session:
        show_test_sets(session.store, [session.finished_job("8"), session.finished_job("7")], Format.TABLE)
    rows = [line.replace("*", "").split() for line in capsys.readouterr().out.splitlines()[4:7]]
    assert [row[0] for row in rows] == ["news", "<b>chat", "macro-average"]
    assert rows[2][1] == f"{mean:.2f}"


def test_an_average_covers_the_same_ground_or_is_withheld(tracked):
    document = document_of(tracked, "results", "--tag", "step")
    assert document["values"] == ["900", "1000", "2000", "10000"]
    for metric, steps in (("bleu", {"10000"}), ("ter", {"900", "10000"})):
        assert {step for (step, _), mean in averages(document, metric).items() if mean is not None} == steps
    assert document["gaps"] == [
        "Missing: <b>chat for model at step=1000, prod at step=1000.",
        "Not comparable: bleu of <b>chat in job 3, with case:lc against case:mixed in job 7.",
        "Not comparable: news in job 5, with other references than job 8.",
    ]
    narrowed = document_of(tracked, "results", "--tag", "step=900", "--tag", "step=1000", "--tag", "test-set=news")
    assert (averages(narrowed)["900", "model"], narrowed["gaps"]) == (pytest.approx(bleu("news", 2)), [])
    mistyped = document_of(tracked, "results", "--tag", "step=1000", "--tag", "test-set=news", "--tag", "test-set=nws")
    assert mistyped["gaps"] == ["Missing: no job with these tags has test-set=nws."]
    assert "Missing from the average: <b>chat" in printed(tracked, "results", "--tag", "step=1000")
    assert "different step tags" in printed(tracked, "results", "--tag", "suite=weekly")
    assert f"({bleu('<b>chat', 2):.2f})" in printed(tracked, "results", "--tag", "step", "-m", "bleu")


def test_programs_get_a_row_per_test_set_and_the_gaps_apart(tracked):
    done = tracked.run("results", "--tag", "step", "-m", "ter", "-f", "csv")
    heading, *rows = done.stdout.splitlines()
    assert (heading, len(rows)) == ("step,test_set,system,job,segments,ter", 4 * 2 * 3)
    assert {"1000,<b>chat,model,,,", "1000,macro-average,model,,,"} < set(rows)
    assert "Missing: <b>chat" in done.stderr


def test_systems_may_come_from_several_jobs_and_unfinished_ones_are_flagged(site, postgres_server):
    site.settings["db"] = postgres_server.new_database()
    score(site, 1, "news", 0, names=["model"])
    score(site, 1, "news", 2, names=["prod"])
    found = averages(document_of(site, "results", "--tag", "step=1"))
    assert found == pytest.approx({(None, "model"): bleu("news", 0), (None, "prod"): bleu("news", 2)})
    site.sql("UPDATE job SET state = 'failed' WHERE id = :job", job=score(site, 1, "<b>chat", 0))
    document = document_of(site, "results", "--tag", "step=1")
    assert set(averages(document).values()) == {None}
    assert document["gaps"][0] == "Left out as failed: job 3 (<b>chat)."


def test_numbers_sort_as_numbers():
    ordered = ["-1", "5e-4", "0.01", "9", "10", "ckpt-9", "ckpt-10", "final", "nan"]
    assert sorted(ordered[1::2] + ordered[::2], key=value_order) == ordered


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "either a job"),
        ([8, "--tag", "step"], "either a job"),
        (["--tag", "stp"], "has the tag 'stp'"),
        (["--tag", "step=5"], "latest values are: 10000, 2000"),
        (["--tag", "step", "--tag", "suite"], "across one tag"),
        (["--tag", "step", "-m", "blue"], "Did you mean 'bleu'"),
    ],
)
def test_bad_tags_are_refused(tracked, arguments, message):
    with pytest.raises(InputError, match=message):
        printed(tracked, "results", *arguments)


def test_the_report_draws_the_trend_and_the_slices(tracked, tab):
    printed(tracked, "report", 8, path := tracked.folder / "report.html", "--by", "domain")
    trend = contents_of(path)["trend"]
    assert (trend["across"], trend["numbers"]) == ("step", [900, 1000, 2000, 10000])
    on_news = [
        score for row, score in zip(trend["rows"], trend["scores"]["bleu"][1], strict=True) if row["system"] == "model"
    ]
    assert on_news.pop(2) is None
    assert on_news == pytest.approx([bleu("news", 2), bleu("news", 2), bleu("news", 0)], rel=1e-5)
    page = visit(tab, path)
    assert "Missing: <b>chat" in page.locator("#trend").inner_text()
    assert " model" in tooltip(page, page.locator("#trend figure [role=img]").last, "#trend", "step=")
    page.locator("#trend select").select_option("<b>chat")
    assert page.locator("#trend h3", has_text="BLEU on").inner_text() == "BLEU on <b>chat"
    cells = page.locator("#slices tbody tr").first.locator("td").all_inner_texts()
    expected = document_of(tracked, "results", 8, "--by", "domain")["slices"][0]["systems"]
    assert cells[:2] == ["<i>a", "10"]
    assert sorted(cells[3:]) == sorted(f"{system['scores']['bleu']:.2f}" for system in expected)
    assert_clean(tab, path)

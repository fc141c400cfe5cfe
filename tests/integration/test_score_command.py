import csv
import json
import os
import pty
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress

import pytest

from tests.corpora import ALL_METRICS, Corpus
from tests.oracles import close_to, read_lines
from tests.servers import MTSCORE, free_port

CORPUS = Corpus(60)


def assert_store_is_empty(site):
    if (site.folder / "store.sqlite").exists():
        for table in ("job", "artifact", "batch", "shard", "segment_score", "corpus_score", "segment_label"):
            assert site.sql(f"SELECT count(*) FROM {table}") == [(0,)], table


def test_edge_cases(site, reference_material):
    cases = [json.loads(line) for line in read_lines(reference_material / "edge-cases.jsonl")]
    assert len(cases) > 20
    for case in cases:
        references = [f"-r{site.write(f'ref{n}.txt', text.encode())}" for n, text in enumerate(case["refs"])]
        arguments = ["score", *references, site.write("hyp.txt", case["hyp"].encode()), *case["args"]]
        if "error" in case:
            message = site.run(*arguments, status=2).stderr
            assert all(piece in message for piece in case["error"]), case["name"]
        else:
            scores = site.json(*arguments)["systems"][0]["scores"]
            assert {name: scores[name] for name in case["expect"]} == pytest.approx(case["expect"], abs=1e-3), case


@pytest.mark.parametrize("name", ["wmt22-de-en", "wmt22-en-zh"])
def test_published_scores_with_two_references(site, data, name):
    references = [f"-r{data / name / f'reference-{letter}.txt'}" for letter in "AB"]
    document = site.json("score", *references, *(data / name / "systems").iterdir(), "--normalize", "none")
    scores = {system["name"]: system["scores"] for system in document["systems"]}
    rows = csv.DictReader(read_lines(data / name / "expected.tsv"), delimiter="\t")
    expected = {(row["system"], row["metric"]): float(row["score"]) for row in rows if row["references"] == "A,B"}
    assert len(expected) > 10
    assert {(system, metric): scores[system][metric] for system, metric in expected} == close_to(expected)


@pytest.mark.parametrize("size", [[], ["--batch-size", 1], ["--batch-size", 7, "--threads", 5]])
def test_any_batch_size_gives_the_scores_of_the_library(site, size):
    CORPUS.assert_scored(site, site.json("score", *CORPUS.write(site), "-m", ALL_METRICS, *size))


def test_a_job_can_be_listed_read_exported_and_deleted(site):
    arguments = [*CORPUS.write(site), "--documents", site.write("docs.txt", ["a"] * 25 + ["b"] * 35), "-m", "chrf,ter"]
    document = site.json("score", *arguments, "--source", "ref0.txt", "--name", "nightly", "--tag", "step=42")
    assert document["tags"] == {"step": "42"}
    assert site.json("results", "nightly") == site.json("status", "last") == site.json("results", 1) == document
    assert [(job["job"], job["name"], job["state"]) for job in site.json("jobs")["jobs"]] == [(1, "nightly", "done")]
    assert site.sql("SELECT first_segment, last_segment, value FROM segment_label") == [(1, 25, "a"), (26, 60, "b")]

    site.run("export", "last", "rows.jsonl")
    site.run("export", "last", "rows.tsv")
    as_json = [json.loads(line) for line in read_lines(site.folder / "rows.jsonl")]
    as_tsv = list(csv.DictReader(read_lines(site.folder / "rows.tsv"), delimiter="\t"))
    stored = site.sql("SELECT system, segment, chrf, ter FROM scores_by_segment ORDER BY segment, system")
    assert [tuple(row.values()) for row in as_json] == stored
    assert [(row["system"], int(row["segment"]), float(row["chrf"]), float(row["ter"])) for row in as_tsv] == stored
    assert ".tsv" in site.run("export", "last", "rows.doc", status=2).stderr
    assert "Cannot write" in site.run("export", "last", "nowhere/rows.tsv", status=2).stderr

    site.run("delete", "nightly")
    assert_store_is_empty(site)
    assert site.sql("SELECT freelist_count FROM pragma_freelist_count") == [(0,)]
    assert "no job 'nightly'" in site.run("results", "nightly", status=2).stderr
    assert site.json("score", *arguments)["job"] == 2


def test_a_name_reattaches_only_to_the_same_inputs_and_settings(site):
    arguments = ["score", *CORPUS.write(site), "-m", "bleu", "--name", "weekly"]
    first = site.json(*arguments)
    assert site.json(*arguments, "--batch-size", 9) == first
    assert "already named 'weekly'" in site.run(*arguments, "--lowercase", status=2).stderr
    assert "has other tags" in site.run(*arguments, "--tag", "step=2", status=2).stderr
    site.write("system1.txt", CORPUS.systems["system0"])
    assert "other inputs or settings" in site.run(*arguments, status=2).stderr
    assert site.sql("SELECT id FROM job") == site.sql("SELECT DISTINCT job_id FROM artifact") == [(1,)]


def test_tables_mark_the_best_and_keep_names_as_text(site):
    reference, worse = site.write("ref.txt", ["a b c d"]), site.write("worse.txt", ["a b x y"])
    table = site.run("score", "-r", reference, f"+SUM(A1)_[b]={reference}", worse, "-m", "chrf,wer").stdout
    assert [line.split() for line in table.splitlines()[4:6]] == [
        ["+SUM(A1)_[b]", "100.00*", "0.00*"],
        ["worse", "20.83", "50.00"],
    ]
    assert site.run("results", 1, "--format", "csv").stdout.splitlines()[1] == "'+SUM(A1)_[b],100.0,0.0"
    assert r"+SUM(A1)\_{[}b] & \textbf{100.00} & \textbf{0.00} \\" in site.run("results", 1, "-f", "latex").stdout


def test_a_terminal_gets_a_progress_bar_and_a_table_that_fits(site):
    ours, theirs = pty.openpty()
    command = [MTSCORE, "score", *Corpus(600).write(site), "--batch-size", "2"]
    options = {"cwd": site.folder, "env": site.environment() | {"COLUMNS": "80", "TERM": "xterm"}}
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, **options):
        os.close(theirs)
        shown = b""
        with suppress(OSError):
            while chunk := os.read(ours, 1 << 16):
                shown += chunk
    os.close(ours)
    bar, _, table = shown.decode().partition("Job 1, done")
    assert "of 1,800 pairs" in bar
    assert "/s, 0:00:" in bar
    assert max(map(len, table.splitlines())) <= 80
    assert table.count("\nsystem0") == 2


def test_systems_may_come_from_standard_input_and_pipes(site):
    arguments = CORPUS.write(site)[:4]
    os.mkfifo(site.folder / "pipe")
    with subprocess.Popen("cat system1.txt > pipe", shell=True, cwd=site.folder):
        text = (site.folder / "system0.txt").read_text(encoding="utf-8")
        document = site.json("score", *arguments, "system0=-", "system1=pipe", "system2.txt", stdin=text)
    CORPUS.assert_scored(site, document)


def test_consensus_needs_no_reference_and_no_store_keeps_nothing(site):
    document = site.json("score", *CORPUS.write(site)[4:], "-m", "consensus", "--no-store", broker="redis://unused")
    assert all(0 < system["scores"]["consensus"] < 100 for system in document["systems"])
    assert not (site.folder / "store.sqlite").exists()


def test_other_encodings_and_normalisation_are_told(site):
    site.write("ref.txt", "für müde Leute\r\nhier\r\n".encode("utf-16"))
    site.write("hyp.txt", "fu\u0308r müde Leute\nhier".encode("utf-16"))
    done = site.run("score", "-r", "ref.txt", "hyp.txt", "--encoding", "utf-16", "-m", "wer", "-f", "tsv")
    assert done.stdout == "system\twer\nhyp\t0.0\n"
    assert "changed the text of 1 segment." in done.stderr


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (b"a\nb\n", [], "hyp.txt has 2 lines but ref.txt has 3"),
        (b"a\nb\nc\n\nd\n\n", ["--batch-size", 1], "hyp.txt has 6 lines but ref.txt has 3"),
        (b"", [], "hyp.txt is empty"),
        (b"a\nb\nc\xff\n", ["--batch-size", 1], "hyp.txt, line 3, is not utf-8 text"),
        ("a\nb\nc\n".encode("utf-16-le"), [], "--encoding utf-16"),
        pytest.param(b"a\n" + b"b" * 200_001 + b"\nc\n", [], "hyp.txt, line 2, is longer than 200,000", id="long"),
        (b"a\nb\nc\n", ["missing.txt"], "Cannot read missing.txt: No such file"),
        (b"a\nb\nc\n", ["--source", "."], "Cannot read .: Is a directory"),
        (b"a\nb\nc\n", ["hyp=ref.txt"], "hyp.txt and ref.txt are both named 'hyp'"),
        (b"a\nb\nc\n", ["-m", "bleu,meteor"], "Unknown metric 'meteor'"),
        (b"a\nb\nc\n", ["--encoding", "klingon"], "Unknown encoding 'klingon'"),
        (b"a\nb\nc\n", ["--name", "12"], "cannot name a job"),
        (b"a\nb\nc\n", ["a=-", "b=-"], "Only one file"),
        (b"a\nb\nc\n", ["--detach"], "needs a broker"),
    ],
)
def test_bad_input_is_refused_and_leaves_no_job(site, content, options, message):
    files = "-r", site.write("ref.txt", ["a", "b", "c"]), site.write("hyp.txt", content)
    done = site.run("score", *files, *options, status=2)
    assert message in done.stderr
    assert not done.stdout
    assert_store_is_empty(site)


def test_an_unreachable_store_or_broker_is_named_without_its_password(site):
    arguments, port = ["score", *CORPUS.write(site)], free_port()
    for setting, url, name in (
        ("db", f"postgresql://user:hunter2@127.0.0.1:{port}/scores", f"postgresql://127.0.0.1:{port}/scores"),
        ("broker", f"redis://:hunter2@127.0.0.1:{port}", f"redis://127.0.0.1:{port}/0"),
        ("db", site.folder / "ref0.txt" / "store.sqlite", "ref0.txt/store.sqlite"),
        ("db", site.folder / "ref0.txt", "ref0.txt"),
    ):
        message = site.run(*arguments, status=1, **{setting: url}).stderr
        assert name in message
        assert "hunter2" not in message
    for setting, url in (("db", "postgresql://u:hun@ter2@127.0.0.1/x"), ("broker", "redis://:hun/ter2@127.0.0.1")):
        assert "ter2" not in site.run(*arguments, status=2, **{setting: url}).stderr
    assert_store_is_empty(site)


def test_a_store_from_a_later_version_is_left_alone(site):
    site.run("jobs")
    with closing(sqlite3.connect(site.settings["db"])) as connection, connection:
        connection.execute("UPDATE mtscore_version SET version_num = '9999'")
    assert "Upgrade mtscore" in site.run("jobs", status=1).stderr


def test_the_first_run_compiles_what_it_needs_even_with_no_home_to_write_in(site):
    arguments = ["score", *CORPUS.write(site), "-m", "wer"]
    (site.folder / "tmp").mkdir()
    environment = site.environment(cache="/proc/version/cache") | {"TMPDIR": str(site.folder / "tmp")}

    def notices():
        command = [sys.executable, "-m", "mtscore_scheduler", *arguments]
        return subprocess.run(command, cwd=site.folder, env=environment, capture_output=True, check=True).stderr

    assert b"Compiling kernels" in notices()
    assert notices() == b""
    compiled = {path.name.partition(".")[0] for path in (site.folder / "tmp").rglob("*.nbi")}
    assert compiled == {"batch", "bounds", "text", "splitter", "tokens", "levenshtein"}


def test_compile_leaves_nothing_for_a_job_on_real_text_to_compile(site, data):
    wmt, cache = data / "wmt24-en-cs", site.folder / "kernels"
    site.run("compile", cache=cache)
    job = ["-r", wmt / "reference.txt", wmt / "systems", "-m", ALL_METRICS, "--batch-size", 200]
    assert "Compiling" not in site.run("score", *job, cache=cache).stderr


def test_the_demo_runs_and_keeps_nothing(site):
    assert "careful  65.46*" in site.run("demo").stdout
    assert not (site.folder / "store.sqlite").exists()

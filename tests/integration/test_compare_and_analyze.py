import shutil
import subprocess
from contextlib import closing
from dataclasses import asdict

import numpy as np
import pytest

import mtscore
from mtscore.analysis import analyze, compare
from tests.site import Site

NAMES = ["base_line", "R&D", "100% [new]"]
WORDS = np.array([f"w{number}" for number in range(50)])


def corpus(segments, length=8):
    """A reference, and systems that get more and more of its words wrong."""
    random = np.random.default_rng(0)
    words = random.choice(WORDS, (segments, length))
    outputs = [np.where(random.uniform(size=words.shape) < share, "x", words) for share in (0.3, 0.301, 0.5)]
    systems = [[" ".join(row[at % 3 :]) for at, row in enumerate(rows.tolist())] for rows in outputs]
    return [*map(" ".join, words.tolist())], dict(zip(NAMES, systems, strict=True))


def score(site, reference, systems, *options):
    files = [f"{name}={site.write(f'{at}.txt', lines)}" for at, (name, lines) in enumerate(systems.items())]
    return site.json("score", "-r", site.write("ref.txt", reference), *files, *options)


def assert_same(document, comparison):
    for key in ("estimates", "comparisons"):
        assert document[key] == [pytest.approx(asdict(row), abs=1e-9) for row in getattr(comparison, key)]


REFERENCE, SYSTEMS = corpus(120)
DOCUMENTS = [f"d{segment % 40}" for segment in range(120)]
RATINGS = {name: np.random.default_rng(at).integers(100, size=120).astype(float) for at, name in enumerate(NAMES)}
RATINGS["R&D"][:30] = np.nan


@pytest.fixture(scope="module")
def scored(tmp_path_factory):
    with closing(Site(tmp_path_factory.mktemp("compared"))) as site:
        score(site, REFERENCE, SYSTEMS, "--documents", site.write("documents.txt", DOCUMENTS), "--batch-size", 50)
        rows = [f"{at + 1}\t{name}\t{value}" for name in NAMES for at, value in enumerate(RATINGS[name]) if value >= 0]
        table = site.write("ratings.tsv", ["segment\tsystem\tscore", *rows])
        site.run("judge", 1, table)
        site.run("import-scores", 1, table, "--metric", "my_cost", "--lower-is-better")
        yield site


@pytest.mark.parametrize("resample", ["segment", "document"])
def test_the_command_agrees_with_the_library(scored, resample):
    documents = DOCUMENTS if resample == "document" else None
    given = {"my_cost": RATINGS, "human": RATINGS}
    expected = compare(SYSTEMS, REFERENCE, documents=documents, scores=given, lower_is_better=["my_cost"])
    document = scored.json("compare", 1, "--resample", resample)
    assert_same(document, expected)
    assert len(document["comparisons"]) == 16 * 3
    assert scored.json("results", document["job"])["comparisons"] == document["comparisons"]


def test_tables_show_groups_and_coverage(scored):
    lines = scored.run("compare", 1, "-m", "chrf,human").stdout.splitlines()
    assert any(line.startswith("100% [new]") and " c " in line and line.endswith("worse") for line in lines)
    assert any(line.startswith("R&D") and "90 (75%)" in line for line in lines)
    heading, *rows = scored.run("compare", 1, "-m", "ter", "--baseline", "R&D", "-f", "tsv").stdout.splitlines()
    assert heading.split("\t")[:8] == ["system", "baseline", "metric", "delta", "low", "high", "p", "p_adjusted"]
    assert [row.split("\t")[:2] for row in rows] == [["base_line", "R&D"], ["100% [new]", "R&D"]]


def test_analyze_agrees_with_the_library(scored):
    document = scored.json("analyze", 1, "--system", "R&D")
    expected = analyze(mtscore.score(SYSTEMS["R&D"], REFERENCE).segments)
    assert [family["anova"]["f"] for family in document["families"]] == [family.anova.f for family in expected.families]
    worst = document["sentences"]["worst"]
    assert [row["output"] for row in worst] == [SYSTEMS["R&D"][each.segment - 1] for each in expected.sentences.worst]
    assert expected.families[0].verdict in scored.run("analyze", 1, "--system", "R&D").stdout


def test_latex_compiles(scored):
    if not shutil.which("pdflatex"):
        pytest.skip("LaTeX is not installed")
    commands = [["compare", 1], ["analyze", 1, "--system", "R&D", "--family", "bleu,my_cost,ter"]]
    tables = "\n".join(scored.run(*command, "-f", "latex").stdout for command in commands)
    assert all(name in tables for name in (r"base\_line", r"R\&D", r"100\%", r"my\_cost"))
    scored.write("paper.tex", [r"\documentclass{article}\begin{document}", tables, r"\end{document}"])
    done = subprocess.run(["pdflatex", "-halt-on-error", "paper"], cwd=scored.folder, capture_output=True, input=b"")
    assert done.returncode == 0, done.stdout.decode()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["compare", 1, "--baseline", "R+D"], "Did you mean 'R&D'"),
        (["compare", 1, "-m", "blue"], "Did you mean 'bleu'"),
        (["analyze", 1, "--system", "none"], "Unknown system"),
        (["report", 1, "ref.txt"], "end its name in .html"),
        (["report", 1, "missing/report.html"], "Cannot write"),
    ],
)
def test_bad_options_are_refused(scored, arguments, message):
    assert message in scored.run(*arguments, status=2).stderr


def test_one_system_gets_intervals_and_needs_documents_to_draw_them(site):
    score(site, REFERENCE, {"only": REFERENCE}, "-m", "precision,recall")
    assert "[100.00, 100.00]" in site.run("compare", "last").stdout
    assert "--documents" in site.run("compare", "last", "--resample", "document", status=2).stderr
    assert "same score by precision and recall" in site.run("analyze", "last", status=2).stderr


def test_a_large_comparison_is_sharded_over_workers(cluster):
    reference, systems = corpus(70_000, 4)
    cluster.start_workers(1, 2)
    score(cluster, reference, systems, "-m", "wer,nist", "--batch-size", 9000)
    document = cluster.json("compare", 1, "--samples", 1100)
    assert_same(document, compare(systems, reference, "wer,nist", samples=1100))
    assert cluster.sql("SELECT DISTINCT name FROM artifact WHERE job_id = 2") == [("comparison",)]

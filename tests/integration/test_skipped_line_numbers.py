"""After `score --bad-lines skip`, whatever names a segment names its line in the user's files."""

from contextlib import closing

import polars as pl
import pytest

from mtscore.store.jobs import get_job
from mtscore_scheduler.report.contents import ReportRequest, gather_contents
from tests.in_process import document_of, file_of, printed
from tests.integration.test_compare_and_analyze import corpus
from tests.oracles import read_lines
from tests.rated import open_store
from tests.site import Site

LINES, SKIPPED = 400, (1, 7, 400)
KEPT = [line for line in range(1, LINES + 1) if line not in SKIPPED]
REFERENCE, _OUTPUTS = corpus(LINES, 2)
SYSTEMS = {name: [f"{text} {line}" for line, text in enumerate(own, 1)] for name, own in _OUTPUTS.items()}
FIRST = next(iter(SYSTEMS))


def rows_for(lines):
    rows = (f"{line}\t{name}\t{(line + at) % 3}" for line in lines for at, name in enumerate(SYSTEMS))
    return ["segment\tsystem\tscore", *rows]


@pytest.fixture(scope="module")
def scored(tmp_path_factory):
    with closing(Site(tmp_path_factory.mktemp("skipped"))) as site:
        damaged = b"".join(
            text.encode() + b"\xff" * (line in SKIPPED) + b"\n" for line, text in enumerate(REFERENCE, 1)
        )
        files = ["-r", file_of(site, "ref.txt", damaged), *(file_of(site, f"{n}.txt", SYSTEMS[n]) for n in SYSTEMS)]
        printed(site, "score", *files, "-m", "chrf,wer,per", "--bad-lines", "skip", "--batch-size", 5)
        printed(site, "judge", 1, file_of(site, "ratings.tsv", rows_for([2, 8, 399])))
        yield site


def test_the_report_numbers_sentences_by_line(scored):
    with closing(open_store(scored)) as store:
        sentences = gather_contents(store, get_job(store, 1), ReportRequest(["chrf"]))["sentences"]
    assert {row["segment"]: row["lines"][0] for row in sentences} == {line: SYSTEMS[FIRST][line - 1] for line in KEPT}


def test_analyze_numbers_sentences_by_line(scored):
    found = document_of(scored, "analyze", 1, "--list", LINES)["sentences"]
    assert {row["segment"]: row["output"] for row in found["best"]} == {line: SYSTEMS[FIRST][line - 1] for line in KEPT}
    quality = {row["segment"]: row["quality"] for row in found["best"]}
    for group in found["groups"]:
        assert all(group["quality"][0] <= quality[line] <= group["quality"][1] for line in group["typical"])


def test_evaluate_numbers_units_and_gaps_by_line(scored, capsys):
    printed(scored, "import-scores", 1, file_of(scored, "some.tsv", rows_for([2, 399])), "--metric", "some")
    assert document_of(scored, "evaluate", 1, "--per-unit")["units"]["names"] == [2, 8, 399]
    assert "such as segment 8 of" in capsys.readouterr().err


def test_selected_lines_stay_aligned_with_the_source(scored, capsys):
    best, table = scored.folder / "best.txt", scored.folder / "winners.tsv"
    printed(scored, "select", 1, "--by", "chrf", "-o", best, "--winners", table)
    winners = pl.read_csv(table, separator="\t")
    assert winners["segment"].to_list() == [*range(1, LINES + 1)]
    assert winners.drop_nulls("system")["segment"].to_list() == KEPT
    assert read_lines(best) == [SYSTEMS[name][at] if name else "" for at, name in enumerate(winners["system"])]
    assert "skipped 3 of the lines" in capsys.readouterr().err

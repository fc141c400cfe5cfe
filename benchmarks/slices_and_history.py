"""Slices of a million pairs, and the history of 10,000 jobs."""

import argparse
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from benchmarks import report
from benchmarks.command import timed
from benchmarks.corpora import write_corpus
from tests.servers import MTSCORE
from tests.site import Site

STEPS, TEST_SETS = 500, 20


def _slices(site, corpora):
    """The domains and topics alternate line by line, so every slice has segments in every batch."""
    domains = site.folder / site.write("domains.txt", [f"domain {at % 10}" for at in range(250_000)])
    documents = site.folder / site.write("documents.txt", [f"document {at // 25}" for at in range(250_000)])
    topics = site.folder / site.write("topics.txt", [f"topic {at % 300}" for at in range(250_000)])
    for what, command in {
        "1,000,000 pairs of 4 systems: score": [
            "score",
            *write_corpus(corpora, 250_000, 4),
            "--labels",
            f"domain={domains}",
            "--labels",
            f"topic={topics}",
            "--documents",
            documents,
        ],
        "  results, 10 slices": ["results", 1, "--by", "domain"],
        "  results, 10,000 documents": ["results", 1, "--level", "document", "-f", "tsv"],
        "  compare": ["compare", 1],
        "  compare, 10 slices": ["compare", 1, "--by", "domain"],
        "  compare, 300 slices": ["compare", 1, "--by", "topic"],
    }.items():
        seconds, peak = timed([MTSCORE, *map(str, command)], site.environment())
        report.line(what, f"{seconds:.1f} s", peak, must=1000, unit=" MB", at_most=True)


def _copy_summary(path):
    """Make the one job into a suite's jobs at every step."""
    with closing(sqlite3.connect(path)) as store, store:
        store.execute("CREATE TEMP TABLE copy (id)")
        store.executemany("INSERT INTO copy VALUES (?)", [(job,) for job in range(2, STEPS * TEST_SETS + 1)])
        for table in ("job", "job_system", "job_metric", "corpus_score"):
            _, *columns = [f"{table}.{row[1]}" for row in store.execute(f"PRAGMA table_info({table})")]
            store.execute(f"INSERT INTO {table} SELECT copy.id, {', '.join(columns)} FROM copy, {table}")
        for job in range(2, STEPS * TEST_SETS + 1):
            step, test_set = divmod(job - 1, TEST_SETS)
            tags = {"suite": "weekly", "step": step, "test-set": f"set{test_set}"}
            store.executemany("INSERT INTO job_tag VALUES (?, ?, ?)", [(job, *tag) for tag in tags.items()])


def _history(site, corpora):
    def seconds(*options):
        return min(timed([MTSCORE, "results", *options], site.environment())[0] for _ in range(3))

    tags = ["--tag", "suite=weekly", "--tag", "step=0", "--tag", "test-set=set0"]
    site.run("score", *write_corpus(corpora, 2500, 4)[:4], *tags)
    alone = seconds("--tag", "step=0")
    _copy_summary(site.settings["db"])
    among = seconds("--tag", "step=0")
    report.line("one step of 10,000 jobs", f"{among:.2f} s against {alone:.2f} s", among / alone, 1.5, at_most=True)
    report.line("all 500 steps, one metric", f"{seconds('--tag', 'step', '-m', 'chrf'):.2f} s")
    report.line("all 500 steps, 14 metrics", f"{seconds('--tag', 'step'):.2f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["slices", "history"])
    parser.add_argument("--corpora", type=Path, help="a folder in which to keep the generated text between runs")
    options = parser.parse_args()
    report.heading("Slices and history")
    for part, measure in {"slices": _slices, "history": _history}.items():
        if options.only in (None, part):
            with tempfile.TemporaryDirectory() as name:
                measure(Site(Path(name)), options.corpora or Path(name))


if __name__ == "__main__":
    main()

"""`mtscore select`: its picks on rated sets, its time beside scoring, and C4.5's time beside J48."""

import argparse
import re
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks import report
from benchmarks.command import timed
from benchmarks.corpora import data_folder, write_corpus
from mtscore.metrics.registry import DEFAULT_METRICS
from mtscore.selection.attributes import Attribute
from mtscore.selection.c45 import train_tree
from tests import weka
from tests.servers import MTSCORE
from tests.site import Site

MARKS = {"ted-en-de": -1.14, "wmt24-en-cs": 94.17, "wmt24-en-zh": 89.80}
"""The average scores of a plain ridge regression on consensus and a prior."""
SEGMENTS, SYSTEMS, CASES = 250_000, 4, 100_000


def _quality(site):
    report.heading("Held-out average human score of the picks")
    metrics = ",".join([*(metric.name for metric in DEFAULT_METRICS), "consensus"])
    for name, mark in MARKS.items():
        folder = data_folder() / name
        files = ["-r", next(folder.glob("reference*.txt")), *sorted(folder.glob("systems/*.txt"))]
        context = ["--source", folder / "source.txt", "--documents", folder / "documents.txt"]
        site.run("score", *files, *context, "-m", metrics)
        site.run("judge", "last", folder / "judgments.tsv")
        everything, alone = (
            {each["name"]: each for each in site.json("select", "last", *options)["strategies"]}
            for options in ([], ["-m", "consensus"])
        )
        shown = ["chance", "bleu", "consensus", "paper", "two-phase", "weights", "best-system", "learned", "oracle"]
        rows = {each: everything[each] for each in shown} | {"learned -m consensus": alone["learned"]}
        for strategy, row in rows.items():
            low, high = row["interval"]
            measured = f"{row['average_score']:.3f}, gain {row['gain']:+.2f} ({low:+.2f} to {high:+.2f})"
            marked = (row["average_score"], mark) if strategy.startswith("learned") else ()
            report.line(f"{name}: {strategy}", measured, *marked, unit="")


def _million(site):
    report.heading(f"Selecting beside scoring: {SEGMENTS:,} segments of {SYSTEMS} systems, 14 metrics")
    files = write_corpus(site.folder, SEGMENTS, SYSTEMS)
    site.run("demo")  # Compiles the kernels.
    scoring, _ = timed([MTSCORE, "score", *files, "--source", files[1]], site.environment())
    outputs = ["--output", site.folder / "best.txt", "--winners", site.folder / "winners.tsv"]

    def select(what):
        seconds, peak = timed([MTSCORE, "select", "last", *outputs], site.environment())
        measured = f"{seconds:.1f} s against {scoring:.1f} s, {peak:,.0f} MB"
        report.line(what, measured, seconds / scoring, must=1, at_most=True)

    select("No judgments: the paper's rules")
    site.run("export", "last", "scores.tsv")
    scores = pl.read_csv(site.folder / "scores.tsv", separator="\t", columns=["system", "segment", "chrf"])
    noise = np.random.default_rng(0).normal(0, 20, len(scores))
    ratings = scores.select("system", "segment", score=(pl.col("chrf") + noise).round())
    for what, rated in (("10,000 pairs judged", ratings.head(10_000)), ("Every pair judged", ratings)):
        rated.write_csv(site.folder / "ratings.tsv", separator="\t")
        site.run("judge", "last", "ratings.tsv")
        select(f"{what}: train, compare, pick")


def _training(site):
    report.heading(f"C4.5 on {CASES:,} cases, beside the time that J48 gives for building its tree")
    random = np.random.default_rng(0)
    length, pair = random.gamma(3, 8, CASES).round(), random.integers(6, size=CASES).astype(float)
    others = random.normal(size=(4, CASES)).round(3)
    paper = {"length": Attribute(length), "language": Attribute(pair, tuple("abcdef"))}
    wider = paper | {f"x{number}": Attribute(values) for number, values in enumerate(others)}
    trials = {"Length and language pair": (paper, 0), "And four continuous attributes": (wider, others.sum(0) > 0.5)}
    for what, (attributes, shift) in trials.items():
        planted = (np.digitize(length, [12, 20]) + (pair > 3) + shift) % 3
        labels = np.where(random.random(CASES) < 0.4, random.integers(3, size=CASES), planted)
        start = time.perf_counter()
        tree = train_tree(attributes, labels, tuple("xyz"))
        seconds = time.perf_counter() - start
        printed = weka.run_j48(weka.write_arff(site.folder / "cases.arff", attributes, labels, tuple("xyz")))
        theirs = float(re.search(r"Time taken to build model: ([\d.]+)", printed)[1])
        nodes = int(re.search(r"Size of the tree :\s+(\d+)", printed)[1])
        measured = f"{seconds:.2f} s against {theirs:.2f} s; {len(tree.nodes):,} and {nodes:,} nodes"
        report.line(what, measured, seconds / theirs, must=1, at_most=True)


def main():
    parts = {"quality": _quality, "million": _million, "training": _training}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    only = parser.parse_args().only
    for part in [parts[only]] if only else parts.values():
        with tempfile.TemporaryDirectory() as folder:
            part(Site(Path(folder)))


if __name__ == "__main__":
    main()

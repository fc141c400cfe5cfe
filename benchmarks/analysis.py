"""`compare`, `analyze` and `report`: beside `sacrebleu --paired-bs` on WMT22, and on a million pairs."""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from benchmarks import report
from benchmarks.command import SACREBLEU, timed
from benchmarks.corpora import data_folder, write_corpus
from mtscore.analysis import compare
from tests.oracles import read_lines
from tests.servers import MTSCORE
from tests.site import Site


def _wmt22():
    wmt = data_folder() / "wmt22-en-de"
    return wmt / "reference-A.txt", sorted(wmt.glob("systems/*.txt"))


def _seconds(folder, *commands):
    """The median of five rounds, after one that compiles."""
    environment = Site(folder).environment()
    rounds = [sum(timed([MTSCORE, *command], environment)[0] for command in commands) for _ in range(6)]
    return statistics.median(rounds[1:])


def _bootstrap(folder):
    reference, systems = _wmt22()
    score, baseline = ["score", "-r", reference, *systems], systems[0].stem
    them, _ = timed([SACREBLEU, reference, "-i", *systems, "-m", "bleu", "chrf", "ter", "--paired-bs", "-f", "text"])
    bootstrap = ["compare", "last", "--baseline", baseline, "--test", "bootstrap", "--samples", "1000"]
    us = _seconds(folder, [*score, "-m", "bleu,chrf,ter"], bootstrap)
    report.line("score, then 1,000 bootstrap samples", f"{us:.2f} s against {them:.1f} s", them / us, 15, 30)
    texts, start = ({path.stem: read_lines(path) for path in systems}, read_lines(reference)), time.perf_counter()
    compare(*texts, "bleu,chrf,ter", baseline=baseline, test="bootstrap", samples=1000)
    us = time.perf_counter() - start
    report.line("  the same from Python, first call", f"{us:.2f} s", them / us)


def _small(folder):
    reference, systems = _wmt22()
    scoring = _seconds(folder, ["score", "-r", reference, *systems])
    reporting = _seconds(folder, ["report", "last", folder / "report.html"])
    measured = f"{reporting:.2f} s against {scoring:.2f} s for scoring"
    report.line("report, 14 metrics", measured, reporting / scoring, must=3, at_most=True)
    for command in ("compare", "analyze"):
        report.line(f"{command}, with its defaults", f"{_seconds(folder, [command, 'last']):.2f} s")


def _large(folder, corpora, systems):
    environment, page = Site(folder).environment(db=folder / f"{systems}.sqlite"), folder / "report.html"
    seconds, _ = timed([MTSCORE, "score", *write_corpus(corpora, 1_000_000 // systems, systems)], environment)
    report.line(f"1,000,000 pairs, {systems} system{'s' * (systems > 1)}: score", f"{seconds:.1f} s")
    for command, *more in (["compare"], ["analyze"], ["report", page]):
        seconds, peak = timed([MTSCORE, command, "last", *more], environment)
        report.line(f"  {command}", f"{seconds:.1f} s", peak, must=1000, unit=" MB", at_most=True)
    report.line("  the report's size", "", page.stat().st_size / 1e6, must=10, unit=" MB", at_most=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["bootstrap", "small", "large"])
    parser.add_argument("--corpora", type=Path, help="a folder in which to keep the generated text between runs")
    options = parser.parse_args()
    report.heading("Comparing, analysing and reporting")
    with tempfile.TemporaryDirectory() as name:
        if options.only in (None, "bootstrap"):
            _bootstrap(Path(name))
        if options.only in (None, "small"):
            _small(Path(name))
        for systems in (1, 4) if options.only in (None, "large") else ():
            _large(Path(name), options.corpora or Path(name), systems)


if __name__ == "__main__":
    main()

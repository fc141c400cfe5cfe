"""`mtscore score` beside the `sacrebleu` command: wall time, peak memory, and the first run's wait."""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import report
from benchmarks.corpora import data_folder, write_corpus
from tests.servers import MTSCORE
from tests.site import Site

SACREBLEU = str(Path(sys.executable).with_name("sacrebleu"))
SAMPLE = 10_000
# A child's peak memory starts at its parent's, so a small process stands between this one and the command.
_WITH_PEAK = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, capture_output=True); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def timed(command, environment=None):
    """Wall seconds, and peak megabytes."""
    start = time.perf_counter()
    done = subprocess.run([sys.executable, "-S", "-c", _WITH_PEAK, *command], env=environment, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return time.perf_counter() - start, int(done.stdout) * 1024 / 1e6


def _peer_seconds(arguments):
    return timed([SACREBLEU, arguments[1], "-i", *arguments[2:], "-m", "bleu", "chrf", "ter"])[0]


def _small(folder):
    wmt = data_folder() / "wmt22-en-de"
    arguments = ["-r", str(wmt / "reference-A.txt"), str(wmt / "systems/Online-A.txt")]
    environment = Site(folder).environment(cache=folder / "kernels")
    first, _ = timed([MTSCORE, "score", *arguments], environment)
    report.line("First run, with an empty kernel cache", "", first, must=30, unit=" s", at_most=True)
    rounds = [(timed([MTSCORE, "score", *arguments], environment)[0], _peer_seconds(arguments)) for _ in range(5)]
    us, them = map(statistics.median, zip(*rounds, strict=True))
    report.line("One system of 2,037 lines, warm", f"{us:.2f} s against {them:.2f} s", them / us, 2, 4)


def _large(folder, corpora, pairs, systems, peer_rate, megabytes):
    store = folder / f"{pairs}-{systems}.sqlite"
    arguments = write_corpus(corpora, pairs // systems, systems)
    seconds, peak = timed([MTSCORE, "score", *arguments], Site(folder).environment(db=store, cache=folder / "kernels"))
    what, rate = f"{pairs:,} pairs, {systems} system{'s' * (systems > 1)}", pairs / seconds
    report.line(what, f"{seconds:.1f} s, {rate:,.0f}/s against {peer_rate:,.0f}/s", rate / peer_rate, 60, 120)
    size = f"store {store.stat().st_size / 1e6:,.0f} MB"
    report.line("  peak memory", size, peak, must=megabytes, unit=" MB", at_most=True)
    store.unlink()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--huge", action="store_true", help="also score 10 million pairs, which needs 15 GB of disk")
    parser.add_argument("--corpora", type=Path, help="a folder in which to keep the generated text between runs")
    options = parser.parse_args()
    report.heading("The command: 14 metrics, stored, beside sacrebleu -m bleu chrf ter")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        corpora = options.corpora or folder
        _small(folder)
        for systems in (1, 4):
            peer_rate = SAMPLE / _peer_seconds(write_corpus(corpora, SAMPLE // systems, systems))
            _large(folder, corpora, 1_000_000, systems, peer_rate, 700)
            if options.huge and systems == 1:
                _large(folder, corpora, 10_000_000, systems, peer_rate, 1000)


if __name__ == "__main__":
    main()

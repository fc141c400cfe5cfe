"""Every command, small and large, as rows of the table in docs/timings.md."""

import argparse
import random
import shutil
import tempfile
import time
from contextlib import closing
from pathlib import Path

from benchmarks import hard_text, report
from benchmarks.command import SACREBLEU, timed
from benchmarks.corpora import data_folder, write_corpus
from tests.servers import MTSCORE, Redis, wait_for
from tests.site import Site

SEGMENTS_OF_HARD_TEXT = {
    "paragraphs": 5_000,
    "Chinese paragraphs": 5_000,
    "Russian": 10_000,
    "four references": 5_000,
    "100 systems": 200,
    "one-word segments": 50_000,
    "10,000-word transcripts": 20,
    "runaway repetition": 2_000,
}
LARGE_SEGMENTS, LARGE_SYSTEMS, RATED_SEGMENTS = 250_000, 4, 25_000

# In an order that works. Job 1 is the corpus, and job 2 its fit.
ON_A_JOB = [
    "status 1",
    "results 1",
    "results 1 --level document",
    "export 1 scores.parquet",
    "export 1 kept/ --where chrf>=40",
    "judge 1 ratings.tsv",
    "import-scores 1 ratings.tsv --metric outside",
    "fit 1 -m bleu,nist,wer",
    "save-weights 2 weights.json",
    "combine 1 weights.json",
    "evaluate 1",
    "select 1",
    "compare 1 -m bleu,chrf",
    "analyze 1",
    "report 1 report.html",
    "jobs",
    "pin 1",
    "unpin 1",
    "resume 1",
    "prune --older-than 0s --dry-run",
    "delete 1",
]


def _row(command, given, seconds, peer="", peer_seconds=None):
    against = f"{peer} | {peer_seconds:.2f} s | {peer_seconds / seconds:.1f}×" if peer else " | |"
    print(f"| `mtscore {command}` | {given} | {seconds:.2f} s | {against} |", flush=True)


def _seconds(site, *arguments):
    start = time.perf_counter()
    site.run(*arguments)
    return time.perf_counter() - start


def _hard_text(site, _corpora):
    """sacreBLEU's TER would take hours on some of these, so its side is BLEU and chrF alone."""
    site.run("compile")
    site.run("jobs")
    for name, segments in [("sentences", 20), *SEGMENTS_OF_HARD_TEXT.items()]:
        corpus = hard_text.HARD_TEXT[name](segments)
        references, systems = corpus.write(site.folder / name)
        ours = _seconds(site, "score", *(f"-r{path}" for path in references), *systems, "-l", corpus.language)
        peer = timed([SACREBLEU, *references, "-i", *systems, "-l", corpus.language, "-m", "bleu", "chrf"])[0]
        _row("score", f"{name}: {segments * len(systems):,} pairs", ours, "sacreBLEU", peer)


def _on_a_job(site, given, corpus):
    _row("score", given, _seconds(site, "score", *corpus))
    for command in ON_A_JOB:
        _row(command, given, _seconds(site, *command.split()))


def _small(site, _corpora):
    ted = data_folder() / "ted-en-de"
    shutil.copy(ted / "judgments.tsv", site.folder / "ratings.tsv")
    given = ["--source", ted / "source.txt", "--documents", ted / "documents.txt"]
    site.run("jobs")
    _on_a_job(site, "13 × 529", ["-r", ted / "reference.txt", ted / "systems", *given])


def _large(site, corpora):
    """The ratings are random, and the reference stands in for the source."""
    corpus, chance = write_corpus(corpora, LARGE_SEGMENTS, LARGE_SYSTEMS), random.Random(0)
    rated = [(Path(path).stem, line + 1) for path in corpus[2:] for line in range(RATED_SEGMENTS)]
    site.write("ratings.tsv", ["system\tsegment\tscore", *(f"{a}\t{b}\t{chance.randint(0, 100)}" for a, b in rated)])
    site.write("documents.txt", [f"document {line // 25}" for line in range(LARGE_SEGMENTS)])
    _on_a_job(site, f"4 × {LARGE_SEGMENTS:,}", [*corpus, "--documents", "documents.txt", "--source", corpus[1]])


def _others(site, _corpora):
    site.run("jobs")
    site.write("source.txt", hard_text.sentences(1_000).references[0])
    for command in ("--help", "--version", "doctor", "compile", "demo", "services add one -l de-en -- cat"):
        _row(command, "", _seconds(site, *command.split()))
    site.run("services", "add", "two", "-l", "de-en", "--", "cat")
    for command in ("services list", "translate source.txt -r source.txt -l de-en -o out.txt", "services remove two"):
        _row(command, "1,000 lines" * ("translate" in command), _seconds(site, *command.split()))
    redis = Redis(site.folder)
    try:
        for command, ready, settings in [
            ("worker", " ready.", {"broker": redis.url}),
            ("flower --port 0", "Flower is at", {"broker": redis.url}),
            ("up --port 0", "The cluster is up", {}),
            ("serve --port 0", "Serving at", {}),
        ]:
            start, process = time.perf_counter(), site.start(*command.split(), **settings)
            wait_for(lambda process=process, ready=ready: ready in process.output)
            _row(command.split()[0], "until it is ready", time.perf_counter() - start)
            process.stop()
    finally:
        redis.stop()


PARTS = {"text": _hard_text, "small": _small, "large": _large, "others": _others}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", action="append", choices=PARTS, help="run only this part")
    parser.add_argument("--corpora", type=Path, help="a folder in which to keep the generated text between runs")
    options = parser.parse_args()
    report.heading(f"Every command: wall time of {Path(MTSCORE).name}, embedded on SQLite")
    for part in options.part or PARTS:
        with tempfile.TemporaryDirectory() as name, closing(Site(Path(name))) as site:
            PARTS[part](site, options.corpora or site.folder)


if __name__ == "__main__":
    main()

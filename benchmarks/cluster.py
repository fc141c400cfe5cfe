"""A million pairs on Redis and PostgreSQL: the rate beside an embedded run, and what each part costs."""

import argparse
import re
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

from benchmarks import report
from benchmarks.command import timed
from benchmarks.corpora import write_corpus
from mtscore.corpus.files import CorpusFiles, name_systems
from mtscore.jobs.scoring.steps import COUNT_NGRAMS, SPLIT_NGRAMS
from mtscore.jobs.scoring.submit import ScoringRequest, submit_scoring
from mtscore.settings import Settings
from mtscore.store.schema import Store
from tests.servers import MTSCORE, Postgres, Redis
from tests.site import Site

PAIRS, CORES = 1_000_000, 64


def _per_pair(seconds):
    return seconds / PAIRS * 1e6


def _upload(site, arguments):
    """Wall and CPU seconds of the submitter's part, without its start-up."""
    with closing(Store(Settings(db=site.settings["db"]))) as store:
        wall, cpu = time.perf_counter(), time.process_time()
        submit_scoring(store, ScoringRequest(CorpusFiles(arguments[1:2], name_systems(arguments[2:]))))
        return time.perf_counter() - wall, time.process_time() - cpu


def _on_workers(site, arguments, workers, servers):
    """Wall seconds of the command, each part's CPU seconds, and the seconds that tasks spent in each step."""
    started = site.start_workers(workers)
    parts = {name: [server.process] for name, server in servers.items()} | {"Workers": started}

    def cpu():
        return {name: sum(process.cpu_seconds() for process in processes) for name, processes in parts.items()}

    before = cpu()
    seconds, _ = timed([MTSCORE, "score", *arguments], site.environment())
    used = {name: after - before[name] for name, after in cpu().items()}
    steps = {}
    for worker in started:
        worker.stop()
        for runtime, step in re.findall(r"succeeded in ([\d.]+)s: 'committed.*\(after (.*)\)", worker.output):
            steps[step] = steps.get(step, 0) + float(runtime)
    return seconds, used, steps


def _measure(folder, arguments, redis, postgres):
    def new_site():
        return closing(Site(folder, db=postgres.new_database(), broker=redis.url))

    Site(folder).run("compile")
    embedded, _ = timed([MTSCORE, "score", *arguments], Site(folder).environment())
    with new_site() as site:
        upload, submitter = _upload(site, arguments)
    runs = []
    for workers in (1, 2):
        postgres.execute("CHECKPOINT")
        with new_site() as site:
            runs.append(_on_workers(site, arguments, workers, {"Redis": redis, "PostgreSQL": postgres}))
    (one, _, steps), (two, used, _) = runs

    report.line(
        "Two workers beside embedded", f"{two:.1f} s against {embedded:.1f} s", 100 * embedded / two, 70, unit="%"
    )
    report.line("Two workers beside one", f"{two:.1f} s against {one:.1f} s", one / two, 1.6)
    report.line("Upload", f"{upload:.2f} s", PAIRS / upload, 400_000, 1_000_000, unit="/s")
    for name, seconds in {"Submitter": submitter, **used}.items():
        targets = {"must": 8, "aim": 3} if name == "PostgreSQL" else {}
        saturation = f"one core serves {PAIRS / seconds:,.0f} pairs/s"
        report.line(f"  {name}, CPU a pair", saturation, _per_pair(seconds), **targets, unit=" µs", at_most=True)
    for step in (SPLIT_NGRAMS, COUNT_NGRAMS):
        report.line(f"  NIST: {step}, task time a pair", "on one worker", _per_pair(steps[step]), unit=" µs")
    working = CORES * PAIRS / used["Workers"]
    report.line(f"{CORES} worker cores, estimated: many jobs", "", working, unit="/s")
    report.line(f"{CORES} worker cores, estimated: one large job", "", 1 / (upload / PAIRS + 1 / working), unit="/s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--systems", type=int, default=4, help="how many systems share the million pairs")
    parser.add_argument("--corpora", type=Path, help="a folder in which to keep the generated text between runs")
    options = parser.parse_args()
    report.heading(f"The cluster: {PAIRS:,} pairs of {options.systems} systems, 14 metrics")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        arguments = write_corpus(options.corpora or folder, PAIRS // options.systems, options.systems)
        stack.callback((redis := Redis(folder)).stop)
        stack.callback((postgres := Postgres()).remove)
        _measure(folder, arguments, redis, postgres)


if __name__ == "__main__":
    main()

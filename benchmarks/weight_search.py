"""The weight search and the `fit` command beside chunked NumPy brute force, on two workers, and on a large job."""

import argparse
import os
import statistics
import tempfile
import time
from contextlib import closing
from functools import partial
from pathlib import Path

for _variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):
    os.environ[_variable] = "1"  # Read when NumPy loads.

import numpy as np  # noqa: E402

from benchmarks import command, report  # noqa: E402
from benchmarks.rated_sets import score_rated_set  # noqa: E402
from mtscore.combination import Grid, GridPoint, Inequalities  # noqa: E402
from mtscore.combination.search import GridSearch  # noqa: E402
from mtscore.jobs.fitting.rated import load_rated  # noqa: E402
from mtscore.store.jobs import find_job  # noqa: E402
from tests.rated import open_store  # noqa: E402
from tests.servers import MTSCORE, Postgres, Redis  # noqa: E402
from tests.site import Site  # noqa: E402

SET = "wmt24-en-zh"
METRICS = ["bleu", "nist", "wer", "chrf", "per", "ter"]
CHUNK = 64
SAMPLED_POINTS = 40_000
COPIES = 26


def timed(run, clock=time.process_time):
    started = clock()
    return run(), clock() - started


def brute_force(differences, grid, points, fold_starts=()):
    """Try the first points of the grid, in lexicographic order. Doubles hold these sums exactly.

    Returns the best point for all the rows, and then for those outside each fold, which must be a run of rows.
    """
    columns, shape = differences.T.astype(np.float64), (grid.highest + 1,) * differences.shape[1]
    best = [GridPoint(-1, [])] * (1 + len(fold_starts))
    for start in range(1, points + 1, CHUNK):
        steps = np.stack(np.unravel_index(np.arange(start, min(start + CHUNK, points + 1)), shape), axis=1)
        by_fold = [np.count_nonzero(part, axis=1) for part in np.split(steps @ columns > 0, fold_starts[1:], axis=1)]
        total = sum(by_fold)
        for at, counts in enumerate([total, *(total - held for held in by_fold)][: len(best)]):
            if counts.max() > best[at].satisfied:
                best[at] = GridPoint(int(counts.max()), steps[counts.argmax()].tolist())
    return best


def extrapolated(differences, grid, fold_starts=()):
    seconds = timed(partial(brute_force, differences, grid, SAMPLED_POINTS, fold_starts))[1]
    return seconds * grid.size(differences.shape[1]) / SAMPLED_POINTS


def search(differences, grid):
    searcher = GridSearch(differences, grid)
    return searcher.shard(searcher.incumbent())


def against_brute_force(folder):
    site, grid = Site(folder), Grid(0.01)
    score_rated_set(site, SET, METRICS)
    site.run("fit", SET)  # Compiles the kernels, if need be.
    with closing(open_store(site)) as store:
        rated = load_rated(store, find_job(store, SET)).rated
    three, four = (Inequalities.of(rated, METRICS[:count]) for count in (3, 4))

    def our_seconds(differences):
        return statistics.median(timed(partial(search, differences, grid))[1] for _ in range(5))

    [expected], them = timed(partial(brute_force, three.differences, grid, grid.size(3)))
    assert search(three.differences, grid) == expected
    us = our_seconds(three.differences)
    report.line("Three metrics at 0.01, one core", f"{us:.3f} s against {them:.1f} s, same point", them / us, 100, 300)

    run = partial(command.timed, [MTSCORE, "fit", SET, "--threads", "1"], site.environment())
    us = statistics.median(run()[0] for _ in range(5))
    them = sum(extrapolated(three.differences[rows], grid) for rows in three.training_rows())
    report.line("The fit command, folds included", f"{us:.2f} s against {them:.0f} s, extrapolated", them / us, 40, 100)
    order = np.argsort(three.folds, kind="stable")
    them = extrapolated(three.differences[order], grid, np.searchsorted(three.folds[order], range(three.fold_count)))
    report.line("  if brute force counts all folds in one pass", f"{us:.2f} s against {them:.0f} s", them / us, 40, 100)

    us, them = our_seconds(four.differences), extrapolated(four.differences, grid)
    measured = f"{us:.3f} s against {them:,.0f} s, extrapolated"
    report.line("Four metrics at 0.01, one core", measured, them / us, 500, 3000)
    for name, *arguments in (["judge", "--replace", site.folder / "judgments.tsv"], ["evaluate"]):
        seconds = command.timed([MTSCORE, name, SET, *arguments], site.environment())[0]
        report.line(f"The {name} command", f"{seconds:.2f} s")


def two_workers(folder):
    redis, postgres = Redis(folder), Postgres()
    try:
        with closing(Site(folder, db=postgres.new_database(), broker=redis.url)) as site:
            site.start_workers()
            score_rated_set(site, SET, METRICS)
            fit = partial(site.json, "fit", SET, "-m", ",".join(METRICS), "--step", 0.05)
            alone, one = timed(fit, time.perf_counter)
            site.start_workers()
            together, two = timed(fit, time.perf_counter)
    finally:
        redis.stop()
        postgres.remove()
    assert (alone["weights"], alone["heldout"]) == (together["weights"], together["heldout"])
    measured = f"{two:.1f} s against {one:.1f} s, {alone['shards']} shards"
    report.line("Two workers against one: six metrics at 0.05", measured, one / two, 1.7, 1.9)


def a_million(folder):
    site = Site(folder)
    score_rated_set(site, SET, METRICS[:3], COPIES)
    for name, *arguments in (["judge", site.folder / "judgments.tsv"], ["fit", "--name", "large"], ["evaluate"]):
        seconds, peak = command.timed([MTSCORE, name, SET, *arguments], site.environment())
        report.line(f"{name}, {COPIES} copies of the set", f"{seconds:.1f} s", peak, 500, unit=" MB", at_most=True)
    report.line("  inequalities", f"{site.json('results', 'large')['pairs']:,}")


def main():
    parts = {"brute-force": against_brute_force, "workers": two_workers, "million": a_million}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, action="append")
    chosen = parser.parse_args().only or parts
    report.heading(f"Fitting weights on {SET}")
    for name in chosen:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(folder))


if __name__ == "__main__":
    main()

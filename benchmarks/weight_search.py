"""The weight search on one core beside chunked NumPy brute force: `python -m benchmarks.weight_search DATA`."""

import argparse
import os
import resource
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

for _variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):
    os.environ[_variable] = "1"  # Read when NumPy loads.

import numpy as np  # noqa: E402

from benchmarks.rated_sets import load_rated_set  # noqa: E402
from mtscore.combination import (  # noqa: E402
    Grid,
    GridPoint,
    Inequalities,
    RatedSet,
    evaluate,
    find_incumbents,
    fit,
    plan_search,
    search_shard,
)
from mtscore.combination.search import GridSearch  # noqa: E402

Result = TypeVar("Result")
METRICS = ["bleu", "nist", "wer", "chrf", "per"]
CHUNK = 64


def timed(run: Callable[[], Result]) -> tuple[Result, float]:
    started = time.process_time()
    return run(), time.process_time() - started


def brute_force(differences: np.ndarray, grid: Grid, points: int) -> GridPoint:
    """Try the first points of the grid, in lexicographic order. Doubles hold these sums exactly."""
    columns, shape = differences.T.astype(np.float64), (grid.highest + 1,) * differences.shape[1]
    best = GridPoint(-1, [])
    for start in range(1, points + 1, CHUNK):
        steps = np.stack(np.unravel_index(np.arange(start, min(start + CHUNK, points + 1)), shape), axis=1)
        counts = np.count_nonzero(steps @ columns > 0, axis=1)
        if counts.max() > best.satisfied:
            best = GridPoint(int(counts.max()), steps[counts.argmax()].tolist())
    return best


def search(differences: np.ndarray, grid: Grid) -> GridPoint:
    searcher = GridSearch(differences, grid)
    return searcher.shard(searcher.incumbent())


def compare_with_brute_force(rated: RatedSet, quick: bool) -> None:
    grid = Grid(0.01)
    for metrics in (METRICS[:3], METRICS[:4]):
        differences, size = Inequalities.of(rated, metrics).differences, grid.size(len(metrics))
        tried = size if len(metrics) == 3 and not quick else 20_000
        found, seconds = timed(partial(search, differences, grid))
        expected, rival = timed(partial(brute_force, differences, grid, tried))
        if tried == size and found != expected:
            raise SystemExit(f"The search found {found}, but brute force found {expected}.")
        rival *= size / tried
        print(
            f"{len(metrics)} metrics at 0.01, {len(differences):,} inequalities: {seconds:.3f} s; brute force "
            f"{rival:,.0f} s ({'same point' if tried == size else 'extrapolated'}); {rival / seconds:,.0f}x"
        )
        print(f"  fit with folds and bootstrap: {timed(partial(fit, rated, metrics, step=0.01))[1]:.3f} s")


def measure_shards(rated: RatedSet) -> None:
    inequalities = Inequalities.of(rated, METRICS)
    plan, planning = timed(partial(plan_search, inequalities, 0.02))
    incumbents, serial = timed(partial(find_incumbents, inequalities, plan.grid))
    shard = partial(search_shard, inequalities, plan.grid, incumbents)
    seconds = [timed(partial(shard, number, plan.shards))[1] for number in range(plan.shards)]
    print(
        f"5 metrics at 0.02: estimated {plan.seconds:.1f} s, took {sum(seconds):.1f} s in {plan.shards} shards of "
        f"{min(seconds):.2f} to {max(seconds):.2f} s, after {planning + serial:.2f} s of planning and incumbents"
    )


def measure_a_million(rated: RatedSet) -> None:
    """Jittered copies of the real scores. The peak is the whole process's."""
    copies, random = 26, np.random.default_rng(0)
    human = np.tile(rated.human, (copies, 1))
    scores = {
        name: np.tile(rated.scores[name].values, (copies, 1)) * random.normal(1, 0.02, human.shape)
        for name in METRICS[:3]
    }
    result, seconds = timed(partial(fit, RatedSet(human, scores), METRICS[:3], step=0.01))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"Fit of 3 metrics at 0.01, {result.pairs:,} inequalities: {seconds:.1f} s, peak {peak:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    default = Path(os.environ.get("MTSCORE_TEST_DATA", "."), "data")
    parser.add_argument("data", type=Path, nargs="?", default=default, help="the folder that holds wmt24-en-zh")
    parser.add_argument("--quick", action="store_true", help="extrapolate brute force for three metrics too")
    arguments = parser.parse_args()
    if not (arguments.data / "wmt24-en-zh").is_dir():
        parser.error(f"{arguments.data} has no wmt24-en-zh. Name the data folder, or set MTSCORE_TEST_DATA.")
    rated = load_rated_set(arguments.data / "wmt24-en-zh", METRICS)
    evaluate(rated)  # Compiles or loads the kernels.
    compare_with_brute_force(rated, arguments.quick)
    print(f"evaluate, with four fits: {timed(partial(evaluate, rated))[1]:.2f} s")
    measure_shards(rated)
    measure_a_million(rated)


if __name__ == "__main__":
    main()

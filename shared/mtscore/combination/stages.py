"""A fit's search as plain functions: plan, find incumbents, search each shard, reduce.

A list of points has one for all the data and then one for each training fold.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from mtscore.combination.grid import Grid, GridPoint, best_point
from mtscore.combination.inequalities import Inequalities
from mtscore.combination.search import GridSearch
from mtscore.errors import InputError

STEPS = (0.01, 0.02, 0.05, 0.1, 0.2)
PRACTICAL_SECONDS = 60.0
LIMIT_SECONDS = 3600.0
_LAST_RESORTS = (0.25, 0.5, 1.0)
# A constant, measured on one core with AVX2, so that the same data get the same plan on any machine.
_WORK_PER_SECOND = 9e9
_SHARD_SECONDS, _SHORTEST_SHARD_SECONDS = 2.0, 0.5
_FEW_SHARDS = 16
MOST_SHARDS = 10_000


@dataclass(frozen=True)
class SearchPlan:
    grid: Grid
    seconds: float
    """Estimated for one core, folds included."""

    @property
    def shards(self) -> int:
        """A short search is cut finer, so that it too keeps several cores busy."""
        few = min(_FEW_SHARDS, self.seconds / _SHORTEST_SHARD_SECONDS)
        return min(math.ceil(max(1, few, self.seconds / _SHARD_SECONDS)), MOST_SHARDS)


def estimate_search(inequalities: Inequalities, grid: Grid) -> SearchPlan:
    search = GridSearch(inequalities.differences, grid)
    # Between them, the training folds hold each inequality once less often than there are folds.
    passes = max(1, inequalities.fold_count)
    return SearchPlan(grid, passes * search.estimate_work(search.incumbent()) / _WORK_PER_SECOND)


def plan_search(
    inequalities: Inequalities, step: float | None = None, min_weight: float = 0.0, limit_seconds: float = LIMIT_SECONDS
) -> SearchPlan:
    """Plan the given step, or else the finest practical one. Refuse a search estimated to pass the limit."""

    def plans(steps: Iterable[float]) -> Iterator[SearchPlan]:
        return (estimate_search(inequalities, Grid(each, min_weight)) for each in steps)

    for plan in plans(STEPS if step is None else [step]):
        if plan.seconds <= min(PRACTICAL_SECONDS, limit_seconds):
            break
    if plan.seconds <= limit_seconds:
        return plan
    coarser = plans(each for each in (*STEPS, *_LAST_RESORTS) if each > plan.grid.step)
    enough = next((each for each in coarser if each.seconds <= limit_seconds), None)
    advice = (
        f"A step of {enough.grid.step:g} would take about {duration(enough.seconds)}. Use that," if enough else "Use"
    )
    raise InputError(
        f"Searching {len(inequalities.scalings)} metrics at a step of {plan.grid.step:g} would take about "
        f"{duration(plan.seconds)} on one core. {advice} fewer metrics, "
        "or a higher limit (--max-hours, or limit_seconds in Python)."
    )


def find_incumbents(inequalities: Inequalities, grid: Grid) -> list[GridPoint]:
    """Good points for every shard to start from."""
    return [GridSearch(inequalities.differences, grid, rows).incumbent() for rows in inequalities.training_rows()]


def search_shard(
    inequalities: Inequalities, grid: Grid, incumbents: Sequence[GridPoint], shard: int, shards: int
) -> list[GridPoint]:
    """Search one share of the grid, counted from 0, for all the data and for each training fold."""
    return [
        GridSearch(inequalities.differences, grid, rows).shard(incumbent, shard, shards)
        for rows, incumbent in zip(inequalities.training_rows(), incumbents, strict=True)
    ]


def reduce_shards(results: Iterable[Sequence[GridPoint]]) -> list[GridPoint]:
    """The best points of all shards, which depend on neither their number nor their order."""
    return [best_point(points) for points in zip(*results, strict=True)]


def duration(seconds: float) -> str:
    for unit, length in (("years", 31_557_600), ("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{float(f'{seconds / length:.2g}'):,.0f} {unit}"
    return f"{max(seconds, 0.1):.1f} seconds"

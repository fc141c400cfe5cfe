"""The exact search of one grid for one set of inequalities, whole or a shard at a time."""

import numpy as np

from mtscore.combination.bounds import PADDING, table_height
from mtscore.combination.cones import CONE, THINNING, Search, climb, search_cones
from mtscore.combination.features import Doubles, Integers, Mask
from mtscore.combination.grid import Grid, GridPoint
from mtscore.errors import InputError

_POINTS_PER_LEAF = 16
# Enough that a shard gets its share of the costly cones near the optimum, and few enough that starting them is cheap.
_CONES_PER_SHARD = 64
_SAMPLED_CONES = 256
_CLIMBING_MOVES = 1000
_ROWS_AT_ONCE = 1 << 13
_NO_DRAWS = np.empty(0)


class GridSearch:
    """Finds the grid point that gives the most rows of `differences` a positive weighted sum."""

    def __init__(self, differences: Integers, grid: Grid, rows: Mask | None = None) -> None:
        """With `rows`, only those count."""
        differences = np.ascontiguousarray(differences, np.int64)
        self._metrics = metrics = differences.shape[1]
        # Where the metrics agree, no weights matter.
        positive = (differences > 0).view(np.uint8) @ np.ones(metrics, np.uint8)
        if rows is not None:
            positive *= rows
        self._always = int(np.count_nonzero(positive == metrics))
        contested = (positive > 0) & (positive < metrics)
        chosen = np.flatnonzero(contested)
        leaf_depth = ((grid.highest + 1) ** metrics // (metrics * _POINTS_PER_LEAF)).bit_length()
        columns = len(chosen) * THINNING // (THINNING - 1) + PADDING * (leaf_depth + 4)
        table = np.zeros((table_height(metrics), columns), np.float32)
        for start in range(0, len(chosen), _ROWS_AT_ONCE):
            some = chosen[start : start + _ROWS_AT_ONCE]
            table[:metrics, start : start + len(some)] = differences.take(some, axis=0).T
        best, point, first, last = (np.zeros(size, np.int64) for size in (metrics + 1, metrics, metrics, metrics))
        box = np.zeros((2, len(table)), np.float32)
        self._search = Search(
            differences,
            contested,
            len(chosen),
            table,
            grid.lowest,
            grid.highest,
            leaf_depth,
            best,
            box,
            point,
            first,
            last,
        )
        self._stack = np.zeros(leaf_depth + 2, CONE)

    def incumbent(self) -> GridPoint:
        """A good point, found cheaply. The better it is, the more the search can skip; the result is the same."""
        highest, metrics = self._search.highest, self._metrics
        random = np.random.default_rng(0)
        reach = np.geomspace(highest, 0.7, _CLIMBING_MOVES)[:, None]
        moves = np.rint(random.normal(size=(_CLIMBING_MOVES, metrics)) * reach).astype(np.int64)
        # A move this long ends at the corner where one metric has all the weight, wherever it starts.
        corners = (2 * np.eye(metrics, dtype=np.int64) - 1) * highest
        self._search.best[:] = [*[highest] * metrics, -1]
        climb(self._search, np.concatenate([corners, moves]))
        return self._best()

    def shard(self, incumbent: GridPoint, shard: int = 0, shards: int = 1) -> GridPoint:
        """The best of the incumbent and the points of one shard, counted from 0."""
        if not 0 <= shard < shards:
            raise InputError(f"There is no shard {shard} of {shards}. Shards are counted from 0.")
        depth = self._depth_with(_CONES_PER_SHARD * shards)
        cones = self._metrics << depth
        # Neighbours cost about the same, so each run of them is dealt out whole, from a scrambled first shard.
        deals = np.arange(-(-cones // shards), dtype=np.int64)
        roots = deals * shards + (shard + (deals * 2654435761 >> 8)) % shards
        self._run(incumbent, roots[roots < cones], depth, _NO_DRAWS)
        return self._best()

    def estimate_work(self, incumbent: GridPoint) -> float:
        """The table cells that the whole search would read, from a fixed sample of its paths."""
        depth = self._depth_with(_SAMPLED_CONES)
        roots = np.arange(self._metrics << depth, dtype=np.int64)
        draws = np.random.default_rng(0).random(len(roots) * (self._search.leaf_depth + 1))
        return self._run(incumbent, roots, depth, draws)

    def _depth_with(self, cones: int) -> int:
        return min(((cones - 1) // self._metrics).bit_length(), self._search.leaf_depth)

    def _run(self, incumbent: GridPoint, roots: Integers, depth: int, draws: Doubles) -> float:
        self._search.best[:] = [*incumbent.steps, incumbent.satisfied - self._always]
        return search_cones(self._search, self._stack, roots, depth, draws)

    def _best(self) -> GridPoint:
        *steps, satisfied = self._search.best.tolist()
        return GridPoint(satisfied + self._always, steps)

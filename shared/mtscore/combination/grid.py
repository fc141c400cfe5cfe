"""The grid of weights. The search counts weights in whole steps, so that it is exact."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from mtscore.errors import InputError

_FINEST_STEPS = 10_000


@dataclass(frozen=True)
class Grid:
    """Each weight is a multiple of `step` from `min_weight` to 1, and not all are zero."""

    step: float = 0.01
    min_weight: float = 0.0

    def __post_init__(self) -> None:
        if not 1 / _FINEST_STEPS <= self.step <= 1 or abs(self.step - round(self.step, 4)) > 1e-12:
            raise InputError(f"The step is {self.step}. Give one from 0.0001 to 1, with at most four decimals.")
        if not 0 <= self.min_weight <= 1 or self.lowest > self.highest:
            raise InputError(
                f"The minimum weight is {self.min_weight}. "
                f"With a step of {self.step}, give one from 0 to {self.weight(self.highest):g}."
            )

    @property
    def lowest(self) -> int:
        """The smallest weight, in steps."""
        return math.ceil(self.min_weight / self.step - 1e-9)

    @property
    def highest(self) -> int:
        """The largest weight, in steps."""
        return math.floor(1 / self.step + 1e-9)

    def weight(self, steps: int) -> float:
        return round(steps * self.step, 4)

    def size(self, metrics: int) -> int:
        """The number of points."""
        return int((self.highest - self.lowest + 1) ** metrics) - (self.lowest == 0)


class GridPoint(NamedTuple):
    """A point and its count. `GridPoint(*json.loads(json.dumps(point)))` gives it back."""

    satisfied: int
    steps: list[int]


def best_point(points: Iterable[GridPoint]) -> GridPoint:
    """The point that satisfies the most inequalities, and among equals the lexicographically smallest."""
    return min(points, key=lambda point: (-point.satisfied, point.steps))

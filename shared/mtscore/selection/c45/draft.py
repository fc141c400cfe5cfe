"""A tree while it is grown and pruned."""

from dataclasses import dataclass, field

import numpy as np

from mtscore.combination.features import Doubles
from mtscore.selection.c45.splits import Cases, Split, Splitter
from mtscore.selection.tree import distribute, numeric_ways


@dataclass(frozen=True)
class Draft:
    counts: Doubles
    """The weight of each class among the cases that reach it."""
    split: Split | None = None
    branches: list["Draft"] = field(default_factory=list)
    errors: float = 0.0
    """Of the whole subtree: on the training cases once it is grown, and estimated once it is pruned."""


def divide(splitter: Splitter, split: Split, cases: Cases) -> list[Cases]:
    values, names = splitter.attributes[split.attribute]
    ways = values[cases.rows] if split.threshold is None else numeric_ways(values[cases.rows], split.threshold)
    known = ~np.isnan(ways)
    sizes = np.bincount(ways[known].astype(np.int64), cases.weights[known], 2 if names is None else len(names))
    shares = sizes if known.any() else np.ones(len(sizes))
    return [Cases(*part) for part in distribute(ways, *cases, shares.astype(np.float64))]

"""A decision tree: classifying by it, and reading it as rules."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mtscore.combination.features import Doubles, Integers
from mtscore.errors import InputError
from mtscore.selection.attributes import Attribute, recode

ROUNDING = 1e-6


def first_largest(values: Doubles) -> Integers:
    """Along the last axis. Sums of fractional cases that are equal on paper tie."""
    return np.asarray((values >= values.max(axis=-1, keepdims=True) - ROUNDING).argmax(axis=-1))


@dataclass(frozen=True)
class Node:
    """A leaf, unless it names an attribute to test."""

    shares: tuple[float, ...] = ()
    """Of each class, at a leaf."""
    cases: float = 0.0
    """The training cases that reached it."""
    attribute: str | None = None
    threshold: float | None = None
    """A value up to this takes the first branch, and any other the second."""
    values: tuple[str, ...] = ()
    """Without a threshold, the value that takes each branch."""
    branches: tuple[int, ...] = ()
    """Positions in the tree's nodes."""


class Rule(NamedTuple):
    condition: str
    outcome: str
    cases: float
    errors: float

    def __str__(self) -> str:
        return f"{self.condition} -> {self.outcome}"


@dataclass(frozen=True)
class Tree:
    classes: tuple[str, ...]
    nodes: tuple[Node, ...]
    """The root comes first, and each node before its branches."""

    def __post_init__(self) -> None:
        reached = sorted(branch for node in self.nodes for branch in node.branches)
        if not self.nodes or reached != list(range(1, len(self.nodes))):
            raise InputError("its nodes do not form a tree")
        for position, node in enumerate(self.nodes):
            if node.attribute is None:
                whole = len(node.shares) == len(self.classes) and not node.branches and max(node.shares, default=0) > 0
            else:
                ways = len(node.values) if node.threshold is None else 2
                whole = len(node.branches) == ways and min(node.branches, default=0) > position
            if not whole or min((node.cases, *node.shares)) < 0:
                raise InputError(f"node {position} is neither a leaf nor a test")

    @cached_property
    def rules(self) -> dict[int, Rule]:
        """By the position of their leaves. Tests of one number are merged into a range."""
        paths: dict[int, dict[str, str | tuple[float, float]]] = {0: {}}
        rules = {}
        for position, node in enumerate(self.nodes):
            path = paths.pop(position)
            if node.attribute is None:
                outcome = int(first_largest(np.array(node.shares)))
                condition = " and ".join(_condition(*test) for test in path.items()) or "always"
                rules[position] = Rule(
                    condition, self.classes[outcome], node.cases, node.cases * (1 - max(node.shares))
                )
                continue
            outcomes: tuple[str | tuple[float, float], ...] = node.values
            if node.threshold is not None:
                earlier = path.get(node.attribute)
                low, high = earlier if isinstance(earlier, tuple) else (-math.inf, math.inf)
                outcomes = (low, min(high, node.threshold)), (max(low, node.threshold), high)
            paths |= {branch: path | {node.attribute: to} for branch, to in zip(node.branches, outcomes, strict=True)}
        return rules

    def classify(self, attributes: Mapping[str, Attribute], count: int) -> tuple[Integers, Integers]:
        """Each case's class, and the leaf that did most to decide it.

        A case whose value is missing, or was never seen, goes down every branch in the training cases' proportions.
        """
        votes = np.zeros((count, len(self.classes)))
        arrivals = {0: (np.arange(count), np.ones(count))}
        for position, node in enumerate(self.nodes):
            if position not in arrivals or not len(arrivals[position][0]):
                arrivals.pop(position, None)
            elif node.attribute is None:
                cases, weights = arrivals[position]
                votes[cases] += weights[:, None] * node.shares
            else:
                arrivals |= self._send_down(node, attributes.get(node.attribute), *arrivals.pop(position))
        classes, leaves, strongest = first_largest(votes), np.zeros(count, np.int64), np.full(count, -1.0)
        for position, (cases, weights) in arrivals.items():
            shares = np.array(self.nodes[position].shares)
            # A leaf whose own rule names the class comes before any that merely gave it votes.
            support = weights * shares[classes[cases]] + (classes[cases] == first_largest(shares))
            stronger = support > strongest[cases]
            leaves[cases[stronger]], strongest[cases[stronger]] = position, support[stronger]
        return classes, leaves

    def _send_down(
        self, node: Node, attribute: Attribute | None, cases: Integers, weights: Doubles
    ) -> dict[int, tuple[Integers, Doubles]]:
        if attribute is None:
            ways = np.full(len(cases), np.nan)
        elif node.threshold is None:
            ways = recode(attribute.take(cases), node.values)
        else:
            ways = numeric_ways(attribute.values[cases], node.threshold)
        sizes = np.array([self.nodes[branch].cases for branch in node.branches])
        if not sizes.any() and np.isnan(ways).any():
            raise InputError(f"These rules need each source sentence's {node.attribute}. Give the source text.")
        return dict(zip(node.branches, distribute(ways, cases, weights, sizes), strict=True))


def numeric_ways(values: Doubles, threshold: float) -> Doubles:
    """The branch that each value takes, or NaN."""
    return np.where(np.isnan(values), np.nan, values > threshold)


def distribute(ways: Doubles, cases: Integers, weights: Doubles, sizes: Doubles) -> list[tuple[Integers, Doubles]]:
    """Each branch's cases and their weights. A case with no way is shared among the branches by their sizes."""
    unknown = np.isnan(ways)
    if not unknown.any():
        return [(cases[taken], weights[taken]) for taken in (ways == way for way in range(len(sizes)))]
    parts = []
    for way, share in enumerate(sizes / sizes.sum()):
        taken = (ways == way) | (unknown & (share > 0))
        parts.append((cases[taken], np.where(unknown, weights * share, weights)[taken]))
    return parts


def _condition(name: str, test: str | tuple[float, float]) -> str:
    if isinstance(test, str):
        return f"{name} = {test}"
    low, high = test
    if high == math.inf:
        return f"{name} > {low:.10g}"
    return f"{name} <= {high:.10g}" if low == -math.inf else f"{low:.10g} < {name} <= {high:.10g}"

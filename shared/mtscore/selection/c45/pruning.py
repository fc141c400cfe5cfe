"""Error-based pruning, with subtree raising."""

import math
from statistics import NormalDist

import numpy as np

from mtscore.combination.features import Doubles
from mtscore.selection.c45.draft import Draft, divide
from mtscore.selection.c45.splits import Cases, Splitter
from mtscore.selection.tree import ROUNDING, first_largest

_CONFIDENCE = 0.25
_Z = NormalDist().inv_cdf(1 - _CONFIDENCE)
_SLACK = 0.1 + ROUNDING


def _upper_bound(cases: float, errors: float) -> float:
    """How many errors a leaf may really make: Wilson's bound, or the exact one for none, and a line between."""
    if errors < 1:
        flawless = cases * (1 - math.pow(_CONFIDENCE, 1 / cases))
        return flawless + errors * (_upper_bound(cases, 1) - flawless)
    if errors + 0.5 >= cases:
        return max(cases, errors)
    rate, spread = (errors + 0.5) / cases, _Z**2 / cases
    return cases * (rate + spread / 2 + math.sqrt(spread * (rate - rate**2 + spread / 4))) / (1 + spread)


def _leaf_estimate(counts: Doubles) -> float:
    cases = float(counts.sum())
    return _upper_bound(cases, cases - float(counts.max())) if cases > ROUNDING else 0.0


def _subtree_estimate(splitter: Splitter, node: Draft, cases: Cases) -> float:
    """If these cases were the ones that reached it."""
    if node.split is None:
        return _leaf_estimate(splitter.class_counts(cases))
    parts = zip(node.branches, divide(splitter, node.split, cases), strict=True)
    return sum(_subtree_estimate(splitter, branch, part) for branch, part in parts)


def prune(splitter: Splitter, node: Draft, cases: Cases) -> Draft:
    """From the bottom up, put a leaf, or else the largest branch, in the place of a subtree that is no better."""
    counts = splitter.class_counts(cases)
    leaf = Draft(counts, errors=_leaf_estimate(counts))
    while node.split is not None:
        parts = zip(node.branches, divide(splitter, node.split, cases), strict=True)
        branches = [prune(splitter, branch, part) for branch, part in parts]
        kept = Draft(counts, node.split, branches, sum(branch.errors for branch in branches))
        # Of equally large branches, J48 takes the last.
        node = branches[-1 - int(first_largest(np.array([branch.counts.sum() for branch in reversed(branches)])))]
        raised = _subtree_estimate(splitter, node, cases)
        if leaf.errors < min(kept.errors, raised) + _SLACK:
            break
        if raised >= kept.errors + _SLACK:
            return kept
    return leaf

"""Growing a tree, and finishing it as a `Tree`."""

from collections.abc import Mapping, Sequence

import numpy as np

from mtscore.combination.features import Integers
from mtscore.errors import InputError
from mtscore.selection.attributes import Attribute
from mtscore.selection.c45.draft import Draft, divide
from mtscore.selection.c45.pruning import prune
from mtscore.selection.c45.splits import LEAST_CASES, Cases, Splitter
from mtscore.selection.tree import ROUNDING, Node, Tree

# Keeps growing and pruning within Python's stack.
_DEEPEST = 300
_ERROR_SLACK = 1e-3


def train_tree(attributes: Mapping[str, Attribute], labels: Integers, classes: Sequence[str]) -> Tree:
    """`labels` has each case's position in `classes`. Of equally good attributes, the first is tested."""
    if not len(labels) or any(len(attribute.values) != len(labels) for attribute in attributes.values()):
        raise InputError("A tree needs at least one case, and for each case a label and a value of every attribute.")
    splitter = Splitter(attributes, labels, len(classes))
    cases = Cases(np.arange(len(labels)), np.ones(len(labels)))
    return Tree(tuple(classes), _flatten(prune(splitter, _grow(splitter, cases, 0), cases), attributes))


def _grow(splitter: Splitter, cases: Cases, depth: int) -> Draft:
    counts = splitter.class_counts(cases)
    leaf = Draft(counts, errors=float(counts.sum() - counts.max()))
    worth_trying = leaf.errors > ROUNDING and counts.sum() > 2 * LEAST_CASES - ROUNDING and depth < _DEEPEST
    if not worth_trying or not (split := splitter.best_split(cases)):
        return leaf
    branches = [_grow(splitter, part, depth + 1) for part in divide(splitter, split, cases)]
    errors = sum(branch.errors for branch in branches)
    return Draft(counts, split, branches, errors) if errors < leaf.errors - _ERROR_SLACK else leaf


def _flatten(root: Draft, attributes: Mapping[str, Attribute]) -> tuple[Node, ...]:
    nodes: list[Node] = []

    def add(draft: Draft, parent: Draft) -> int:
        position, cases = len(nodes), float(draft.counts.sum())
        # A leaf that no case reached decides as its parent would.
        counts = draft.counts if cases > ROUNDING else parent.counts
        nodes.append(Node(tuple((counts / counts.sum()).tolist()), cases))
        if split := draft.split:
            branches = tuple([add(branch, draft) for branch in draft.branches])
            values = attributes[split.attribute].names or ()
            nodes[position] = Node((), cases, split.attribute, split.threshold, values, branches)
        return position

    add(root, root)
    return tuple(nodes)

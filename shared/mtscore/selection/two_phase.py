"""Shi's selector: rules on the source choose a metric, and that metric chooses the output."""

from dataclasses import dataclass

import numpy as np

from mtscore.errors import InputError, unknown_name
from mtscore.selection.attributes import ATTRIBUTES
from mtscore.selection.candidates import Candidates
from mtscore.selection.picks import Picks
from mtscore.selection.selector import Selector
from mtscore.selection.tree import Node, Tree


@dataclass(frozen=True)
class TwoPhase(Selector):
    tree: Tree
    """Its classes are metrics."""

    def __post_init__(self) -> None:
        # A misspelt attribute would otherwise pass for one that is always missing.
        for node in self.tree.nodes:
            if node.attribute is not None and node.attribute not in ATTRIBUTES:
                raise InputError(unknown_name("attribute", node.attribute, ATTRIBUTES))

    @property
    def metrics(self) -> list[str]:
        if len(self.tree.nodes) == 1:
            return [self.tree.rules[0].outcome]
        # Where a value is missing, leaves vote, and a metric that leads in none of them can win.
        voted = np.any([node.shares for node in self.tree.nodes if node.shares], axis=0)
        return [name for name, has_votes in zip(self.tree.classes, voted, strict=True) if has_votes]

    def describe(self) -> list[str]:
        return [
            f"{rule}  (right on {rule.cases - rule.errors:,.0f} of {rule.cases:,.0f})" if rule.cases else str(rule)
            for rule in self.tree.rules.values()
        ]

    def _choose(self, candidates: Candidates) -> Picks:
        classes, leaves = self.tree.classify(candidates.attributes, candidates.shape[0])
        merit, count = np.empty(candidates.shape), len(self.tree.classes)
        for metric in np.unique(classes):
            merit[classes == metric] = candidates.merit(self.tree.classes[metric])[classes == metric]
        used, numbers = np.unique(leaves * count + classes, return_inverse=True)
        rules = [self.tree.rules[each // count]._replace(outcome=self.tree.classes[each % count]) for each in used]
        return Picks.by(merit, list(map(str, rules)), numbers)


def by_metric(name: str) -> TwoPhase:
    """The selector that always asks one metric."""
    return TwoPhase(Tree((name,), (Node((1.0,)),)))


PAPER = TwoPhase(
    Tree(
        ("wer", "nist", "bleu"),
        (
            Node(attribute="length", threshold=12, branches=(1, 2)),
            Node((1, 0, 0)),
            Node(attribute="length", threshold=20, branches=(3, 4)),
            Node((0, 1, 0)),
            Node((0, 0, 1)),
        ),
    )
)
"""The rules that Shi et al. (2012) learned for Japanese to English."""

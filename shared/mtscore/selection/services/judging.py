"""Picking among outputs of which some may be missing, as those of live services are."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from mtscore.combination.features import Doubles, MetricScores
from mtscore.errors import InputError
from mtscore.metrics.consensus import CONSENSUS
from mtscore.metrics.registry import METRICS
from mtscore.scoring import score_systems
from mtscore.selection.picks import NO_WINNER, Picks
from mtscore.selection.selector import Selector
from mtscore.selection.two_phase import by_metric

ROUND_TRIP = "round-trip"
"""The chrF of an output's translation back, against the source."""
JUDGES = [*METRICS, ROUND_TRIP]
UNJUDGED = "first output, as none could be judged"
QUORUM = 3
"""Two outputs agree with each other about equally, so consensus cannot tell which is better."""

_BY_CONSENSUS = by_metric(CONSENSUS.name)

Outputs = Mapping[str, Sequence[str | None]]
"""Each system's lines, with None where it has none."""


def settle_selector(asked: Selector | None, references: int, systems: int) -> Selector:
    """The selector that was asked for if it can work, or else by reference, consensus or round trip, in that order."""
    if asked is None:
        return by_metric("chrf" if references else CONSENSUS.name if systems >= QUORUM else ROUND_TRIP)
    asked.check_metrics(JUDGES)
    for name in asked.metrics:
        if name in METRICS and METRICS[name].statistic.needs_references and not references:
            raise InputError(f"The selector uses {name}, which needs a reference. Give one, or use another selector.")
    if asked == _BY_CONSENSUS and systems < QUORUM:
        raise InputError(f"Consensus needs {QUORUM} outputs or more to choose among, and there are {systems}.")
    return asked


@dataclass(frozen=True)
class Contest:
    sources: Sequence[str] | None
    outputs: Outputs
    references: Sequence[Sequence[str]] = ()
    language: str | None = None
    round_trips: Outputs = field(default_factory=dict)

    @property
    def present(self) -> NDArray[np.bool_]:
        return _present(self.outputs)

    @property
    def texts(self) -> dict[str, list[str]]:
        """To be scored: a missing output is blank."""
        return _blanked(self.outputs)

    def measurable(self, selector: Selector) -> list[str]:
        """The built-in metrics that a selector needs and that these outputs allow."""
        built_in = [name for name in selector.metrics if name in METRICS]
        return [name for name in built_in if name != CONSENSUS.name or len(self.outputs) > 1]

    def measure(self, selector: Selector) -> dict[str, Doubles]:
        """Score `texts` in memory, for `complete`."""
        if not (metrics := self.measurable(selector)):
            return {}
        scored = score_systems(self.texts, self.references, metrics, language=self.language).values()
        return {name: np.stack([system.segments[name] for system in scored], axis=1) for name in metrics}

    def complete(self, scores_of_texts: Mapping[str, Doubles]) -> dict[str, Doubles]:
        """Take the missing outputs out of the scores of `texts`, and add the round trip's."""
        present = self.present
        scores = {name: np.where(present, values, np.nan) for name, values in scores_of_texts.items()}
        if CONSENSUS.name in scores:
            # Against a blank, chrF is 0. So the sum holds only the outputs that are there, and only the count is off.
            others = present.sum(axis=1, keepdims=True) - 1.0
            scores[CONSENSUS.name] *= (present.shape[1] - 1) / np.where(others > 0, others, np.nan)
        if self.round_trips and self.sources:
            returned = score_systems(_blanked(self.round_trips), self.sources, "chrf").values()
            likeness = np.stack([system.segments["chrf"] for system in returned], axis=1)
            scores[ROUND_TRIP] = np.where(_present(self.round_trips), likeness, np.nan)
        return scores

    def pick(self, selector: Selector, scores: Mapping[str, Doubles]) -> Picks:
        """From the scores of `complete`. Every line that has an output gets a winner."""
        present = self.present
        if len(self.outputs) > 1:
            too_few = present.sum(axis=1, keepdims=True) < (QUORUM if selector == _BY_CONSENSUS else 2)
            usable = {name: np.where(too_few, np.nan, scores[name]) for name in selector.metrics}
            described = {name: v if name in METRICS else MetricScores(v, bounded=True) for name, v in usable.items()}
            picks = selector.pick(self.sources, described, self.language, self.outputs)
        else:
            picks = Picks.by(np.full(present.shape, np.nan), [])
        unjudged = (picks.winners == NO_WINNER) & present.any(axis=1)
        return Picks(
            np.where(unjudged, present.argmax(axis=1), picks.winners),
            picks.merit,
            np.where(unjudged, len(picks.rules), picks.rule_numbers),
            [*picks.rules, UNJUDGED],
        )


def _present(outputs: Outputs) -> NDArray[np.bool_]:
    return np.array([[line is not None for line in lines] for lines in outputs.values()], bool).T


def _blanked(outputs: Outputs) -> dict[str, list[str]]:
    return {name: [line or "" for line in lines] for name, lines in outputs.items()}

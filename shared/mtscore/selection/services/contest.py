"""Picking among outputs of which some may be missing, as those of live services are."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from mtscore.combination.features import Doubles
from mtscore.selection.picks import NO_WINNER, Picks
from mtscore.selection.selector import Selector
from mtscore.selection.services.judges import BY_CONSENSUS, CONSENSUS, QUORUM, ROUND_TRIP, describe_scores

UNJUDGED = "first output, as none could be judged"

Outputs = Mapping[str, Sequence[str | None]]
"""Each system's lines, with None where it has none."""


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
        """The metrics, built in or of plugins, that a selector needs and that these outputs allow."""
        left_out = [ROUND_TRIP] if len(self.outputs) > 1 else [ROUND_TRIP, CONSENSUS]
        return [name for name in selector.metrics if name not in left_out]

    def measure(self, selector: Selector) -> dict[str, Doubles]:
        """Score `texts` in memory, for `complete`."""
        metrics = self.measurable(selector)
        return _score(self.outputs, self.references, metrics, self.sources, self.language) if metrics else {}

    def complete(self, scores_of_texts: Mapping[str, Doubles]) -> dict[str, Doubles]:
        """Take the missing outputs out of the scores of `texts`, and add the round trip's."""
        present = self.present
        scores = {name: np.where(present, values, np.nan) for name, values in scores_of_texts.items()}
        if CONSENSUS in scores:
            # Against a blank, chrF is 0. So the sum holds only the outputs that are there, and only the count is off.
            others = present.sum(axis=1, keepdims=True) - 1.0
            scores[CONSENSUS] *= (present.shape[1] - 1) / np.where(others > 0, others, np.nan)
        if self.round_trips and self.sources:
            likeness = _score(self.round_trips, [self.sources], ["chrf"])["chrf"]
            scores[ROUND_TRIP] = np.where(_present(self.round_trips), likeness, np.nan)
        return scores

    def pick(self, selector: Selector, scores: Mapping[str, Doubles]) -> Picks:
        """From the scores of `complete`. Every line that has an output gets a winner."""
        present = self.present
        if len(self.outputs) > 1:
            too_few = present.sum(axis=1, keepdims=True) < (QUORUM if selector == BY_CONSENSUS else 2)
            usable = {name: np.where(too_few, np.nan, scores[name]) for name in selector.metrics}
            described = {name: describe_scores(name, values) for name, values in usable.items()}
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


def _score(
    outputs: Outputs,
    references: Sequence[Sequence[str]],
    metrics: list[str],
    source: Sequence[str] | None = None,
    language: str | None = None,
) -> dict[str, Doubles]:
    from mtscore.scoring import score_systems  # Loads Numba, which must not delay the requests to the services.

    scored = score_systems(_blanked(outputs), references, metrics, source=source, language=language).values()
    return {name: np.stack([system.segments[name] for system in scored], axis=1) for name in metrics}


def _present(outputs: Outputs) -> NDArray[np.bool_]:
    return np.array([[line is not None for line in lines] for lines in outputs.values()], bool).T


def _blanked(outputs: Outputs) -> dict[str, list[str]]:
    return {name: [line or "" for line in lines] for name, lines in outputs.items()}

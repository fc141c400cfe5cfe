"""Phase two: each segment's best output, and how far it stands above the others."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mtscore.combination.features import Doubles, Integers

NO_WINNER = -1
"""In place of a system, for a segment with no scored output."""


def best_outputs(merit: Doubles) -> Integers:
    """The system of highest merit in each row, and of equals the first. NaN never wins."""
    missing = ~np.isfinite(merit)
    return np.where(missing.all(axis=1), NO_WINNER, np.where(missing, -np.inf, merit).argmax(axis=1))


def normalised_quality(merit: Doubles) -> Doubles:
    """Shi's equation 3 for each output: the row's mean over the mean of the others, inverted if they are negative.

    (0.21, 0.15) gives (1.2, 0.857). It is NaN with one output, a zero denominator, or means that differ in sign.
    """
    present = np.isfinite(merit)
    count, total = present.sum(axis=1, keepdims=True), merit.sum(axis=1, where=present, keepdims=True)
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = (total / count) / ((total - merit) / (count - 1))
        return np.where(np.isfinite(ratio) & (ratio > 0), np.where(total > 0, ratio, 1 / ratio), np.nan)


@dataclass(frozen=True)
class Picks:
    """The arrays have an entry per segment."""

    winners: Integers
    """A system's position, or `NO_WINNER`."""
    merit: Doubles
    """What the segment's outputs were ranked on, as (segments, systems). Higher is better."""
    rule_numbers: Integers
    """A position in `rules`."""
    rules: Sequence[str]

    @classmethod
    def by(cls, merit: Doubles, rules: Sequence[str], rule_numbers: Integers | None = None) -> "Picks":
        numbers = np.zeros(len(merit), np.int64) if rule_numbers is None else rule_numbers
        return cls(best_outputs(merit), merit, numbers, rules)

    def spread(self, places: Integers, size: int) -> "Picks":
        """As these `places` among more segments, of which the others have no winner."""
        merit, rule_numbers = np.full((size, self.merit.shape[1]), np.nan), np.zeros(size, np.int64)
        winners = np.full(size, NO_WINNER)
        winners[places], merit[places], rule_numbers[places] = self.winners, self.merit, self.rule_numbers
        return Picks(winners, merit, rule_numbers, self.rules)

    @property
    def quality(self) -> Doubles:
        """Each winner's normalised quality, or NaN where that is undefined."""
        return normalised_quality(self.merit)[np.arange(len(self.winners)), self.winners]

    def rule(self, segment: int) -> str:
        """The rule that decided a segment, counted from 0."""
        return self.rules[int(self.rule_numbers[segment])]

"""What a selector chooses among: several systems' outputs for the same segments."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mtscore.combination.features import Doubles, Integers, MetricScores, as_metric_scores
from mtscore.errors import InputError
from mtscore.selection.attributes import Attribute, collect_attributes


@dataclass(frozen=True)
class Candidates:
    """Arrays are (segments, systems), with NaN for an output that is missing."""

    systems: Sequence[str]
    scores: Mapping[str, MetricScores]
    attributes: Mapping[str, Attribute]
    lengths: Doubles | None = None
    """Of the outputs, in characters."""

    @classmethod
    def of(
        cls,
        sources: Sequence[str] | None,
        scores: Mapping[str, MetricScores | ArrayLike],
        language: str | None = None,
        outputs: Mapping[str, Sequence[str | None]] | None = None,
    ) -> "Candidates":
        """See `Selector.pick`."""
        given = {name: as_metric_scores(name, values) for name, values in scores.items()}
        shapes = {metric.values.shape for metric in given.values()}
        if len(shapes) != 1 or len(shape := shapes.pop()) != 2 or not shape[1]:
            raise InputError("Give the scores of at least one metric, each as the same segments by systems.")
        segments, systems = shape
        if sources is not None and len(sources) != segments:
            raise InputError(f"There are {len(sources):,} sources for {segments:,} scored segments. Give one each.")
        attributes = {} if sources is None else collect_attributes(sources, language)
        if outputs is None:
            return cls([f"system {number + 1}" for number in range(systems)], given, attributes)
        if [len(lines) for lines in outputs.values()] != [segments] * systems:
            raise InputError(f"The scores are for {systems} systems of {segments:,} lines. Give those same outputs.")
        lengths = [[np.nan if line is None else len(line) for line in lines] for lines in outputs.values()]
        return cls(list(outputs), given, attributes, np.array(lengths, np.float64).T)

    @property
    def shape(self) -> tuple[int, int]:
        return len(next(iter(self.scores.values())).values), len(self.systems)

    @property
    def present(self) -> NDArray[np.bool_]:
        """The outputs that have any score."""
        return np.asarray(np.any([np.isfinite(metric.values) for metric in self.scores.values()], axis=0))

    def take(self, rows: Integers) -> "Candidates":
        """Of some segments, in rising order."""
        if len(rows) == self.shape[0]:
            return self
        scores = {name: replace(metric, values=metric.values[rows]) for name, metric in self.scores.items()}
        attributes = {name: attribute.take(rows) for name, attribute in self.attributes.items()}
        return Candidates(self.systems, scores, attributes, None if self.lengths is None else self.lengths[rows])

    def without_blanks(self) -> "Candidates":
        """For outputs among which a blank one stands for a missing one."""
        if self.lengths is None:
            return self
        blank = self.lengths == 0
        scores = {
            name: replace(each, values=np.where(blank, np.nan, each.values)) for name, each in self.scores.items()
        }
        return replace(self, scores=scores, lengths=np.where(blank, np.nan, self.lengths))

    def merit(self, metric: str) -> Doubles:
        """A metric's scores, negated if it is an error rate, so that higher is better."""
        scores = self.scores[metric]
        return scores.values if scores.higher_is_better else -scores.values

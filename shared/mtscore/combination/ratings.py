"""What a fit or an evaluation starts from: human and metric scores of the same outputs."""

import hashlib
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from mtscore.combination.features import Integers, MetricScores, Scaling, as_metric_scores, as_numbers
from mtscore.errors import InputError, unknown_name


class RatedSet:
    """One job's scores, each an array of units (segments or documents) by systems.

    In `human`, higher is better, so ranks go in negated, and NaN is unrated. `documents` names each unit's document.
    """

    def __init__(
        self, human: ArrayLike, scores: Mapping[str, MetricScores | ArrayLike], documents: Sequence[str] | None = None
    ) -> None:
        self.human = as_numbers(human, "The human scores")
        if self.human.ndim != 2 or np.isinf(self.human).any():
            raise InputError("Give the human scores as finite numbers, units by systems, with NaN for unrated.")
        if documents is not None and len(documents) != len(self.human):
            raise InputError(
                f"There are {len(documents):,} document names for {len(self.human):,} units. Give one each."
            )
        if not scores:
            raise InputError("There are no metric scores. Give those of at least one metric.")
        self.documents = documents
        self.scores = {name: as_metric_scores(name, given) for name, given in scores.items()}
        for name, metric in self.scores.items():
            if metric.values.shape != self.human.shape:
                raise InputError(
                    f"The {name} scores have shape {metric.values.shape} but the human scores have "
                    f"{self.human.shape}. Give both as units by systems."
                )
            missing = np.argwhere(~np.isfinite(metric.values) & ~np.isnan(self.human))
            if len(missing):
                unit, system = missing[0] + 1
                raise InputError(f"{name} has no score for unit {unit} of system {system}. Score every rated output.")

    def metric(self, name: str) -> MetricScores:
        if name not in self.scores:
            raise InputError(unknown_name("metric", name, self.scores))
        return self.scores[name]

    def features(self, name: str) -> Integers:
        """Of one metric, scaled over this set alone."""
        metric = self.metric(name)
        return Scaling.over(name, [metric]).features(metric.values)

    def fingerprint(self) -> str:
        """Identifies the human scores, so that a fit can tell which units it held out."""
        canonical = np.where(np.isnan(self.human), np.inf, self.human + 0.0)
        return hashlib.sha256(str(canonical.shape).encode() + canonical.tobytes()).hexdigest()[:16]

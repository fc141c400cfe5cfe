"""What every selector can do."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence

from numpy.typing import ArrayLike

from mtscore.combination.features import MetricScores
from mtscore.errors import InputError
from mtscore.selection.candidates import Candidates
from mtscore.selection.picks import Picks


class Selector(ABC):
    @property
    @abstractmethod
    def metrics(self) -> list[str]:
        """The metrics whose scores it needs."""

    @abstractmethod
    def describe(self) -> list[str]:
        """How it decides, in lines for a person to read."""

    @abstractmethod
    def _choose(self, candidates: Candidates) -> Picks: ...

    def check_metrics(self, available: Collection[str]) -> None:
        if absent := [name for name in self.metrics if name not in available]:
            raise InputError(
                f"The selector needs {', '.join(absent)}, but the scores are of {', '.join(available)}. "
                f"Score with {','.join(self.metrics)}, or use another selector."
            )

    def choose(self, candidates: Candidates) -> Picks:
        self.check_metrics(candidates.scores)
        return self._choose(candidates)

    def pick(
        self,
        sources: Sequence[str] | None,
        scores: Mapping[str, MetricScores | ArrayLike],
        language: str | None = None,
        outputs: Mapping[str, Sequence[str | None]] | None = None,
    ) -> Picks:
        """Pick each segment's output.

        `scores` has (segments, systems) for each of `metrics`, with NaN for an output that is missing. A metric that
        is not built in goes in as `MetricScores`. `outputs` has each system's lines by its name, in the order of the
        scores; a learned selector needs them, for its priors and for their lengths.
        """
        return self.choose(Candidates.of(sources, scores, language, outputs))

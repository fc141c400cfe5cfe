"""A comparison's design: which systems are paired, and how the corpus is resampled."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from mtscore.analysis.choices import Correction, Method
from mtscore.corpus.levels import Level
from mtscore.errors import InputError, unknown_name
from mtscore.metrics.arrays import Integers

BLOCK = 1024
"""Units are drawn in blocks of this many, and samples in runs of `RUN`, each tile from a seed of its own."""
RUN = 1000
MOST_SAMPLES = 100_000
MOST_SYSTEMS_IN_ALL_PAIRS = 50
_MOST_DEFAULT_SAMPLES = 50_000
_STRETCH = 64 * BLOCK
_SPAN_NUMBERS = 6_000_000
"""About 50 MB of statistics."""


def check_alpha(alpha: float) -> None:
    if not 0 < alpha < 1:
        raise InputError(f"The significance level must lie between 0 and 1, as 0.05 does, not {alpha}.")


@dataclass(frozen=True)
class Design:
    systems: Sequence[str]
    units: int
    """How many segments or documents there are."""
    resample: str
    baseline: str | None
    test: str
    samples: int
    seed: int
    alpha: float
    correction: str

    @classmethod
    def choose(
        cls,
        systems: Sequence[str],
        units: int,
        resample: str = Level.SEGMENT,
        baseline: str | None = None,
        test: str = Method.RANDOMIZATION,
        samples: int | None = None,
        seed: int = 0,
        alpha: float = 0.05,
        correction: str = Correction.HOLM,
    ) -> "Design":
        """Check what a user asked for. By default there are enough samples for a corrected p to reach alpha / 5."""
        check_alpha(alpha)
        for kind, given, known in (("test", test, Method), ("correction", correction, Correction)):
            if given not in list(known):
                raise InputError(unknown_name(kind, str(given), known))
        if baseline is not None and baseline not in systems:
            raise InputError(unknown_name("baseline", baseline, systems))
        if baseline is None and len(systems) > MOST_SYSTEMS_IN_ALL_PAIRS:
            raise InputError(
                f"All pairs can be compared for up to {MOST_SYSTEMS_IN_ALL_PAIRS} systems, and there are "
                f"{len(systems):,}. Name a baseline."
            )
        if units < 2:
            raise InputError(f"There is only one {resample}, and resampling needs at least two. Score more text.")
        if samples is not None and not 100 <= samples <= MOST_SAMPLES:
            raise InputError(f"Take from 100 to {MOST_SAMPLES:,} samples, not {samples:,}.")
        if seed < 0:
            raise InputError(f"The seed must be a whole number from 0 up, not {seed}.")
        if samples is None:
            factor = cls(systems, units, resample, baseline, test, RUN, seed, alpha, correction).largest_correction
            samples = min(RUN * math.ceil(5 * factor / alpha / RUN), _MOST_DEFAULT_SAMPLES)
        return cls(list(systems), units, resample, baseline, test, samples, seed, alpha, correction)

    @cached_property
    def pairs(self) -> Integers:
        """A row per comparison: the system, and then its baseline."""
        places = range(len(self.systems))
        if self.baseline is None:
            pairs = [(later, earlier) for earlier, later in combinations(places, 2)]
        else:
            baseline = self.systems.index(self.baseline)
            pairs = [(system, baseline) for system in places if system != baseline]
        return np.array(pairs, np.int64).reshape(-1, 2)

    @property
    def sides(self) -> int:
        """What turns the raw p into a two-sided one. The paired bootstrap looks only in the direction observed."""
        return 2 if self.test == Method.BOOTSTRAP else 1

    @property
    def largest_correction(self) -> int:
        return self.sides * (max(len(self.pairs), 1) if self.correction == Correction.HOLM else 1)

    @property
    def has_enough_samples(self) -> bool:
        """Whether any difference could be significant, given enough units."""
        return self.largest_correction / (self.samples + 1) <= self.alpha

    def has_enough(self, units: int) -> bool:
        """Whether any difference over this many units could be significant, given enough samples."""
        return self.test != Method.RANDOMIZATION or self.largest_correction * 2.0 ** (1 - units) <= self.alpha

    @property
    def runs(self) -> list[int]:
        """The number of samples in each run."""
        return [min(RUN, self.samples - done) for done in range(0, self.samples, RUN)]

    @property
    def stretches(self) -> list[range]:
        """The units, cut into as many as one shard sums for a run."""
        return _cut(range(self.units), _STRETCH)


def spans_of(stretch: range, width: int) -> list[range]:
    """A stretch, cut into whole blocks that fit in memory if each unit has `width` numbers."""
    return _cut(stretch, BLOCK * max(_SPAN_NUMBERS // width // BLOCK, 1))


def _cut(units: range, size: int) -> list[range]:
    return [units[first : first + size] for first in range(0, len(units), size)]

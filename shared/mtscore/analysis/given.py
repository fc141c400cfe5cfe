"""Checking the scores that a caller hands in."""

import numpy as np
from numpy.typing import ArrayLike

from mtscore.errors import InputError
from mtscore.metrics.arrays import Floats


def as_scores(name: str, given: ArrayLike, segments: int | None = None) -> Floats:
    advice = "Give one finite number per segment, or NaN where there is none."
    try:
        scores = np.asarray(given, np.float64)
    except (TypeError, ValueError):
        raise InputError(f"The scores for {name} are not numbers. {advice}") from None
    if scores.ndim != 1 or np.isinf(scores).any():
        raise InputError(f"The scores for {name} cannot be used. {advice}")
    if segments not in (None, len(scores)):
        raise InputError(f"There are {len(scores):,} scores for {name}, and {segments:,} segments. {advice}")
    return scores

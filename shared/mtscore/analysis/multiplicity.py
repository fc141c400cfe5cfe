"""Making sense of many tests at once."""

from collections.abc import Iterable, Sequence
from string import ascii_lowercase

import numpy as np

from mtscore.metrics.arrays import Floats


def holm(p_values: Floats) -> Floats:
    """Holm's step-down correction. NaN is a test that was not made.

    Of 0.01, 0.04 and 0.03, the smallest is tripled and the next doubled, and none may fall: 0.03, 0.06 and 0.06.
    """
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.minimum(np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted


def group_letters(best_first: Sequence[int], apart: Iterable[Sequence[int]]) -> dict[int, str]:
    """Letters such that two systems share one exactly when they are not a pair in `apart` (Piepho 2004).

    Each such pair splits every group that holds both, and a group inside another is dropped. After z comes a1.
    """
    groups = {frozenset(best_first)}
    for pair in apart:
        whole = {group for group in groups if group.issuperset(pair)}
        groups -= whole
        halves = {group - {system} for group in whole for system in pair}
        groups |= {half for half in halves if not any(half < other for other in groups | halves)}
    ordered = sorted(groups, key=lambda group: [system not in group for system in best_first])
    names = [f"{ascii_lowercase[at % 26]}{at // 26 or ''}" for at in range(len(ordered))]
    return {
        system: "".join(name for name, group in zip(names, ordered, strict=True) if system in group)
        for system in best_first
    }

"""A plane through the grid of a weight search, to show how much the best point matters."""

import numpy as np

from mtscore.combination.features import Integers


def satisfied_on_plane(
    differences: Integers, point: Integers, axes: tuple[int, int], steps: tuple[Integers, Integers]
) -> Integers:
    """The inequalities satisfied as two weights take their rising `steps` and the others stay at `point`.

    `differences` is (inequalities, metrics). Along a line each inequality is a threshold, so a row is one histogram.
    """
    across, along = differences[:, axes[0]], differences[:, axes[1]]
    rest = differences @ point - across * point[axes[0]] - along * point[axes[1]]
    rising, falling, flat, size = along > 0, along < 0, along == 0, len(steps[1])
    divisor = np.maximum(abs(along), 1)
    steps_up_to = np.searchsorted(steps[1], np.arange(-1, steps[1][-1] + 1), "right")
    rows = []
    for weight in steps[0]:
        lead = rest + across * weight
        # The last weight at which a rising inequality still fails, or a falling one still holds.
        last = np.where(rising, -lead, lead - 1) // divisor
        changes = steps_up_to[last.clip(-1, steps[1][-1]) + 1]
        gained, lost = (np.bincount(changes[which], minlength=size)[:size].cumsum() for which in (rising, falling))
        rows.append(np.count_nonzero(falling | (flat & (lead > 0))) + gained - lost)
    return np.array(rows)

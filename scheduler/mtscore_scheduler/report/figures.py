"""Numbers as the page gets them."""

import math
from typing import Any

import numpy as np

from mtscore.metrics.arrays import Floats


def decimals_for(scores: Floats) -> int:
    """Two for percentages, and more for a metric on a smaller scale."""
    sizes = np.abs(scores[~np.isnan(scores)])
    usual = float(np.quantile(sizes, 0.75)) or float(sizes.max()) if len(sizes) else 0
    return max(2, 3 - math.floor(math.log10(usual))) if usual else 2


def rounded(values: Floats, decimals: int) -> Any:
    """Nested lists, with None for NaN, which JSON lacks."""
    short, missing = values.round(decimals), np.isnan(values)
    return (np.where(missing, np.array(None), short) if missing.any() else short).tolist()

"""Significance tests between systems, and Munkova's analysis of which metrics are needed."""

from typing import TYPE_CHECKING

from mtscore.lazy_names import lazy_names

if TYPE_CHECKING:
    from mtscore.analysis.in_memory import compare
    from mtscore.analysis.significance import Comparison
    from mtscore.analysis.study import Study, analyze

__all__ = ["Comparison", "Study", "analyze", "compare"]

# Loaded on first use: one needs Numba and the other SciPy.
__getattr__ = lazy_names(__name__, in_memory="compare", significance="Comparison", study="Study analyze")

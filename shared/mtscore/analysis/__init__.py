"""Significance tests between systems, and Munkova's analysis of which metrics are needed."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mtscore.analysis.in_memory import compare
    from mtscore.analysis.significance import Comparison
    from mtscore.analysis.study import Study, analyze

__all__ = ["Comparison", "Study", "analyze", "compare"]

# Loaded on first use: one needs Numba and the other SciPy.
_MODULE_OF = {"compare": "in_memory", "Comparison": "significance", "analyze": "study", "Study": "study"}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)

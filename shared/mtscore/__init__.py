"""Fast machine translation metrics, in memory or as stored, sharded jobs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mtscore.errors import InputError, MtscoreError

if TYPE_CHECKING:
    from mtscore.analysis import analyze, compare
    from mtscore.combination import Combination, Evaluation, Fit, MetricScores, RatedSet, evaluate, fit
    from mtscore.results import Scores, SystemScores
    from mtscore.scoring import Scorer, score, score_systems
    from mtscore.stored import StoredJob, list_jobs, read_job

__version__ = "0.1.0"
__all__ = [
    "Combination",
    "Evaluation",
    "Fit",
    "InputError",
    "MetricScores",
    "MtscoreError",
    "RatedSet",
    "Scorer",
    "Scores",
    "StoredJob",
    "SystemScores",
    "analyze",
    "compare",
    "evaluate",
    "fit",
    "list_jobs",
    "read_job",
    "score",
    "score_systems",
]

# Loaded on first use, so that a command which only reads the store does not pay for importing Numba.
_MODULE_OF = {
    "analyze": "mtscore.analysis",
    "compare": "mtscore.analysis",
    "Combination": "mtscore.combination",
    "Evaluation": "mtscore.combination",
    "Fit": "mtscore.combination",
    "MetricScores": "mtscore.combination",
    "RatedSet": "mtscore.combination",
    "evaluate": "mtscore.combination",
    "fit": "mtscore.combination",
    "Scores": "mtscore.results",
    "SystemScores": "mtscore.results",
    "StoredJob": "mtscore.stored",
    "list_jobs": "mtscore.stored",
    "read_job": "mtscore.stored",
    "Scorer": "mtscore.scoring",
    "score": "mtscore.scoring",
    "score_systems": "mtscore.scoring",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(_MODULE_OF[name]), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})

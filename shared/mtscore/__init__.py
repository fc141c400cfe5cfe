"""Fast machine translation metrics, in memory or as stored, sharded jobs."""

from typing import TYPE_CHECKING

from mtscore.errors import InputError, MtscoreError
from mtscore.lazy_names import lazy_names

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
__getattr__ = lazy_names(
    __name__,
    analysis="analyze compare",
    combination="Combination Evaluation Fit MetricScores RatedSet evaluate fit",
    results="Scores SystemScores",
    scoring="Scorer score score_systems",
    stored="StoredJob list_jobs read_job",
)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})

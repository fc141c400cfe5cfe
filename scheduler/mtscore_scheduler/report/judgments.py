"""How the metrics and their combinations agree with the human judgments."""

from dataclasses import asdict
from itertools import combinations, islice
from typing import Any

import numpy as np

from mtscore.combination import Fit, Inequalities, RatedSet, fit
from mtscore.combination.formula import PAPER_METRICS
from mtscore.combination.planes import satisfied_on_plane
from mtscore.errors import InputError
from mtscore.jobs.fitting.rated import load_rated
from mtscore.jobs.fitting.results import evaluate_job, load_fit
from mtscore.store.jobs import get_job
from mtscore.store.schema import Store
from mtscore.store.tables import Job

_MOST_STEPS = 101
_MOST_PLANES = 6


def describe_agreement(store: Store, job: Job, seed: int) -> dict[str, Any]:
    """The heat map is of the latest stored fit, or else of one made here."""
    try:
        evaluated = evaluate_job(store, job, seed=seed)
    except InputError as error:  # Ratings that prefer no system to another must not cost the rest of the report.
        return {"notices": [str(error)]}
    rated, evaluation = load_rated(store, job).rated, evaluated.evaluation
    names = [name for name in PAPER_METRICS if name in rated.scores]
    names = names if len(names) > 1 else list(rated.scores)[: len(PAPER_METRICS)]
    fit_job = max(evaluated.fits.values(), default=None)
    fitted = (
        load_fit(store, get_job(store, fit_job)) if fit_job else fit(rated, names, seed=seed) if names[1:] else None
    )
    return {
        "methods": [*map(asdict, evaluation.methods)],
        "level": evaluated.level,
        "units": len(evaluation.units),
        "pairs": evaluation.pairs,
        "notices": evaluated.notices,
        "grid": fitted and _describe_grid(rated, fitted) | {"job": fit_job},
    }


def _describe_grid(rated: RatedSet, fitted: Fit) -> dict[str, Any]:
    """Planes through the best point, for the pairs of its heaviest weights."""
    grid, names = fitted.grid, fitted.combination.metrics
    differences = Inequalities.of(rated, names).differences
    best = np.rint(np.array(fitted.combination.weights) / grid.step).astype(np.int64)
    even = np.rint(np.linspace(grid.lowest, grid.highest, _MOST_STEPS)).astype(np.int64)
    steps = [np.union1d(even, [own]) for own in best]
    heaviest = np.argsort(-best, kind="stable").tolist()
    planes = [
        {"axes": [x, y], "satisfied": satisfied_on_plane(differences, best, (x, y), (steps[x], steps[y])).tolist()}
        for x, y in islice(combinations(heaviest, 2), _MOST_PLANES)
    ]
    return {
        "metrics": names,
        "best": fitted.combination.weights,
        "weights": [[*map(grid.weight, own.tolist())] for own in steps],
        "satisfied": fitted.satisfied,
        "pairs": fitted.pairs,
        "verdict": fitted.verdict,
        "planes": planes,
    }

"""Turning rated jobs into inequalities, planning the search, and sealing its job."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from mtscore.combination import Inequalities, RatedSet, SearchPlan, plan_search
from mtscore.combination.formula import metric_names
from mtscore.combination.inequalities import single_accuracies
from mtscore.combination.stages import LIMIT_SECONDS, MOST_SHARDS
from mtscore.corpus.levels import Level
from mtscore.errors import InputError
from mtscore.jobs.fitting import steps
from mtscore.jobs.fitting.rated import load_rated
from mtscore.jobs.upload import fingerprint, uploading
from mtscore.store.fits import FITTING
from mtscore.store.jobs import PlannedShard, Stage
from mtscore.store.schema import Store
from mtscore.store.tables import FittedJob, Job
from mtscore.store.writes import insert_rows

# Well under the time after which a worker kills a task, since the estimate can be low.
_LONGEST_SHARD_SECONDS = 600


@dataclass(frozen=True)
class FitRequest:
    jobs: Sequence[Job]
    metrics: Sequence[str]
    level: Level | None = None
    """By default that of the first job's judgments."""
    step: float | None = None
    min_weight: float = 0.0
    shards: int | None = None
    limit_seconds: float = LIMIT_SECONDS
    seed: int = 0
    name: str | None = None


def submit_fit(store: Store, request: FitRequest) -> Job:
    names = metric_names(",".join(request.metrics).lower())
    jobs = {job.id: job for job in request.jobs}
    level, sets = request.level, []
    for job in jobs.values():
        loaded = load_rated(store, job, level, names)
        level = loaded.level
        sets.append(loaded.rated)
    inequalities = Inequalities.of(sets, names)
    plan = plan_search(inequalities, request.step, request.min_weight, request.limit_seconds)
    shards, points = _count_shards(plan, request.shards), plan.grid.size(len(names))
    spec = {
        "unit": "points",
        "jobs": list(jobs),
        "metrics": names,
        "level": level,
        "grid": asdict(plan.grid),
        "points": points,
        "pairs": len(inequalities.differences),
        "seed": request.seed,
    }
    digest = hashlib.sha256(inequalities.differences.data).hexdigest()
    searches = [PlannedShard(f"grid share {part + 1} of {shards}", points / shards) for part in range(shards)]
    stages = [
        Stage(steps.START, [PlannedShard("the starting points")]),
        Stage(steps.SEARCH, searches),
        Stage(steps.REDUCE, [PlannedShard("the whole grid")]),
    ]
    with uploading(store, FITTING, request.name) as upload:
        return upload.seal(
            stages,
            steps.put_inequalities(upload.job_id, inequalities),
            insert_rows(FittedJob, upload.job_id, [{"scoring_job": job_id} for job_id in jobs]),
            spec=spec | {"shards": shards, "seconds": plan.seconds, "best_other": _best_other(sets, names)},
            fingerprint=fingerprint(spec, inequalities.sets, digest),
        )


def _count_shards(plan: SearchPlan, asked: int | None) -> int:
    fewest = min(int(plan.seconds / _LONGEST_SHARD_SECONDS) + 1, MOST_SHARDS)
    if asked is not None and not fewest <= asked <= MOST_SHARDS:
        raise InputError(f"This search cannot be cut into {asked:,} shards. Ask for {fewest:,} to {MOST_SHARDS:,}.")
    return asked or plan.shards


def _best_other(sets: Sequence[RatedSet], combined: list[str]) -> dict[str, Any] | None:
    """A combination that beats its own metrics may still lose to one that it left out."""
    others = [name for name in sets[0].scores if name not in combined and all(name in each.scores for each in sets)]
    accuracies = single_accuracies(sets, others)
    best = max(accuracies, key=accuracies.__getitem__, default=None)
    return {"metric": best, "accuracy": accuracies[best]} if best else None

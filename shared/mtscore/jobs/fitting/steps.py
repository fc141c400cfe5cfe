"""What each shard of a fit computes. A fit holds its own inequalities, so it outlives the jobs that they came from."""

import json
import threading
from dataclasses import asdict
from weakref import WeakValueDictionary

import numpy as np

from mtscore.combination import (
    Grid,
    GridPoint,
    Inequalities,
    MetricScores,
    RatedSet,
    conclude_fit,
    find_incumbents,
    fit,
    reduce_shards,
    search_shard,
)
from mtscore.combination.features import Scaling
from mtscore.store import artifacts
from mtscore.store.artifacts import Packed
from mtscore.store.packing import pack, unpack
from mtscore.store.schema import Store
from mtscore.store.shards import Outcome
from mtscore.store.tables import Job
from mtscore.store.writes import Write

START, SEARCH, REDUCE = "start", "search", "reduce"

FIT = "fit"
"""The artifact that holds the finished `Fit`."""
# These last only until the reduce has committed.
_INEQUALITIES, _INCUMBENTS, _POINTS = "inequalities", "incumbents", "points"
_ARRAYS = ("differences", "units", "unit_groups", "unit_folds")

# The threads of a process share one copy, for as long as any of them has a shard of the job.
_in_use: WeakValueDictionary[tuple[str, int], Inequalities] = WeakValueDictionary()
_loading = threading.Lock()


def put_inequalities(job_id: int, inequalities: Inequalities) -> Write:
    least = int(inequalities.differences.min())
    notes = {"scalings": list(map(asdict, inequalities.scalings)), "sets": inequalities.sets, "least": least}
    arrays = {name: getattr(inequalities, name) for name in _ARRAYS}
    # From 0 up, they take half the bytes.
    narrow = np.empty(inequalities.differences.shape, np.min_scalar_type(inequalities.differences.max() - least))
    arrays["differences"] = np.subtract(inequalities.differences, least, out=narrow, casting="unsafe")
    return artifacts.put(job_id, [Packed(_INEQUALITIES, 0, pack(notes, arrays, transient=True))])


def _problem(store: Store, job: Job) -> tuple[Inequalities, Grid]:
    with _loading:
        key = store.uuid, job.id
        inequalities = _in_use[key] = _in_use.get(key) or _load(store, job)
    return inequalities, Grid(**job.spec["grid"])


def _load(store: Store, job: Job) -> Inequalities:
    [packed] = artifacts.fetch(store, job.id, _INEQUALITIES)
    notes, arrays = unpack(packed)
    arrays["differences"] = np.add(arrays["differences"], notes["least"], dtype=np.int64, casting="unsafe")
    scalings = tuple(Scaling(**each | {"signatures": tuple(each["signatures"])}) for each in notes["scalings"])
    return Inequalities(**arrays, scalings=scalings, sets=tuple(map(tuple, notes["sets"])))


def _points(store: Store, job: Job, name: str) -> list[list[GridPoint]]:
    return [[GridPoint(*point) for point in unpack(packed)[0]] for packed in artifacts.fetch(store, job.id, name)]


def _start(store: Store, job: Job, _part: int) -> Outcome:
    incumbents = find_incumbents(*_problem(store, job))
    return Outcome([artifacts.put(job.id, [Packed(_INCUMBENTS, 0, pack(incumbents))])])


def _search(store: Store, job: Job, part: int) -> Outcome:
    [incumbents] = _points(store, job, _INCUMBENTS)
    points = search_shard(*_problem(store, job), incumbents, part, job.spec["shards"])
    return Outcome([artifacts.put(job.id, [Packed(_POINTS, part, pack(points))])])


def _reduce(store: Store, job: Job, _part: int) -> Outcome:
    fitted = conclude_fit(*_problem(store, job), reduce_shards(_points(store, job, _POINTS)), job.spec["seed"])
    result = {
        "weights": fitted.weights,
        "satisfied": fitted.satisfied,
        "pairs": fitted.pairs,
        "heldout": asdict(fitted.heldout) if fitted.heldout else None,
        "verdict": fitted.verdict,
        "combination": json.loads(fitted.combination.to_json()),
    }
    spent = [artifacts.discard(job.id, name) for name in (_INEQUALITIES, _INCUMBENTS, _POINTS)]
    return Outcome([*spent, artifacts.put(job.id, [Packed(FIT, 0, pack(fitted.to_json()))])], result)


def warm_up() -> None:
    scores = {"a": MetricScores(np.array([[0.0, 1.0]])), "b": MetricScores(np.array([[1.0, 0.0]]))}
    fit(RatedSet([[0, 1]], scores), list(scores), step=1)


STEPS = {START: _start, SEARCH: _search, REDUCE: _reduce}

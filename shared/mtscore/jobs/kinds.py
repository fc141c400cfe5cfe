"""The kinds of job. Each is a module with `STEPS`, its shard functions by name, and `warm_up`, which loads kernels."""

from collections.abc import Callable
from importlib import import_module

from mtscore.errors import JobError
from mtscore.store.jobs import SCORING
from mtscore.store.schema import Store
from mtscore.store.shards import Outcome
from mtscore.store.tables import Job

Step = Callable[[Store, Job, int], Outcome]
"""Computes one part of a stage. It may read the store, and must write only through its outcome."""

_MODULES = {
    SCORING: "mtscore.jobs.scoring.steps",
    "fit": "mtscore.jobs.fitting.steps",
    "compare": "mtscore.jobs.comparing.steps",
}


def find_step(kind: str, name: str) -> Step:
    steps: dict[str, Step] = import_module(_MODULES[kind]).STEPS if kind in _MODULES else {}
    if name not in steps:
        raise JobError(f"This mtscore has no step {name!r} of a {kind} job. Run the same version everywhere.")
    return steps[name]


def warm_up() -> None:
    """Compile or load every kernel."""
    for module in _MODULES.values():
        import_module(module).warm_up()

"""How the ways of picking a translation fare against the human judgments."""

from dataclasses import asdict
from typing import Any

from mtscore.errors import InputError
from mtscore.jobs.selecting.study import Study
from mtscore.store.schema import Store
from mtscore.store.tables import Job


def describe_selection(store: Store, job: Job) -> dict[str, Any] | None:
    """None if the judgments are of whole documents, or prefer no output to another."""
    try:
        study = Study(store, [job])
        comparison = study.compare()
    except InputError:
        return None
    strategies = [asdict(each) | {"picks": [*each.picks.values()]} for each in comparison.strategies]
    return asdict(comparison) | {"strategies": strategies, "notices": study.notices}

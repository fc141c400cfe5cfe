"""Corpus scores of this and other jobs, across the values of a tag."""

from collections.abc import Sequence
from typing import Any

from mtscore.errors import InputError
from mtscore.jobs.history.finding import find_history, history_around
from mtscore.jobs.history.gaps import describe_gaps
from mtscore.jobs.history.table import TEST_SET, History, as_number
from mtscore.store.jobs import job_tags
from mtscore.store.schema import Store
from mtscore.store.tables import Job

_DIGITS = 6


def describe_trend(store: Store, job: Job, tags: Sequence[str], metrics: Sequence[str]) -> dict[str, Any] | None:
    history = find_history(store, tags, metrics) if tags else history_around(store, job.id, metrics)
    if not history:
        return None
    if not history.across:
        raise InputError("A trend runs across a tag. Name it without a value, as in --tag step.")
    own, numbers = job_tags(store, job.id), [as_number(value or "") for value in history.values]
    places = {value: at for at, value in enumerate(history.values)}
    return {
        "across": history.across,
        "values": history.values,
        "numbers": None if None in numbers else numbers,
        "own": {"value": own.get(history.across), "testSet": own.get(TEST_SET)},
        "testSets": history.test_sets,
        "rows": [{"system": row.system, "at": places[row.value]} for row in history.rows],
        "scores": {metric: _scores(history, metric) for metric in metrics if metric in history.metrics},
        "gaps": describe_gaps(history),
    }


def _scores(history: History, metric: str) -> list[list[float | None]]:
    """For the macro-average and then each test set, a score per row. One that is not comparable is left out."""
    by_test_set = (
        [None if history.is_unlike(row, test_set, metric) else row.score(test_set, metric) for row in history.rows]
        for test_set in history.test_sets
    )
    averages = [history.macro_average(row, metric) for row in history.rows]
    return [[score and float(f"{score:.{_DIGITS}g}") for score in scores] for scores in (averages, *by_test_set)]

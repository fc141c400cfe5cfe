"""Saved weights as a metric of a scoring job. A system's corpus score is the mean of its segments'."""

import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from mtscore.combination import Combination, MetricScores
from mtscore.corpus.files import name_systems
from mtscore.errors import InputError
from mtscore.store.schema import Store
from mtscore.store.segment_scores import Array, Scores, outside_metric_name, read_segment_scores, save_outside_metric
from mtscore.store.summary import read_summary
from mtscore.store.tables import Job

_LARGEST_FILE = 1 << 20


def read_combinations(arguments: Sequence[str]) -> dict[str, Combination]:
    """From `FILE` or `NAME=FILE`. Like a system, each is named after its file by default."""
    combinations = {}
    for argument in arguments:
        [(name, path)] = name_systems([argument]).items()
        if name.lower() in combinations:
            raise InputError(f"Two combinations are named {name!r}. Give each a name of its own, as NAME={path}.")
        try:
            with Path(path).open("rb") as file:
                combination = Combination.from_json(file.read(_LARGEST_FILE), path)
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None
        try:
            combinations[outside_metric_name(name)] = combination
        except InputError as error:
            raise InputError(f"{error} A combination is named as NAME={path}.") from None
    return combinations


def describe_combination(name: str, combination: Combination) -> dict[str, str | bool]:
    """As a row of `job_metric`. The digest covers the scaling constants and the metrics' own signatures."""
    terms = "+".join(
        f"{weight:g}*{metric}" for metric, weight in zip(combination.metrics, combination.weights, strict=True)
    )
    signature = f"{name}|combination:{terms}|id:{hashlib.sha256(combination.to_json().encode()).hexdigest()[:8]}"
    return {"name": name, "signature": signature, "higher_is_better": True, "bounded": True}


def is_combination(signature: str, name: str, saved: str) -> bool:
    """Whether a job's metric of this signature is these saved weights."""
    return signature == describe_combination(name, Combination.from_json(saved))["signature"]


def uses_metric(signature: str, metric: str) -> bool:
    """Whether this is the signature of a combination that has a weight for the metric."""
    terms = signature.partition("|combination:")[2].partition("|")[0]
    return f"*{metric}+" in f"{terms}+"


def combine(combination: Combination, scores: Scores) -> Array:
    """For scores whose signatures have been checked."""
    return combination.apply({name: MetricScores(values) for name, values in scores.items()})


def check_combination(name: str, combination: Combination, signatures: Mapping[str, str]) -> None:
    try:
        combination.check_signatures(signatures)
    except InputError as error:
        raise InputError(f"Cannot apply {name!r}. {error}") from None


def attach_combination(store: Store, job: Job, name: str, combination: Combination) -> None:
    """Apply weights to a job that is done, and so may have imported metrics."""
    metrics = read_summary(store, job.id).metrics
    if name in metrics and not metrics[name].signature.startswith(f"{name}|combination:"):
        raise InputError(f"Job {job.id} has an imported metric named {name!r}. Give the weights as NAME=FILE.")
    check_combination(name, combination, {name: metric.signature for name, metric in metrics.items()})
    scores = combine(combination, read_segment_scores(store, job, combination.metrics))
    if np.isnan(scores).all():
        raise InputError(f"No output of job {job.id} has all of {', '.join(combination.metrics)}. Import the rest.")
    save_outside_metric(store, job, describe_combination(name, combination), scores, merge=False)

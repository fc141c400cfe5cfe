"""A scoring job's stored fits, and its evaluation."""

from dataclasses import dataclass

import numpy as np

from mtscore.combination import Evaluation, Fit, evaluate
from mtscore.combination.features import Integers
from mtscore.combination.formula import PAPER_METRICS
from mtscore.corpus.feed import DOCUMENT
from mtscore.corpus.levels import Level
from mtscore.errors import InputError, JobError
from mtscore.jobs.fitting.rated import RatedJob, load_rated
from mtscore.jobs.fitting.steps import FIT
from mtscore.store import artifacts
from mtscore.store.corpus import line_numbers
from mtscore.store.fits import fits_of
from mtscore.store.labels import MOST_SLICES, Labels, require_labels
from mtscore.store.packing import unpack
from mtscore.store.schema import Store
from mtscore.store.tables import Job


@dataclass(frozen=True)
class JobEvaluation:
    evaluation: Evaluation
    level: Level
    units: list[str] | list[int]
    """The document's name or the segment's line for each of `evaluation.units`."""
    fits: dict[str, int]
    """The job behind each stored fit among the methods."""
    notices: list[str]
    """What was left out, and why."""
    labels: Labels | None = None
    """What `evaluation.slices` were cut by."""


def load_fit(store: Store, fit_job: Job) -> Fit:
    """The result of a finished fit. `mtscore.store.fits.latest_fit` finds a scoring job's."""
    for packed in artifacts.fetch(store, fit_job.id, FIT):
        return Fit.from_json(unpack(packed)[0])
    raise JobError(f"Job {fit_job.id} is no finished fit, or was deleted.")


def evaluate_job(
    store: Store,
    job: Job,
    level: Level | None = None,
    *,
    in_sample: bool = False,
    step: float | None = None,
    min_weight: float = 0.0,
    seed: int = 0,
    by: str | None = None,
) -> JobEvaluation:
    """Rank a job's metrics, the paper's formulas, and the latest stored fit of each list of metrics."""
    labels = None if by is None else require_labels(store, job.id, by, MOST_SLICES)
    loaded = load_rated(store, job, level)
    slices = _members(store, job, loaded.level, labels) if labels else None
    notices = [f"{gap} It is left out." for gap in loaded.gaps.values()]
    if absent := [name for name in PAPER_METRICS if name not in loaded.rated.scores]:
        notices.append(f"The job has no {' or '.join(absent)}, so some of the twelve formulas are left out.")
    latest: dict[str, Job] = {}
    for fit_job in fits_of(store, job.id):
        if fit_job.spec["level"] == loaded.level:
            latest.setdefault(f"fit({','.join(fit_job.spec['metrics'])})", fit_job)
    fitted = {}
    for name, fit_job in latest.items():
        if _still_applies(stored := load_fit(store, fit_job), loaded):
            fitted[name] = stored
        else:
            notices.append(f"Fit {fit_job.id} is left out: the judgments or scores have changed since. Fit again.")
    evaluation = evaluate(
        loaded.rated, fitted, in_sample=in_sample, step=step, min_weight=min_weight, seed=seed, slices=slices
    )
    if loaded.level == Level.DOCUMENT and (documents := loaded.rated.documents):
        units = [documents[unit] for unit in evaluation.units]
    else:
        units = line_numbers(store, job)[evaluation.units].tolist()
    return JobEvaluation(evaluation, loaded.level, units, {name: latest[name].id for name in fitted}, notices, labels)


def _members(store: Store, job: Job, level: Level, labels: Labels) -> dict[str, Integers]:
    """Each slice's units."""
    codes = labels.codes
    if level == Level.DOCUMENT:
        documents = require_labels(store, job.id, DOCUMENT)
        codes = labels.codes[np.unique(documents.codes, return_index=True)[1]]
        if len(strays := np.flatnonzero(codes[documents.codes] != labels.codes)):
            raise InputError(
                f"Document {documents.names[documents.codes[strays[0]]]!r} changes its {labels.key} at segment "
                f"{line_numbers(store, job)[strays[0]]}, so it belongs to no one slice. "
                "Evaluate segments, or use labels of whole documents."
            )
    return {name: np.flatnonzero(codes == code) for code, name in enumerate(labels.names)}


def _still_applies(stored: Fit, loaded: RatedJob) -> bool:
    try:
        stored.combination.check_signatures({name: metric.signature for name, metric in loaded.rated.scores.items()})
    except InputError:
        return False
    return stored.saw(loaded.rated)

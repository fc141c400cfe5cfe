"""A scoring job's human judgments: storing a file of them, and reading back their averages."""

import hashlib
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import delete, func, select

from mtscore.corpus.levels import Level
from mtscore.errors import InputError
from mtscore.store.amending import amending
from mtscore.store.bulk import insert_columns
from mtscore.store.schema import Store
from mtscore.store.tables import Job, Judgment, JudgmentFile, table_of
from mtscore.store.writes import insert_rows

_FILES, _RATINGS = table_of(JudgmentFile), table_of(Judgment)
# Means that are equal on paper must tie, in whatever order their terms were added.
_DECIMALS = 9


class RatingKind(NamedTuple):
    """Only ratings of one kind can be averaged together."""

    level: str
    scale: str
    """In the plural: scores, ranks or MQM scores."""
    z_scores: bool

    def __str__(self) -> str:
        return f"{self.scale} of {self.level}s{', as z-scores' * self.z_scores}"


@dataclass(frozen=True)
class Ratings:
    """The contents of one file. The arrays have an entry per rating."""

    kind: RatingKind
    segments: NDArray[np.int64]
    systems: NDArray[np.int64]
    scores: NDArray[np.float64]
    by_rater: dict[str, NDArray[np.int64]]
    """Each rater's positions in the arrays. An unnamed rater is ""."""

    def digest(self) -> str:
        arrays = (self.segments, self.systems, self.scores, *self.by_rater.values())
        return hashlib.sha256(b"".join([repr([*self.by_rater]).encode(), *map(np.ndarray.tobytes, arrays)])).hexdigest()


class Judgments(NamedTuple):
    kind: RatingKind
    scores: NDArray[np.float64]
    """Averaged, as (segments, systems). Higher is better, and NaN is unrated. A document's is at its first segment."""


def save_ratings(store: Store, job: Job, path: str | None, ratings: Ratings, *, replace: bool) -> tuple[int, int]:
    """Add a file's ratings. They supersede those from the same path or with the same contents, or else all.

    Returns how many earlier files were superseded, and how many were kept.
    """
    digest = ratings.digest()
    with amending(store, job.id) as connection:
        files = connection.execute(select(_FILES).filter_by(job_id=job.id)).all()
        stale = [file.number for file in files if replace or file.digest == digest or (path and file.path == path)]
        for file in files:
            if file.number not in stale and (kind := RatingKind(file.level, file.scale, file.z_scores)) != ratings.kind:
                raise InputError(
                    f"Job {job.id} has {kind}, which cannot be averaged with {ratings.kind}. "
                    "To drop the earlier judgments, add --replace."
                )
        connection.execute(delete(_FILES).filter_by(job_id=job.id).where(_FILES.c.number.in_(stale)))
        connection.execute(delete(_RATINGS).filter_by(job_id=job.id).where(_RATINGS.c.file.in_(stale)))
        number = 1 + max((file.number for file in files), default=0)
        described = {"number": number, "path": path, "digest": digest, **ratings.kind._asdict()}
        insert_rows(JudgmentFile, job.id, [described])(connection)
        for rater, at in ratings.by_rater.items():
            columns = {"segment": ratings.segments[at], "system": ratings.systems[at], "score": ratings.scores[at]}
            key: dict[str, Any] = {"job_id": job.id, "file": number, "position": at}
            insert_columns(_RATINGS, {**key, **columns}, rater=rater)(connection)
    return len(stale), len(files) - len(stale)


def read_judgments(store: Store, job: Job) -> Judgments | None:
    shape = job.spec["segments"], job.spec["systems"]
    with store.reading() as connection:
        kind = connection.execute(select(*(_FILES.c[name] for name in RatingKind._fields)).filter_by(job_id=job.id))
        if not (described := kind.first()):
            return None
        raters = [func.dense_rank().over(order_by=_RATINGS.c.rater)] if described.z_scores else []
        query = select(_RATINGS.c.segment, _RATINGS.c.system, _RATINGS.c.score, *raters).filter_by(job_id=job.id)
        rows: Any = connection.execute(query).cursor
        values = np.fromiter(chain.from_iterable(rows), np.float64)
    segment, system, score, *rater = values.reshape(-1, 3 + len(raters)).T
    if rater:
        score = _standardize(score, rater[0].astype(np.int64) - 1)
    outputs = ((segment - 1) * shape[1] + system).astype(np.int64)
    return Judgments(RatingKind(*described), average(score, outputs, shape[0] * shape[1]).reshape(shape))


def human_scores(store: Store, job: Job) -> NDArray[np.float64]:
    """Each output's average rating as (segments, systems): higher is better, NaN is unrated.

    All are NaN if the job has no judgments, or only judgments of whole documents.
    """
    judgments = read_judgments(store, job)
    if judgments and judgments.kind.level == Level.SEGMENT:
        return judgments.scores
    return np.full((job.spec["segments"], job.spec["systems"]), np.nan)


def average(values: NDArray[np.float64], groups: NDArray[np.int64], count: int) -> NDArray[np.float64]:
    """The mean of each of `count` groups, or NaN for an empty one."""
    with np.errstate(invalid="ignore"):
        return np.round(np.bincount(groups, values, count) / np.bincount(groups, minlength=count), _DECIMALS)


def _standardize(scores: NDArray[np.float64], raters: NDArray[np.int64]) -> NDArray[np.float64]:
    """A rater who always gave the same score gets zeros."""
    counts = np.bincount(raters)
    centred = scores - (np.bincount(raters, scores) / counts)[raters]
    spread = np.sqrt(np.bincount(raters, centred**2) / counts)[raters]
    standard: NDArray[np.float64] = np.divide(
        centred, spread, out=np.zeros_like(centred), where=spread > 10**-_DECIMALS
    )
    return standard

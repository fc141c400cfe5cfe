"""Finding scoring jobs by their tags, and reading the summaries of many at once."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, func, select

from mtscore.store.jobs import JOBS, SCORING
from mtscore.store.schema import Store
from mtscore.store.tables import CorpusScore, JobMetric, JobState, JobSystem, JobTag, table_of

_TAGS, _SYSTEMS = table_of(JobTag), table_of(JobSystem)
_METRICS, _SCORES = table_of(JobMetric), table_of(CorpusScore)
_IDS_AT_ONCE = 500

Tags = Mapping[str, Collection[str]]
"""By key, the values that a job may have. With no values, any will do."""


class Described(NamedTuple):
    signature: str
    higher_is_better: bool
    bounded: bool


@dataclass(frozen=True)
class TaggedJob:
    """All that is read here outlives a job's text and segment rows."""

    id: int
    state: str
    references: str
    """Their fingerprint."""
    segments: int
    tags: dict[str, str]
    metrics: dict[str, Described]
    scores: dict[str, dict[str, float]]
    """By system, in argument order, and then by metric."""


def _having(job_id: Any, tags: Tags) -> Iterator[Any]:
    for key, values in tags.items():
        tagged = _TAGS.alias()
        ids = select(tagged.c.job_id).where(tagged.c.key == key)
        yield job_id.in_(ids.where(tagged.c.value.in_(values)) if values else ids)


def find_tagged(store: Store, tags: Tags) -> list[int]:
    """The scoring jobs that have all of these tags, oldest first."""
    query = select(JOBS.c.id).where(JOBS.c.kind == SCORING, *_having(JOBS.c.id, tags))
    with store.reading() as connection:
        return list(connection.scalars(query.order_by(JOBS.c.id)))


def values_of_tag(store: Store, key: str, among: Tags | None = None) -> list[str]:
    """The most recently used first."""
    query = select(_TAGS.c.value).where(_TAGS.c.key == key, *_having(_TAGS.c.job_id, among or {}))
    with store.reading() as connection:
        return list(connection.scalars(query.group_by(_TAGS.c.value).order_by(func.max(_TAGS.c.job_id).desc())))


def read_tagged(store: Store, ids: Sequence[int], metrics: Collection[str] = ()) -> list[TaggedJob]:
    """In the order of `ids`, with only these metrics if any are named. A job that was deleted is left out."""
    jobs: dict[int, TaggedJob] = {}
    with store.reading() as connection:
        for first in range(0, len(ids), _IDS_AT_ONCE):
            jobs |= {job.id: job for job in _read_some(connection, ids[first : first + _IDS_AT_ONCE], metrics)}
    return [jobs[each] for each in ids if each in jobs]


def _read_some(connection: Connection, ids: Sequence[int], metrics: Collection[str]) -> Iterator[TaggedJob]:
    def by_job(query: Select[Any], *conditions: Any) -> dict[int, list[Any]]:
        rows = defaultdict(list)
        for row in connection.execute(query.where(query.selected_columns[0].in_(ids), *conditions)).cursor.fetchall():
            rows[row[0]].append(row)
        return rows

    def named(column: Any) -> list[Any]:
        return [column.in_(metrics)] if metrics else []

    facts = select(JOBS.c.id, JOBS.c.state, JOBS.c.reference_fingerprint, JOBS.c.spec["segments"].as_integer())
    described = select(_METRICS.c.job_id, _METRICS.c.name, *(_METRICS.c[name] for name in Described._fields))
    # The state is read first, so a job that is done has all of its scores.
    jobs = by_job(facts, JOBS.c.state != JobState.DELETING)
    tags = by_job(select(_TAGS.c.job_id, _TAGS.c.key, _TAGS.c.value))
    systems = by_job(select(_SYSTEMS.c.job_id, _SYSTEMS.c.name).order_by(_SYSTEMS.c.position))
    descriptions = by_job(described.order_by(_METRICS.c.position), *named(_METRICS.c.name))
    scores = by_job(
        select(_SCORES.c.job_id, _SCORES.c.system, _SCORES.c.metric, _SCORES.c.score), *named(_SCORES.c.metric)
    )
    for [(job_id, state, references, segments)] in jobs.values():
        by_system: dict[int, dict[str, float]] = defaultdict(dict)
        for _, system, metric, score in scores[job_id]:
            by_system[system][metric] = score
        yield TaggedJob(
            job_id,
            state,
            references,
            segments,
            tags={key: value for _, key, value in tags[job_id]},
            metrics={
                name: Described(signature, bool(higher), bool(bounded))
                for _, name, signature, higher, bounded in descriptions[job_id]
            },
            scores={name: by_system[position] for position, (_, name) in enumerate(systems[job_id])},
        )

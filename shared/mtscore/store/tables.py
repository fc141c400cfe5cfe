"""The schema. A change here needs a migration beside it.

Rows that belong to a job name it without a foreign key: PostgreSQL's check costs more than storing a segment's scores.
"""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import JSON, DateTime, Double, Index, Table
from sqlmodel import Field, SQLModel

STATISTICS = "statistics"
"""The artifact that holds a batch's statistics, each as (fields, segments, systems).

An extended job has one more piece than its parent, for the systems that it added.
"""


class JobState(StrEnum):
    UPLOADING = "uploading"  # hidden: the text is still arriving, under a lease
    RUNNING = "running"  # sealed: its shards may be claimed
    DONE = "done"
    INTERRUPTED = "interrupted"  # Ctrl-C stopped the process that was running it
    CANCELLED = "cancelled"
    FAILED = "failed"
    DELETING = "deleting"  # hidden: its rows are being removed


class Row(SQLModel):
    """Rows are never validated, and building their validators would slow the start of every command."""

    model_config = {"defer_build": True}


class Identity(Row, table=True):
    """One row, which tells this store from any other."""

    __tablename__ = "store_identity"

    uuid: str = Field(primary_key=True)


class Job(Row, table=True):
    __tablename__ = "job"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: int = Field(primary_key=True)
    kind: str
    state: str = Field(index=True)
    name: str | None = Field(unique=True, index=True)
    owner: str = Field(index=True)
    """USER@HOST of the submitter."""
    created_at: datetime = Field(sa_type=DateTime(timezone=True))
    finished_at: datetime | None = Field(sa_type=DateTime(timezone=True))
    lease_until: float = Field(sa_type=Double)
    spec: dict[str, Any] = Field(sa_type=JSON)
    """What was asked for. Its keys depend on the kind."""
    fingerprint: str | None
    """Of the spec and all inputs."""
    reference_fingerprint: str | None
    work: float = Field(sa_type=Double)
    """The sum of its shards' work, in a unit that depends on the kind."""
    result: dict[str, Any] = Field(sa_type=JSON)
    error: str | None
    pinned_at: datetime | None = Field(sa_type=DateTime(timezone=True))
    """Pruning spares a job that has this."""
    pruned_at: datetime | None = Field(sa_type=DateTime(timezone=True))
    """From then on, only its summary may be read."""


class JobTag(Row, table=True):
    __tablename__ = "job_tag"
    __table_args__ = (Index("ix_job_tag_value", "key", "value", "job_id"),)

    job_id: int = Field(primary_key=True)
    key: str = Field(primary_key=True)
    value: str


class Shard(Row, table=True):
    """Work that is not done yet. The transaction that stores a shard's outcome deletes its row."""

    __tablename__ = "shard"

    job_id: int = Field(primary_key=True)
    stage: int = Field(primary_key=True)
    """Only the lowest stage that a job has left may be claimed."""
    part: int = Field(primary_key=True)
    step: str
    """The name of the function that runs it."""
    queue: str
    """Only workers that listen to this queue run it."""
    label: str
    """What it covers, for people: "segments 1-5000"."""
    work: float = Field(sa_type=Double)
    attempts: int
    token: str | None
    lease_until: float = Field(sa_type=Double)
    """In seconds, by the database's clock. It may be claimed once this has passed."""
    published_at: float | None = Field(sa_type=Double)
    """When a message was sent that no worker has answered yet."""
    error: str | None


class Artifact(Row, table=True):
    """Compressed data that a job's stages pass on or keep, such as a batch's text or statistics."""

    __tablename__ = "artifact"

    job_id: int = Field(primary_key=True)
    name: str = Field(primary_key=True)
    part: int = Field(primary_key=True)
    piece: int = Field(primary_key=True)
    data: bytes


class BatchSpan(Row, table=True):
    __tablename__ = "batch"

    job_id: int = Field(primary_key=True)
    part: int = Field(primary_key=True)
    first_segment: int
    last_segment: int


class SegmentLabel(Row, table=True):
    """A run of segments that share a label, such as their document."""

    __tablename__ = "segment_label"

    job_id: int = Field(primary_key=True)
    key: str = Field(primary_key=True)
    first_segment: int = Field(primary_key=True)
    last_segment: int
    value: str


class JobSystem(Row, table=True):
    __tablename__ = "job_system"

    job_id: int = Field(primary_key=True)
    position: int = Field(primary_key=True)
    name: str
    scored_in: int = Field(index=True)
    """The job under whose id its `segment_score` rows are: this one, or one that this extends."""


class JobMetric(Row, table=True):
    __tablename__ = "job_metric"

    job_id: int = Field(primary_key=True)
    name: str = Field(primary_key=True)
    position: int
    signature: str
    higher_is_better: bool
    bounded: bool


class CorpusScore(Row, table=True):
    __tablename__ = "corpus_score"

    job_id: int = Field(primary_key=True)
    system: int = Field(primary_key=True)
    metric: str = Field(primary_key=True)
    score: float = Field(sa_type=Double)


class SegmentScore(Row, table=True):
    """The built-in metrics of one output. Those that the job did not ask for are NULL."""

    __tablename__ = "segment_score"
    __table_args__ = ({"sqlite_with_rowid": False},)

    job_id: int = Field(primary_key=True)
    segment: int = Field(primary_key=True)
    system: int = Field(primary_key=True)
    bleu: float | None = Field(sa_type=Double)
    chrf: float | None = Field(sa_type=Double)
    ter: float | None = Field(sa_type=Double)
    nist: float | None = Field(sa_type=Double)
    wer: float | None = Field(sa_type=Double)
    per: float | None = Field(sa_type=Double)
    cder: float | None = Field(sa_type=Double)
    precision: float | None = Field(sa_type=Double)
    recall: float | None = Field(sa_type=Double)
    f1: float | None = Field(sa_type=Double)
    bleu1: float | None = Field(sa_type=Double)
    bleu2: float | None = Field(sa_type=Double)
    bleu3: float | None = Field(sa_type=Double)
    bleu4: float | None = Field(sa_type=Double)
    chrfpp: float | None = Field(sa_type=Double)
    cer: float | None = Field(sa_type=Double)
    consensus: float | None = Field(sa_type=Double)


class OutsideScore(Row, table=True):
    """One output's score by a metric that has no column in `segment_score`."""

    __tablename__ = "outside_score"
    __table_args__ = ({"sqlite_with_rowid": False},)

    job_id: int = Field(primary_key=True)
    metric: str = Field(primary_key=True)
    segment: int = Field(primary_key=True)
    system: int = Field(primary_key=True)
    score: float = Field(sa_type=Double)


class JudgmentFile(Row, table=True):
    """One file of human judgments. All of a job's have the same level, scale and standardisation."""

    __tablename__ = "judgment_file"

    job_id: int = Field(primary_key=True)
    number: int = Field(primary_key=True)
    path: str | None
    """None for a pipe."""
    digest: str
    level: str
    """Whether segments or documents were rated."""
    scale: str
    """Of scores, ranks or MQM penalties."""
    z_scores: bool


class Judgment(Row, table=True):
    """One rating, as it was given. That of a document stands at the document's first segment."""

    __tablename__ = "judgment"
    __table_args__ = ({"sqlite_with_rowid": False},)

    job_id: int = Field(primary_key=True)
    file: int = Field(primary_key=True)
    position: int = Field(primary_key=True)
    segment: int
    system: int
    rater: str
    score: float = Field(sa_type=Double)
    """Higher is better, so ranks and MQM penalties are negated."""


class FittedJob(Row, table=True):
    """A scoring job whose judgments a fit used."""

    __tablename__ = "fitted_job"

    job_id: int = Field(primary_key=True)
    """The fit."""
    scoring_job: int = Field(primary_key=True, index=True)


def table_of(model: type[SQLModel]) -> Table:
    """Queries use the plain table, which spares each command the ORM's start-up."""
    return SQLModel.metadata.tables[str(model.__tablename__)]


WIDE_COLUMNS = {each.name.replace("pp", "++"): each.name for each in table_of(SegmentScore).c if not each.primary_key}
"""Each built-in metric's column in `segment_score`."""

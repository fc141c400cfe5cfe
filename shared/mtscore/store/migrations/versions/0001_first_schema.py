"""The first schema."""

from typing import Any
from uuid import uuid4

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

_WIDE_METRICS = "bleu chrf ter nist wer per cder precision recall f1 bleu1 bleu2 bleu3 bleu4 chrfpp cer consensus"


def _create(name: str, key: dict[str, Any], required: dict[str, Any], optional: Any = None, **options: Any) -> sa.Table:
    return op.create_table(
        name,
        *(sa.Column(column, kind, primary_key=True) for column, kind in key.items()),
        *(sa.Column(column, kind, nullable=False) for column, kind in required.items()),
        *(sa.Column(column, kind) for column, kind in (optional or {}).items()),
        **options,
    )


def _create_view(
    name: str, table: str, columns: str, jobs: str = "job.pruned_at IS NULL", owner: str = "job_id"
) -> None:
    """By default a job leaves the view at once when its pruning begins, and not row by row."""
    op.execute(
        f"CREATE VIEW {name} AS SELECT job.id AS job, job.name AS job_name, job_system.name AS system, {columns} "
        f"FROM job JOIN job_system ON job_system.job_id = job.id AND job.state = 'done' AND {jobs} "
        f"JOIN {table} AS scores ON scores.job_id = job_system.{owner} AND scores.system = job_system.position"
    )


def upgrade() -> None:
    number, text, real, moment = sa.Integer, sa.String, sa.Double, sa.DateTime(timezone=True)
    job = {"job_id": number}
    op.bulk_insert(_create("store_identity", {"uuid": text}, {}), [{"uuid": uuid4().hex}])
    _create(
        "job",
        {"id": number},
        {"kind": text, "state": text, "owner": text, "created_at": moment, "lease_until": real, "work": real}
        | {"spec": sa.JSON, "result": sa.JSON},
        {"name": text, "finished_at": moment, "fingerprint": text, "reference_fingerprint": text, "error": text}
        | {"pinned_at": moment, "pruned_at": moment},
        sqlite_autoincrement=True,
    )
    op.create_index("ix_job_name", "job", ["name"], unique=True)
    op.create_index("ix_job_state", "job", ["state"])
    op.create_index("ix_job_owner", "job", ["owner"])
    _create("job_tag", job | {"key": text}, {"value": text})
    op.create_index("ix_job_tag_value", "job_tag", ["key", "value", "job_id"])
    _create(
        "shard",
        job | {"stage": number, "part": number},
        {"step": text, "queue": text, "label": text, "work": real, "attempts": number, "lease_until": real},
        {"token": text, "published_at": real, "error": text},
    )
    _create("artifact", job | {"name": text, "part": number, "piece": number}, {"data": sa.LargeBinary})
    if op.get_bind().dialect.name == "postgresql":  # The data is compressed already.
        op.execute("ALTER TABLE artifact ALTER COLUMN data SET STORAGE EXTERNAL")
    _create("batch", job | {"part": number}, {"first_segment": number, "last_segment": number})
    _create("segment_label", job | {"key": text, "first_segment": number}, {"last_segment": number, "value": text})
    _create("job_system", job | {"position": number}, {"name": text, "scored_in": number})
    op.create_index("ix_job_system_scored_in", "job_system", ["scored_in"])
    _create(
        "job_metric",
        job | {"name": text},
        {"position": number, "signature": text, "higher_is_better": sa.Boolean, "bounded": sa.Boolean},
    )
    _create("corpus_score", job | {"system": number, "metric": text}, {"score": real})
    output = {"segment": number, "system": number}
    _create("segment_score", job | output, {}, dict.fromkeys(_WIDE_METRICS.split(), real), sqlite_with_rowid=False)
    _create("outside_score", job | {"metric": text} | output, {"score": real}, sqlite_with_rowid=False)
    described = {"digest": text, "level": text, "scale": text, "z_scores": sa.Boolean}
    _create("judgment_file", job | {"number": number}, described, {"path": text})
    rating = output | {"rater": text, "score": real}
    _create("judgment", job | {"file": number, "position": number}, rating, sqlite_with_rowid=False)
    _create("fitted_job", job | {"scoring_job": number}, {})
    op.create_index("ix_fitted_job_scoring_job", "fitted_job", ["scoring_job"])
    _create("service", {"position": number}, {"name": text, "settings": sa.JSON})
    op.create_index("ix_service_name", "service", ["name"], unique=True)
    request = {"translator": text, "direction": text, "source_digest": sa.LargeBinary}
    _create("translation", request, {"text": text, "seconds": real})

    wide = ", ".join(f'scores."{metric}"' for metric in _WIDE_METRICS.split())
    _create_view("scores_by_system", "corpus_score", "scores.metric, scores.score", jobs="TRUE")
    _create_view("scores_by_segment", "segment_score", f"scores.segment, {wide}", owner="scored_in")
    _create_view("outside_scores_by_segment", "outside_score", "scores.segment, scores.metric, scores.score")
    _create_view("judgments_by_segment", "judgment", "scores.segment, scores.rater, scores.score")

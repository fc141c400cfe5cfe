"""A scoring job's systems, metrics and corpus scores. They do not depend on its text or segment rows."""

from dataclasses import dataclass

from sqlalchemy import select

from mtscore.store.schema import Store
from mtscore.store.tables import CorpusScore, JobMetric, JobSystem, table_of


@dataclass(frozen=True)
class Summary:
    systems: list[str]
    """In argument order. A system's position here is its number in the other tables."""
    metrics: dict[str, JobMetric]
    scores: dict[str, dict[str, float]]
    """By system, then metric. Each system's are empty until the job is done."""


def read_summary(store: Store, job_id: int) -> Summary:
    systems, metrics, scores = table_of(JobSystem), table_of(JobMetric), table_of(CorpusScore)
    with store.reading() as connection:
        names = list(connection.scalars(select(systems.c.name).filter_by(job_id=job_id).order_by(systems.c.position)))
        rows = connection.execute(select(metrics).filter_by(job_id=job_id).order_by(metrics.c.position)).mappings()
        described = {row["name"]: JobMetric(**row) for row in rows}
        found = {
            (row.system, row.metric): row.score for row in connection.execute(select(scores).filter_by(job_id=job_id))
        }
    by_system = {
        name: {metric: found[position, metric] for metric in described if (position, metric) in found}
        for position, name in enumerate(names)
    }
    return Summary(names, described, by_system)

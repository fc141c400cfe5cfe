"""Copying a finished scoring job's rows to a new job, inside the database."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, insert, literal, select
from sqlmodel import SQLModel

from mtscore.errors import JobError
from mtscore.store import tables
from mtscore.store.corpus import SKIPPED
from mtscore.store.jobs import JOBS
from mtscore.store.tables import JobState, table_of
from mtscore.store.writes import Write

_KEPT_ARTIFACTS = ("references", "systems", "source", tables.STATISTICS, SKIPPED)


@dataclass(frozen=True)
class Inheritance:
    parent_id: int
    job_id: int

    def artifacts(self, part: int) -> Write:
        columns = table_of(tables.Artifact).c
        return self._copy(tables.Artifact, columns.name.in_(_KEPT_ARTIFACTS), columns.part == part)

    def systems(self, *, rescored: bool) -> Write:
        """Their rows in `segment_score` stay where they are, unless they are to be written anew."""
        return self._copy(tables.JobSystem, **({"scored_in": self.job_id} if rescored else {}))

    def the_rest(self, rescored: Collection[str], dropped: Collection[str]) -> Write:
        """Labels, judgments, metrics, and the scores of all metrics but these. Write this last.

        It holds the parent's row, so it sees no import half done, and knows that the earlier copies were whole.
        """
        whole = select(JOBS.c.id).filter_by(id=self.parent_id, state=JobState.DONE, pruned_at=None).with_for_update()
        copies = [
            *(
                self._copy(each)
                for each in (tables.BatchSpan, tables.SegmentLabel, tables.JudgmentFile, tables.Judgment)
            ),
            self._copy(tables.JobMetric, table_of(tables.JobMetric).c.name.not_in(dropped)),
            *(
                self._copy(model, table_of(model).c.metric.not_in([*rescored, *dropped]))
                for model in (tables.CorpusScore, tables.OutsideScore)
            ),
        ]

        def write(connection: Connection) -> None:
            if connection.scalar(whole) is None:
                raise JobError(f"Job {self.parent_id} was deleted or pruned while it was being extended.")
            for copy in copies:
                copy(connection)

        return write

    def _copy(self, model: type[SQLModel], *conditions: Any, **changed: Any) -> Write:
        table, changed = table_of(model), changed | {"job_id": self.job_id}
        columns = [literal(changed[each.name], each.type) if each.name in changed else each for each in table.c]
        rows = select(*columns).where(table.c.job_id == self.parent_id, *conditions)
        return lambda connection: connection.execute(insert(table).from_select(list(table.c), rows))

"""Lining up many jobs' scores, and averaging only those that measure the same thing."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from mtscore.analysis.signatures import depends_on_rivals, signature_difference
from mtscore.store.tables import JobState
from mtscore.store.tagged import Described, TaggedJob

TEST_SET, SUITE = "test-set", "suite"
"""The tags that a suite gives its jobs."""


def name_test_set(job: TaggedJob) -> str:
    """Without the tag, jobs are of one test set if they have the same references."""
    return job.tags.get(TEST_SET) or f"references {job.references[:8]}"


def value_order(value: str) -> tuple[Any, ...]:
    """Numbers by size, and then words, in which ckpt-9 comes before ckpt-10."""
    if (number := as_number(value)) is not None:
        return 0, number, value
    pieces = re.split("([0-9]+)", value)
    return 1, [float(piece) if at % 2 else piece for at, piece in enumerate(pieces)], value


def as_number(value: str) -> float | None:
    try:
        return float(value) if math.isfinite(float(value)) else None
    except ValueError:
        return None


@dataclass(frozen=True)
class Row:
    """One system, at one value of the tag that the history runs across."""

    value: str | None
    system: str
    jobs: dict[str, TaggedJob]
    """By test set, the newest that scored this system."""

    def score(self, test_set: str, metric: str) -> float | None:
        return self.jobs[test_set].scores[self.system].get(metric) if test_set in self.jobs else None


class History:
    """Test sets by systems, for each value of the tag `across` if there is one."""

    def __init__(
        self,
        found: Sequence[TaggedJob],
        across: str | None = None,
        expected: Sequence[str] = (),
        asked: Iterable[tuple[str, str]] = (),
    ) -> None:
        self.across, self.found = across, found
        self.unmatched = [f"{key}={value}" for key, value in asked if all(job.tags[key] != value for job in found)]
        """The tags that were asked for, and that none of the jobs has."""
        done = [job for job in found if job.state == JobState.DONE]
        # A test set whose only job has failed still belongs to the average, which is then withheld.
        self.test_sets = list(dict.fromkeys(map(name_test_set, found)))
        self.elsewhere = [name for name in expected if name not in self.test_sets]
        """Test sets that the same suite has had under other tags. It may have grown or shrunk since."""
        by_value: dict[str | None, dict[str, dict[str, TaggedJob]]] = {}
        for job in sorted(done, key=lambda job: job.id):
            for system in job.scores:
                by_value.setdefault(self.value_of(job), {}).setdefault(system, {})[name_test_set(job)] = job
        self.values = sorted(by_value, key=lambda value: value_order(value or ""))
        self.rows = [Row(value, system, jobs) for value in self.values for system, jobs in by_value[value].items()]
        self.systems = list(dict.fromkeys(row.system for row in self.rows))
        used = {job.id for row in self.rows for job in row.jobs.values()}
        self.jobs = [job for job in done if job.id in used]

        self.metrics: dict[str, Described] = {}
        self.standards: dict[tuple[str, str], TaggedJob] = {}
        """By test set and metric, the newest job. The others must have been scored as it was."""
        oldest_first = sorted(self.jobs, key=lambda job: job.id)
        for job in oldest_first:
            self.metrics |= job.metrics
            test_set = name_test_set(job)
            self.standards |= {(test_set, metric): job for metric in job.metrics}
        self.unlike = {job.id: reasons for job in self.jobs if (reasons := self._unlike(job))}
        """By job and metric, why its scores do not measure what the newest job's do."""

    def value_of(self, job: TaggedJob) -> str | None:
        return job.tags[self.across] if self.across else None

    def _unlike(self, job: TaggedJob) -> dict[str, str]:
        reasons, test_set = {}, name_test_set(job)
        for metric, own in job.metrics.items():
            standard = self.standards[test_set, metric]
            if job.references != standard.references:
                reasons[metric] = f"other references than job {standard.id}"
            elif own.signature != (signature := standard.metrics[metric].signature):
                reasons[metric] = f"{signature_difference(own.signature, signature)} in job {standard.id}"
            elif own.higher_is_better != self.metrics[metric].higher_is_better:
                reasons[metric] = "the opposite direction to another test set's"
            elif job.scores.keys() != standard.scores.keys() and depends_on_rivals(signature):
                reasons[metric] = f"other systems to agree with than job {standard.id}"
        return reasons

    def is_unlike(self, row: Row, test_set: str, metric: str) -> bool:
        return test_set in row.jobs and metric in self.unlike.get(row.jobs[test_set].id, ())

    def macro_average(self, row: Row, metric: str) -> float | None:
        """The unweighted mean over all test sets. None unless each has a score, made as the newest was."""
        scores = []
        for test_set in self.test_sets:
            if (score := row.score(test_set, metric)) is None or self.is_unlike(row, test_set, metric):
                return None
            scores.append(score)
        return math.fsum(scores) / len(scores)

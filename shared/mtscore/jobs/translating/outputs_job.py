"""The services' outputs as an ordinary scoring job, and the picks among them."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from sqlalchemy import update

from mtscore.combination.features import Doubles
from mtscore.corpus.files import CorpusFiles
from mtscore.jobs.scoring.submit import ScoringRequest, submit_scoring
from mtscore.jobs.translating.gathering import Gathered
from mtscore.metrics.registry import DEFAULT_METRICS
from mtscore.selection import Picks, Selector
from mtscore.selection.services.contest import Contest
from mtscore.selection.services.judges import CONSENSUS, ROUND_TRIP, describe_scores
from mtscore.store.amending import amending
from mtscore.store.jobs import JOBS
from mtscore.store.packing import join_lines
from mtscore.store.schema import Store
from mtscore.store.segment_scores import read_segment_scores, save_outside_metric
from mtscore.store.tables import Job

ANSWERED_CONSENSUS = "consensus-answered"
"""A job's own `consensus` sees a failed line as a blank one. This is among the services that answered."""


@dataclass(frozen=True)
class Verdict:
    job: Job | None
    """None if there was nothing to score: no output, or one service's and no metric to suit it."""
    picks: Picks
    higher_is_better: dict[str, bool]
    """For each metric that judged."""
    services: list[dict[str, Any]]
    """Each one's usage, its `picks`, and its `quality`: by metric, the mean score of the lines that it translated."""


def judge_as_job(
    store: Store, gathered: Gathered, selector: Selector, name: str | None, run: Callable[[Job], Job]
) -> Verdict:
    """`run` takes a sealed job to its end, here or on workers."""
    contest = gathered.contest
    needed = contest.measurable(selector)
    metrics = _standard_metrics(contest) + needed
    job = run(_submit(store, contest, metrics, name)) if metrics and contest.present.any() else None
    scores = contest.complete(read_segment_scores(store, job, needed) if job else contest.measure(selector))
    picks = contest.pick(selector, scores)
    services = [asdict(usage) | _standing(usage.name, contest, scores, picks) for usage in gathered.usage]
    if job:
        _amend(store, job, gathered, scores, services)
    directions = {metric: describe_scores(metric, values).higher_is_better for metric, values in scores.items()}
    return Verdict(job, picks, directions, services)


def _standard_metrics(contest: Contest) -> list[str]:
    if contest.references:
        return [metric.name for metric in DEFAULT_METRICS]
    return [CONSENSUS] if len(contest.outputs) > 1 else []


def _submit(store: Store, contest: Contest, metrics: list[str], name: str | None) -> Job:
    with TemporaryDirectory(prefix="mtscore-") as folder:

        def write(file_name: str, lines: Sequence[str]) -> str:
            (path := Path(folder, file_name)).write_bytes(join_lines(list(lines)))
            return str(path)

        files = CorpusFiles(
            [write(f"reference-{number}", lines) for number, lines in enumerate(contest.references)],
            {system: write(str(number), lines) for number, (system, lines) in enumerate(contest.texts.items())},
            write("source", contest.sources or []),
        )
        return submit_scoring(store, ScoringRequest(files, metrics, contest.language, name=name))


def _standing(name: str, contest: Contest, scores: dict[str, Doubles], picks: Picks) -> dict[str, Any]:
    if name not in contest.outputs:
        return {"picks": 0, "quality": {}}
    position = list(contest.outputs).index(name)
    known = {metric: values[:, position][~np.isnan(values[:, position])] for metric, values in scores.items()}
    quality = {metric: float(values.mean()) for metric, values in known.items() if len(values)}
    return {"picks": int((picks.winners == position).sum()), "quality": quality}


def _amend(
    store: Store, job: Job, gathered: Gathered, scores: dict[str, Doubles], services: list[dict[str, Any]]
) -> None:
    """Give the job what only this run knows: the scores that its text does not decide, and the services' usage."""
    has_gaps = any(usage.failed and usage.translated for usage in gathered.usage)
    outside = {ROUND_TRIP: ROUND_TRIP} | ({ANSWERED_CONSENSUS: CONSENSUS} if has_gaps else {})
    for name, metric in outside.items():
        if metric in scores and not np.isnan(scores[metric]).all():
            described = {"name": name, "signature": f"{name}|of:chrf", "higher_is_better": True, "bounded": True}
            save_outside_metric(store, job, described, scores[metric], merge=False)
    with amending(store, job.id) as connection:
        amended = {"result": job.result | {"services": services}, "spec": job.spec | {"blank_is_missing": True}}
        connection.execute(update(JOBS).filter_by(id=job.id).values(amended))

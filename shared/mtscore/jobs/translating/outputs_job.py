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
from mtscore.metrics.consensus import CONSENSUS
from mtscore.metrics.registry import DEFAULT_METRICS
from mtscore.selection import Picks, Selector
from mtscore.selection.services.judging import ROUND_TRIP, Contest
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
    """None if there was nothing to score: no output, or one service's and no reference."""
    picks: Picks
    metrics: list[str]
    services: list[dict[str, Any]]
    """Each one's usage, its `picks`, and its `quality`: by metric, the mean score of the lines that it translated."""


def judge_as_job(
    store: Store, gathered: Gathered, selector: Selector, name: str | None, run: Callable[[Job], Job]
) -> Verdict:
    """`run` takes a sealed job to its end, here or on workers."""
    contest = gathered.contest
    is_scorable = contest.present.any() and (contest.references or len(contest.outputs) > 1)
    job = run(_submit(store, contest, selector, name)) if is_scorable else None
    needed = contest.measurable(selector)
    scores = contest.complete(read_segment_scores(store, job, needed) if job else contest.measure(selector))
    picks = contest.pick(selector, scores)
    services = [asdict(usage) | _standing(usage.name, contest, scores, picks) for usage in gathered.usage]
    if job:
        _amend(store, job, gathered, scores, services)
    return Verdict(job, picks, list(scores), services)


def _submit(store: Store, contest: Contest, selector: Selector, name: str | None) -> Job:
    standard = [metric.name for metric in DEFAULT_METRICS] if contest.references else [CONSENSUS.name]
    with TemporaryDirectory(prefix="mtscore-") as folder:

        def write(file_name: str, lines: Sequence[str]) -> str:
            (path := Path(folder, file_name)).write_bytes(join_lines(list(lines)))
            return str(path)

        files = CorpusFiles(
            [write(f"reference-{number}", lines) for number, lines in enumerate(contest.references)],
            {system: write(str(number), lines) for number, (system, lines) in enumerate(contest.texts.items())},
            write("source", contest.sources or []),
        )
        metrics = standard + contest.measurable(selector)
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
    outside = {ROUND_TRIP: ROUND_TRIP} | ({ANSWERED_CONSENSUS: CONSENSUS.name} if has_gaps else {})
    for name, metric in outside.items():
        if metric in scores and not np.isnan(scores[metric]).all():
            described = {"name": name, "signature": f"{name}|of:chrf", "higher_is_better": True, "bounded": True}
            save_outside_metric(store, job, described, scores[metric], merge=False)
    with amending(store, job.id) as connection:
        connection.execute(update(JOBS).filter_by(id=job.id).values(result=job.result | {"services": services}))

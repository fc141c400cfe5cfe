"""`select`: settling on a selector, applying it to a job, and comparing it with the others."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlalchemy import select

from mtscore.analysis.choices import split_names
from mtscore.corpus.levels import Level
from mtscore.errors import InputError, unknown_name
from mtscore.jobs.selecting.candidates import has_source, load_candidates, read_metrics
from mtscore.jobs.selecting.study import Comparison, Study
from mtscore.selection import NO_WINNER, PAPER, Learned, Picks, Selector, load_selector
from mtscore.selection.training import LEARNED, TRAINERS
from mtscore.store.corpus import skipped_lines
from mtscore.store.schema import Store
from mtscore.store.summary import read_summary
from mtscore.store.tables import Job, JudgmentFile, table_of


@dataclass(frozen=True)
class Selection:
    name: str
    selector: Selector
    systems: Sequence[str]
    picks: Picks
    comparison: Comparison | None
    """None if the job has no judgments."""
    notices: list[str]


def has_judgments(store: Store, job: Job) -> bool:
    """Of segments. Those of whole documents cannot say which line was best."""
    files = table_of(JudgmentFile)
    with store.reading() as connection:
        return bool(connection.scalar(select(files.c.number).filter_by(job_id=job.id, level=Level.SEGMENT.value)))


def select_outputs(store: Store, jobs: Sequence[Job], by: str | None = None, metrics: Sequence[str] = ()) -> Selection:
    """Pick among the first job's outputs. Its judgments, if it has any, and those of the other jobs do the training.

    `by` is a trained strategy, `paper`, a metric or a saved selector's file. `metrics` limits what training may use.
    """
    job, *others = {each.id: each for each in jobs}.values()
    summary, judged = read_summary(store, job.id), has_judgments(store, job)
    if len(summary.systems) < 2:
        raise InputError(f"Job {job.id} has one system, so there is nothing to choose. Score two or more together.")
    metrics = split_names(metrics)
    for metric in metrics:
        if metric not in summary.metrics:
            raise InputError(f"Job {job.id}: {unknown_name('metric', metric, summary.metrics)}")
    teachers = [job] * judged + others
    name = by or (LEARNED if teachers else _without_judgments(store, job, metrics or list(summary.metrics)))
    selector = None if name.lower() in TRAINERS else load_selector(name, summary.metrics)
    given = {name: selector} if selector and selector != PAPER and name.lower() not in summary.metrics else {}
    if selector:
        selector.check_metrics(summary.metrics)
    study = Study(store, teachers, metrics, within=summary.metrics) if teachers else None
    if not selector:
        if not study:
            raise InputError(
                f"{name} is trained on judgments of segments, and job {job.id} has none. Attach them with "
                f"`mtscore judge {job.id} FILE`, name a judged job after this one, or choose --by paper or a metric."
            )
        selector = study.train(name.lower())

    if study and judged:
        lacking = [metric for metric in selector.metrics if metric not in study.candidates.scores]
        candidates = replace(study.candidates, scores={**study.candidates.scores, **read_metrics(store, job, lacking)})
    else:
        needed = selector.metrics or list(summary.metrics)[:1]
        candidates, lacking = load_candidates(store, job, read_metrics(store, job, needed)), []
    # `translate` stores a line on which a service failed as a blank one, and accepts no blank translation.
    picks = selector.choose(candidates.without_blanks() if job.spec.get("blank_is_missing") else candidates)
    comparison = study.compare({} if lacking else given) if study and judged else None
    notices = [*(study.notices if study else ()), *_warnings(job, selector, summary.systems, picks, judged=judged)]
    if skipped := len({each.line for each in skipped_lines(store, job)}):
        notices.append(f"Job {job.id} skipped {skipped:,} of the lines. They have no pick, and are blank in --output.")
    return Selection(name, selector, summary.systems, picks, comparison, notices)


def _without_judgments(store: Store, job: Job, metrics: list[str]) -> str:
    if set(PAPER.metrics) <= set(metrics) and has_source(store, job):
        return "paper"
    return "chrf" if "chrf" in metrics else metrics[0]


def _warnings(job: Job, selector: Selector, systems: Sequence[str], picks: Picks, *, judged: bool) -> list[str]:
    notices = []
    if not judged:
        notices.append(
            f"Job {job.id} has no judgments of segments, so the strategies cannot be compared. "
            f"Attach them with: mtscore judge {job.id} FILE"
        )
    if isinstance(selector, Learned) and (new := [name for name in systems if name not in selector.priors]):
        notices.append(f"The selector has no prior for {', '.join(new)}, and takes each for an average system.")
    if unscored := int((picks.winners == NO_WINNER).sum()):
        notices.append(f"No output has the selector's score in {unscored:,} of the segments. Their lines are blank.")
    return notices

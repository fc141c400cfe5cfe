"""Fitting metrics to human judgments, using the weights, and evaluating."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from mtscore.corpus.levels import Level
from mtscore.errors import InputError
from mtscore_scheduler.commands.parameters import (
    BrokerOption,
    ByOption,
    DbOption,
    DetachOption,
    FormatOption,
    JobArgument,
    ThreadsOption,
)
from mtscore_scheduler.output import Format
from mtscore_scheduler.terminal import say

if TYPE_CHECKING:
    from mtscore.store.tables import Job

_LevelOption = Annotated[
    Level | None, Option("--level", help="What is ranked.", show_default="what the judgments rate")
]
_StepOption = Annotated[
    float | None, Option("--step", help="Between weights.", show_default="the finest practical, from 0.01")
]
_MinWeightOption = Annotated[float, Option("--min-weight", help="0.01 gives the paper's grid.")]
_SeedOption = Annotated[int, Option("--seed", min=0, help="For resampling.")]
_JOB = "Job"


def fit(
    jobs: Annotated[list[str], Argument(metavar="JOB...", help="Jobs with judgments, such as one per language pair.")],
    metrics: Annotated[
        list[str] | None,
        Option("--metrics", "-m", metavar="NAMES", help="Two to eight, with commas.", show_default="bleu,nist,wer"),
    ] = None,
    level: _LevelOption = None,
    step: _StepOption = None,
    min_weight: _MinWeightOption = 0.0,
    save: Annotated[Path | None, Option(metavar="FILE", help="Write the weights, for score --combination.")] = None,
    seed: _SeedOption = 0,
    format_name: FormatOption = Format.TABLE,
    max_hours: Annotated[
        float, Option(min=0, help="Refuse a search estimated to take one core longer.", rich_help_panel=_JOB)
    ] = 1.0,
    shards: Annotated[
        int | None,
        Option(min=1, help="How many parts to cut the grid into.", show_default="by cost", rich_help_panel=_JOB),
    ] = None,
    name: Annotated[
        str | None, Option(help="Submitting the same again under this name reattaches.", rich_help_panel=_JOB)
    ] = None,
    detach: DetachOption = False,
    threads: ThreadsOption = None,
    db: DbOption = None,
    broker: BrokerOption = None,
) -> None:
    """Find the weights of metrics that agree best with the human judgments, and test them held out.

    Example: mtscore fit last -m bleu,nist,wer --save weights.json
    """
    from mtscore.combination.formula import PAPER_METRICS
    from mtscore.combination.stages import duration
    from mtscore.jobs.fitting.submit import FitRequest, submit_fit
    from mtscore_scheduler.session import connect
    from mtscore_scheduler.views.job import show_submitted

    if save and detach:
        raise InputError("A detached fit has no weights to save yet. When it is done: mtscore save-weights JOB FILE")
    with connect(db, broker) as session:
        session.check_can_run(detach=detach)
        scored = [session.scored_job(job) for job in jobs]
        request = FitRequest(
            scored, metrics or PAPER_METRICS, level, step, min_weight, shards, max_hours * 3600, seed, name
        )
        job = submit_fit(session.store, request)
        spec = job.spec
        say(
            f"Job {job.id}: {spec['points']:,} points at step {spec['grid']['step']:g}, "
            f"{spec['pairs']:,} inequalities, {spec['shards']:,} shard{'s' * (spec['shards'] > 1)}. "
            f"About {duration(spec['seconds'])} on one core."
        )
        job = session.run(job, detach=detach, threads=threads)
        show_submitted(session, job, format_name, detached=detach)
    if save:
        _write_weights(job, save)


def save_weights(
    job: Annotated[str, Argument(metavar="JOB", help="A fit, or a scoring job for its latest fit.")],
    file: Annotated[Path, Argument(help="A JSON file to write.")],
    db: DbOption = None,
) -> None:
    """Write a finished fit's weights, for score --combination.

    Example: mtscore save-weights last weights.json
    """
    from mtscore.store.fits import FITTING, latest_fit
    from mtscore_scheduler.session import connect

    with connect(db) as session:
        found = session.finished_job(job)
        if not (fitted := found if found.kind == FITTING else latest_fit(session.store, found.id)):
            raise InputError(f"Job {found.id} has no finished fit. Make one with `mtscore fit`.")
    _write_weights(fitted, file)


def _write_weights(fitted: "Job", file: Path) -> None:
    from mtscore.drafts import replacing

    with replacing(file) as draft:
        draft.write(f"{json.dumps(fitted.result['combination'], indent=2)}\n".encode())
    say(f"Wrote the weights of job {fitted.id} to {file}.")


def combine(
    job: JobArgument,
    file: Annotated[str, Argument(metavar="[NAME=]FILE", help="Weights that a fit saved.")],
    db: DbOption = None,
) -> None:
    """Add saved weights as a metric to a job that is already scored. They may use imported metrics.

    Example: mtscore combine last weights.json
    """
    from mtscore.jobs.scoring.combinations import attach_combination, read_combinations
    from mtscore_scheduler.session import connect

    [(name, combination)] = read_combinations([file]).items()
    with connect(db) as session:
        found = session.scored_job(job)
        attach_combination(session.store, found, name, combination)
    say(f"Job {found.id} now has the metric {name}.")


def evaluate(
    job: JobArgument,
    level: _LevelOption = None,
    by: ByOption = None,
    in_sample: Annotated[
        bool, Option("--in-sample", help="Judge weights on the data they were fitted on, as the paper does.")
    ] = False,
    per_unit: Annotated[bool, Option("--per-unit", help="Add each segment's or document's DCG.")] = False,
    step: _StepOption = None,
    min_weight: _MinWeightOption = 0.0,
    seed: _SeedOption = 0,
    format_name: FormatOption = Format.TABLE,
    db: DbOption = None,
) -> None:
    """Rank every metric, Mosbah's twelve formulas and the job's fits by agreement with the human judgments.

    Example: mtscore evaluate last --level document
    """
    from mtscore.jobs.fitting.results import evaluate_job
    from mtscore_scheduler.session import connect
    from mtscore_scheduler.views.evaluation import show_evaluation

    with connect(db) as session:
        found = session.scored_job(job)
        result = evaluate_job(
            session.store, found, level, in_sample=in_sample, step=step, min_weight=min_weight, seed=seed, by=by
        )
    for notice in result.notices:
        say(notice)
    show_evaluation(found, result, format_name, per_unit=per_unit)

"""Attaching judgments and outside scores."""

from typing import Annotated

from typer import Argument, Option

from mtscore_scheduler.commands.parameters import DbOption, JobArgument
from mtscore_scheduler.terminal import say

_EncodingOption = Annotated[str, Option("--encoding", help="Of the file, if it has no byte order mark.")]
_SheetOption = Annotated[str | None, Option("--sheet", metavar="NAME", help="Of a workbook that has several.")]
_SkipUnknownOption = Annotated[bool, Option("--skip-unknown", help="Leave out rows about systems that the job lacks.")]


def judge(
    job: JobArgument,
    file: Annotated[str, Argument(help="A table of segment (or document), system, and score or rank; or raw MQM.")],
    columns: Annotated[
        list[str] | None, Option("--column", metavar="NAME", help="A column of scores. Several are averaged.")
    ] = None,
    z_scores: Annotated[bool, Option("--z-scores", help="Standardise each rater's scores.")] = False,
    replace: Annotated[bool, Option("--replace", help="Drop the job's earlier judgments.")] = False,
    skip_unknown: _SkipUnknownOption = False,
    encoding: _EncodingOption = "utf-8",
    sheet: _SheetOption = None,
    db: DbOption = None,
) -> None:
    """Attach human judgments to a job.

    Example: mtscore judge last ratings.tsv
    """
    from mtscore.jobs.attaching.judgments import JudgmentRequest, attach_judgments
    from mtscore_scheduler.session import connect

    request = JudgmentRequest(file, encoding, columns or (), z_scores, skip_unknown, replace, sheet)
    with connect(db) as session:
        found = session.scored_job(job)
        ratings = attach_judgments(session.store, found, request)
    raters = len(ratings.by_rater.keys() - {""})
    by = f" by {raters:,} rater{'s' * (raters != 1)}" if raters else ""
    say(f"Attached {len(ratings.scores):,} ratings{by} to job {found.id}: {ratings.kind}.")


def import_scores(
    job: JobArgument,
    file: Annotated[str, Argument(help="A table of segment, system and score; with --system, a number per line.")],
    metric: Annotated[str, Option("--metric", "-m", metavar="NAME", help="What to call it.", show_default=False)],
    system: Annotated[str | None, Option(metavar="NAME", help="The system that the numbers are for.")] = None,
    higher_is_better: Annotated[
        bool | None, Option("--higher-is-better/--lower-is-better", show_default="as before, or else higher")
    ] = None,
    skip_unknown: _SkipUnknownOption = False,
    encoding: _EncodingOption = "utf-8",
    sheet: _SheetOption = None,
    db: DbOption = None,
) -> None:
    """Attach an outside metric, which then works like a built-in one.

    Example: mtscore import-scores last comet.tsv --metric comet
    """
    from mtscore.jobs.attaching import scores
    from mtscore_scheduler.session import connect

    request = scores.ImportRequest(file, metric, system, higher_is_better, encoding, skip_unknown, sheet)
    with connect(db) as session:
        found = session.scored_job(job)
        count, signature = scores.import_scores(session.store, found, request)
    say(f"Attached {count:,} scores to job {found.id}: {signature}")

"""`mtscore results`."""

from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from mtscore.errors import InputError
from mtscore_scheduler.commands.parameters import ByOption, DbOption, FormatOption
from mtscore_scheduler.output import Format

if TYPE_CHECKING:
    from mtscore_scheduler.session import Session


def results(
    job: Annotated[
        str | None, Argument(metavar="[JOB]", help="A job's id or name, or 'last'.", show_default=False)
    ] = None,
    by: ByOption = None,
    level: Annotated[Literal["corpus", "document"], Option(help="What gets a score.")] = "corpus",
    tags: Annotated[
        list[str] | None,
        Option(
            "--tag",
            metavar="KEY[=VALUE]",
            help="Instead of JOB: the test sets with this tag or, for a bare KEY, the scores across its values.",
        ),
    ] = None,
    metrics: Annotated[
        list[str] | None,
        Option("--metrics", "-m", metavar="NAMES", help="With commas, for slices and tags.", show_default="all"),
    ] = None,
    format_name: FormatOption = Format.TABLE,
    db: DbOption = None,
) -> None:
    """Print a finished job's results, whole or in slices, or those of all jobs with a tag.

    Example: mtscore results last --by domain --format latex

    Example: mtscore results --tag suite=news --tag step -m chrf
    """
    from mtscore.analysis.choices import split_names
    from mtscore_scheduler.session import connect

    if level == "document" and by not in (None, level):
        raise InputError(f"--level document slices by document, so it cannot go with --by {by}. Give one of them.")
    key, names = level if level == "document" else by, split_names(metrics)
    if (job is None) == (not tags):
        raise InputError("Give either a job, as in `mtscore results last`, or tags, as in --tag step=42000.")
    if tags and key is not None:
        raise InputError("--tag shows whole test sets. For slices or documents, name one job instead.")
    if names and not tags and key is None:
        raise InputError("-m chooses metrics for --by, --level document and --tag. A job's own table has them all.")
    with connect(db) as session:
        if job is None:
            from mtscore.jobs.history.finding import check_metrics, find_history
            from mtscore_scheduler.views.history import show_history

            history = find_history(session.store, tags or [], names)
            check_metrics(session.store, history, names)
            show_history(history, format_name)
        elif key is not None:
            _show_slices(session, job, key, names, format_name)
        else:
            from mtscore_scheduler.views.job import show_job

            show_job(session, session.finished_job(job), format_name)


def _show_slices(session: "Session", reference: str, key: str, names: list[str], format_name: Format) -> None:
    from mtscore.analysis.choices import choose_names
    from mtscore.jobs.scoring.slices import slice_scores
    from mtscore.store.labels import require_labels
    from mtscore.store.summary import read_summary
    from mtscore_scheduler.views.slices import show_slices

    store, job = session.store, session.scored_job(reference)
    labels = require_labels(store, job.id, key)
    scores = slice_scores(store, job, choose_names(names, read_summary(store, job.id).metrics), labels)
    show_slices(store, job, key, labels, scores, format_name)

"""`mtscore results`."""

from collections.abc import Callable

from mtscore_scheduler.commands.parameters import DbOption, FormatOption, JobArgument
from mtscore_scheduler.output import Format


def results(job: JobArgument, format_name: FormatOption = Format.TABLE, db: DbOption = None) -> None:
    """Print a finished job's results.

    Example: mtscore results last --format latex
    """
    from mtscore_scheduler.session import connect
    from mtscore_scheduler.views.job import show_job

    with connect(db) as session:
        show_job(session, session.finished_job(job), format_name)


COMMANDS: list[Callable[..., None]] = [results]

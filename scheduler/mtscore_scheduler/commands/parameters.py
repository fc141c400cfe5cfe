"""The arguments and options that several commands share."""

from typing import Annotated

from typer import Argument, Option

from mtscore_scheduler.output import Format

_WHERE = "Store and broker"

JobArgument = Annotated[str, Argument(metavar="JOB", help="A job's id or name, or 'last'.", show_default=False)]
FormatOption = Annotated[Format, Option("--format", "-f", help="How to print the result.")]
ByOption = Annotated[
    str | None, Option("--by", metavar="KEY", help="Slice by a label from score --labels, or by 'document'.")
]
DetachOption = Annotated[bool, Option("--detach", help="Leave the job to the workers, and print its id.")]
ThreadsOption = Annotated[
    int | None, Option("--threads", min=1, help="Threads to run on when there is no broker.", show_default="all cores")
]
DbOption = Annotated[
    str | None,
    Option("--db", help="A SQLite file or a PostgreSQL URL. Overrides MTSCORE_DB.", rich_help_panel=_WHERE),
]
BrokerOption = Annotated[
    str | None, Option("--broker", help="A Redis URL. Overrides MTSCORE_BROKER.", rich_help_panel=_WHERE)
]

"""The arguments and options that name a corpus, and say how to read it."""

from typing import Annotated, Any

from typer import Argument, Option

from mtscore.corpus.choices import BadLines, InputFormat

_READING, _TABLES = "Reading", "Tables"


def _column(name: str, text: str, metavar: str = "COLUMN") -> Any:
    return Option(f"--{name}-column", metavar=metavar, help=text, rich_help_panel=_TABLES)


Inputs = Annotated[
    list[str] | None,
    Argument(
        metavar="[NAME=]SYSTEM...",
        help="Outputs, a segment per line; a folder of them; or a table or XML file. - is standard input.",
        show_default=False,
    ),
]
References = Annotated[
    list[str] | None, Option("--reference", "-r", metavar="FILE", help="A reference. Repeat it for more.")
]
Source = Annotated[str | None, Option("--source", metavar="FILE", help="The source text, to keep with the job.")]
Documents = Annotated[str | None, Option("--documents", metavar="FILE", help="Each segment's document, one per line.")]
Labels = Annotated[
    list[str] | None, Option("--labels", metavar="KEY=FILE", help="Each segment's label, one per line, for --by KEY.")
]

Encoding = Annotated[
    str, Option("--encoding", help="Of all files that have no byte order mark.", rich_help_panel=_READING)
]
BadLinesOption = Annotated[
    BadLines,
    Option("--bad-lines", help="skip drops an overlong or undecodable line from all files.", rich_help_panel=_READING),
]
InputFormatOption = Annotated[
    InputFormat | None,
    Option("--input-format", help="Of the SYSTEM arguments.", show_default="by extension", rich_help_panel=_READING),
]

SourceColumn = Annotated[str | None, _column("source", "Holds the source.")]
ReferenceColumns = Annotated[list[str] | None, _column("reference", "Holds a reference. Repeat it for more.")]
OutputColumns = Annotated[list[str] | None, _column("output", "Holds outputs. Repeat it for more.", "[NAME=]COLUMN")]
SystemColumn = Annotated[str | None, _column("system", "In a long table, names each row's system.")]
SegmentColumn = Annotated[str | None, _column("segment", "In a long table, identifies each row's segment.")]
LabelColumns = Annotated[list[str] | None, _column("label", "Holds labels, for --by KEY.", "[KEY=]COLUMN")]
Sheet = Annotated[
    str | None, Option("--sheet", metavar="NAME", help="Of a workbook that has several.", rich_help_panel=_TABLES)
]

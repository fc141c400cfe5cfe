"""How input is to be read. A module of its own, since the command's options load it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum


class BadLines(StrEnum):
    """What becomes of a line that is too long or cannot be decoded."""

    REFUSE = "refuse"
    SKIP = "skip"


class InputFormat(StrEnum):
    LINES = "lines"
    TSV = "tsv"
    """Whether it quotes cells is told from the first that has a quotation mark. The next two say so."""
    RAW_TSV = "raw-tsv"
    QUOTED_TSV = "quoted-tsv"
    CSV = "csv"
    JSONL = "jsonl"
    PARQUET = "parquet"
    XLSX = "xlsx"
    XML = "xml"
    """WMT's or mteval's XML, TMX or XLIFF. The root element tells which."""
    SGML = "sgml"


@dataclass(frozen=True)
class Columns:
    """Where a table holds what. A column that is not named here is found by its usual names."""

    source: str | None = None
    references: Sequence[str] = ()
    outputs: Sequence[str] = ()
    """Each is `COLUMN` or `NAME=COLUMN`."""
    system: str | None = None
    """In a long table, the column that names each row's system."""
    segment: str | None = None
    """In a long table, the column that tells which rows are of the same segment."""
    labels: Sequence[str] = ()
    """Each is `COLUMN` or `KEY=COLUMN`."""
    sheet: str | None = None

    @property
    def named(self) -> list[str]:
        given = self.source, *self.references, *self.outputs, self.system, self.segment, *self.labels
        return [column for column in given if column]

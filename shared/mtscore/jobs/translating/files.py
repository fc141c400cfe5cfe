"""The files that a translation reads and writes."""

import os
from collections.abc import Sequence
from pathlib import Path

from mtscore.corpus.files import CorpusFiles
from mtscore.errors import InputError

_CHARACTERS_AT_ONCE, _LINES_AT_ONCE = 1 << 22, 1 << 16


def read_source(source: str, references: Sequence[str], encoding: str) -> tuple[list[str], list[list[str]]]:
    """Whole, so that a fault in the last line is found before the first is paid for."""
    columns: list[list[str]] = [[] for _ in (source, *references)]
    with CorpusFiles(references, source=source, encoding=encoding).open(left_out=()) as corpus:
        for batch in corpus.batches(_CHARACTERS_AT_ONCE, _LINES_AT_ONCE):
            for column, lines in zip(columns, [*batch.source, *batch.references], strict=True):
                column += lines
    return columns[0], columns[1:]


def check_destinations(text: Path, table: Path | None, inputs: Sequence[str]) -> None:
    if table:
        from mtscore.tabular import format_of

        format_of(table)
    taken = {Path(path).resolve() for path in inputs}
    for path in filter(None, (text, table)):
        if (target := path.resolve()) in taken:
            raise InputError(f"{path} is named twice, and would be overwritten. Write to another file.")
        if (target.exists() and not target.is_file()) or not os.access(target.parent, os.W_OK):
            raise InputError(f"Cannot write {path}. Name a plain file, in a folder that exists and is writable.")
        taken.add(target)

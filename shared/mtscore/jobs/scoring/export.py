"""A finished job's segments as a table, or as line-aligned files."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from mtscore.drafts import new_folder, replacing
from mtscore.jobs.scoring.pages import Contents, Page, Pages
from mtscore.store.schema import Store
from mtscore.store.tables import Job
from mtscore.tabular import format_of, write_frames

_SCORES_ALONE = Contents()
_UNSAFE_IN_A_FILE_NAME = re.compile(r'[/\\:*?"<>|%]|^\.')

Progress = Callable[[int], None]
"""Is told how many segments are done."""


class Exported(NamedTuple):
    kept: int
    total: int
    """A table's rows, or each file's lines, had there been no condition."""
    escaped: int = 0
    """The cells that got an apostrophe, so that a spreadsheet does not run them."""


def _quietly(_done: int) -> None:
    pass


def segment_frames(store: Store, job: Job, contents: Contents = _SCORES_ALONE) -> Iterator[pl.DataFrame]:
    """A row per segment and system, in that order, a batch at a time. `segment` is the line in the user's files."""
    pages = Pages(store, job, contents)
    return (_rows(page, pages.systems) for page in pages.each(_quietly))


def _rows(page: Page, systems: list[str]) -> pl.DataFrame:
    segment, system = page.meets.nonzero()
    texts = [(name, values.gather(segment)) for name, values in (*page.given.items(), *page.labels.items())]
    if page.hypotheses:
        texts.insert(
            len(page.given), ("hypothesis", pl.concat(page.hypotheses).gather(system * len(page.lines) + segment))
        )
    columns = {"system": pl.Series(systems).gather(system), "segment": pl.Series(page.lines[segment])}
    for name, values in texts:
        while name in columns or name in page.numbers:  # Users name labels and imported metrics as they like.
            name += "_"
        columns[name] = values
    numbers = {name: values[page.meets] for name, values in page.numbers.items()}
    return pl.DataFrame(columns | numbers, nan_to_null=True)


def export_table(
    store: Store,
    job: Job,
    path: Path,
    contents: Contents = _SCORES_ALONE,
    *,
    verbatim: bool = False,
    on_progress: Progress = _quietly,
) -> Exported:
    """Write `segment_frames` in the format of the path's extension. `tabular.check_destination` vets a path early."""
    format_name, pages = format_of(path), Pages(store, job, contents)
    total, kept = job.spec["segments"] * len(pages.systems), 0
    if format_name == "xlsx":
        from mtscore.workbook import check_rows

        # Counting takes a moment, and writing a full sheet only to refuse it takes minutes.
        counted = Contents(contents.metrics, contents.systems, contents.where)
        check_rows(
            sum(page.meets.sum() for page in Pages(store, job, counted).each(_quietly)) if contents.where else total
        )

    def frames() -> Iterator[pl.DataFrame]:
        nonlocal kept
        for page in pages.each(on_progress):
            kept += int(page.meets.sum())
            yield _rows(page, pages.systems)

    with replacing(path) as file:
        escaped = write_frames(frames(), file, format_name, verbatim=verbatim)
    return Exported(kept, total, escaped)


def export_lines(
    store: Store, job: Job, folder: Path, contents: Contents, on_progress: Progress = _quietly
) -> Exported:
    """A file for each text and label, and `lines.txt`. A segment stays if all chosen systems meet the conditions."""
    pages, kept = Pages(store, job, Contents(systems=contents.systems, where=contents.where, texts=True)), 0
    system_files = _file_names("systems", pages.systems)
    with new_folder(folder) as draft:
        for page in pages.each(on_progress):
            stays = pl.Series(np.atleast_1d(page.meets.all(axis=1)))
            kept += int(stays.sum())
            files = {"lines.txt": pl.Series(page.lines)} | {f"{name}.txt": lines for name, lines in page.given.items()}
            files.update(zip(system_files, page.hypotheses, strict=True))
            files.update(zip(_file_names("labels", list(page.labels)), page.labels.values(), strict=True))
            for name, lines in files.items():
                (draft / name).parent.mkdir(exist_ok=True)
                # A line break inside a table's cell would shift every later line.
                text = lines.filter(stays).cast(pl.String).str.replace_all("\n", " ", literal=True)
                with (draft / name).open("ab") as file:
                    text.to_frame().write_csv(file, include_header=False, quote_style="never")
    return Exported(kept, job.spec["segments"])


def _file_names(folder: str, names: list[str]) -> list[str]:
    """Each stays inside the folder, and differs from the others even where file names ignore letter case."""
    files: dict[str, str] = {}
    for name in names:
        stem = _UNSAFE_IN_A_FILE_NAME.sub(lambda found: f"%{ord(found[0]):02X}", name)
        while stem.casefold() in files:
            stem += "_"
        files[stem.casefold()] = f"{folder}/{stem}.txt"
    return list(files.values())

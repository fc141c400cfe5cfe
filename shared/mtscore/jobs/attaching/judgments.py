"""Attaching a file of human judgments."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

import numpy as np
import polars as pl

from mtscore.corpus.headings import DOCUMENTS, SEGMENT, SYSTEM, fold
from mtscore.corpus.levels import Level
from mtscore.corpus.tables.rows import ROW
from mtscore.errors import InputError, unknown_name
from mtscore.jobs.attaching.mqm import is_mqm, read_mqm
from mtscore.jobs.attaching.outputs import log, match_segments, match_systems, without_blanks
from mtscore.jobs.attaching.table_file import TableFile, read_table
from mtscore.store.judgments import RatingKind, Ratings, save_ratings
from mtscore.store.labels import read_labels
from mtscore.store.schema import Store
from mtscore.store.summary import read_summary
from mtscore.store.tables import Job

_RATER = ("rater", "rater id", "annotator", "annotator id", "judge")
_RANK = ("rank", "ranking")
_ASPECTS = ("fluency", "adequacy", "rating", "score")
_DOCUMENTS_LISTED = 10
_ADVICE = "Give a table of segment (or document), system, and score or rank; or a raw MQM file."


@dataclass(frozen=True)
class JudgmentRequest:
    path: str
    encoding: str = "utf-8"
    columns: Sequence[str] = ()
    """Those to average, if their headings do not tell."""
    z_scores: bool = False
    skip_unknown: bool = False
    replace: bool = False
    sheet: str | None = None


def attach_judgments(store: Store, job: Job, request: JudgmentRequest) -> Ratings:
    """Check the whole file, and then store all of it in one transaction."""
    table = read_table(request.path, request.encoding, [SYSTEM, (*SEGMENT, *DOCUMENTS)], _ADVICE, request.sheet)
    systems, raters = read_summary(store, job.id).systems, table.find(_RATER)
    if request.z_scores and not raters:
        raise InputError(f"z-scores are per rater, and {table.name} has no column 'rater'. Add one.")
    if is_mqm(table) and not request.columns:
        level, scale = Level.SEGMENT, "MQM scores"
        rows = read_mqm(store, job, table, systems, raters, skip_unknown=request.skip_unknown)
    else:
        columns = _score_columns(table, request.columns)
        table, positions = match_systems(without_blanks(table, columns), systems, skip_unknown=request.skip_unknown)
        level, segments = _units(store, job, table)
        scale = "ranks" if columns[0] in _RANK else "scores"
        scores = pl.DataFrame([table.numbers(column) for column in columns]).mean_horizontal()
        rater = table.cells[raters] if raters else ""
        rows = pl.DataFrame(
            {"segment": segments, "system": positions, "rater": rater, "score": -scores if scale == "ranks" else scores}
        ).drop_nulls("segment")
    groups = rows.with_row_index().group_by(pl.col("rater").fill_null(""), maintain_order=True).agg("index")
    ratings = Ratings(
        RatingKind(level, scale, request.z_scores),
        rows["segment"].to_numpy(),
        rows["system"].to_numpy(),
        rows["score"].to_numpy(),
        {rater: at.to_numpy().astype(np.int64) for rater, at in zip(groups["rater"], groups["index"], strict=True)},
    )
    file = Path(request.path)
    path = file.resolve().as_uri() if file.is_file() else None
    superseded, kept = save_ratings(store, job, path, ratings, replace=request.replace)
    if superseded:
        log.warning("These replace the %s attached before.", "judgments" if request.replace else "same file's ratings")
    if kept:
        log.warning("The job keeps its ratings from %d other file%s. --replace drops them.", kept, "s" * (kept != 1))
    return ratings


def _score_columns(table: TableFile, asked: Sequence[str]) -> list[str]:
    keys = {ROW, *map(fold, (*SYSTEM, *SEGMENT, *DOCUMENTS, *_RATER))}
    others = [column for column in table.cells.columns if column not in keys]
    for name in asked:
        if fold(name) not in others:
            raise InputError(f"{table.name}: {unknown_name('column', name, others)}")
    plain = table.find(["score", *_RANK])
    aspects = [column for column in others if column.rstrip("0123456789").endswith(_ASPECTS)]
    columns = list(dict.fromkeys(map(fold, asked))) or ([plain] if plain else aspects)
    if not columns:
        advice = f"Name the scores with --column, out of: {', '.join(others)}." if others else "Add one."
        raise InputError(f"{table.name} has no column 'score' or 'rank'. {advice}")
    if len({column in _RANK for column in columns}) > 1:
        raise InputError("Ranks cannot be averaged with scores. Name only one of the two with --column.")
    if not asked and (len(columns) > 1 or columns != others):
        log.warning("Using %s%s. --column chooses others.", "the mean of " * (len(columns) > 1), " and ".join(columns))
    return columns


def _units(store: Store, job: Job, table: TableFile) -> tuple[Level, pl.Series]:
    """Each row's segment, or its document's first."""
    if column := table.find(SEGMENT):
        return Level.SEGMENT, match_segments(table, column, store, job)
    column = table.find(DOCUMENTS) or DOCUMENTS[0]
    names = table.cells[column].fill_null("")
    if (documents := read_labels(store, job.id)) is None:
        table.refuse(
            ~names.str.contains(r"^\d+$"),
            column,
            lambda name: (
                f"job {job.id} has no documents, so {name!r} is unknown. Score with --documents, or give "
                "line numbers if each line is a document."
            ),
        )
        return Level.SEGMENT, match_segments(table, column, store, job)
    first = dict(zip(documents.names, (np.unique(documents.codes, return_index=True)[1] + 1).tolist(), strict=True))
    segments = names.replace_strict(first, default=None, return_dtype=pl.Int64)

    def unknown(name: str) -> str:
        return unknown_name("document", name, get_close_matches(name, first, _DOCUMENTS_LISTED, cutoff=0))

    table.refuse(segments.is_null(), column, unknown)
    return Level.DOCUMENT, segments

"""Raw MQM files, which have a row for each error that a rater marked."""

import polars as pl

from mtscore.corpus.headings import REFERENCE_NAME, SEGMENT, SYSTEM
from mtscore.corpus.tables.rows import ROW, quoted
from mtscore.errors import InputError, unknown_name
from mtscore.jobs.attaching.outputs import count_lines, log, match_systems, system_position
from mtscore.jobs.attaching.table_file import TableFile
from mtscore.store.corpus import line_numbers, read_text
from mtscore.store.schema import Store
from mtscore.store.tables import Job

# In tenths of a point, so that sums are exact.
_PENALTIES = {"major": 50, "minor": 10, "neutral": 0, "no-error": 0}
_MINOR_PUNCTUATION, _NON_TRANSLATION = 1, 250


def is_mqm(table: TableFile) -> bool:
    return {"category", "severity"} <= set(table.cells.columns)


def read_mqm(
    store: Store, job: Job, table: TableFile, systems: list[str], raters: str | None, *, skip_unknown: bool
) -> pl.DataFrame:
    """Each rater's negated penalty for each output, as segment, system, rater and score."""
    ids = table.find(["global seg id", *SEGMENT])
    if not ids or not table.find(["target"]):
        raise InputError(f"{table.name} looks like an MQM file, which needs the columns 'seg_id' and 'target'.")
    table, positions = match_systems(_without_references(table, systems), systems, skip_unknown=skip_unknown)
    errors = table.cells.select(
        ROW,
        "target",
        id=table.counts(ids),
        system=positions,
        rater=pl.col(raters) if raters else pl.lit(""),
        penalty=_penalties(table),
    )
    lines = _align(store, job, table, errors, systems)
    return (
        errors.filter(pl.col("id").is_in(list(lines)))
        .group_by(segment=pl.col("id").replace_strict(lines), system="system", rater="rater", maintain_order=True)
        .agg(score=-pl.col("penalty").sum())
        .with_columns(pl.col("score") / 10)
    )


def _without_references(table: TableFile, systems: list[str]) -> TableFile:
    names = table.cells[table.find(SYSTEM) or SYSTEM[0]]
    candidates = names.filter(names.str.contains(REFERENCE_NAME)).unique(maintain_order=True)
    references = [name for name in candidates if system_position(name, systems) is None]
    skipped = names.is_in(references).fill_null(False)
    if references:
        log.warning("Skipped %s rows that rate the reference (%s).", f"{skipped.sum():,}", ", ".join(references))
    return table.where(~skipped)


def _penalties(table: TableFile) -> pl.Series:
    severity, category = (table.cells[column].fill_null("").str.to_lowercase() for column in ("severity", "category"))
    penalties = severity.replace_strict(_PENALTIES, default=None, return_dtype=pl.Int64)
    untranslated = category.str.starts_with("non-translation") | severity.str.starts_with("non-translation")
    penalties = penalties.set((severity == "minor") & (category == "fluency/punctuation"), _MINOR_PUNCTUATION)
    penalties = penalties.set(untranslated, _NON_TRANSLATION)
    table.refuse(penalties.is_null(), "severity", lambda cell: unknown_name("severity", cell, _PENALTIES))
    return penalties


def _comparable(texts: pl.Series) -> pl.Series:
    """Rating tools and spreadsheets alter spaces and quotation marks."""
    return texts.fill_null("").str.replace_all(r'</?v>|[\s"]', "").str.normalize("NFC")


def _align(store: Store, job: Job, table: TableFile, errors: pl.DataFrame, systems: list[str]) -> dict[int, int]:
    """The ids have gaps. In rising order, each takes the next line on which all of its texts are the job's."""
    outputs: list[list[str]] = [[] for _ in systems]
    for part in range(job.spec["batches"]):
        for known, batch in zip(outputs, read_text(store, job, "systems", part), strict=True):
            known += _comparable(pl.Series(batch, dtype=pl.String)).to_list()
    rated = errors.with_columns(text=_comparable(errors["target"])).unique(["id", "system", "text"], keep="first")
    by_id = rated.sort(ROW).group_by("id").agg("system", "text", ROW, "target").sort("id")
    lines, start, count = {}, 0, job.spec["segments"]
    # For each stored segment, and for the end, how many lines the job skipped before it.
    skipped = [*(line_numbers(store, job) - range(1, count + 1)), count_lines(store, job) - count]
    passed = unplaced = 0
    for seg_id, positions, texts, rows, targets in by_id.iter_rows():
        pairs = list(zip(positions, texts, strict=True))
        line = next((at for at in range(start, count) if all(outputs[s][at] == text for s, text in pairs)), None)
        if line is None and passed < skipped[-1]:  # Its text may be on a skipped line, which was not kept.
            passed, unplaced = passed + 1, unplaced + 1
            continue
        if line is None:
            odd = next(at for at, (s, text) in enumerate(pairs) if start == count or outputs[s][start] != text)
            raise table.error(
                rows[odd],
                f"the text of seg_id {seg_id}, {quoted(targets[odd])}, is not line {start + 1:,} of "
                f"{systems[positions[odd]]} in job {job.id}. Score the rated outputs, in the order of their ids.",
            )
        lines[seg_id] = start = line + 1
        passed = max(passed, skipped[line])
    if unplaced:
        log.warning("Skipped the ratings of %s segment%s that the job skipped.", unplaced, "s" * (unplaced != 1))
    return lines

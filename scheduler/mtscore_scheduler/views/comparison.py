"""A significance test."""

from collections import defaultdict
from itertools import pairwise
from typing import Any

from mtscore.jobs.comparing.result import read_comparison
from mtscore.store.schema import Store
from mtscore.store.tables import Job
from mtscore_scheduler.output import Column, Table

Row = dict[str, Any]

_REVERSED = {"better": "worse", "worse": "better", "unclear": "unclear"}


def present(store: Store, job: Job) -> tuple[dict[str, Any], list[Table]]:
    if not (result := read_comparison(store, job)):
        return {}, []
    rows = result["comparisons"] or result["estimates"]
    notes = [result["method"], *result["cautions"]]
    if result["baseline"] is None and result["comparisons"]:
        notes.append("Systems that share a letter cannot be told apart. Each difference is from the system above.")
        notes += ["For every pair, use --format tsv or json."] * (len(result["systems"]) > 2)
    data = Table([Column(key, [row[key] for row in rows]) for key in rows[0]], notes=notes, is_for_programs=True)
    estimates, differences = defaultdict(list), {}
    for row in result["estimates"]:
        estimates[row["metric"]].append(row)
    for row in result["comparisons"]:
        differences[row["metric"], row["system"], row["baseline"]] = row
        differences[row["metric"], row["baseline"], row["system"]] = _reverse(row)
    tables = [_table(job, metric, ranked, differences, result["baseline"]) for metric, ranked in estimates.items()]
    return {key: job.spec[key] for key in ("scoring_job", "segments", "signatures")} | result, [data, *tables]


def describe(job: Job) -> str:
    systems, samples = len(job.spec["design"]["systems"]), job.spec["design"]["samples"]
    return f"{systems} system{'s' * (systems != 1)} of job {job.spec['scoring_job']} x {samples:,} samples"


def _reverse(row: Row) -> Row:
    if row["delta"] is None:
        return row
    return row | {
        "delta": -row["delta"],
        "low": -row["high"],
        "high": -row["low"],
        "verdict": _REVERSED[row["verdict"]],
    }


def _table(job: Job, metric: str, ranked: list[Row], differences: dict[Any, Row], baseline: str | None) -> Table:
    """One metric's systems, best first, each against the baseline or else the one above."""
    names, higher = [row["system"] for row in ranked], job.spec["higher_is_better"][metric]
    others = [baseline] * len(names) if baseline is not None else [None, *(above for above, _ in pairwise(names))]
    against = [differences.get((metric, name, other), {}) for name, other in zip(names, others, strict=True)]
    digits = 2 if max(abs(row["score"] or 0) for row in ranked) >= 10 else 4

    def intervals(rows: list[Row], sign: str) -> Column:
        spec = f"{sign}z.{digits}f"
        texts = [None if row.get("low") is None else f"[{row['low']:{spec}}, {row['high']:{spec}}]" for row in rows]
        return Column("95% interval", texts, holds_figures=True)

    def coverage(name: str, rows: list[Row]) -> Column:
        counts = [row.get("rated") for row in rows]
        texts = [None if count is None else f"{count:,} ({count / job.spec['segments']:.0%})" for count in counts]
        return Column(name, texts, holds_figures=True)

    deltas = [None if row.get("delta") is None else f"{row['delta']:+z.{digits}f}" for row in against]
    verdicts = [
        "baseline" if name == baseline else row.get("verdict") for name, row in zip(names, against, strict=True)
    ]
    columns = [
        Column("system", names),
        Column(metric, [row["score"] for row in ranked], digits),
        intervals(ranked, ""),
        coverage("rated", ranked),
        Column("group", [row["group"] for row in ranked]),
        Column("difference", deltas, holds_figures=True),
        intervals(against, "+"),
        Column("p", [row.get("p") for row in against], 4, is_probability=True),
        Column("adjusted p", [row.get("p_adjusted") for row in against], 4, is_probability=True),
        Column("verdict", verdicts),
        coverage("both rated", against),
    ]
    title = job.spec["signatures"][metric] + " (lower is better)" * (not higher)
    return Table([column for column in columns if any(cell is not None for cell in column.cells)], title)

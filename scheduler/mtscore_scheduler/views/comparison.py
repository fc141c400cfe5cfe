"""A significance test."""

from collections import defaultdict
from itertools import pairwise
from typing import Any

from mtscore.jobs.comparing.result import read_comparison
from mtscore.store.schema import Store
from mtscore.store.tables import Job
from mtscore_scheduler.output import Column, Table
from mtscore_scheduler.views.gate import gate_table

Row = dict[str, Any]

_REVERSED = {"better": "worse", "worse": "better", "unclear": "unclear"}


def present(store: Store, job: Job) -> tuple[dict[str, Any], list[Table]]:
    if not (result := read_comparison(store, job)):
        return {}, []
    whole, slices = result | {"segments": job.spec["segments"]}, result.get("slices", [])
    notes = [result["method"], *result["cautions"]]
    if slices:
        notes.append(f"The whole corpus comes first. Each {result['by']} is then tested as a corpus of its own.")
    if result["baseline"] is None and result["comparisons"]:
        notes.append("Systems that share a letter cannot be told apart. Each difference is from the system above.")
        notes += ["For every pair, use --format tsv or json."] * (len(result["systems"]) > 2)
    rows = [
        ({"slice": scope.get("name"), "segments": scope["segments"]} if slices else {}) | row
        for scope in (whole, *slices)
        for row in scope["comparisons"] or scope["estimates"]
    ]
    data = Table([Column(key, [row[key] for row in rows]) for key in rows[0]], notes=notes, is_for_programs=True)
    tables = [data, *_tables(job, whole)]
    for scope in slices:
        heading = f"{result['by']} {scope['name']!r}: {scope['segments']:,} segment{'s' * (scope['segments'] != 1)}"
        tables += [Table([], heading, scope["cautions"], is_for_programs=True), *_tables(job, scope)]
    if "gate" in result:
        tables.append(gate_table(result))
    return {key: job.spec[key] for key in ("scoring_job", "baseline_job", "segments", "signatures")} | result, tables


def _tables(job: Job, scope: Row) -> list[Table]:
    estimates, differences = defaultdict(list), {}
    for row in scope["estimates"]:
        estimates[row["metric"]].append(row)
    for row in scope["comparisons"]:
        differences[row["metric"], row["system"], row["baseline"]] = row
        differences[row["metric"], row["baseline"], row["system"]] = _reverse(row)
    return [_table(job, metric, ranked, differences, scope) for metric, ranked in estimates.items()]


def describe(job: Job) -> str:
    spec, other = job.spec, job.spec["baseline_job"]
    systems, samples = len(spec["design"]["systems"]), spec["design"]["samples"]
    jobs = f"jobs {spec['scoring_job']} and {other}" if other else f"job {spec['scoring_job']}"
    by = f" by {spec['by']}" if spec["by"] else ""
    return f"{systems} system{'s' * (systems != 1)} of {jobs}{by} x {samples:,} samples"


def _reverse(row: Row) -> Row:
    if row["delta"] is None:
        return row
    return row | {
        "delta": -row["delta"],
        "low": -row["high"],
        "high": -row["low"],
        "verdict": _REVERSED[row["verdict"]],
    }


def _table(job: Job, metric: str, ranked: list[Row], differences: dict[Any, Row], scope: Row) -> Table:
    """One metric's systems, best first, each against the baseline or else the one above."""
    baseline = scope["baseline"]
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
        texts = [None if count is None else f"{count:,} ({count / scope['segments']:.0%})" for count in counts]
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

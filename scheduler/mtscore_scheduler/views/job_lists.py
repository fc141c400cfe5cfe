"""Lists of jobs with their sizes, for `jobs` and `prune`."""

from typing import Any

from mtscore.store.pruning import Action, Verdict
from mtscore.store.tables import Job
from mtscore_scheduler.output import Column, Format, Table, show
from mtscore_scheduler.terminal import say
from mtscore_scheduler.views.job import job_facts, listing


def _amount(size: float) -> str:
    for unit in ("B", "kB", "MB", "GB"):
        if size < 999.5 or unit == "GB":
            break
        size /= 1000
    return f"{size:,.{int(size < 9.95 and unit != 'B')}f} {unit}"


def _sized_listing(rows: list[dict[str, Any]], names: list[str], format_name: Format) -> Table:
    """People get the column `bytes` with a unit."""
    table = listing(rows, names)
    if format_name in (Format.TSV, Format.CSV):
        return table
    stored = Column("stored", [_amount(row["bytes"]) for row in rows], holds_figures=True)
    return Table([stored if column.name == "bytes" else column for column in table.columns])


def show_jobs(jobs: list[Job], sizes: dict[int, int], format_name: Format) -> None:
    rows = [job_facts(job) | {"bytes": sizes[job.id]} for job in jobs]
    marked = [row | {"marks": " ".join(mark for mark in ("pinned", "pruned") if row[mark]) or None} for row in rows]
    names = ["job", "name", "kind", "state", "size", "bytes", "created", "owner", "marks"]
    show(format_name, {"jobs": rows}, _sized_listing(marked, names, format_name))


def show_pruning(verdicts: list[Verdict], sizes: dict[int, int], format_name: Format, *, dry_run: bool) -> None:
    rows = [
        job_facts(each.job) | {"bytes": sizes[each.job.id], "action": each.action, "reason": each.reason}
        for each in verdicts
    ]
    freed = sum(sizes[each.job.id] for each in verdicts if each.action is not Action.SPARE)
    if rows or format_name is not Format.TABLE:
        table = _sized_listing(rows, ["job", "name", "kind", "created", "bytes", "action", "reason"], format_name)
        show(format_name, {"dry_run": dry_run, "bytes": freed, "jobs": rows}, table)
    spared = sum(each.action is Action.SPARE for each in verdicts)
    pruned = len(verdicts) - spared
    say(
        f"{'Would prune' if dry_run else 'Pruned'} {pruned:,} job{'s' * (pruned != 1)} (about {_amount(freed)}), "
        f"and {'spare' if dry_run else 'spared'} {spared:,} of that age."
    )

"""A comparison's gate: its table, and the verdict that becomes the exit status."""

import sys
from typing import Any

from mtscore.errors import GateError, InputError
from mtscore.jobs.comparing.result import read_comparison
from mtscore.store.schema import Store
from mtscore.store.tables import Job, JobState
from mtscore_scheduler.output import Column, Table
from mtscore_scheduler.terminal import say

_LISTED = 10


def gate_table(result: dict[str, Any]) -> Table:
    checks = result["gate"]["checks"]

    def column(key: str) -> list[Any]:
        return [check[key] for check in checks]

    slices = ["(all)" if name is None else name for name in column("slice")]
    columns = [
        *([Column(result["by"], slices)] if "by" in result else []),
        Column("system", column("system")),
        Column("metric", column("metric")),
        Column("drop", column("drop"), 4),
        Column("margin", [f"{margin:g}" for margin in column("margin")], holds_figures=True),
        Column("adjusted p", column("p_adjusted"), 4, is_probability=True),
        Column("result", column("result")),
    ]
    return Table(columns, f"Gate against {result['baseline']}. A negative drop is a gain.")


def enforce_gate(store: Store, job: Job) -> None:
    """Return only if every check was made and none failed, or if this is no finished comparison with a gate."""
    if job.state != JobState.DONE or not job.spec.get("margins"):
        return
    result = read_comparison(store, job)
    sys.stdout.flush()  # In a log of both streams, the verdict comes last.

    def listed(outcome: str) -> str:
        lines = [_describe(check, result) for check in result["gate"]["checks"] if check["result"] == outcome]
        rest = [f"and {len(lines) - _LISTED:,} more."] if len(lines) > _LISTED else []
        return "".join(f"\n  {line}" for line in lines[:_LISTED] + rest)

    if failed := listed("failed"):
        raise GateError(f"The gate failed against {result['baseline']}.{failed}")
    if not result["gate"]["passed"]:
        raise InputError(
            f"The gate cannot be evaluated, so it does not pass.{listed('untested')}\n"
            "Give it more scored segments, larger slices or more samples."
        )
    unclear = listed("not significant")
    say(f"The gate passed.{f' These drops are beyond the margin, but not significant:{unclear}' if unclear else ''}")


def _describe(check: dict[str, Any], result: dict[str, Any]) -> str:
    place = check["system"] + ("" if check["slice"] is None else f" in {result['by']} {check['slice']!r}")
    if check["reason"]:
        return f"{place}, by {check['metric']}: {check['reason']}."
    figures = f"{check['drop']:.4g}, with a margin of {check['margin']:g} (adjusted p = {check['p_adjusted']:.2g})"
    return f"{place}: {check['metric']} is worse by {figures}."

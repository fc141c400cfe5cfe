"""What each service did in a run of `translate`."""

from dataclasses import asdict

import numpy as np

from mtscore.jobs.translating.gathering import Gathered, Usage
from mtscore.jobs.translating.outputs_job import Verdict
from mtscore.selection.services.contest import UNJUDGED
from mtscore_scheduler.output import Column, Format, Table, show
from mtscore_scheduler.terminal import say

_REASONS_SHOWN = 3


def show_translation(gathered: Gathered, verdict: Verdict, missing: list[int], format_name: Format) -> None:
    back, rows, picks = gathered.back_usage, verdict.services, verdict.picks
    for usage in gathered.usage:
        _report_failures(usage.name, usage)
    notes = ["Scores are means over the lines that a service translated. Latency is the median seconds of a request."]
    if back:
        _report_failures(f"{back.name}, translating back,", back)
        notes.append(f"{back.name} translated back: {back.characters_sent:,} characters sent.")
    unjudged = int(np.count_nonzero(picks.rule_numbers == picks.rules.index(UNJUDGED)))
    if unjudged and len(rows) > 1:
        notes.append(f"Lines with too few outputs to judge, where the first was taken: {unjudged:,}.")
    document = {
        "job": verdict.job.id if verdict.job else None,
        "segments": len(picks.winners),
        "judged_by": list(verdict.higher_is_better),
        "unjudged": unjudged,
        "untranslated": missing,
        "services": rows,
        "back": asdict(back) if back else None,
    }
    quality = [
        Column(name, [row["quality"].get(name) for row in rows], 2, higher)
        for name, higher in verdict.higher_is_better.items()
    ]
    counts = ("picks", "translated", "reused", "failed", "requests", "characters_sent")
    columns = [
        Column("service", [row["name"] for row in rows]),
        *quality,
        *(Column(name, [row[name] for row in rows]) for name in counts),
        Column("latency", [row["latency"] for row in rows], 3),
    ]
    title = f"Job {verdict.job.id} holds the outputs and their scores." if verdict.job else ""
    show(format_name, document, Table(columns, title, notes))


def _report_failures(who: str, usage: Usage) -> None:
    for failure in usage.failures[:_REASONS_SHOWN]:
        lines = f"{failure.lines:,} lines, the first being line" if failure.lines > 1 else "line"
        say(f"{who} failed on {lines} {failure.first_line:,}: {failure.reason}.")
    if rest := sum(failure.lines for failure in usage.failures[_REASONS_SHOWN:]):
        say(f"{who} failed on {rest:,} more. --format json gives every reason.")

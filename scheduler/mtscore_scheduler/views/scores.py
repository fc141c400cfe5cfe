"""A scoring job's corpus scores."""

from collections import defaultdict
from typing import Any

from mtscore.store.schema import Store
from mtscore.store.summary import Summary, read_summary
from mtscore.store.tables import Job
from mtscore_scheduler.output import Column, Table
from mtscore_scheduler.terminal import say


def present(store: Store, job: Job) -> tuple[dict[str, Any], list[Table]]:
    summary = read_summary(store, job.id)
    if changed := job.result.get("normalized_segments"):
        say(
            f"Unicode normalisation (NFC) changed the text of {changed:,} segment{'s' * (changed != 1)}. "
            "--normalize none gives sacreBLEU's figures."
        )
    document = {
        "segments": job.spec["segments"],
        "signatures": {name: metric.signature for name, metric in summary.metrics.items()},
        "warnings": job.spec["warnings"],
        "systems": [{"name": name, "scores": scores} for name, scores in summary.scores.items()],
    }
    columns = [
        Column(
            name,
            [scores.get(name) for scores in summary.scores.values()],
            2 if metric.bounded else 4,
            metric.higher_is_better,
        )
        for name, metric in summary.metrics.items()
    ]
    return document | job.result, [Table([Column("system", summary.systems), *columns], notes=notes(job, summary))]


def describe(job: Job) -> str:
    systems, segments = job.spec["systems"], job.spec["segments"]
    return f"{systems} system{'s' * (systems != 1)} x {segments:,} segment{'s' * (segments != 1)}"


def _doubts(job: Job) -> list[str]:
    """The whole warnings were printed at submission, which may have been long ago or to somebody else."""
    return ["Check the input of {system} ({kind}, line {line:,}).".format(**each) for each in job.spec["warnings"]]


def notes(job: Job, summary: Summary) -> list[str]:
    lower = [name for name, metric in summary.metrics.items() if not metric.higher_is_better]
    legend = ["* marks the best."] * (len(summary.systems) > 1) + [f"Lower is better for {', '.join(lower)}."] * bool(
        lower
    )
    by_settings = defaultdict(list)
    for name, metric in summary.metrics.items():
        by_settings[metric.signature.partition("|")[2]].append(name)
    signatures = [f"{','.join(names)}|{settings}" for settings, names in by_settings.items()]
    return _doubts(job) + [" ".join(legend)] * bool(legend) + signatures

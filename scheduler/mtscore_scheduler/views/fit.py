"""A weight search."""

from typing import Any

from mtscore.store.schema import Store
from mtscore.store.tables import Job
from mtscore_scheduler.output import Column, Table


def present(_store: Store, job: Job) -> tuple[dict[str, Any], list[Table]]:
    spec, result = job.spec, job.result
    document = {key: spec[key] for key in ("jobs", "level", "points", "shards", "best_other")} | spec["grid"] | result
    if not result:
        return document, []
    weights, heldout, other = result["weights"], result["heldout"], spec["best_other"]
    digits = max(2, len(f"{spec['grid']['step']:g}".partition(".")[2]))
    share = result["satisfied"] / result["pairs"]
    notes = [
        f"The weights satisfy {result['satisfied']:,} of {result['pairs']:,} inequalities ({share:.1%}), "
        f"the most of any of the grid's {spec['points']:,} points.",
        result["verdict"],
    ]
    if heldout and other and other["accuracy"] > max(heldout["accuracy"], heldout["best_single"]):
        notes.append(
            f"{other['metric']}, which is not in this combination, does better alone: {other['accuracy']:.3f}."
        )
    columns = [Column("metric", list(weights)), Column("weight", [float(each) for each in weights.values()], digits)]
    return document, [Table(columns, notes=notes)]


def describe(job: Job) -> str:
    spec = job.spec
    jobs = f"job{'s' * (len(spec['jobs']) > 1)} {', '.join(map(str, spec['jobs']))}"
    return f"{','.join(spec['metrics'])} at step {spec['grid']['step']:g} on the {spec['level']}s of {jobs}"

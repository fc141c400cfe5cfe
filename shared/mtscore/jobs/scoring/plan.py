"""The stages and shards of a scoring job."""

from typing import Any

from mtscore.jobs.scoring import steps
from mtscore.jobs.scoring.plugin_calls import plugin_calls
from mtscore.store.jobs import PlannedShard, Stage

# Measured beside scoring one system, so that the progress bar moves evenly.
_SHARE_OF_EACH_NIST_STAGE = 0.1
_SHARE_OF_PLUGINS = 0.9


def plan_stages(spec: dict[str, Any], batches: list[slice]) -> list[Stage]:
    """Work is counted in the pairs to score, shared out over the stages."""
    systems, partitions = spec["systems"] - spec["inherited"], spec["partitions"]
    for_plugins = systems * _SHARE_OF_PLUGINS if spec["plugins"] else 0
    for_the_rest = systems - for_plugins
    counting = _SHARE_OF_EACH_NIST_STAGE * min(spec["references"], for_the_rest) if partitions else 0

    def per_batch(step: str, work_per_segment: float) -> Stage:
        return Stage(step, [PlannedShard(_label(run), work_per_segment * (run.stop - run.start)) for run in batches])

    stages = []
    if partitions:
        work = counting * spec["segments"] / partitions
        counts = [PlannedShard(f"n-gram partition {part + 1} of {partitions}", work) for part in range(partitions)]
        stages += [per_batch(steps.SPLIT_NGRAMS, counting), Stage(steps.COUNT_NGRAMS, counts)]
    stages.append(per_batch(steps.SCORE, for_the_rest - 2 * counting))
    if plugins := spec["plugins"]:
        calls = [
            PlannedShard(
                f"{name} of {_label(run)}", for_plugins / len(plugins) * (run.stop - run.start), plugins[name]["queue"]
            )
            for name, _, run in plugin_calls(plugins, batches)
        ]
        stages.append(Stage(steps.CALL_PLUGIN, calls))
    return [*stages, Stage(steps.TOTAL, [PlannedShard("all segments")])]


def _label(run: slice) -> str:
    return f"segments {run.start + 1}-{run.stop}"

"""Plugin metrics in a scoring job: what its spec says of them, and the call that each of their shards makes."""

import socket
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from mtscore.errors import InputError, JobError, unknown_name
from mtscore.plugins import PluginMetric, find_plugin, installed_plugins
from mtscore.queues import check_queue
from mtscore.store.batches import batch_segments
from mtscore.store.corpus import read_new_systems, read_text
from mtscore.store.schema import Store
from mtscore.store.segment_scores import Scores, outside_metric_name
from mtscore.store.tables import Job

PluginSpecs = dict[str, dict[str, Any]]


class Call(NamedTuple):
    metric: str
    batch: int
    segments: slice
    """Of the job, counted from 0."""


def specify_plugins(
    plugins: Sequence[PluginMetric], references: int, systems: int, queues: Mapping[str, str]
) -> PluginSpecs:
    """`queues` overrides, by metric, the queue that a plugin declares."""
    names = [outside_metric_name(each.name) for each in plugins]
    for name in queues.keys() - names:
        advice = "Only a plugin metric of this job can have a queue."
        raise InputError(f"{advice} {unknown_name('plugin', name, names)}" if names else f"{advice} {name} is not one.")
    return {
        each.name: {
            "signature": each.signature(references),
            "queue": check_queue(queues.get(each.name, each.plugin.queue)),
            "segments_per_call": each.segments_per_call(systems),
        }
        for each in plugins
    }


def plugin_calls(plugins: PluginSpecs, batches: list[slice]) -> Iterator[Call]:
    """A shard's part is its place among these."""
    for name, spec in plugins.items():
        for part, batch in enumerate(batches):
            for start in range(batch.start, batch.stop, spec["segments_per_call"]):
                yield Call(name, part, slice(start, min(start + spec["segments_per_call"], batch.stop)))


def require_plugin(name: str, signature: str, references: int) -> PluginMetric:
    """The installed plugin, if it would score exactly as the job's first submitter's did."""
    ours = find_plugin(name).signature(references) if name in installed_plugins() else "no such plugin"
    if ours != signature:
        raise JobError(f"The job needs {signature}, but {socket.gethostname()} has {ours}. Install that version there.")
    return find_plugin(name)


def make_call(store: Store, job: Job, part: int) -> tuple[slice, Scores]:
    """The call's segments, and their scores for the systems that the job did not inherit."""
    plugins, batches = job.spec["plugins"], batch_segments(store, job)
    [call] = islice(plugin_calls(plugins, batches), part, part + 1)
    plugin = require_plugin(call.metric, plugins[call.metric]["signature"], job.spec["references"])
    start, stop = call.segments.start - batches[call.batch].start, call.segments.stop - batches[call.batch].start
    given = (read_text(store, job, role, call.batch) for role in ("references", "source"))
    systems, references, source = (
        [lines[start:stop] for lines in files] for files in (read_new_systems(store, job, call.batch), *given)
    )
    scores = plugin.score(systems, references, source[0] if source else None)
    return call.segments, {call.metric: scores}

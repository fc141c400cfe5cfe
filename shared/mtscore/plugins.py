"""Metrics that other packages add, through the entry point group `mtscore.metrics`."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mtscore.errors import InputError, JobError
from mtscore.queues import DEFAULT_QUEUE

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

_GROUP = "mtscore.metrics"
_LARGEST_SCORE = 1e6
"""Scores are summed in fixed point, which holds this much."""

Lines = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Outputs:
    """What a plugin is given to score: lists with an item per output, and text exactly as it was submitted."""

    hypotheses: list[str]
    references: list[tuple[str, ...]]
    """Each output's references, one from each reference file."""
    sources: list[str] | None


Scorer = Callable[[Outputs], ArrayLike]


@dataclass(frozen=True)
class Plugin:
    """What an entry point names. A system's corpus score is the mean of its segments' scores."""

    load: Callable[[], Scorer]
    """Import and load the model here. It is called once in each process that scores, and in no other."""
    version: str = "1"
    """Part of the signature. Change it whenever a score can change."""
    higher_is_better: bool = True
    bounded: bool = False
    """Whether scores are percentages."""
    needs_references: bool = True
    needs_source: bool = False
    queue: str = DEFAULT_QUEUE
    """On a cluster, only workers started with `--queue` and this name run it."""
    outputs_per_call: int = 1000
    """Each call is a shard, so this many should take from seconds to a minute."""


class PluginMetric:
    """A plugin under its entry point's name, and its scorer once that is loaded."""

    def __init__(self, name: str, plugin: Plugin) -> None:
        self.name, self.plugin = name, plugin
        self._scorer = cache(plugin.load)
        self._one_call = threading.Lock()  # Few models can be called from two threads at once.

    def signature(self, references: int) -> str:
        return f"{self.name}|{f'nrefs:{references}|' * self.plugin.needs_references}v:{self.plugin.version}"

    def check_corpus(self, references: int, has_source: bool) -> None:
        if self.plugin.needs_references and not references:
            raise InputError(f"{self.name} needs a reference. Give one.")
        if self.plugin.needs_source and not has_source:
            raise InputError(f"{self.name} needs the source text. Give it too.")

    def segments_per_call(self, systems: int) -> int:
        return max(self.plugin.outputs_per_call // systems, 1)

    def score(self, systems: Lines, references: Lines, source: Sequence[str] | None) -> NDArray[np.float64]:
        """One call, for a run of segments. Returns (segments, systems)."""
        segments = [segment for segment in range(len(systems[0])) for _ in systems]
        outputs = Outputs(
            [line for lines in zip(*systems, strict=True) for line in lines],
            [tuple(lines[segment] for lines in references) for segment in segments],
            [source[segment] for segment in segments] if source else None,
        )
        with self._one_call:
            scores = np.asarray(self._scorer()(outputs), np.float64)
        if scores.shape != (len(segments),) or not (abs(scores) <= _LARGEST_SCORE).all():
            raise JobError(
                f"The plugin {self.name} must return a number between ±{_LARGEST_SCORE:,.0f} for each of the "
                f"{len(segments):,} outputs that it is given, and did not. Tell its authors."
            )
        return scores.reshape(-1, len(systems))


@cache
def installed_plugins() -> dict[str, "EntryPoint"]:
    """By name. None is imported until a job asks for it, so a broken one does no harm."""
    from importlib.metadata import entry_points

    return {entry.name.lower(): entry for entry in entry_points(group=_GROUP)}


def declared_queues() -> Iterator[str]:
    for name in installed_plugins():
        with suppress(JobError):
            yield find_plugin(name).plugin.queue


_finding = threading.Lock()


def find_plugin(name: str) -> PluginMetric:
    """The one instance in this process, for a name among `installed_plugins`."""
    with _finding:
        return _import_plugin(name)


@cache
def _import_plugin(name: str) -> PluginMetric:
    entry = installed_plugins()[name]
    try:
        plugin = entry.load()
    except Exception as error:
        raise JobError(f"The plugin {name} ({entry.value}) cannot be imported: {error!r}.") from None
    if not isinstance(plugin, Plugin):
        raise JobError(f"The entry point {name} ({entry.value}) is not an mtscore.plugins.Plugin. Tell its authors.")
    return PluginMetric(name, plugin)

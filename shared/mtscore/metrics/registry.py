"""Every metric, by name."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from mtscore.errors import InputError, unknown_name
from mtscore.metrics.arrays import Integers
from mtscore.metrics.batch import Batch
from mtscore.metrics.bleu import BLEU, BLEU_BY_ORDER
from mtscore.metrics.chrf import CHRF, CHRF_PLUS_PLUS
from mtscore.metrics.consensus import CONSENSUS
from mtscore.metrics.error_rates import CDER, CER, WER
from mtscore.metrics.metric import Metric
from mtscore.metrics.nist import NIST
from mtscore.metrics.overlap import F1, PER, PRECISION, RECALL
from mtscore.metrics.ter import TER
from mtscore.plugins import PluginMetric, find_plugin, installed_plugins

DEFAULT_METRICS = [BLEU, CHRF, TER, NIST, WER, PER, CDER, PRECISION, RECALL, F1, *BLEU_BY_ORDER]
METRICS = {metric.name: metric for metric in [*DEFAULT_METRICS, CHRF_PLUS_PLUS, CER, CONSENSUS]}


def _listed(names: str | Iterable[str]) -> list[str]:
    listed = names if isinstance(names, str) else ",".join(names)
    return list(dict.fromkeys(listed.lower().replace(",", " ").split() or [""]))


def split_plugins(names: str | Iterable[str] | None) -> tuple[list[str], list[PluginMetric]]:
    """The built-in names among these, and the plugins of the others."""
    wanted = [metric.name for metric in DEFAULT_METRICS] if names is None else _listed(names)
    others = [name for name in wanted if name not in METRICS]
    for name in others:
        if name not in installed_plugins():
            raise InputError(unknown_name("metric", name, [*METRICS, *installed_plugins()]))
    return [name for name in wanted if name in METRICS], [*map(find_plugin, others)]


def choose_metrics(names: str | Iterable[str] | None, references: int, systems: int) -> list[Metric]:
    """The metrics of these names, which may be separated by commas, if the corpus has what they need."""
    chosen = DEFAULT_METRICS
    if names is not None:
        for name in (wanted := _listed(names)):
            if name not in METRICS:
                raise InputError(unknown_name("metric", name, METRICS))
        chosen = [METRICS[name] for name in wanted]
    for metric in chosen:
        if metric.statistic.needs_references and not references:
            raise InputError(f"{metric.name} needs a reference. Give one, or choose only the metric consensus.")
    check_systems(chosen, systems)
    return chosen


def check_systems(metrics: Sequence[Metric], systems: int) -> None:
    if systems < 2 and any(metric is CONSENSUS for metric in metrics):
        raise InputError("consensus compares systems with each other, so it needs at least two.")


def choose_with_plugins(
    names: str | Iterable[str] | None, references: int, systems: int, *, has_source: bool
) -> tuple[list[Metric], list[PluginMetric]]:
    """As `choose_metrics`, for a caller that can run plugins. The lists are shared between calls."""
    joined = names if names is None or isinstance(names, str) else ",".join(names)
    return _choose_with_plugins(joined, references, systems, has_source)


@lru_cache(maxsize=256)
def _choose_with_plugins(
    names: str | None, references: int, systems: int, has_source: bool
) -> tuple[list[Metric], list[PluginMetric]]:
    built_in, plugins = split_plugins(names)
    for plugin in plugins:
        plugin.check_corpus(references, has_source)
    return choose_metrics(built_in, references, systems) if built_in else [], plugins


def measure(batch: Batch, metrics: Sequence[Metric]) -> dict[str, Integers]:
    """The statistics behind these metrics, each measured once, as (segments, systems, fields)."""
    statistics = {metric.statistic.name: metric.statistic for metric in metrics}
    return {name: statistic.measure(batch) for name, statistic in statistics.items()}

"""What can judge outputs as they come: a built-in metric, a plugin or a round trip.

The metrics are imported only where one is looked up, so that a default translation is sent before Numba is loaded.
"""

from mtscore.combination.features import Doubles, MetricScores
from mtscore.errors import InputError
from mtscore.plugins import find_plugin, installed_plugins
from mtscore.selection.selector import Selector
from mtscore.selection.two_phase import by_metric

ROUND_TRIP = "round-trip"
"""The chrF of an output's translation back, against the source."""
CONSENSUS = "consensus"
BY_CONSENSUS = by_metric(CONSENSUS)
QUORUM = 3
"""Two outputs agree with each other about equally, so consensus cannot tell which is better."""


def judge_names() -> list[str]:
    from mtscore.metrics.registry import METRICS

    return list(dict.fromkeys([*METRICS, ROUND_TRIP, *installed_plugins()]))


def describe_scores(name: str, values: Doubles) -> MetricScores:
    """With the direction and range of the judge of this name."""
    from mtscore.metrics.registry import METRICS

    if name == ROUND_TRIP:
        return MetricScores(values, bounded=True)
    metric = METRICS.get(name) or find_plugin(name).plugin
    return MetricScores(values, metric.higher_is_better, metric.bounded)


def needs_references(name: str) -> bool:
    from mtscore.metrics.registry import METRICS

    if name in METRICS:
        return METRICS[name].statistic.needs_references
    return name != ROUND_TRIP and find_plugin(name).plugin.needs_references


def settle_selector(asked: Selector | None, references: int, systems: int) -> Selector:
    """The selector that was asked for if it can work, or else by reference, consensus or round trip, in that order."""
    if asked is None:
        return by_metric("chrf" if references else CONSENSUS if systems >= QUORUM else ROUND_TRIP)
    asked.check_metrics(judge_names())
    for name in asked.metrics:
        if needs_references(name) and not references:
            raise InputError(f"The selector uses {name}, which needs a reference. Give one, or use another selector.")
    if asked == BY_CONSENSUS and systems < QUORUM:
        raise InputError(f"Consensus needs {QUORUM} outputs or more to choose among, and there are {systems}.")
    return asked

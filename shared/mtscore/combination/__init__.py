"""Combining metrics to agree with human judgments (Mosbah), and measuring that agreement."""

from typing import TYPE_CHECKING

from mtscore.lazy_names import lazy_names

if TYPE_CHECKING:
    from mtscore.combination.evaluation import Evaluation, Method, evaluate
    from mtscore.combination.features import MetricScores
    from mtscore.combination.fitting import Fit, conclude_fit, fit
    from mtscore.combination.formula import Combination
    from mtscore.combination.grid import Grid, GridPoint
    from mtscore.combination.inequalities import Inequalities
    from mtscore.combination.ratings import RatedSet
    from mtscore.combination.stages import SearchPlan, find_incumbents, plan_search, reduce_shards, search_shard

__all__ = [
    "Combination",
    "Evaluation",
    "Fit",
    "Grid",
    "GridPoint",
    "Inequalities",
    "Method",
    "MetricScores",
    "RatedSet",
    "SearchPlan",
    "conclude_fit",
    "evaluate",
    "find_incumbents",
    "fit",
    "plan_search",
    "reduce_shards",
    "search_shard",
]

__getattr__ = lazy_names(
    __name__,
    evaluation="Evaluation Method evaluate",
    features="MetricScores",
    fitting="Fit conclude_fit fit",
    formula="Combination",
    grid="Grid GridPoint",
    inequalities="Inequalities",
    ratings="RatedSet",
    stages="SearchPlan find_incumbents plan_search reduce_shards search_shard",
)

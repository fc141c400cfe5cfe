"""A weighted combination of metrics, which can be saved and applied to new scores."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mtscore.combination.features import MILLION, Doubles, MetricScores, Scaling, as_metric_scores
from mtscore.errors import InputError

PAPER_METRICS = ("bleu", "nist", "wer")
"""Those that Mosbah combines."""

_FORMAT = "mtscore-combination/1"
_WEIGHT_UNITS = 10_000
_TERM_FIELDS: dict[str, tuple[type, ...]] = {
    "metric": (str,),
    "weight": (int, float),
    "low": (int, float),
    "high": (int, float),
    "higher_is_better": (bool,),
    "signatures": (list,),
}


def metric_names(given: str | Sequence[str]) -> list[str]:
    """Two to eight names, from a list or from one text with commas."""
    names = given.replace(",", " ").split() if isinstance(given, str) else list(given)
    if not 2 <= len(names) <= 8 or len(set(names)) < len(names):
        raise InputError(f"Cannot combine {', '.join(names) or 'no metrics'}. Name two to eight different metrics.")
    return names


@dataclass(frozen=True)
class Combination:
    scalings: tuple[Scaling, ...]
    weights: tuple[float, ...]

    def __post_init__(self) -> None:
        metric_names(self.metrics)
        valid = all(0 <= weight <= 1 and math.isclose(weight, round(weight, 4)) for weight in self.weights)
        if not valid or not any(self.weights) or len(self.weights) != len(self.scalings):
            raise InputError(
                f"The weights are {list(self.weights)}. "
                "Give each metric one from 0 to 1, with at most four decimals, and not all zero."
            )

    @property
    def metrics(self) -> list[str]:
        return [scaling.metric for scaling in self.scalings]

    def check_signatures(self, signatures: Mapping[str, str]) -> None:
        """Refuse metrics computed otherwise than those of the fit. An empty signature is unknown, and passes."""
        for scaling in self.scalings:
            if scaling.metric not in signatures:
                raise InputError(f"The combination needs {scaling.metric}. Score with {','.join(self.metrics)}.")
            given = signatures[scaling.metric]
            if given and scaling.signatures and given not in scaling.signatures:
                raise InputError(
                    f"The combination was fitted on {' or '.join(scaling.signatures)}, but these scores are {given}. "
                    "Score with the same settings, or fit again."
                )

    def apply(self, scores: Mapping[str, MetricScores | ArrayLike]) -> Doubles:
        """100 × the weighted mean of the features, for arrays of any one shape. NaN where a score is missing."""
        given = {name: as_metric_scores(name, scores[name]) for name in self.metrics if name in scores}
        self.check_signatures({name: metric.signature for name, metric in given.items()})
        if len({metric.values.shape for metric in given.values()}) > 1:
            raise InputError(f"The scores of {', '.join(given)} differ in shape. Give each for the same outputs.")
        # Summed in integers, so that outputs tie here exactly when they did in the search.
        units = [round(weight * _WEIGHT_UNITS) for weight in self.weights]
        total = sum(
            weight * scaling.features(given[scaling.metric].values)
            for weight, scaling in zip(units, self.scalings, strict=True)
        )
        scored = np.all([np.isfinite(metric.values) for metric in given.values()], axis=0)
        return np.where(scored, total / (sum(units) * MILLION / 100), np.nan)

    def to_json(self) -> str:
        terms = [{**asdict(each), "weight": weight} for each, weight in zip(self.scalings, self.weights, strict=True)]
        return json.dumps({"format": _FORMAT, "terms": terms}, indent=2)

    @classmethod
    def from_json(cls, text: str | bytes, origin: str = "The combination") -> "Combination":
        """Read what `to_json` wrote. `origin` names the file in a refusal."""
        try:
            terms = _read_terms(json.loads(text))
            weights = tuple(float(term.pop("weight")) for term in terms)
            return cls(tuple(Scaling(**{**term, "signatures": tuple(term["signatures"])}) for term in terms), weights)
        except (ValueError, OverflowError, RecursionError) as error:
            raise InputError(f"{origin} cannot be used: {str(error).rstrip('.')}. Save it again from a fit.") from error


def _read_terms(saved: Any) -> list[dict[str, Any]]:
    if not isinstance(saved, dict) or saved.get("format") != _FORMAT or not isinstance(saved.get("terms"), list):
        raise ValueError(f"it is not in the format {_FORMAT}")
    for number, term in enumerate(saved["terms"], 1):
        for field, types in _TERM_FIELDS.items():
            if not isinstance(term, dict) or type(term.get(field)) not in types:
                raise ValueError(f"term {number} has no valid {field!r}")
        if not all(isinstance(signature, str) for signature in term["signatures"]):
            raise ValueError(f"term {number} has a signature that is not text")
    return [{field: term[field] for field in _TERM_FIELDS} for term in saved["terms"]]

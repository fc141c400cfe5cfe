"""A release gate: no system may fall significantly below the baseline by more than a margin."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from mtscore.analysis.design import Design
from mtscore.analysis.significance import Comparison, Difference
from mtscore.errors import InputError


class Result(StrEnum):
    PASSED = "passed"
    NOT_SIGNIFICANT = "not significant"  # beyond the margin, but within chance, so it passes
    FAILED = "failed"
    UNTESTED = "untested"  # the test could not have failed, so it does not pass

    @property
    def passes(self) -> bool:
        return self in (Result.PASSED, Result.NOT_SIGNIFICANT)


@dataclass(frozen=True)
class Check:
    system: str
    metric: str
    drop: float | None
    """How much worse the system is than the baseline, whichever way the metric runs. Negative for a gain."""
    margin: float
    p_adjusted: float | None
    result: Result
    reason: str | None
    """Why it is untested."""


def read_margins(arguments: Sequence[str]) -> dict[str, float]:
    """From METRIC=NUMBER, repeated or with commas."""
    margins: dict[str, float] = {}
    for argument in arguments:
        for given in argument.split(","):
            name, _, number = (piece.strip() for piece in given.lower().partition("="))
            try:
                margin = float(number)
            except ValueError:
                margin = math.nan
            if not name or not 0 <= margin < math.inf:
                raise InputError(
                    f"--max-drop takes METRIC=MARGIN, as in chrf=0.5, not {argument!r}. "
                    "The margin is 0 or more for every metric, error rates too."
                )
            if margins.setdefault(name, margin) != margin:
                raise InputError(f"--max-drop gives {name} two margins. Give one.")
    return margins


def check_drops(
    comparison: Comparison, margins: Mapping[str, float], higher_is_better: Mapping[str, bool]
) -> Iterator[Check]:
    for row in comparison.comparisons:
        if (margin := margins.get(row.metric)) is None:
            continue
        drop = None if row.delta is None else 0.0 - row.delta if higher_is_better[row.metric] else row.delta
        reason = None
        if drop is not None and (drop <= margin or math.isclose(drop, margin)):
            result = Result.PASSED
        elif row.verdict == "worse":
            result = Result.FAILED
        else:
            reason = _why_untested(comparison.design, row)
            result = Result.UNTESTED if reason else Result.NOT_SIGNIFICANT
        yield Check(row.system, row.metric, drop, margin, row.p_adjusted, result, reason)


def _why_untested(design: Design, row: Difference) -> str | None:
    if row.delta is None:
        return f"under two {design.resample}s have a score for both systems"
    if not design.has_enough_samples:
        return f"{design.samples:,} samples are too few for any drop to be significant"
    if not design.has_enough(units := min(design.units, row.rated or design.units)):
        return f"{units} {design.resample}s are too few for any drop to be significant"
    return None

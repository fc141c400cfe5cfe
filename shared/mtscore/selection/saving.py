"""Selectors as JSON."""

import json
from collections.abc import Collection
from dataclasses import asdict
from pathlib import Path

from mtscore.errors import InputError
from mtscore.selection.learned import Learned, Weighted
from mtscore.selection.selector import Selector
from mtscore.selection.two_phase import PAPER, TwoPhase, by_metric

_FORMAT = "mtscore-selector/1"
_KINDS: dict[str, type[TwoPhase | Learned | Weighted]] = {
    "two-phase": TwoPhase,
    "learned": Learned,
    "weights": Weighted,
}
_LARGEST_FILE = 20_000_000
"""In bytes: a tree of some 50,000 nodes. Real ones have tens."""


def selector_to_json(selector: Selector) -> str:
    """The `description` is for people, and is not read back."""
    for kind, known in _KINDS.items():
        if isinstance(selector, known):
            saved = {"format": _FORMAT, "kind": kind, "description": selector.describe(), **asdict(selector)}
            return json.dumps(saved, indent=2, ensure_ascii=False) + "\n"
    raise InputError(f"Only a selector of the kind {' or '.join(_KINDS)} can be saved.")


def selector_from_json(text: str | bytes, origin: str = "The selector") -> Selector:
    """`origin` names the file in a refusal."""
    from pydantic import TypeAdapter, ValidationError

    try:
        saved = json.loads(text, parse_float=_finite, parse_constant=_finite)
        if not isinstance(saved, dict) or saved.get("format") != _FORMAT or str(saved.get("kind")) not in _KINDS:
            raise ValueError(f"it is not in the format {_FORMAT}")
        return TypeAdapter(_KINDS[saved["kind"]]).validate_python(saved)
    except ValidationError as error:
        first = error.errors()[0]
        reason = f"{'.'.join(map(str, first['loc'])) or 'selector'}: {first['msg'].removeprefix('Value error, ')}"
    except (ValueError, OverflowError, RecursionError) as error:
        reason = str(error)
    raise InputError(f"{origin} cannot be used: {reason.rstrip('.')}. Save it again with `mtscore select --save`.")


def _finite(number: str) -> float:
    if not abs(value := float(number)) < float("inf"):
        raise ValueError(f"{number} is not a finite number")
    return value


def load_selector(name: str, metrics: Collection[str]) -> Selector:
    """What a user names: `paper`, one of `metrics`, or a saved selector's file."""
    if name.lower() == "paper":
        return PAPER
    if name.lower() in metrics:
        return by_metric(name.lower())
    try:
        with Path(name).open("rb") as file:
            text = file.read(_LARGEST_FILE + 1)
    except OSError as error:
        raise InputError(
            f"Cannot read the selector {name}: {error.strerror}. "
            f"Give a saved selector's file, paper, or one of the metrics {', '.join(metrics)}."
        ) from None
    if len(text) > _LARGEST_FILE:
        raise InputError(f"{name} has over {_LARGEST_FILE:,} bytes. Give a file that `mtscore select --save` wrote.")
    return selector_from_json(text, name)

"""What phase one knows of a source sentence. To register an attribute, add its collector to `ATTRIBUTES`."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from mtscore.combination.features import Doubles
from mtscore.metrics.options import Script
from mtscore.metrics.text.script import script_of_references


class Attribute(NamedTuple):
    """One attribute of every case. NaN is a missing value."""

    values: Doubles
    names: tuple[str, ...] | None = None
    """Makes it nominal: each value is then a place in these names."""


Collector = Callable[[Sequence[str], str | None], Attribute | None]
"""From the source sentences and the language pair. None if it cannot be told for any of them."""


def _length(sources: Sequence[str], _language: str | None) -> Attribute:
    """In words, or in characters for a script without spaces."""
    words = map(str.split, sources)
    units = words if script_of_references([sources]) == Script.SPACED else map("".join, words)
    return Attribute(np.fromiter(map(len, units), np.float64, len(sources)))


def _language_pair(sources: Sequence[str], language: str | None) -> Attribute | None:
    return Attribute(np.zeros(len(sources)), (language.lower(),)) if language else None


ATTRIBUTES: dict[str, Collector] = {"length": _length, "language": _language_pair}


def collect_attributes(sources: Sequence[str], language: str | None) -> dict[str, Attribute]:
    return {name: found for name, collect in ATTRIBUTES.items() if (found := collect(sources, language))}


def recode(attribute: Attribute, names: Sequence[str]) -> Doubles:
    """A nominal attribute's values as places in other names. One that is not among them becomes missing."""
    places = np.array([*(names.index(name) if name in names else np.nan for name in attribute.names or ()), np.nan])
    recoded: Doubles = places[np.nan_to_num(attribute.values, nan=-1).astype(np.int64)]
    return recoded

"""What phase one knows of a source sentence. To register an attribute, add its collector to `ATTRIBUTES`."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from mtscore.combination.features import Doubles, Integers
from mtscore.metrics.options import Script
from mtscore.metrics.text.script import script_of_references


class Attribute(NamedTuple):
    """One attribute of every case. NaN is a missing value."""

    values: Doubles
    names: tuple[str, ...] | None = None
    """Makes it nominal: each value is then a place in these names."""

    def take(self, rows: Integers) -> "Attribute":
        return Attribute(self.values[rows], self.names)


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


def pool_attributes(sets: Sequence[tuple[Mapping[str, Attribute], int]]) -> dict[str, Attribute]:
    """Join several sets' attributes, given with their numbers of cases. What a set lacks is missing there."""
    pooled = {}
    for name in dict.fromkeys(name for attributes, _ in sets for name in attributes):
        parts = [attributes.get(name, Attribute(np.full(size, np.nan))) for attributes, size in sets]
        names = tuple(dict.fromkeys(value for part in parts for value in part.names or ()))
        values = [recode(part, names) if names else part.values for part in parts]
        pooled[name] = Attribute(np.concatenate(values), names or None)
    return pooled

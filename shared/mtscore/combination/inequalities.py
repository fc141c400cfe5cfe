"""Human preferences as inequalities over features, cut into folds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mtscore.combination.features import Doubles, Integers, Mask, Scaling
from mtscore.combination.formula import metric_names
from mtscore.combination.ratings import RatedSet
from mtscore.errors import InputError

FOLDS = 5
MOST_PAIRS = 20_000_000
"""Of rated outputs in one set. A language pair of WMT has under 100,000."""
_COMPARISONS_AT_ONCE = 1 << 22


def rated_pairs(human: Doubles) -> tuple[Integers, Integers]:
    """Every two rated outputs of a unit, as indices into the flattened array. The second is never rated higher."""
    systems, rated = human.shape[1], np.count_nonzero(~np.isnan(human), axis=1)
    if (count := int((rated * (rated - 1) // 2).sum())) > MOST_PAIRS:
        raise InputError(
            f"The judgments make {count:,} pairs of outputs, and the limit is {MOST_PAIRS:,}. "
            "Use a sample of the segments, or document level."
        )
    earlier = np.triu(np.ones((systems, systems), bool), 1)
    units_at_once = max(1, _COMPARISONS_AT_ONCE // max(1, systems**2))
    firsts, seconds = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
    for start in range(0, len(human), units_at_once):
        left, right = human[start : start + units_at_once, :, None], human[start : start + units_at_once, None, :]
        unit, first, second = np.nonzero((left > right) | ((left == right) & earlier))
        firsts.append((start + unit) * systems + first)
        seconds.append((start + unit) * systems + second)
    return np.concatenate(firsts), np.concatenate(seconds)


def preferences_of(human: Doubles) -> tuple[Integers, Integers]:
    better, worse = rated_pairs(human)
    untied = human.ravel()[better] > human.ravel()[worse]
    return better[untied], worse[untied]


def single_accuracies(sets: Sequence[RatedSet], metrics: Sequence[str]) -> dict[str, float]:
    """Each metric's pairwise accuracy over all the sets, a tie counting half."""
    signs, pairs = dict.fromkeys(metrics, 0), 0
    for each in sets:
        better, worse = preferences_of(each.human)
        pairs += len(better)
        for name in metrics:
            features = each.features(name).ravel()
            signs[name] += int(np.sign(features[better] - features[worse]).sum())
    return {name: (1 + total / pairs) / 2 for name, total in signs.items()}


def require_preferences(count: int) -> None:
    if not count:
        raise InputError("No unit has two systems that humans rated differently. Add ratings of the same units.")


@dataclass(frozen=True)
class Inequalities:
    """One for each two systems in a unit that humans did not tie."""

    differences: Integers
    """(inequalities, metrics): the preferred output's features less the other's."""
    units: Integers
    """Each inequality's unit, numbered through all the sets."""
    unit_groups: Integers
    """Each unit's document, or without documents a number of its own."""
    unit_folds: Integers
    scalings: tuple[Scaling, ...]
    sets: tuple[tuple[str, int], ...]
    """The fingerprint of each rated set and its number of units."""

    @classmethod
    def of(cls, rated: RatedSet | Sequence[RatedSet], metrics: Sequence[str]) -> "Inequalities":
        """Pool the inequalities of one set or several, which may differ in their systems."""
        sets = [rated] if isinstance(rated, RatedSet) else rated
        names = metric_names(metrics)
        require_preferences(len(sets))
        scalings = tuple(Scaling.over(name, [each.metric(name) for each in sets]) for name in names)
        preferences = [preferences_of(each.human) for each in sets]
        pooled_units = np.empty(sum(len(better) for better, _ in preferences), np.int64)
        require_preferences(len(pooled_units))
        differences, start, offset = np.empty((len(pooled_units), len(names)), np.int64), 0, 0
        for each, (better, worse) in zip(sets, preferences, strict=True):
            rows = slice(start, start := start + len(better))
            for column, scaling in enumerate(scalings):
                features = scaling.features(each.metric(scaling.metric).values).ravel()
                differences[rows, column] = features[better] - features[worse]
            pooled_units[rows] = offset + better // each.human.shape[1]
            offset += len(each.human)
        groups, folds = assign_folds(sets, np.bincount(pooled_units, minlength=offset) > 0)
        identities = tuple((each.fingerprint(), len(each.human)) for each in sets)
        return cls(differences, pooled_units, groups, folds, scalings, identities)

    @property
    def folds(self) -> Integers:
        """The fold that holds each inequality out."""
        return self.unit_folds[self.units]

    @property
    def fold_count(self) -> int:
        """Five, or fewer if the data have fewer parts. 0 if nothing can be held out."""
        last = int(self.unit_folds.max())
        return last + 1 if last else 0

    def training_rows(self) -> Iterator[Mask]:
        """All the inequalities, and then those outside each fold in turn."""
        yield np.ones(len(self.units), bool)
        folds = self.folds.astype(np.uint8)
        for fold in range(self.fold_count):
            yield folds != fold


def assign_folds(sets: Sequence[RatedSet], informative: Mask) -> tuple[Integers, Integers]:
    """Deal documents to the folds in turn. A set with fewer than two is cut into runs of consecutive units.

    A document has one fold in all sets, since language pairs often translate the same source.
    """
    groups, folds = np.zeros((2, len(informative)), np.int64)
    documents: dict[str, int] = {}
    offset = 0
    for each in sets:
        units = np.flatnonzero(informative[offset : offset + len(each.human)])
        names = [] if each.documents is None else [each.documents[unit] for unit in units.tolist()]
        units += offset
        if len(set(names)) > 1:
            groups[units] = [documents.setdefault(name, len(documents)) for name in names]
            folds[units] = groups[units] % FOLDS
        else:
            groups[units] = len(informative) + units
            folds[units] = np.arange(len(units)) * min(FOLDS, len(units)) // max(1, len(units))
        offset += len(each.human)
    return groups, folds

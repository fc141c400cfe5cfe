"""Judged candidates, cut into folds."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mtscore.combination import RatedSet
from mtscore.combination.features import Doubles, Integers
from mtscore.combination.inequalities import assign_folds, preferences_of, require_preferences
from mtscore.errors import InputError
from mtscore.selection.candidates import Candidates


@dataclass(frozen=True)
class Judged:
    """One job's segments that have at least two rated outputs."""

    candidates: Candidates
    human: Doubles
    segments: Integers
    """Their positions among all of the job's segments."""
    documents: Integers
    """Without documents, each segment has a number of its own."""
    folds: Integers

    @cached_property
    def preferences(self) -> tuple[Integers, Integers]:
        """Each two outputs that humans did not tie, as indices into the flattened arrays: the better, the worse."""
        return preferences_of(self.human)


def judged_sets(jobs: Sequence[tuple[Candidates, RatedSet]]) -> list[Judged]:
    """The folds are dealt as for a fit: by document, alike in every job, or else by runs of segments."""
    compared = [np.count_nonzero(~np.isnan(rated.human), axis=1) > 1 for _, rated in jobs]
    groups, folds = assign_folds([rated for _, rated in jobs], np.concatenate(compared))
    sets, offset = [], 0
    for (candidates, rated), chosen in zip(jobs, compared, strict=True):
        if candidates.shape != rated.human.shape:
            raise InputError("The human scores and the candidates differ in shape. Give both for the same outputs.")
        rows = np.flatnonzero(chosen)
        sets.append(Judged(candidates.take(rows), rated.human[rows], rows, groups[offset + rows], folds[offset + rows]))
        require_preferences(len(sets[-1].preferences[0]))
        offset += len(chosen)
    return sets

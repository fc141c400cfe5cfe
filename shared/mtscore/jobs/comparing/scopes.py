"""The scopes of a comparison, each of which is resampled by itself: the whole corpus (0), and its slices (from 1).

A slice's segments may lie in every batch. So that no shard has to read them all, the submitter goes through the job
once and deals each slice's statistics into artifacts of the comparison: a part for each span, in several pieces.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mtscore.analysis.design import Design, spans_of
from mtscore.analysis.measures import Statistics
from mtscore.metrics.arrays import Integers
from mtscore.store import artifacts
from mtscore.store.artifacts import Packed
from mtscore.store.labels import Labels
from mtscore.store.packing import pack, unpack
from mtscore.store.schema import Store

_PLACES = "places"
"""In a piece, where in the span each row belongs."""


def copies_for(scope: int) -> str:
    """The name of a scope's artifacts."""
    return f"copies {scope}"


class Scope(NamedTuple):
    number: int
    design: Design
    segments: Integers
    """In rising order, from 0."""
    units: Integers
    """Of each of those segments."""

    def spans(self, width: int) -> list[range]:
        return [span for stretch in self.design.stretches for span in spans_of(stretch, width)]

    def slices(self, labels: Labels) -> Iterator["Scope"]:
        """Their units are numbered in order of appearance, as they would be in a job of a slice's segments alone."""
        by_label = np.split(np.argsort(labels.codes, kind="stable"), np.cumsum(labels.sizes)[:-1])
        for number, segments in enumerate(by_label, 1):
            _, firsts, places = np.unique(self.units[segments], return_index=True, return_inverse=True)
            yield Scope(
                number, replace(self.design, units=len(firsts)), segments, np.argsort(np.argsort(firsts))[places]
            )

    def deal(self, segments: range, statistics: Statistics, width: int, piece: int) -> Iterator[Packed]:
        """This scope's share of the statistics of a run of segments, summed by unit."""
        own = slice(*np.searchsorted(self.segments, [segments.start, segments.stop]))
        order = np.argsort(self.units[own], kind="stable")
        units, starts = np.unique(self.units[own][order], return_index=True)
        sums = {name: values[self.segments[own][order] - segments.start] for name, values in statistics.items()}
        if len(units) < len(order):
            sums = {name: np.add.reduceat(values, starts) for name, values in sums.items()}
        for span in self.spans(width):
            if len(places := units[inside := slice(*np.searchsorted(units, [span.start, span.stop]))] - span.start):
                yield self.copy(span, places, {name: values[inside] for name, values in sums.items()}, piece)

    def copy(self, span: range, places: Integers, statistics: Statistics, piece: int = 0) -> Packed:
        packed = pack(None, {_PLACES: places, **statistics}, transient=True)
        return Packed(copies_for(self.number), span.start, packed, piece)


def read_copies(store: Store, job_id: int, scope: int, span: range) -> Statistics:
    """The sum of a span's pieces."""
    sums: Statistics = {}
    for packed in artifacts.fetch(store, job_id, copies_for(scope), span.start):
        statistics = unpack(packed)[1]
        places = statistics.pop(_PLACES)
        for name, values in statistics.items():
            if name not in sums:
                sums[name] = np.zeros((len(span), *values.shape[1:]))
            sums[name][places] += values
    return sums

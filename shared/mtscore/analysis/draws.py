"""The random weights of one block of units in one run of samples.

A tile depends only on the seed and its place, so any process can draw it, and every system and metric meets the same.
"""

import numpy as np

from mtscore.analysis.design import BLOCK, Design
from mtscore.jit import kernel
from mtscore.metrics.arrays import Floats, Integers, Narrow

_SPLITS, _PICKS, _SWAPS = range(3)


def _generator(design: Design, *place: int) -> np.random.Generator:
    return np.random.default_rng(np.random.SeedSequence(design.seed, spawn_key=place))


def _draws_in_block(design: Design, run: int, first: int) -> Integers:
    """How many of each sample's draws fall in the block, by halving the corpus until the block is left."""
    start, stop, draws = 0, design.units, np.full(design.runs[run], design.units)
    while stop - start > BLOCK:
        middle = start + BLOCK * ((stop - start + BLOCK - 1) // BLOCK // 2)
        before = _generator(design, _SPLITS, run, start, stop).binomial(draws, (middle - start) / (stop - start))
        start, stop, draws = (start, middle, before) if first < middle else (middle, stop, draws - before)
    return draws


@kernel
def _tally(picks: Narrow, draws: Integers, counts: Floats) -> None:
    done = 0
    for sample in range(len(draws)):
        for at in range(done, done + draws[sample]):
            counts[sample, picks[at]] += 1
        done += draws[sample]


def bootstrap_counts(design: Design, run: int, first: int) -> Floats:
    """How often each sample drew each unit of the block that starts at `first`, as (samples, units)."""
    size, draws = min(BLOCK, design.units - first), _draws_in_block(design, run, first)
    counts = np.zeros((len(draws), size))
    _tally(_generator(design, _PICKS, run, first).integers(size, size=draws.sum(), dtype=np.uint16), draws, counts)
    return counts


def swaps(design: Design, run: int, first: int) -> Floats:
    """1 where two systems trade their outputs and 0 where they do not, as (samples, units)."""
    bits = _generator(design, _SWAPS, run, first).integers(256, size=(design.runs[run], BLOCK // 8), dtype=np.uint8)
    return np.unpackbits(bits, axis=1, count=min(BLOCK, design.units - first)).astype(np.float64)

"""Counting reference n-grams over a whole corpus for NIST, in partitions that need not share a process.

`split_references` deals each reference position of a batch to the partition of its token, so an n-gram and its
prefixes stay together. `count_partition` counts one partition's parcels from all batches. `gather_counts` puts a
batch's answers back in the order of its positions.
"""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np

from mtscore.jit import kernel
from mtscore.metrics.arrays import Integers, Narrow, Symbols
from mtscore.metrics.batch import Batch, ReferenceCounts
from mtscore.metrics.options import Options, Tokenizer

ORDERS = 5
_END = 0  # stands for the tokens past the end of a line
_POSITIONS_PER_PARTITION = 3_000_000
_CHARACTERS_PER_WORD = 5


class Parcel(NamedTuple):
    """One batch's positions in one partition."""

    vocabulary: str
    """The tokens that `grams` numbers from 1, separated by spaces."""
    grams: Symbols
    """A row per position: the five tokens from there on."""


def partitions_for(reference_characters: int, options: Options) -> int:
    by_character = options.tokenize in (Tokenizer.CHARACTER, Tokenizer.CHINESE)
    return reference_characters // (1 if by_character else _CHARACTERS_PER_WORD) // _POSITIONS_PER_PARTITION + 1


@kernel
def _pack_grams(
    words: Symbols, line_ends: Integers, positions: Integers, numbers: Symbols, used: Integers, grams: Symbols
) -> int:
    """Write the grams at `positions`, numbering their tokens afresh. Lists those in `used`, and returns how many."""
    distinct = 0
    for row in range(len(positions)):
        at = positions[row]
        for order in range(min(ORDERS, line_ends[at] - at)):
            word = words[at + order]
            if numbers[word] == 0:
                used[distinct] = word
                distinct += 1
                numbers[word] = distinct
            grams[row, order] = numbers[word]
    for index in range(distinct):
        numbers[used[index]] = 0
    return distinct


def _positions_by_partition(routes: Narrow, partitions: int) -> list[Integers]:
    if partitions == 1:
        return [np.arange(len(routes))]
    return np.split(routes.argsort(kind="stable"), np.bincount(routes, minlength=partitions).cumsum()[:-1])


def split_references(
    references: Sequence[Sequence[str]], options: Options, partitions: int
) -> tuple[Narrow, list[Parcel]]:
    """The partition of each reference position, and a parcel for each partition."""
    batch = Batch(references, [], options)
    (words, bounds), size = batch.words, len(batch.tokens.starts)
    routes = np.zeros(size, np.min_scalar_type(partitions))
    if partitions > 1:
        distinct = np.flatnonzero(words[:size] == np.arange(size))
        spelled = batch.tokens.spell(distinct).encode(errors="surrogatepass").split()
        routes[distinct] = np.fromiter(map(zlib.crc32, spelled), np.int64, len(distinct)) % partitions
        routes = routes[words[:size]]
    line_ends = np.repeat(bounds[1:], batch.words.lengths)
    numbers, used, parcels = np.zeros(size, np.uint32), np.empty(size, np.int64), []
    for positions in _positions_by_partition(routes, partitions):
        grams = np.zeros((len(positions), ORDERS), np.uint32)  # all _END
        vocabulary = used[: _pack_grams(words, line_ends, positions, numbers, used, grams)]
        parcels.append(Parcel(batch.tokens.spell(vocabulary), grams))
    return routes, parcels


@kernel
def _replace_by_counts(grams: Symbols, order: Symbols, spare: Symbols, stack: Symbols, tallies: Symbols) -> None:
    """A most-significant-first radix sort of `order`, in which a bucket's size is its n-gram's count.

    A bucket of one is not split further: all its extensions occur once.
    """
    sizes, cursors, seen = tallies[0], tallies[1], tallies[2]
    stack[0, 0], stack[0, 1], stack[0, 2], depth = 0, len(grams), 0, 1
    while depth:
        depth -= 1
        first, last, column = stack[depth, 0], stack[depth, 1], stack[depth, 2]
        distinct = np.uint64(0)
        for at in range(first, last):
            spare[at] = order[at]
            token = grams[order[at], column]
            seen[distinct] = token
            distinct += np.uint64(sizes[token] == 0)
            sizes[token] += 1
        start = first
        for index in range(distinct):
            token = seen[index]
            cursors[token], end = start, np.uint32(start + sizes[token])
            stack[depth, 0], stack[depth, 1], stack[depth, 2] = start, end, column + 1
            depth += (sizes[token] > 1) & (token != _END) & (column + 1 < ORDERS)
            start = end
        for at in range(first, last):
            gram = grams[spare[at]]
            token = gram[column]
            order[cursors[token]] = spare[at]
            cursors[token] += 1
            finished = (sizes[token] == 1) | (token == _END)
            for later in range(ORDERS):
                gram[later] = 1 if finished & (later >= column) else gram[later]
            gram[column] = 1 if finished else sizes[token]
        for index in range(distinct):
            sizes[seen[index]] = 0


def count_partition(parcels: Iterable[Parcel], positions: int) -> list[Symbols]:
    """For each parcel, the corpus count of each of its n-grams. `positions` is the parcels' total length."""
    numbers: dict[str, int] = defaultdict(count(_END + 1).__next__)
    grams, ends = np.empty((positions, ORDERS), np.uint32), [0]
    for parcel in parcels:
        renumbered = np.array([_END, *map(numbers.__getitem__, parcel.vocabulary.split())], np.uint32)
        ends.append(ends[-1] + len(parcel.grams))
        renumbered.take(parcel.grams, out=grams[ends[-2] : ends[-1]], mode="clip")
    order = np.arange(positions, dtype=np.uint32)
    stack, tallies = np.empty((positions // 2 + 2, 3), np.uint32), np.zeros((3, len(numbers) + 2), np.uint32)
    _replace_by_counts(grams, order, np.empty_like(order), stack, tallies)
    return [grams[start:end] for start, end in pairwise(ends)]


def gather_counts(routes: Narrow, answers: Sequence[Symbols], tokens: int) -> ReferenceCounts:
    """Merge what each partition answered for one batch. `tokens` is the length of all the corpus's references."""
    if len(answers) == 1:  # Copied only if it is read-only, for which Numba would compile the kernel again.
        return ReferenceCounts(np.require(answers[0], np.uint32, ["C", "W", "A"]), tokens)
    counts = np.empty((len(routes), ORDERS), np.uint32)
    row = f"V{counts.itemsize * ORDERS}"  # NumPy scatters whole rows far faster as single items.
    for positions, answer in zip(_positions_by_partition(routes, len(answers)), answers, strict=True):
        counts.view(row)[positions, 0] = answer.view(row)[:, 0]
    return ReferenceCounts(counts, tokens)

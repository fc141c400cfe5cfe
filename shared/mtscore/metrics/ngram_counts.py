"""Counting reference n-grams over a whole corpus for NIST, in partitions that need not share a process.

`split_references` deals each reference position of a batch to the partition of its token, so an n-gram and its
prefixes stay together. `count_partition` counts one partition's parcels from all batches. `gather_counts` puts a
batch's answers back in the order of its positions.
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mtscore.jit import kernel
from mtscore.jit.bits import signed
from mtscore.metrics.arrays import Integers, Narrow, Symbols, read_only
from mtscore.metrics.batch import Batch, ReferenceCounts
from mtscore.metrics.options import Options, Tokenizer
from mtscore.metrics.text.tokens import HASH_FACTOR, Tokens, home_slot
from mtscore.metrics.text.vocabulary import Vocabulary

ORDERS = 5
_END = 0  # stands for the tokens past the end of a line
_POSITIONS_PER_PARTITION = 3_000_000
_CHARACTERS_PER_WORD = 5


class Parcel(NamedTuple):
    """One batch's positions in one partition."""

    spelling: Symbols
    """The tokens that `grams` numbers from 1, one after another, and padding."""
    bounds: Symbols
    """Where each of those starts, and where the last ends."""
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


@kernel
def _choose_partitions(tokens: Tokens, words: Symbols, partitions: int, routes: Narrow) -> None:
    """By the top of a token's hash, since each partition's own table goes by the bottom."""
    for at in range(len(routes)):
        if words[at] == at:
            start = signed(tokens.starts[at])
            digest = home_slot(tokens.points, start, signed(tokens.ends[at]) - start, HASH_FACTOR)
            routes[at] = digest * np.uint64(partitions) >> np.uint64(32)
        else:
            routes[at] = routes[words[at]]


def _positions_by_partition(routes: Narrow, partitions: int) -> list[Integers]:
    if partitions == 1:
        return [np.arange(len(routes))]
    return np.split(routes.argsort(kind="stable"), np.bincount(routes, minlength=partitions).cumsum()[:-1])


def split_references(batch: Batch, partitions: int) -> tuple[Narrow, list[Parcel]]:
    """For a batch of references alone: the partition of each position, and a parcel for each partition."""
    (words, bounds), size = batch.words, len(batch.tokens.starts)
    routes = np.empty(size, np.min_scalar_type(partitions))
    _choose_partitions(batch.tokens, words, partitions, routes)
    line_ends = np.repeat(bounds[1:], batch.words.lengths)
    numbers, used, parcels = np.zeros(size, np.uint32), np.empty(size, np.int64), []
    for positions in _positions_by_partition(routes, partitions):
        grams = np.zeros((len(positions), ORDERS), np.uint32)  # all _END
        spelled = batch.tokens.spell(used[: _pack_grams(words, line_ends, positions, numbers, used, grams)])
        parcels.append(Parcel(spelled.points, spelled.bounds.astype(np.uint32), grams))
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


@kernel
def _renumber(grams: Symbols, numbers: Symbols, renumbered: Symbols) -> None:
    for row in range(len(grams)):
        for order in range(ORDERS):
            token = grams[row, order]
            renumbered[row, order] = _END if token == _END else numbers[token - np.uint32(1)] + 1


def count_partition(parcels: Iterable[Parcel], positions: int) -> list[Symbols]:
    """For each parcel, the corpus count of each of its n-grams. `positions` is the parcels' total length."""
    vocabulary, grams, ends = Vocabulary(), np.empty((positions, ORDERS), np.uint32), [0]
    for parcel in parcels:
        tokens = Tokens(read_only(parcel.spelling), parcel.bounds[:-1], parcel.bounds[1:], np.empty(0, np.int64))
        ends.append(ends[-1] + len(parcel.grams))
        _renumber(parcel.grams, vocabulary.number(tokens, adding=True).symbols, grams[ends[-2] : ends[-1]])
    order = np.arange(positions, dtype=np.uint32)
    stack, tallies = np.empty((positions // 2 + 2, 3), np.uint32), np.zeros((3, len(vocabulary) + 2), np.uint32)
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

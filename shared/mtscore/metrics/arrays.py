"""The array types that kernels and metrics pass to each other."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Symbols = NDArray[np.uint32]
Integers = NDArray[np.int64]
Floats = NDArray[np.float64]
Masks = NDArray[np.uint64]
Flags = NDArray[np.uint8]
Narrow = NDArray[Any]
"""Integers of whichever small type saves memory."""


class Sequences(NamedTuple):
    """Lines as runs of symbols: line k is `symbols[bounds[k] : bounds[k + 1]]`.

    Within a segment, two symbols are equal exactly when the characters or tokens that they stand for are.
    """

    symbols: Symbols
    """Read-only, and followed by `MASK_WINDOW` symbols of padding."""
    bounds: Integers

    @property
    def lengths(self) -> Integers:
        return self.bounds[1:] - self.bounds[:-1]


def read_only(symbols: Symbols) -> Symbols:
    """Numba compiles a kernel anew for a writable array, so all symbols are read-only, as encoded text is."""
    symbols.flags.writeable = False
    return symbols

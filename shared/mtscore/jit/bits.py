"""Machine instructions that Numba does not expose, as portable LLVM operations for use in kernels."""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from mtscore.jit.compiler import inline

# Numba turns uint64 mixed with a plain integer into a signed or floating value, so masks use these.
NONE, ONE, ALL = np.uint64(0), np.uint64(1), ~np.uint64(0)
TOP_BIT = np.uint64(63)

signed: Callable[[Any], int] = np.int64  # type: ignore[assignment]
"""Widen to int64. In a kernel, `int` keeps an unsigned type."""

MASK_WINDOW = 64
"""How many symbols `equal_mask` reads. An array needs this much padding after its last symbol."""
TEXT_WINDOW = 16
"""How many symbols `window_sum` and `windows_differ` read."""

_I32, _I64 = ir.IntType(32), ir.IntType(64)
_ODD_FACTORS = [pow(0x2C1B3C6D, lane + 1, 1 << 31) for lane in range(TEXT_WINDOW)]

Typed = tuple[Any, Callable[..., Any]]
_intrinsic: Callable[[Callable[..., Typed]], Callable[..., Any]] = intrinsic


def window_at(context: Any, builder: Any, array_type: Any, array: Any, start: Any, window: Any) -> Any:
    """A pointer to a vector of an array's items."""
    fields = context.make_array(array_type)(context, builder, array)
    if context.enable_boundscheck:
        for index in (start, builder.add(start, _I64(window.count - 1))):
            cgutils.do_boundscheck(context, builder, index, fields.nitems)
    return builder.bitcast(builder.gep(fields.data, [start]), window.as_pointer())


def _load_window(context: Any, builder: Any, array_type: Any, array: Any, start: Any, lanes: int) -> Any:
    window = ir.VectorType(_I32, lanes)
    return builder.load(window_at(context, builder, array_type, array, start, window), align=4, typ=window)


def broadcast(builder: Any, value: Any, lanes: int) -> Any:
    empty, first = ir.VectorType(value.type, lanes)(None), ir.VectorType(_I32, lanes)(None)
    return builder.shuffle_vector(builder.insert_element(empty, value, _I32(0)), empty, first)


def _first_lanes(builder: Any, window: Any, count: Any) -> Any:
    lane_numbers = window.type(list(range(TEXT_WINDOW)))
    wanted = builder.icmp_signed("<", lane_numbers, broadcast(builder, count, TEXT_WINDOW))
    return builder.select(wanted, window, window.type([0] * TEXT_WINDOW))


@_intrinsic
def count_ones(_typing: Any, mask: Any) -> Typed:
    """The number of set bits in a uint64."""
    return types.int64(types.uint64), lambda _context, builder, _signature, args: builder.ctpop(args[0])


@_intrinsic
def lowest_position(_typing: Any, mask: Any) -> Typed:
    """The position of the lowest set bit of a uint64."""
    defined_for_zero = ir.IntType(1)(0)
    return types.int64(types.uint64), lambda _context, builder, _signature, args: builder.cttz(
        args[0], defined_for_zero
    )


@_intrinsic
def equal_mask(_typing: Any, symbols: Any, start: Any, symbol: Any) -> Typed:
    """A uint64 whose bit k says whether `symbols[start + k] == symbol`, for a uint32 array."""

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        window = _load_window(context, builder, symbols, args[0], args[1], MASK_WINDOW)
        return builder.bitcast(builder.icmp_unsigned("==", window, broadcast(builder, args[2], MASK_WINDOW)), _I64)

    return types.uint64(symbols, types.int64, types.uint32), generate


@_intrinsic
def window_sum(_typing: Any, symbols: Any, start: Any, count: Any) -> Typed:
    """A sum of the first `min(count, TEXT_WINDOW)` symbols from `start`, each weighted by its place, for hashing."""

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        window = _load_window(context, builder, symbols, args[0], args[1], TEXT_WINDOW)
        products = builder.mul(_first_lanes(builder, window, args[2]), window.type(_ODD_FACTORS))
        add_lanes = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(_I32, [window.type]), f"llvm.vector.reduce.add.v{TEXT_WINDOW}i32"
        )
        return builder.zext(builder.call(add_lanes, [products]), _I64)

    return types.uint64(symbols, types.int64, types.int32), generate


@_intrinsic
def windows_differ(_typing: Any, symbols: Any, start: Any, other: Any, count: Any) -> Typed:
    """Whether the first `min(count, TEXT_WINDOW)` symbols from `start` and from `other` differ anywhere."""

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        left, right = (_load_window(context, builder, symbols, args[0], at, TEXT_WINDOW) for at in args[1:3])
        difference = _first_lanes(builder, builder.xor(left, right), args[3])
        unequal = builder.icmp_unsigned("!=", difference, difference.type([0] * TEXT_WINDOW))
        lanes = ir.IntType(TEXT_WINDOW)
        return builder.icmp_unsigned("!=", builder.bitcast(unequal, lanes), lanes(0))

    return types.boolean(symbols, types.int64, types.int64, types.int32), generate


@inline
def low_bits(count: int) -> np.uint64:
    """A mask of the lowest `count` bits: empty up to 0, and full from 64."""
    return ALL if count >= 64 else (ONE << np.uint64(max(count, 0))) - ONE

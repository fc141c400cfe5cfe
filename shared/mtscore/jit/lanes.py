"""Several uint64 masks as one value in a kernel, so that each operator works on all of them in one instruction.

The operators are `~ & | ^ + - << >>`, and a plain integer on either side stands for itself in every lane. LLVM maps
the lanes to whichever vector registers the processor has.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from mtscore.jit.bits import Typed, broadcast, window_at

Lanes = Any

_I32, _I64 = ir.IntType(32), ir.IntType(64)
_INSTRUCTIONS = {
    operator.and_: "and_",
    operator.or_: "or_",
    operator.xor: "xor",
    operator.add: "add",
    operator.sub: "sub",
    operator.lshift: "shl",
    operator.rshift: "lshr",
}
_intrinsic: Callable[[Callable[..., Typed]], Callable[..., Lanes]] = intrinsic(prefer_literal=True)


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, count: int) -> None:
        super().__init__(name=f"lanes{count}")
        self.vector = ir.VectorType(_I64, count)


register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.vector))


def _define(operation: Callable[[Any, Any], Any], instruction: str) -> None:
    def result_of(left: Any, right: Any) -> Any:
        return next((kind for kind in (left, right) if isinstance(kind, _LanesType)), None)

    def generate(_context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = signature.return_type.vector
        operands = (each if each.type == vector else broadcast(builder, each, vector.count) for each in args)
        return getattr(builder, instruction)(*operands)

    type_callable(operation)(lambda _context: result_of)
    for kinds in ((_LanesType, _LanesType), (_LanesType, types.Integer), (types.Integer, _LanesType)):
        lower_builtin(operation, *kinds)(generate)


for _each in _INSTRUCTIONS.items():
    _define(*_each)
type_callable(operator.invert)(lambda _context: lambda kind: kind if isinstance(kind, _LanesType) else None)
lower_builtin(operator.invert, _LanesType)(lambda _context, builder, _signature, args: builder.not_(args[0]))


@_intrinsic
def load(_typing: Any, masks: Any, start: Any, count: Any) -> Typed:
    """`count` items of a uint64 array, from `start` in its flat order. `count` must be a constant."""
    kind = _LanesType(count.literal_value)

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.load(window_at(context, builder, masks, args[0], args[1], kind.vector), align=8, typ=kind.vector)

    return kind(masks, types.int64, count), generate


@_intrinsic
def store(_typing: Any, masks: Any, start: Any, lanes: Any) -> Typed:
    """The reverse of `load`."""

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        builder.store(args[2], window_at(context, builder, masks, args[0], args[1], lanes.vector), align=8)
        return context.get_dummy_value()

    return types.none(masks, types.int64, lanes), generate


@_intrinsic
def lane_numbers(_typing: Any, count: Any) -> Typed:
    """0, 1, 2 and so on. `count` must be a constant."""
    kind = _LanesType(count.literal_value)
    return kind(count), lambda *_: kind.vector(list(range(kind.vector.count)))


@_intrinsic
def where(_typing: Any, condition: Any, chosen: Any, otherwise: Any) -> Typed:
    """In each lane, `chosen` if `condition` is not zero there."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.select(builder.icmp_unsigned("!=", args[0], condition.vector(None)), *args[1:])

    return condition(condition, condition, condition), generate


@_intrinsic
def running_and(_typing: Any, lanes: Any) -> Typed:
    """Each lane, ANDed with all before it."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        value, count = args[0], lanes.vector.count
        for step in (1 << power for power in range((count - 1).bit_length())):
            earlier = ir.VectorType(_I32, count)([max(lane - step, 0) for lane in range(count)])
            value = builder.and_(value, builder.shuffle_vector(value, value, earlier))
        return value

    return lanes(lanes), generate

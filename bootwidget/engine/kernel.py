"""The Numba twin of the innermost loop of `tiles`: random bits in, sums or counts of rows out.

A row of features is added as one SIMD vector, so a correlation costs little more than a mean.
The generator's step is NumPy's SFC64, inlined so that the bits never pass through memory.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.extending import intrinsic, models, register_model

u = np.uint64
_HALF = u(0xFFFFFFFF)


class Vector(types.Type):
    """The Numba type of a SIMD vector of floats."""

    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(name=f"Vector({width})")


@register_model(Vector)
class VectorModel(models.PrimitiveModel):
    """Tells Numba how LLVM represents a `Vector`."""

    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, ir.VectorType(ir.DoubleType(), vector.width))


def _row_address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    vector, table = signature.args[:2]
    data = context.make_array(table)(context, builder, args[1]).data
    first = builder.gep(data, [builder.mul(args[2], args[2].type(vector.width))])
    return builder.bitcast(first, context.get_value_type(vector).as_pointer())


@intrinsic(prefer_literal=True)
def _zeros(_: Any, width: Any) -> Any:
    vector = Vector(width.literal_value)
    return vector(width), lambda context, *_: context.get_constant_null(vector)


@intrinsic
def _row(_: Any, like: Any, table: Any, row: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_row_address(context, builder, signature, args), align=8)

    return like(like, table, row), emit


@intrinsic
def _plus(_: Any, one: Any, other: Any) -> Any:
    return one(one, other), lambda context, builder, signature, args: builder.fadd(*args)


@intrinsic
def _seldom(_: Any, condition: Any) -> Any:
    """Has LLVM lay the branch out of the way."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bit = args[0].type
        hint = builder.module.declare_intrinsic(
            "llvm.expect", [bit], ir.FunctionType(bit, [bit] * 2)
        )
        return builder.call(hint, [args[0], bit(0)])

    return condition(condition), emit


@intrinsic
def _store_row(_: Any, vector: Any, table: Any, row: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[0], _row_address(context, builder, signature, args), align=8)
        return context.get_dummy_value()

    return types.none(vector, table, row), emit


@njit(inline="always")
def _step(state: Any) -> Any:
    a, b, c, counter = state
    word = a + b + counter
    rotated = (c << u(24)) | (c >> u(40))
    return word, (b ^ (b >> u(11)), c + (c << u(3)), rotated + word, counter + u(1))


@njit(inline="always")
def _pair(size: Any, half: Any) -> Any:
    """The two rows that 32 bits pick, and what is left of the bits."""
    first = half * size
    second = (first & _HALF) * size
    return first >> u(32), second >> u(32), np.uint32(second)


@njit(inline="always")
def _accepted(wanted: Any, low_is_unfair: Any, high_is_unfair: Any) -> Any:
    """How many rows count from each half of a word."""
    return 0 if low_is_unfair else min(wanted, 2), 0 if high_is_unfair else max(wanted - 2, 0)


@njit(inline="always")
def _add_word(zero: Any, rows: Any, size: Any, unfair: Any, word: Any, wanted: Any) -> Any:
    """The sum of its first `wanted` rows, and how many of those were rejected."""
    i, j, low_rest = _pair(size, word & _HALF)
    k, m, high_rest = _pair(size, word >> u(32))
    p, q = _row(zero, rows, i), _row(zero, rows, j)
    r, s = _row(zero, rows, k), _row(zero, rows, m)
    rejected = 0
    if wanted < 4 or min(low_rest, high_rest) < unfair:
        low, high = _accepted(wanted, low_rest < unfair, high_rest < unfair)
        rejected = wanted - low - high
        p, q = p if low > 0 else zero, q if low > 1 else zero
        r, s = r if high > 0 else zero, s if high > 1 else zero
    return _plus(_plus(p, q), _plus(r, s)), rejected


@njit(inline="always")
def _add_tile(
    zero: Any, rows: Any, size: Any, shares: Any, state: Any, sums: Any, owed: Any
) -> None:
    now, unfair = (state[0], state[1], state[2], state[3]), np.uint32(u(1 << 32) % (size * size))
    for replicate in range(len(shares)):
        total = _row(zero, sums, replicate)
        for _ in range(shares[replicate] >> 2):
            word, now = _step(now)
            drawn, rejected = _add_word(zero, rows, size, unfair, word, 4)
            total = _plus(total, drawn)
            if rejected:
                owed[replicate] += rejected
        if shares[replicate] & 3:
            word, now = _step(now)
            drawn, rejected = _add_word(zero, rows, size, unfair, word, shares[replicate] & 3)
            total = _plus(total, drawn)
            owed[replicate] += rejected
        _store_row(total, sums, replicate)
    state[0], state[1], state[2], state[3] = now


def _tally(shares: Any, state: Any, weights: Any, owed: Any) -> None:
    size = u(weights.shape[1])
    now, unfair = (state[0], state[1], state[2], state[3]), np.uint32(u(1 << 32) % (size * size))
    for replicate in range(len(shares)):
        for left in range(shares[replicate], 0, -4):
            word, now = _step(now)
            i, j, low_rest = _pair(size, word & _HALF)
            k, m, high_rest = _pair(size, word >> u(32))
            low, high = _accepted(min(left, 4), low_rest < unfair, high_rest < unfair)
            owed[replicate] += min(left, 4) - low - high
            weights[replicate, i] += low > 0
            weights[replicate, j] += low > 1
            weights[replicate, k] += high > 0
            weights[replicate, m] += high > 1
    state[0], state[1], state[2], state[3] = now


def compile_loop(width: int | None, tile: int) -> Callable[..., None]:
    """The loop that adds up tables of `width` columns or, for None, the one that counts rows."""
    if width is None:
        return _compiled("void(i8[::1], u8[::1], f8[:, ::1], i8[::1])", _tally)

    def gather(table: Any, shares: Any, state: Any, sums: Any, owed: Any) -> None:
        for t in range(len(shares)):
            rows = table[t * tile : (t + 1) * tile]
            if len(rows) == tile:  # with a constant size, the multiplications become shifts
                _add_tile(_zeros(width), rows, u(tile), shares[t], state, sums, owed)
            else:
                _add_tile(_zeros(width), rows, u(len(rows)), shares[t], state, sums, owed)

    return _compiled("void(f8[:, ::1], i8[:, ::1], u8[::1], f8[:, ::1], i8[::1])", gather)


def _compiled(signature: str, loop: Callable[..., None]) -> Callable[..., None]:
    """From Numba's disk cache when it is there."""
    compiled: Callable[..., None]
    try:
        compiled = njit(signature, nogil=True, cache=True)(loop)
    except (RuntimeError, OSError):  # no folder for the cache can be written
        compiled = njit(signature, nogil=True)(loop)
    return compiled

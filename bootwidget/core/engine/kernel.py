"""The Numba twin of the innermost loop of `tiles`: random bits in, sums of rows out.

A row of features is added as one SIMD vector, so a correlation costs little more than a mean.
The generator's step is NumPy's SFC64, inlined so that the bits never pass through memory.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.extending import intrinsic, models, register_model


class Vector(types.Type):
    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(name=f"Vector({width})")


@register_model(Vector)
class VectorModel(models.PrimitiveModel):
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
def _plus_row(_: Any, vector: Any, table: Any, row: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _row_address(context, builder, signature, args)
        return builder.fadd(args[0], builder.load(address, align=8))

    return vector(vector, table, row), emit


@intrinsic
def _store_row(_: Any, vector: Any, table: Any, row: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[0], _row_address(context, builder, signature, args), align=8)
        return context.get_dummy_value()

    return types.none(vector, table, row), emit


def compile_gather(width: int, tile: int) -> Callable[..., None]:
    """The loop for tables of `width` columns, from Numba's disk cache when it is there."""
    u = np.uint64

    def gather(table: Any, words: Any, state: Any, sums: Any, rejected: Any) -> None:
        a, b, c, counter = state[0], state[1], state[2], state[3]
        for t in range(words.shape[0]):
            rows = table[t * tile : (t + 1) * tile]
            size = u(len(rows))
            unfair = u(65536) % size
            for replicate in range(words.shape[1]):
                even, odd = _zeros(width), _zeros(width)
                for _ in range(words[t, replicate]):
                    word = a + b + counter
                    counter += u(1)
                    a, b, c = b ^ (b >> u(11)), c * u(9), ((c << u(24)) | (c >> u(40))) + word
                    if size == tile:
                        for lane in range(4):
                            row = ((word >> u(16 * lane)) & u(65535)) // u(65536 // tile)
                            even, odd = odd, _plus_row(even, rows, row)
                        continue
                    for lane in range(4):
                        scaled = ((word >> u(16 * lane)) & u(65535)) * size
                        if scaled & u(65535) < unfair:
                            rejected[replicate] += 1
                        else:
                            even = _plus_row(even, rows, scaled >> u(16))
                        even, odd = odd, even
                _store_row(_plus_row(even, sums, replicate), sums, replicate)
                _store_row(_plus_row(odd, sums, replicate), sums, replicate)
        state[0], state[1], state[2], state[3] = a, b, c, counter

    signature = "void(f8[:, ::1], i8[:, ::1], u8[::1], f8[:, ::1], i8[::1])"
    compiled: Callable[..., None] = njit(signature, nogil=True, cache=True)(gather)
    return compiled

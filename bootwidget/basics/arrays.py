"""Array types and small array helpers."""

from collections.abc import Iterator
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]

Columns: TypeAlias = list[Array]
"""What a statistic reads. Rows run along the last axis of each array."""

WORKSPACE = 1 << 18
"""Elements in a temporary array: few enough to stay in cache, many enough to hide Python."""
STREAMED = 1 << 16
"""The same for a pass over the data, which does little with each element."""


@cache
def keep_freed_memory() -> None:
    """glibc hands freed arrays back to the system, and faults them in again, until it has seen a
    larger one freed. Freeing one, never touched, more than halves the time of a small bootstrap."""
    np.empty(30_000_000, dtype=np.uint8)


def take(columns: Columns, rows: Ints) -> Columns:
    return [column.take(rows, axis=-1) for column in columns]


def at(values: Array, places: slice | Ints) -> Array:
    """`values[..., places]`. `take` is quicker, unless it must first copy all the values."""
    if isinstance(places, slice) or not values.flags.c_contiguous:
        return values[..., places]
    return values.take(places, axis=-1)


def stretches(total: int, step: int) -> Iterator[slice]:
    step = max(1, step)
    return (slice(start, min(start + step, total)) for start in range(0, total, step))


def row_stretches(table: Array) -> list[slice]:
    """As many rows at a time as fit the workspace."""
    return list(stretches(len(table), WORKSPACE // max(1, table.shape[1])))


def power_of_two(sizes: Floats) -> Floats:
    """One near each size, so that dividing by it is exact."""
    return np.asarray(np.ldexp(0.5, np.frexp(sizes)[1]))


def magnitude(values: Floats) -> Floats:
    """A power of two near the largest absolute value."""
    if values.size <= STREAMED:
        return power_of_two(np.abs(values).max(axis=-1, keepdims=True))
    least, most = values.min(axis=-1, keepdims=True), values.max(axis=-1, keepdims=True)
    return power_of_two(np.maximum(most, -least))


def centred(values: Floats) -> Floats:
    """Less their mean, and scaled so that their powers cannot overflow."""
    deviations: Floats = values - values.sum() / values.size
    deviations /= magnitude(deviations)
    return deviations


def typical(values: Floats) -> Floats:
    """A value from the middle of the data. Unlike the mean, an outlier cannot drag it away."""
    probe = values[..., :: max(1, values.shape[-1] // 500)].copy()
    probe.sort()
    middle = probe.shape[-1] // 2
    return probe[..., middle : middle + 1]


def first_of_each(codes: Ints) -> Ints:
    """The first row that has each code, for codes from 0 that leave none out."""
    firsts = np.empty(codes.max(initial=-1) + 1, dtype=np.intp)
    firsts[codes[::-1]] = np.arange(len(codes))[::-1]
    return firsts


def stable_order(codes: Ints) -> Ints:
    """As a stable `argsort` of codes from 0, but by a plain sort, which NumPy vectorizes."""
    bits = len(codes).bit_length()
    keys = codes.astype(np.int64) << bits
    keys |= np.arange(len(codes))
    keys.sort()
    return (keys & (1 << bits) - 1).astype(np.intp, copy=False)


def tally(picks: Ints, size: int) -> Floats:
    """How often each of `size` items appears in each row of `picks`."""
    rows = len(picks)
    flat = picks + np.arange(rows)[:, None] * size if rows > 1 else picks
    return np.bincount(flat.ravel(), minlength=rows * size).reshape(rows, size).astype(np.float64)


def spans(starts: Ints, lengths: Ints) -> Ints:
    """The ranges `start, ..., start + length - 1`, one after another."""
    ends = np.cumsum(lengths)
    return np.asarray(np.repeat(starts - ends + lengths, lengths) + np.arange(ends[-1]))

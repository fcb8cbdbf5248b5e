"""Uniform whole numbers from raw random bits, two from each 32 (Lemire 2019)."""

import numpy as np

from bootwidget.basics.arrays import Ints

_LARGEST_PAIRED = 4096
_WORTH_PAIRING = 20_000


def digits(rng: np.random.Generator, size: int, words: int) -> tuple[Ints, Ints]:
    """(2, pairs) rows from that many words, and which pairs must be rejected."""
    bits = rng.bit_generator.random_raw(words).view(np.uint32)
    rows = np.empty((2, len(bits)), dtype=np.int64)
    np.multiply(bits, size, out=rows[0], dtype=np.int64)
    np.multiply(bits * np.uint32(size), size, out=rows[1], dtype=np.int64)
    rows >>= 32
    rejected: Ints = np.empty(0, dtype=np.intp)
    if unfair := 2**32 % size**2:
        (rejected,) = (bits * np.uint32(size * size) < unfair).nonzero()
    return rows.astype(np.intp, copy=False), rejected


def uniform(rng: np.random.Generator, size: int, shape: tuple[int, int]) -> Ints:
    """As `rng.integers(size, size=shape)`, but from half the bits where they suffice."""
    if size > _LARGEST_PAIRED or shape[0] * shape[1] < _WORTH_PAIRING:
        return rng.integers(size, size=shape, dtype=np.intp)
    count = shape[0] * shape[1]
    rows, rejected = digits(rng, size, -(-count // 4))
    rows[:, rejected] = rng.integers(size, size=(2, len(rejected)))
    return rows.ravel()[:count].reshape(shape)

"""Exact resampling of sums from raw random bits, a cache-sized tile of rows at a time.

A multinomial shares each resample's draws among the tiles. Inside a tile of r rows, each 16 bits
b of a random word pick row (b * r) >> 16. When r is not a power of two, a few values of b would
favour some rows, and are rejected (Lemire 2019). Rejected draws, and those that do not fill a
word, are owed, and drawn from a second stream. So every row is exactly equally likely.
"""

import copy
from collections.abc import Callable, Iterator

import numpy as np

from bootwidget.core.arrays import Floats, Ints, stretches
from bootwidget.core.engine import compiled
from bootwidget.core.engine.compiled import TILE

_DRAWS_AT_ONCE = 1 << 17
_TABLE_VALUES_AT_ONCE = 1 << 19
_WIDEST_TAKEN = 2
"""NumPy adds wider rows sooner by counting them and multiplying."""


class TiledDraw:
    """`count` resamples of `draws` from `units`, which can be replayed in several forms."""

    def __init__(self, rng: np.random.Generator, units: int, draws: int, count: int) -> None:
        self._units = units
        self._count = count
        sizes = np.array([tile.stop - tile.start for tile in stretches(units, TILE)])
        shares = rng.multinomial(draws, sizes / units, count) if len(sizes) > 1 else draws
        self._shares = np.broadcast_to(shares, (count, len(sizes))).T
        self._rng = rng
        self._spare = rng.spawn(1)[0]

    def copy(self) -> "TiledDraw":
        """Reading a draw uses it up; a copy taken before gives the same resamples again."""
        return copy.deepcopy(self)

    def _chunks(self, tiles_at_once: int) -> Iterator[tuple[slice, Ints]]:
        """Runs of equal tiles: their units, and their shares as (tiles, resamples)."""
        full = self._units // TILE
        for tiles in stretches(full, tiles_at_once):
            yield slice(tiles.start * TILE, tiles.stop * TILE), self._shares[tiles]
        if self._units % TILE:
            yield slice(full * TILE, self._units), self._shares[full:]

    def sums(self, table_of: Callable[[slice], Floats], width: int) -> Floats:
        """(resamples, width): the sum of the table's rows over each resample."""
        sums = np.zeros((self._count, width))
        for units, shares in self._chunks(_TABLE_VALUES_AT_ONCE // (TILE * width)):
            table = table_of(units)
            if gather := compiled.gather_for(width):
                self._add_compiled(gather, table, shares, sums)
                continue
            for tile, resamples, picks in self._picks(len(table), shares):
                rows = table[tile]
                narrow = width <= _WIDEST_TAKEN
                sums[resamples] += picks.add_up(rows) if narrow else picks.weights() @ rows
        return sums

    def weights(self) -> Iterator[tuple[slice, slice, Floats]]:
        """Pieces of the weights: (resamples, units, how often each was drawn)."""
        for units, shares in self._chunks(1):
            for _, resamples, picks in self._picks(units.stop - units.start, shares):
                yield resamples, units, picks.weights()

    def _picks(self, rows: int, shares: Ints) -> Iterator[tuple[slice, slice, "_Picks"]]:
        for tile, counts in zip(stretches(rows, TILE), shares, strict=True):
            size = tile.stop - tile.start
            for resamples in stretches(self._count, _DRAWS_AT_ONCE // size):
                yield tile, resamples, _Picks(self._rng, self._spare, size, counts[resamples])

    def _add_compiled(
        self, gather: Callable[..., None], table: Floats, shares: Ints, sums: Floats
    ) -> None:
        state = self._rng.bit_generator.state
        rejected = np.zeros(self._count, dtype=np.int64)
        words = np.ascontiguousarray(shares >> 2, dtype=np.int64)
        gather(table, words, state["state"]["state"], sums, rejected)
        self._rng.bit_generator.state = state
        owed = (shares & 3) + rejected
        rows = self._spare.integers(min(TILE, len(table)), size=owed.sum())
        if len(owed) > 1:
            rows += np.repeat(np.arange(0, len(table), TILE), owed.sum(axis=1))
        sums += _add_runs(table.take(rows, axis=0), owed.ravel()).reshape(-1, *sums.shape).sum(0)


class _Picks:
    """The NumPy form: the rows that some resamples drew from one tile."""

    def __init__(
        self, rng: np.random.Generator, spare: np.random.Generator, size: int, counts: Ints
    ) -> None:
        self._size = size
        self._lengths = counts & ~3
        ends = np.cumsum(self._lengths)
        bits = rng.bit_generator.random_raw(int(ends[-1]) // 4).view(np.uint16)
        self._owed = counts & 3
        self._rejected: Ints = np.empty(0, dtype=np.intp)
        if size == TILE:
            self._rows = (bits // np.uint16(65536 // TILE)).astype(np.intp)
        else:
            self._rows = (np.multiply(bits, size, dtype=np.uint32) >> 16).astype(np.intp)
            self._rejected = np.flatnonzero(bits * np.uint16(size) < 65536 % size)
            whose = np.searchsorted(ends, self._rejected, side="right")
            self._owed = self._owed + np.bincount(whose, minlength=len(counts))
        self._repaid = spare.integers(size, size=self._owed.sum())

    def add_up(self, table: Floats) -> Floats:
        drawn = table.take(self._rows, axis=0)
        drawn[self._rejected] = 0
        repaid = table.take(self._repaid, axis=0)
        return _add_runs(drawn, self._lengths) + _add_runs(repaid, self._owed)

    def weights(self) -> Floats:
        cells = len(self._lengths) * self._size
        starts = np.arange(0, cells, self._size)
        flat = np.repeat(starts, self._lengths)
        flat += self._rows
        flat[self._rejected] = cells
        counts = np.bincount(flat, minlength=cells + 1)
        np.add.at(counts, np.repeat(starts, self._owed) + self._repaid, 1)
        return counts[:cells].reshape(-1, self._size).astype(np.float64)


def _add_runs(rows: Floats, lengths: Ints) -> Floats:
    """The sums of consecutive runs of rows, some of which may be empty."""
    # NumPy adds a pair of floats fastest as one complex number.
    packed = rows.view(np.complex128) if rows.shape[1] % 2 == 0 else rows
    starts = np.cumsum(lengths) - lengths
    if lengths.all():
        return np.add.reduceat(packed, starts).view(np.float64)
    sums = np.zeros((len(lengths), packed.shape[1]), dtype=packed.dtype)
    filled = np.flatnonzero(lengths)
    sums[filled] = np.add.reduceat(packed, starts[filled])
    return sums.view(np.float64)

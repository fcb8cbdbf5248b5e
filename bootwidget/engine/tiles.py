"""Exact resampling of sums from raw random bits, a cache-sized tile of rows at a time.

A multinomial shares each resample's draws among the tiles. Inside a tile of r rows, each 32 bits
pick a number below r * r by Lemire's (2019) multiplication, and its two digits in base r are two
rows. The few bit patterns that would favour some rows are rejected, and those draws are made
again from a second stream. So every row is exactly equally likely.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from bootwidget.basics.arrays import Floats, Ints, stretches, tally
from bootwidget.basics.lazy import lazy
from bootwidget.basics.uniform import digits
from bootwidget.data.layout import bootknife_picks
from bootwidget.engine import compiled
from bootwidget.engine.compiled import TILE

_DRAWS_AT_ONCE = 1 << 19
_TABLE_VALUES_AT_ONCE = 1 << 19
_WIDEST_TAKEN = 2
"""NumPy adds wider rows sooner by counting them and multiplying."""


class TiledDraw:
    """`count` resamples of `draws` from a stretch of units, to be read once: as sums or weights."""

    def __init__(
        self, rng: np.random.Generator, among: slice, draws: int | Ints, count: int
    ) -> None:
        self._first = among.start
        self._units = units = among.stop - among.start
        self._count = count
        self._rng = rng
        if units <= TILE:
            self._shares = np.full((1, count), draws, dtype=np.int64)
        else:
            sizes = np.diff(np.arange(0, units, TILE), append=units)
            self._shares = np.ascontiguousarray(rng.multinomial(draws, sizes / units, count).T)

    @lazy
    def _spare(self) -> np.random.Generator:
        return self._rng.spawn(1)[0]

    def _chunks(self, tiles_at_once: int) -> Iterator[tuple[slice, Ints]]:
        """Runs of tiles: their units, and their shares as (tiles, resamples)."""
        for tiles in stretches(len(self._shares), tiles_at_once):
            start, stop = tiles.start * TILE, min(tiles.stop * TILE, self._units)
            yield slice(self._first + start, self._first + stop), self._shares[tiles]

    def sums(self, table_of: Callable[[slice], Floats], width: int) -> Floats:
        """(resamples, width): the sum of the table's rows over each resample."""
        sums = np.zeros((self._count, width))
        gather = compiled.loop_for(width)
        for units, shares in self._chunks(_TABLE_VALUES_AT_ONCE // (TILE * width)):
            table = table_of(units)
            if gather:
                self._add_compiled(gather, table, shares, sums)
                continue
            for tile, resamples, counts in self._pieces(len(table), shares):
                rows = table[tile]
                if width <= _WIDEST_TAKEN:
                    sums[resamples] += self._picks(len(rows), counts).add_up(rows)
                else:
                    sums[resamples] += self._weights(len(rows), counts) @ rows
        return sums

    def weights(self) -> Iterator[tuple[slice, slice, Floats]]:
        """Pieces of the weights: (resamples, units, how often each was drawn)."""
        for units, shares in self._chunks(1):
            for tile, resamples, counts in self._pieces(units.stop - units.start, shares):
                yield resamples, units, self._weights(tile.stop, counts)

    def fill(self, weights: Floats) -> None:
        """Write the weights into its own units' columns of a (resamples, units) array."""
        for resamples, units, piece in self.weights():
            weights[resamples, units] = piece

    def _redrawn(self, count: int) -> Ints:
        """Rows of the last tile, the only one whose size can call for a rejection."""
        return self._spare.integers(self._units % TILE, size=count).astype(np.intp, copy=False)

    def _pieces(self, rows: int, shares: Ints) -> Iterator[tuple[slice, slice, Ints]]:
        """A tile's rows, some resamples, and their numbers of draws from it."""
        for tile, counts in zip(stretches(rows, TILE), shares, strict=True):
            for resamples in stretches(self._count, _DRAWS_AT_ONCE // (tile.stop - tile.start)):
                yield tile, resamples, counts[resamples]

    def _picks(self, size: int, counts: Ints) -> "_Picks":
        return _Picks(self._rng, self._redrawn, size, counts)

    def _weights(self, size: int, counts: Ints) -> Floats:
        if (count_rows := compiled.loop_for(None)) is None:
            return self._picks(size, counts).weights()
        weights = np.zeros((len(counts), size))
        owing, owed = self._run(partial(count_rows, counts), weights)
        if len(owing):
            np.add.at(weights, (owing.repeat(owed), self._redrawn(owed.sum())), 1)
        return weights

    def _add_compiled(
        self, gather: Callable[..., None], table: Floats, shares: Ints, sums: Floats
    ) -> None:
        owing, owed = self._run(partial(gather, table, shares), sums)
        if len(owing):
            last_tile = table[(len(shares) - 1) * TILE :]
            sums[owing] += _add_runs(last_tile.take(self._redrawn(owed.sum()), axis=0), owed)

    def _run(self, loop: Callable[..., None], outcome: Floats) -> tuple[Ints, Ints]:
        """Lends a compiled loop the generator. Returns who had draws rejected, and how many."""
        state, owed = self._rng.bit_generator.state, np.zeros(len(outcome), dtype=np.int64)
        loop(state["state"]["state"], outcome, owed)
        self._rng.bit_generator.state = state
        (owing,) = (owed > 0).nonzero()
        return owing, owed[owing].astype(np.intp, copy=False)


class BootknifeDraw:
    """As `TiledDraw`, for a small stratum of which each resample leaves one unit out."""

    def __init__(self, rng: np.random.Generator, among: slice, draws: int, count: int) -> None:
        self._among, size = among, among.stop - among.start
        self._weights = tally(bootknife_picks(rng, size, draws, (count, draws)), size)

    def sums(self, table_of: Callable[[slice], Floats], width: int) -> Floats:
        return self._weights @ table_of(self._among)

    def weights(self) -> Iterator[tuple[slice, slice, Floats]]:
        yield slice(0, len(self._weights)), self._among, self._weights


class _Picks:
    """The NumPy form: the rows that some resamples drew from one tile, as pairs.

    Each resample starts on a new word. The draws that it has no use for pick the row `size`,
    which stands for nothing.
    """

    def __init__(
        self, rng: np.random.Generator, redrawn: Callable[[int], Ints], size: int, counts: Ints
    ) -> None:
        self._size = size
        self._lengths = ((counts + 3) >> 2 << 1).astype(np.intp, copy=False)
        ends = self._lengths.cumsum()
        self._rows, rejected = digits(rng, size, int(ends[-1]) // 2)
        rows = self._rows
        surplus = -counts & 3
        for back, (digit, pair) in enumerate([(1, 1), (0, 1), (1, 2)]):
            rows[digit, ends[surplus > back] - pair] = size
        if len(rejected):
            pairs = rows.T[rejected]
            pairs[pairs < size] = redrawn(int(np.count_nonzero(pairs < size)))
            rows.T[rejected] = pairs

    def add_up(self, table: Floats) -> Floats:
        table = np.concatenate([table, np.zeros((1, table.shape[1]))])
        drawn = table.take(self._rows[0], axis=0)
        drawn += table.take(self._rows[1], axis=0)
        return _add_runs(drawn, self._lengths)

    def weights(self) -> Floats:
        cells = len(self._lengths) * (self._size + 1)
        self._rows += np.repeat(np.arange(0, cells, self._size + 1), self._lengths)
        counts = np.bincount(self._rows.ravel(), minlength=cells)
        return counts.reshape(len(self._lengths), -1)[:, :-1].astype(np.float64)


def _add_runs(rows: Floats, lengths: Ints) -> Floats:
    """The sums of consecutive runs of rows, some of which may be empty."""
    # NumPy adds a pair of floats fastest as one complex number.
    packed = rows.view(np.complex128) if rows.shape[1] % 2 == 0 else rows
    starts = lengths.cumsum() - lengths
    if lengths.all():
        return np.add.reduceat(packed, starts).view(np.float64)
    sums = np.zeros((len(lengths), packed.shape[1]), dtype=packed.dtype)
    filled = np.flatnonzero(lengths)
    sums[filled] = np.add.reduceat(packed, starts[filled])
    return sums.view(np.float64)

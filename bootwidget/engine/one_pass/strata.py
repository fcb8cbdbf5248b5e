"""Drawing one stratum's sums: some bands by their moments, and the other units for real."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from bootwidget.basics.arrays import STREAMED, WORKSPACE, Array, Floats, Ints, stretches
from bootwidget.basics.lazy import lazy
from bootwidget.basics.uniform import uniform
from bootwidget.cells.sums import as_table, padded
from bootwidget.engine.one_pass.bands import Band, Totals, middle, pieces, probe
from bootwidget.engine.tiles import BootknifeDraw, TiledDraw

_KEPT_VALUES = 4_000_000
_DRAWN_TO_REPAY = 3_000
"""A band is tabulated if this many resamples would draw as many units as it has."""


class Stratum:
    """Sums have the shape (features, resamples). With `squares`, one more row follows for each
    term: the sum of its squared influence, from which a resample's own SE comes."""

    def __init__(
        self,
        totals: Totals,
        units: slice,
        terms: Floats,
        bands: Sequence[tuple[Band, int]] = (),
        *,
        omits: bool = False,
    ) -> None:
        """`bands` come with their numbers of real draws. Without any, every unit is real."""
        self._totals, self._units, self._terms, self._omits = totals, units, terms, omits
        self.bands = [(band, draws) for band, draws in bands if draws < band.size]
        self._real = np.arange(0 if bands else units.start, 0 if bands else units.stop)
        real = [band for band, draws in bands if draws == band.size]
        if whole := [b.members.repeat(b.copies) for b in real if b.members is not None]:
            self._real = np.concatenate(whole)
        self.real_units = len(self._real)
        sizes = np.array([self.real_units, *(band.size for band, _ in self.bands)])
        self._shares = sizes / sizes.sum()
        self._tables: dict[tuple[int, bool], Floats] = {}
        self._band_tables: dict[tuple[int, bool], Floats] = {}

    def __getstate__(self) -> dict[str, object]:
        return {**self.__dict__, "_tables": {}, "_band_tables": {}}

    @lazy
    def centre(self) -> Floats:
        return middle(probe(self._totals, self._units))

    def _width(self, squares: bool) -> int:
        return int(self._terms.shape[1]) + squares * len(self._terms)

    def _columns(self, units: Ints, squares: bool) -> Floats:
        features = self._totals(units)
        if not squares:
            return features
        return np.vstack([features, np.square(self._terms @ (features - self.centre))])

    def _table(self, squares: bool, piece: slice) -> Floats:
        if (table := self._tables.get((piece.start, squares))) is None:
            table = as_table(self._columns(self._real[piece], squares))
            if self.real_units * table.shape[1] <= _KEPT_VALUES:
                self._tables[piece.start, squares] = table
        return table

    @lazy
    def _with_squares(self) -> list[tuple[Floats, Floats]]:
        """Each band's mean and root, with the squares as far as they follow the features."""
        found = []
        for band, _ in self.bands:
            squares = np.square(self._terms @ (band.mean - self.centre[:, 0]))
            loadings: Array = np.zeros((len(band.root), len(squares)))
            if band.members is not None:
                cross = np.zeros((len(band.mean), len(squares)))
                for units in pieces(band.members, len(band.mean)):
                    features, own = np.split(self._columns(units, True), [len(band.mean)])
                    cross += (features - band.mean[:, None]) @ own.T / len(band.members)
                loadings = np.linalg.lstsq(band.root.T, cross, rcond=1e-10)[0]
                squares = squares + band.variance[: len(squares)]
            found.append((np.concatenate([band.mean, squares]), np.hstack([band.root, loadings])))
        return found

    def draw(
        self, rng: np.random.Generator, draws: int | Ints, count: int, squares: bool
    ) -> tuple[Floats, Floats, Ints]:
        """The sums over real units and over bands, and the number of draws from the bands."""
        width = self._width(squares)
        counts = np.broadcast_to(draws, (1, count))
        if self.bands:
            counts = rng.multinomial(counts[0], self._shares).T
        real, banded = np.zeros((2, width, count))
        if self.real_units:
            among = slice(0, self.real_units)
            drawn = (
                BootknifeDraw(rng, among, int(counts[0, 0]), count)
                if self._omits
                else TiledDraw(rng, among, counts[0], count)
            )
            real = drawn.sums(partial(self._table, squares), padded(width)).T[:width]
        for number, ((band, few), k) in enumerate(zip(self.bands, counts[1:], strict=True)):
            mean, root = self._with_squares[number] if squares else (band.mean, band.root)
            banded += mean[:, None] * k
            if band.members is not None:
                stretch = np.cbrt(band.size / few)
                spread = stretch * (self._few(rng, number, count, squares) - few * mean)
                rest = np.sqrt(band.size - stretch**2 * few) * root
                spread += rng.standard_normal((count, len(root))) @ rest
                banded += spread.T * np.sqrt(k / band.size)
        return real, banded, counts[1:].sum(axis=0)

    def _few(self, rng: np.random.Generator, number: int, count: int, squares: bool) -> Floats:
        """(resamples, width): the sums of a few real draws from a band."""
        (band, draws), table = self.bands[number], self._band_table(number, squares)
        assert band.members is not None
        total = np.zeros((count, self._width(squares)))
        for piece in stretches(draws, WORKSPACE // 2 // (count * self._terms.shape[1])):
            picks = uniform(rng, len(band.members), (piece.stop - piece.start, count))
            if table is None:
                columns = self._columns(band.members.take(picks.ravel()), squares)
                total += columns.reshape(-1, *picks.shape).sum(axis=1).T
            else:
                for each in picks:
                    total += table.take(each, axis=0)
        return total

    def _band_table(self, number: int, squares: bool) -> Floats | None:
        """(members, width), if they are drawn often enough to repay that."""
        band, draws = self.bands[number]
        if band.members is None or len(band.members) > _DRAWN_TO_REPAY * draws:
            return None
        if (number, squares) not in self._band_tables:
            table = np.empty((len(band.members), self._width(squares)))
            for piece in stretches(len(table), max(256, STREAMED // table.shape[1])):
                table[piece] = self._columns(band.members[piece], squares).T
            self._band_tables[number, squares] = table
        return self._band_tables[number, squares]

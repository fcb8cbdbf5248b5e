"""A function of sums, seen unit by unit: its table of features, values and standard errors."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np

from bootwidget.basics.arrays import STREAMED, Floats, Ints, at, stretches
from bootwidget.basics.lazy import lazy
from bootwidget.data.layout import Layout
from bootwidget.statistics.models import SumsModel

WIDEST_VECTOR = 32
"""Tables up to this wide are padded to a width that the compiled kernel adds as one vector."""
_KEPT_TABLE_BYTES = 130_000_000
_MOST_MULTIPLIED = 8
"""Up to this many features, their products are tabulated to give each resample's SE."""
_EXACT_JACKKNIFE = 5_000
_ROUNDING = 1e-13


def padded(width: int) -> int:
    return width if width > WIDEST_VECTOR else 1 << (width - 1).bit_length()


def as_table(columns: Floats) -> Floats:
    """(units, padded width). It starts on a cache line, so that no row straddles two."""
    rows, width = columns.shape[1], padded(len(columns))
    memory = np.zeros(rows * width + 8)
    start = -memory.ctypes.data % 64 // 8
    table = memory[start : start + rows * width].reshape(rows, width)
    table[:, : len(columns)] = columns.T
    return table


class UnitSums:
    """A cluster's features are its rows' totals and, last, its size."""

    def __init__(self, model: SumsModel, layout: Layout) -> None:
        self.model = model
        self.layout = layout
        self._clustered = layout.clusters is not None
        self.features = model.shape[0] + self._clustered
        self._samples = model.shape[1]
        self.multiplies = self.features <= _MOST_MULTIPLIED
        self._tables: dict[tuple[int, int, bool], Floats] = {}

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_tables": {}}

    @lazy
    def _pairs(self) -> list[tuple[int, int]]:
        return [(i, j) for i in range(self.features) for j in range(i + 1)]

    def width(self, products: bool = False) -> int:
        return (self.features + (len(self._pairs) if products else 0)) * self._samples

    @lazy
    def _cluster_totals(self) -> Floats:
        assert self.layout.clusters is not None
        totals = np.zeros((self.features, self._samples, self.layout.units))
        copies = self.layout.copies
        totals[-1] = self.layout.clusters if copies is None else self.layout.to_units(copies)
        unit_of_row = self.layout.unit_of_row
        for rows in self.model.stretches():
            features = self.model.features(rows)
            features = features if copies is None else features * copies[rows]
            for feature, sample in np.ndindex(features.shape[:2]):
                np.add.at(totals[feature, sample], unit_of_row[rows], features[feature, sample])
        return totals

    def totals(self, units: slice | Ints) -> Floats:
        """(features, samples, units)"""
        return at(self._cluster_totals, units) if self._clustered else self.model.features(units)

    def features_of(self, units: slice | Ints) -> Floats:
        """(features, units), of the only sample."""
        return self.totals(units)[:, 0]

    @lazy
    def directions(self) -> Floats:
        """(terms, features): along which each value moves, or zeros where it is undefined."""
        gradient, _ = self.gradient(self.whole, int(self.layout.sizes.sum()))
        return np.nan_to_num(gradient[..., 0].T, posinf=0)

    def table(self, units: slice, products: bool = False) -> Floats:
        """(units, padded width): each unit's features and, if asked, their products."""
        key = (units.start, units.stop, products)
        if key in self._tables:
            return self._tables[key]
        columns = self.totals(units)
        if products:
            columns = np.concatenate([columns, [columns[i] * columns[j] for i, j in self._pairs]])
        table = as_table(columns.reshape(self.width(products), -1))
        if self.layout.units * table.strides[0] <= _KEPT_TABLE_BYTES:
            self._tables[key] = table
        return table

    def unpack(self, table_sums: Floats, products: bool = False) -> Floats:
        """From sums of table rows, (resamples, padded width), to (features, samples, resamples)."""
        sums = np.ascontiguousarray(table_sums.T[: self.width(products)])
        return sums.reshape(-1, self._samples, len(table_sums))

    def stretches(self) -> list[slice]:
        return list(stretches(self.layout.units, max(256, STREAMED // self.width())))

    def weigh(self, weights: Floats) -> Floats:
        parts = [weights[:, units] @ self.table(units) for units in self.stretches()]
        return self.unpack(np.asarray(sum(parts)))

    def _split(self, sums: Floats, draws: Floats | int) -> tuple[Floats, Floats]:
        if self._clustered:
            return sums[: self.features - 1], sums[self.features - 1, 0]
        return sums[: self.features], np.atleast_1d(draws).astype(np.float64)

    def value(self, sums: Floats, draws: Floats | int) -> Floats:
        return self.model.from_sums(*self._split(sums, draws))

    def gradient(self, sums: Floats, draws: Floats | int) -> tuple[Floats, Floats]:
        """The gradient divided by its size, so that squares stay in range, and that size."""
        sums, count = self._split(sums, draws)
        gradient = self.model.gradient(sums, count)
        if self._clustered:
            gradient = np.concatenate([gradient, [self.model.count_slope(gradient, sums, count)]])
        size = np.maximum(np.abs(gradient).max(axis=0), 1e-300)
        return gradient / size, size

    def se_from_products(self, sums: Floats, by_stratum: list[Floats]) -> Floats:
        """The delta-method SE of each resample, from the sums of a table with products."""
        gradient, size = self.gradient(sums, self.layout.draws)
        squares = cross = np.zeros(1)
        for (i, j), product in zip(self._pairs, sums[self.features :], strict=True):
            if i == j:
                squares = squares + gradient[i] * gradient[j] * product
            else:
                cross = cross + gradient[i] * gradient[j] * product
        between = sum(
            (gradient * part[: self.features]).sum(axis=0) ** 2 / draws
            for part, draws in zip(by_stratum, self.layout.stratum_draws, strict=True)
        )
        return size * _root(squares + 2 * cross - between, squares)

    def influence(self, gradient: Floats, totals: Floats) -> Floats:
        """(terms, resamples, units): how far one more of each unit would move each value."""
        return gradient.transpose(1, 2, 0) @ totals.transpose(1, 0, 2)

    def _influence_sums(
        self, gradient: Floats, features: Floats, weights: Floats, *, by_stratum: bool
    ) -> tuple[Floats, Floats]:
        """The weighted sums of the influences' squares, and of the influences in each stratum."""
        add_up = self.layout.to_strata if by_stratum else partial(np.sum, axis=-1, keepdims=True)
        if self._samples > 1 or gradient.shape[1] <= self.features:
            influence = self.influence(gradient, features)
            weighted = influence * weights
            return np.vecdot(weighted, influence), add_up(weighted)
        # With more values than features, as in a prediction, it is quicker to sum the features.
        weighted, slopes = (features * weights).transpose(1, 0, 2), gradient.T
        squares = np.vecdot(slopes @ (weighted @ features[:, 0].T), slopes)
        return squares.T, (slopes @ add_up(weighted)).transpose(1, 0, 2)

    def se_from_weights(
        self, sums: Floats, draws: Floats | int, pieces: Iterable[tuple[slice, slice, Floats]]
    ) -> Floats:
        """The same SE from the weights themselves, in pieces of (resamples, units, weights).

        A piece either holds all the units or lies within one stratum.
        """
        gradient, size = self.gradient(sums, draws)
        squares = np.zeros(size.shape)
        totals = np.zeros((*size.shape, len(self.layout.strata)))
        counts = np.zeros(totals.shape[1:])
        seen, features = None, np.empty(0)
        for resamples, units, weights in pieces:
            if units != seen:
                seen, features = units, self.totals(units)
            whole = weights.shape[1] == self.layout.units
            own_squares, own_totals = self._influence_sums(
                gradient[..., resamples], features, weights, by_stratum=whole
            )
            squares[:, resamples] += own_squares
            if whole:
                totals[:, resamples] += own_totals
                counts[resamples] += self.layout.to_strata(weights)
            else:
                stratum = np.searchsorted(self.layout.stratum_starts, units.start, "right") - 1
                totals[:, resamples, stratum] += own_totals[..., 0]
                counts[resamples, stratum] += weights.sum(axis=-1)
        variance = squares - (totals * totals / counts).sum(axis=-1)
        return size * _root(variance, squares + _ROUNDING * self._typical_square)

    @lazy
    def _typical_square(self) -> float:
        """Against this, influences that are only rounding error count as zero."""
        first = self.totals(self.stretches()[0])
        return float((first * first).sum(axis=0).mean()) * self.layout.units

    @lazy
    def whole(self) -> Floats:
        if self._clustered:
            return np.asarray(self._cluster_totals.sum(axis=-1, keepdims=True))
        return (
            self.model.total if self.layout.copies is None else self.weigh(self.layout.copies[None])
        )

    @lazy
    def se(self) -> Floats:
        """The SE of the estimate itself, by the formula that the resamples use."""
        parts = [slice(0, self.layout.units)] if self.layout.stratified else self.stretches()
        pieces = ((slice(None), u, np.ones((1, u.stop - u.start))) for u in parts)
        return self.se_from_weights(self.whole, self.layout.units, pieces)[:, 0]

    def leave_one_out(self) -> Floats:
        """(terms, units). With many units a costly model is linearized, which is then as good."""
        count = int(self.layout.sizes.sum())
        values = np.empty((len(self.model.estimate), self.layout.units))
        if self.model.cheap or count <= _EXACT_JACKKNIFE:
            for units in self.stretches():
                values[:, units] = self.value(self.whole - self.totals(units), count - 1)
            return values
        gradient, size = self.gradient(self.whole, count)
        estimate = self.value(self.whole, count)
        for units in self.stretches():
            shift = size * self.influence(gradient, self.totals(units))[:, 0]
            values[:, units] = estimate - shift
        return values


def _root(variance: Floats, before_cancelling: Floats) -> Floats:
    return np.sqrt(np.where(variance <= _ROUNDING * before_cancelling, 0, variance))

"""The ordinary bootstrap, and the quickest way to draw it for each statistic and design."""

import copy
from collections.abc import Iterator
from dataclasses import replace
from functools import partial, reduce

import numpy as np
import pandas as pd

from bootwidget.basics.arrays import Floats, Ints, Mask, take, typical
from bootwidget.basics.lazy import lazy
from bootwidget.cells.cell import Cell, Replicates
from bootwidget.cells.joint import JointCell, joint_cell
from bootwidget.cells.sums import WIDEST_VECTOR, UnitSums, padded
from bootwidget.engine import compiled
from bootwidget.engine.one_pass.sums import FEWEST_UNITS
from bootwidget.engine.schemes.banded import ExactSampler
from bootwidget.engine.schemes.base import SCHEMES, Sampler, Scheme, batch_size
from bootwidget.engine.schemes.counted import CountedRows
from bootwidget.engine.schemes.together import joint_sampler
from bootwidget.engine.tiles import BootknifeDraw, TiledDraw
from bootwidget.statistics.order import OrderModel, Quantiles

_ROWS_PER_BINOMIAL = 64
"""Drawing one value's count costs about as much as drawing this many rows."""
_PROBED_ROWS = 4096
_MOST_UNUSUAL = 0.1
_FEW_STRATA = 50
"""Up to this many, or while they are large, each stratum is tiled on its own."""


class PickedUnits(Sampler):
    """The plain path, which serves every statistic and design."""

    def __init__(self, cell: Cell) -> None:
        super().__init__(cell)
        self._order = cell.model.order if cell.layout.plain else None
        self._arranged = (
            cell if self._order is None else cell.with_columns(take(cell.columns, self._order))
        )
        if cell.sums:
            self.gives_se = True
            self.cost = cell.layout.units
            self.se_cost = _influence_cost(cell.sums)
            self.batch = batch_size(self.cost * np.sqrt(len(cell.model.estimate)))

    def draw(self, rng: np.random.Generator, count: int, with_se: bool) -> Replicates:
        return self._arranged.at_units(self.cell.layout.pick(rng, count), with_se)

    def picks(self, rng: np.random.Generator, count: int, which: int) -> Ints:
        units: Ints = self.cell.layout.pick(rng, count)[which]
        return units if self._order is None else self._order[units]


class PickedQuantile(PickedUnits):
    """Of many clusters or strata, where it pays to pick only the units near the quantile."""

    def __init__(self, cell: Cell, *, exact: bool) -> None:
        super().__init__(cell)
        self._exact = exact

    @lazy
    def _watching(self) -> Sampler | None:
        alone = replace(self.cell, urn=None, places=None)
        return joint_sampler(joint_cell(alone.layout, [alone]), exact=self._exact)

    def settled(self) -> Sampler:
        return self._watching or self


def _influence_cost(sums: UnitSums) -> float:
    return sums.layout.units * len(sums.model.estimate) * (2 + sums.features / 16)


class TiledSums(ExactSampler):
    """Resamples a function of sums by adding up features, one tile of units at a time."""

    gives_se = True
    workspace = 16_000_000

    def __init__(self, cell: Cell, sums: UnitSums, *, exact: bool) -> None:
        super().__init__(cell, exact=exact)
        self._sums = sums
        units = cell.layout.units
        self.cost = units
        self.se_cost = 0 if sums.multiplies else _influence_cost(sums)
        # Enough resamples share each tile to pay for fetching it from memory.
        per_stratum = units / min(16, len(cell.layout.strata))
        self.batch = max(
            batch_size(per_stratum + 2 * sums.features**1.5, 1 << 22),
            50 if units < 3e6 else 10,
        )

    def _strata(self, rng: np.random.Generator, count: int) -> Iterator[TiledDraw | BootknifeDraw]:
        layout = self.cell.layout
        strata = zip(layout.stratum_stretches(), layout.stratum_draws, layout.omitting, strict=True)
        for units, draws, omits in strata:
            yield (BootknifeDraw if omits else TiledDraw)(rng, units, int(draws), count)

    def _weights(
        self, rng: np.random.Generator, count: int
    ) -> Iterator[tuple[slice, slice, Floats]]:
        for stratum in self._strata(rng, count):
            yield from stratum.weights()

    def draw(self, rng: np.random.Generator, count: int, with_se: bool) -> Replicates:
        sums, draws = self._sums, self.cell.layout.draws
        products = with_se and sums.multiplies
        again = copy.deepcopy(rng) if with_se and not products else None
        table, width = partial(sums.table, products=products), padded(sums.width(products))
        parts = [sums.unpack(s.sums(table, width), products) for s in self._strata(rng, count)]
        total = reduce(np.add, parts)
        values = sums.value(total, draws)
        if again:
            return Replicates(
                values, sums.se_from_weights(total, draws, self._weights(again, count))
            )
        return Replicates(values, sums.se_from_products(total, parts) if with_se else None)

    def picks(self, rng: np.random.Generator, count: int, which: int) -> Ints:
        weights = np.zeros(self.cell.layout.units, dtype=np.intp)
        for resamples, units, piece in self._weights(rng, count):
            if resamples.start <= which < resamples.stop:
                weights[units] = piece[which - resamples.start]
        return _shuffled(rng, which, np.repeat(np.arange(len(weights)), weights))

    def expect(self, count: int, with_se: bool, wait: bool) -> None:
        width = padded(self._sums.width(with_se and self._sums.multiplies))
        if width <= WIDEST_VECTOR:
            compiled.expect(count * self.cell.layout.draws, width, wait=wait)


class DistinctRows(ExactSampler):
    """When few rows differ, one multinomial over them stands for all the draws."""

    workspace = 2_000_000

    def __init__(self, cell: Cell, kinds: Ints, *, exact: bool) -> None:
        super().__init__(cell, exact=exact)
        self._kinds = kinds
        counts = np.bincount(kinds)
        # The first rows usually hold every kind.
        early = kinds[:256] if len(np.unique(kinds[:256])) == len(counts) else kinds
        example = np.empty(len(counts), dtype=np.intp)
        example[early] = np.arange(len(early))
        self._distinct = cell.with_columns(take(cell.columns, example))
        self._shares = counts / cell.rows
        self.gives_se = cell.sums is not None
        self.cost = len(counts) * _ROWS_PER_BINOMIAL
        self.batch = batch_size(self.cost, 1 << 20)

    def _counts(self, rng: np.random.Generator, count: int) -> Floats:
        return rng.multinomial(self.cell.layout.draws, self._shares, count).astype(np.float64)

    def draw(self, rng: np.random.Generator, count: int, with_se: bool) -> Replicates:
        return self._distinct.at_weights(self._counts(rng, count), with_se)

    def picks(self, rng: np.random.Generator, count: int, which: int) -> Ints:
        drawn = np.repeat(
            np.arange(len(self._shares)), self._counts(rng, count)[which].astype(np.intp)
        )
        counts = np.bincount(self._kinds)
        within = _own_stream(rng, which).integers(counts[drawn])
        rows = np.argsort(self._kinds, kind="stable")[(np.cumsum(counts) - counts)[drawn] + within]
        return _shuffled(rng, which, rows)


class SparseRows(DistinctRows):
    """When most rows are the same, one binomial stands for those, and only the others are drawn."""

    def __init__(self, cell: Cell, unusual: Mask, *, exact: bool) -> None:
        super().__init__(cell, np.where(unusual, np.cumsum(unusual), 0), exact=exact)
        self.cost = _ROWS_PER_BINOMIAL + 4 * len(self._shares)
        self.batch = batch_size(self.cost, 1 << 20)

    def _counts(self, rng: np.random.Generator, count: int) -> Floats:
        draws, others = self.cell.layout.draws, len(self._shares) - 1
        counts = np.empty((count, 1 + others))
        counts[:, 0] = usual = rng.binomial(draws, self._shares[0], count)
        for resamples, rows, piece in TiledDraw(
            rng, slice(1, 1 + others), draws - usual, count
        ).weights():
            counts[resamples, rows] = piece
        return counts


def _unusual_rows(cell: Cell) -> Mask | None:
    """Those that differ from the usual row, if they are few."""
    if cell.model.needs_rows or any(column.ndim > 1 for column in cell.columns):
        return None
    if cell.sums and cell.rows >= FEWEST_UNITS:  # one pass does the same
        return None
    unusual: Mask = np.logical_or.reduce([x != typical(x) for x in cell.columns])
    return unusual if 0 < unusual.mean() <= _MOST_UNUSUAL else None


def _kinds_of_row(cell: Cell) -> Ints | None:
    """A number for each distinct row, if there are few enough for that to pay."""
    most = max(2, cell.rows // _ROWS_PER_BINOMIAL)
    if cell.model.needs_rows or any(column.ndim > 1 for column in cell.columns):
        return None
    columns = cell.model.equivalents()
    for column in columns:
        probe = np.sort(column[:: max(1, cell.rows // _PROBED_ROWS)])
        changes = probe[1:] != probe[:-1]
        # A value that the probe has only once stands for others that it has missed.
        unseen = int(np.count_nonzero(changes[1:] & changes[:-1])) * (cell.rows // len(probe) - 1)
        if np.count_nonzero(changes) >= min(most - unseen, _PROBED_ROWS // 4):
            return None
    first = columns[0]
    binary = cell.statistic.family == "proportion"
    kinds = (first != first[0]).astype(np.intp) if binary else pd.factorize(first)[0]
    for column in columns[1:]:
        codes, values = pd.factorize(column)
        kinds = pd.factorize(kinds * np.int64(len(values)) + codes)[0]
    return kinds if kinds.max() < most else None


class OrderStatistics(Sampler):
    """A resample is `sorted[floor(n * U)]` for uniform U, so only some of the U need be drawn.

    The order statistics of uniforms are running sums of gamma variables over their total.
    """

    def __init__(self, cell: Cell, model: OrderModel) -> None:
        super().__init__(cell)
        self._model = model
        self._draws = cell.layout.draws
        self._ranks = model.ranks(self._draws)
        self._spacings = np.diff([-1, *self._ranks, self._draws])
        self._span = model.span(self._draws)
        self.cost = 16 * len(self._spacings) + self._span
        self.batch = batch_size(self.cost)

    def _places(self, rng: np.random.Generator, count: int) -> tuple[Floats, Floats]:
        """Positions in the sorted rows: at the ranks, and between the first two."""
        running = np.cumsum(
            [rng.standard_gamma(spacing, count) for spacing in self._spacings], axis=0
        )
        at_ranks = running[:-1] * (self.cell.rows / running[-1])
        between = rng.random((count, self._span))
        between *= (at_ranks[-1] - at_ranks[0])[:, None]
        between += at_ranks[0][:, None]
        return at_ranks, between

    def draw(self, rng: np.random.Generator, count: int, with_se: bool) -> Replicates:
        at_ranks, between = (
            self._model.sorted.take(places.astype(np.intp), mode="clip")
            for places in self._places(rng, count)
        )
        values = dict(zip(self._ranks, at_ranks, strict=True))
        return Replicates(self._model.from_order(values, between, self._draws))

    def picks(self, rng: np.random.Generator, count: int, which: int) -> Ints:
        at_ranks, between = self._places(rng, count)
        edges = [0, *at_ranks[:, which], self.cell.rows]
        own = _own_stream(rng, which)
        rest = [
            own.uniform(edges[i], edges[i + 1], spacing - 1)
            for i, spacing in enumerate(self._spacings)
        ]
        if self._span:
            rest[1] = between[which]
        places = np.concatenate([edges[1:-1], *rest]).astype(np.intp)
        return _shuffled(rng, which, self._model.ranking.take(places, mode="clip"))


def _own_stream(rng: np.random.Generator, which: int) -> np.random.Generator:
    """For the details of one resample that its replicate does not depend on."""
    return np.random.default_rng([int(rng.integers(2**63)), which])


def _shuffled(rng: np.random.Generator, which: int, units: Ints) -> Ints:
    return _own_stream(rng, which).permutation(units)


def _fastest(cell: Cell, *, exact: bool) -> Sampler:
    model = cell.model
    if cell.layout.counted:
        return CountedRows(cell)
    if cell.layout.plain:
        needs_every_draw = not isinstance(model, OrderModel) or model.span(cell.layout.draws)
        if needs_every_draw and (kinds := _kinds_of_row(cell)) is not None:
            return DistinctRows(cell, kinds, exact=exact)
        if isinstance(model, OrderModel):
            return OrderStatistics(cell, model)
        if (unusual := _unusual_rows(cell)) is not None:
            return SparseRows(cell, unusual, exact=exact)
    if isinstance(cell, JointCell) and (together := joint_sampler(cell, exact=exact)):
        return together
    if cell.sums and len(cell.layout.strata) <= max(_FEW_STRATA, cell.layout.units / 100):
        return TiledSums(cell, cell.sums, exact=exact)
    if type(model) is Quantiles and cell.layout.units >= FEWEST_UNITS:
        return PickedQuantile(cell, exact=exact)
    return PickedUnits(cell)


IID = Scheme(
    name="iid",
    label="independent draws",
    sampler=partial(_fastest, exact=False),
    allows=frozenset(
        {"cluster", "strata", "weights", "fraction", "shared clusters", "crossed clusters"}
    ),
    draws_units=True,
)
SCHEMES.add(IID, 1)
SCHEMES.add(replace(IID, name="plain", sampler=partial(_fastest, exact=True)), 20)

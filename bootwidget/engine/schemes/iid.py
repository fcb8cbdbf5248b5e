"""The ordinary bootstrap, and the quickest way to draw it for each statistic and design."""

import copy
from collections.abc import Iterator
from dataclasses import replace
from functools import partial, reduce

import numpy as np

from bootwidget.basics.arrays import Floats, Ints, take
from bootwidget.basics.lazy import lazy
from bootwidget.cells.cell import Cell, Replicates
from bootwidget.cells.joint import JointCell, joint_cell
from bootwidget.cells.sums import UnitSums, padded
from bootwidget.engine import compiled
from bootwidget.engine.one_pass.sums import FEWEST_UNITS
from bootwidget.engine.schemes.banded import ExactSampler
from bootwidget.engine.schemes.banded_scores import banded_scores
from bootwidget.engine.schemes.base import (
    SCHEMES,
    Sampler,
    Scheme,
    batch_size,
    shuffled,
)
from bootwidget.engine.schemes.counted import CountedRows
from bootwidget.engine.schemes.distinct import SparseRows, distinct_rows, unusual_rows
from bootwidget.engine.schemes.order import OrderStatistics
from bootwidget.engine.schemes.thresholds import thresholds_sampler
from bootwidget.engine.schemes.together import joint_sampler
from bootwidget.engine.schemes.windows import has_windows
from bootwidget.engine.tiles import BootknifeDraw, TiledDraw
from bootwidget.statistics.order import OrderModel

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
    """With many clusters, strata, weights or pairs, it pays to pick only the nearby units."""

    @lazy
    def _watching(self) -> Sampler | None:
        alone = replace(self.cell, urn=None, places=None)
        return joint_sampler(joint_cell(alone.layout, [alone]), exact=False)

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
            batch_size(per_stratum + 2 * sums.features**1.5, 1 << 23),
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
        return shuffled(rng, which, np.repeat(np.arange(len(weights)), weights))

    def expect(self, count: int, with_se: bool, wait: bool) -> None:
        width = self._sums.width(with_se and self._sums.multiplies)
        compiled.expect(count * self.cell.layout.draws, width, wait=wait)
        if with_se and not self._sums.multiplies:
            compiled.expect(count * self.cell.layout.draws, None, wait=wait)


def _fastest(cell: Cell, *, exact: bool) -> Sampler:
    model = cell.model
    if cell.layout.counted:
        return CountedRows(cell, exact=exact)
    if not exact and (banded := banded_scores(cell)):
        return banded
    if cell.layout.plain:
        needs_every_draw = not isinstance(model, OrderModel) or model.span(cell.layout.draws)
        if needs_every_draw and (distinct := distinct_rows(cell, exact=exact)):
            return distinct
        if isinstance(model, OrderModel):
            return OrderStatistics(cell, model)
        if (unusual := unusual_rows(cell)) is not None:
            return SparseRows(cell, unusual, exact=exact)
    if not exact and (thresholds := thresholds_sampler(cell)):
        return thresholds
    if isinstance(cell, JointCell) and (together := joint_sampler(cell, exact=exact)):
        return together
    if cell.sums and len(cell.layout.strata) <= max(_FEW_STRATA, cell.layout.units / 100):
        return TiledSums(cell, cell.sums, exact=exact)
    if has_windows(model) and cell.layout.units >= FEWEST_UNITS and not exact:
        return PickedQuantile(cell)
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

"""Drawing from rows that each stand for many, at the cost of the distinct ones."""

from dataclasses import replace

import numpy as np

from bootwidget.basics.arrays import Floats, take
from bootwidget.basics.lazy import lazy
from bootwidget.cells.cell import Cell, Replicates
from bootwidget.data.layout import Layout
from bootwidget.engine.schemes.banded import ExactSampler
from bootwidget.engine.schemes.base import Sampler, batch_size
from bootwidget.engine.schemes.order import OrderStatistics
from bootwidget.statistics.order import OrderModel

_ROWS_PER_BINOMIAL = 16
_MANY_ROWS = 256
"""In a stratum. With fewer, nothing is quicker than a multinomial."""


class CountedRows(ExactSampler):
    """One multinomial in each stratum stands for all its draws. With many distinct rows it gives
    way to order statistics or to bands."""

    def __init__(self, cell: Cell, *, exact: bool) -> None:
        layout = cell.layout
        small = bool(layout.omitting.any()) or layout.units < _MANY_ROWS * len(layout.strata)
        super().__init__(cell, exact=exact or small)
        assert layout.copies is not None
        self._copies = layout.copies
        self.gives_se = cell.sums is not None
        self.cost = cell.rows * (_ROWS_PER_BINOMIAL + cell.model.effort)
        self.batch = batch_size(self.cost, 1 << 21)

    @lazy
    def _by_rank(self) -> Sampler | None:
        cell, model = self.cell, self.cell.model
        if self._exact or cell.layout.stratified or not isinstance(model, OrderModel):
            return None
        return None if model.span(cell.layout.draws) else OrderStatistics(cell, model)

    def settled(self) -> Sampler:
        return self._by_rank or super().settled()

    def _counts(self, rng: np.random.Generator, count: int, layout: Layout) -> Floats:
        counts = np.empty((count, layout.units))
        strata = layout.stratum_stretches(), layout.sizes, layout.stratum_draws, layout.omitting
        for rows, size, draws, small in zip(*strata, strict=True):
            # Rao and Wu's one draw fewer gives a small stratum all of its variance.
            fewer = int(small and draws > 1)
            counts[:, rows] = rng.multinomial(draws - fewer, self._copies[rows] / size, count)
            if fewer:
                counts[:, rows] *= draws / (draws - 1)
        return counts

    def draw(self, rng: np.random.Generator, count: int, with_se: bool) -> Replicates:
        return self.cell.at_weights(self._counts(rng, count, self.cell.layout), with_se)

    def estimate_se(self) -> Floats:
        se = self.cell.at_weights(self._copies[None], with_se=True).se
        assert se is not None
        return se[:, 0]

    def resampled_cell(self, rng: np.random.Generator) -> Cell:
        cell = self.cell
        counts = self._counts(rng, 1, replace(cell.layout, fraction=1.0))[0]
        rows = np.flatnonzero(counts)
        strata = cell.layout.to_strata(1.0 * (counts > 0)).astype(np.intp)
        layout = replace(cell.layout, strata=strata, copies=counts[rows])
        return Cell(cell.statistic, take(cell.columns, rows), layout, label=cell.label)

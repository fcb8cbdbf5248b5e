"""Drawing from rows that each stand for many, at the cost of the distinct ones."""

from dataclasses import replace

import numpy as np

from bootwidget.basics.arrays import Floats, take
from bootwidget.cells.cell import Cell, Replicates
from bootwidget.data.layout import SMALL_STRATUM
from bootwidget.engine.schemes.base import Sampler, batch_size

_ROWS_PER_BINOMIAL = 16


class CountedRows(Sampler):
    """One multinomial in each stratum stands for all its draws."""

    def __init__(self, cell: Cell) -> None:
        super().__init__(cell)
        assert cell.layout.copies is not None
        self._copies = cell.layout.copies
        self.gives_se = cell.sums is not None
        self.cost = cell.rows * (_ROWS_PER_BINOMIAL + cell.model.effort)
        self.batch = batch_size(self.cost, 1 << 21)

    def _counts(self, rng: np.random.Generator, count: int, fraction: float) -> Floats:
        layout = self.cell.layout
        counts = np.empty((count, layout.units))
        for rows, size in zip(layout.stratum_stretches(), layout.sizes.tolist(), strict=True):
            copies, draws = self._copies[rows], max(1, round(fraction * size))
            # Rao and Wu's one draw fewer gives a small stratum all of its variance.
            fewer = layout.bootknife and draws > 1 and size < SMALL_STRATUM
            counts[:, rows] = rng.multinomial(draws - fewer, copies / size, count)
            counts[:, rows] *= draws / (draws - fewer)
        return counts

    def draw(self, rng: np.random.Generator, count: int, with_se: bool) -> Replicates:
        return self.cell.at_weights(self._counts(rng, count, self.cell.layout.fraction), with_se)

    def estimate_se(self) -> Floats:
        se = self.cell.at_weights(self._copies[None], with_se=True).se
        assert se is not None
        return se[:, 0]

    def resampled_cell(self, rng: np.random.Generator) -> Cell:
        cell, counts = self.cell, self._counts(rng, 1, 1.0)[0]
        rows = np.flatnonzero(counts)
        strata = cell.layout.to_strata(1.0 * (counts > 0)).astype(np.intp)
        layout = replace(cell.layout, strata=strata, copies=counts[rows])
        return Cell(cell.statistic, take(cell.columns, rows), layout, label=cell.label)

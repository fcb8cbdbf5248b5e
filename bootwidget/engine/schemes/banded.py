"""The ordinary bootstrap of a function of sums, in one pass over many units."""

import numpy as np

from bootwidget.basics.lazy import lazy
from bootwidget.cells.cell import Cell, Replicates
from bootwidget.cells.sums import UnitSums
from bootwidget.engine.one_pass.sums import FEWEST_UNITS, OnePass
from bootwidget.engine.schemes.base import Sampler, batch_size

_LEAST_COST = 1_000
"""A few distinct rows are drawn sooner than the bands are found."""
_RESAMPLES_TO_REPAY = 30_000
"""The bands' covariances take long to find if there are hundreds of features."""


class BandedSums(Sampler):
    """Most units are never picked, so it cannot say which made a replicate."""

    gives_se = True
    workspace = 16_000_000

    def __init__(self, cell: Cell, sums: UnitSums) -> None:
        super().__init__(cell)
        self._sums = sums
        self.one_pass = OnePass(sums.features_of, cell.layout, sums.directions, exact=False)
        self.approximates, self.cost = self.one_pass.approximates, self.one_pass.cost
        per_stratum = self.cost / len(cell.layout.strata)
        self.batch = max(50, batch_size(per_stratum + 30 * sums.features**1.5, 1 << 23))

    def draw(self, rng: np.random.Generator, count: int, with_se: bool) -> Replicates:
        sums, layout = self._sums, self.cell.layout
        draws = layout.stratum_draws.tolist()
        totals, scatter = self.one_pass.draw(rng, draws, count, squares=with_se)
        values = sums.value(totals[:, None], layout.draws)
        if not with_se:
            return Replicates(values)
        # The scatter is along the estimate's gradient. A resample's own is a little different.
        gradient, size = sums.gradient(totals[:, None], layout.draws)
        root = self.one_pass.root
        own = np.square(np.tensordot(root, gradient, 1)).sum(axis=0)
        usual = np.square(root @ sums.directions.T).sum(axis=0)[:, None]
        ratio = np.divide(own, usual, out=np.zeros_like(own), where=usual > 0)
        return Replicates(values, size * np.sqrt(np.maximum(scatter, 0) * ratio))

    def expect(self, count: int, with_se: bool, wait: bool) -> None:
        self.one_pass.expect(count, with_se, wait)


class ExactSampler(Sampler):
    """Gives way to `BandedSums` where that is accurate and quicker, unless told to be `exact`."""

    def __init__(self, cell: Cell, *, exact: bool) -> None:
        super().__init__(cell)
        self._exact = exact

    @lazy
    def _banded(self) -> BandedSums | None:
        cell, sums = self.cell, self.cell.sums
        small = cell.layout.sizes.sum() < FEWEST_UNITS or self.cost < _LEAST_COST
        if self._exact or small or sums is None or sums.model.shape[1] > 1:
            return None
        drawing = _RESAMPLES_TO_REPAY * self.cost * (1 + sums.features / 16)
        if cell.layout.units * sums.features**2 > drawing:
            return None
        with np.errstate(all="ignore"):
            banded = BandedSums(cell, sums)
        return banded if banded.cost < self.cost else None

    def settled(self) -> Sampler:
        return self._banded or self

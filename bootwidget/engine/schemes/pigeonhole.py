"""Owen's (2007) pigeonhole bootstrap, for crossed clusters such as firms and years."""

import numpy as np

from bootwidget.basics.arrays import Floats, Ints, tally
from bootwidget.basics.uniform import uniform
from bootwidget.cells.cell import Cell, Replicates
from bootwidget.engine.schemes.base import Sampler, Scheme, batch_size


class Pigeonhole(Sampler):
    """Each factor's clusters are drawn on their own. A unit's count is the product of theirs."""

    def __init__(self, cell: Cell) -> None:
        super().__init__(cell)
        if cell.sums:
            self.cost = cell.layout.units
            self.batch = batch_size(self.cost)

    def _counts(self, rng: np.random.Generator, count: int) -> Floats:
        return self.cell.layout.crossed_weights(
            lambda size: tally(uniform(rng, size, (count, size)), size)
        )

    def draw(self, rng: np.random.Generator, count: int, with_se: bool) -> Replicates:
        return Replicates(self.cell.at_counts(self._counts(rng, count)))

    def picks(self, rng: np.random.Generator, count: int, which: int) -> Ints:
        counts = self._counts(rng, count)[which].astype(np.intp)
        return np.repeat(np.arange(len(counts)), counts)


PIGEONHOLE = Scheme(name="iid", label="pigeonhole draws", sampler=Pigeonhole)
"""What `scheme="iid"` means for crossed clusters."""

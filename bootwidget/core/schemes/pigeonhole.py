"""Owen's (2007) pigeonhole bootstrap, for crossed clusters such as firms and years."""

import numpy as np

from bootwidget.core.arrays import Floats, Ints, tally
from bootwidget.core.engine.cell import Block, Cell
from bootwidget.core.engine.tiles import uniform
from bootwidget.core.schemes.base import Sampler, Scheme, block_size


class Pigeonhole(Sampler):
    """Each factor's clusters are drawn on their own. A unit's count is the product of theirs."""

    def __init__(self, cell: Cell) -> None:
        super().__init__(cell)
        if cell.sums:
            self.cost = cell.layout.units
            self.block = block_size(self.cost)

    def _counts(self, rng: np.random.Generator, count: int) -> Floats:
        return self.cell.layout.crossed_weights(
            lambda size: tally(uniform(rng, size, (count, size)), size)
        )

    def draw(self, rng: np.random.Generator, count: int, errors: bool) -> Block:
        counts = self._counts(rng, count)
        if not self.cell.model.opaque:
            return self.cell.at_weights(counts)
        values = np.full((len(self.cell.model.estimate), count), np.nan)
        for which in np.flatnonzero(counts.any(axis=1)):
            values[:, [which]] = self.cell.at_units(_repeated(counts[which])[None]).values
        return Block(values)

    def picks(self, rng: np.random.Generator, count: int, which: int) -> Ints:
        return _repeated(self._counts(rng, count)[which])


def _repeated(counts: Floats) -> Ints:
    return np.repeat(np.arange(len(counts)), counts.astype(np.intp))


PIGEONHOLE = Scheme(name="iid", label="pigeonhole draws", sampler=Pigeonhole)
"""What `scheme="iid"` means for crossed clusters."""

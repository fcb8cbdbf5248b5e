"""The ordinary bootstrap of a few order statistics, without drawing the rest."""

import numpy as np

from bootwidget.basics.arrays import Floats, Ints
from bootwidget.cells.cell import Cell, Replicates
from bootwidget.engine.schemes.base import (
    Sampler,
    batch_size,
    own_stream,
    shuffled,
)
from bootwidget.statistics.order import OrderModel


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
        copies = cell.layout.copies
        self._ends = None if copies is None else copies[model.ranking].cumsum()
        """Where each counted row's copies end, in order of their values."""

    def _places(self, rng: np.random.Generator, count: int) -> tuple[Floats, Floats]:
        """Positions in the sorted rows: at the ranks, and between the first two."""
        running = np.cumsum(
            [rng.standard_gamma(spacing, count) for spacing in self._spacings], axis=0
        )
        at_ranks = running[:-1] * (self.cell.size / running[-1])
        between = rng.random((count, self._span))
        between *= (at_ranks[-1] - at_ranks[0])[:, None]
        between += at_ranks[0][:, None]
        return at_ranks, between

    def _sorted_rows(self, places: Floats) -> Ints:
        if self._ends is None:
            return places.astype(np.intp)
        return self._ends.searchsorted(places, "right")

    def draw(self, rng: np.random.Generator, count: int, with_se: bool) -> Replicates:
        at_ranks, between = (
            self._model.sorted.take(self._sorted_rows(places), mode="clip")
            for places in self._places(rng, count)
        )
        values = dict(zip(self._ranks, at_ranks, strict=True))
        return Replicates(self._model.from_order(values, between, self._draws))

    def picks(self, rng: np.random.Generator, count: int, which: int) -> Ints | None:
        if self._ends is not None:
            return None
        at_ranks, between = self._places(rng, count)
        edges = [0, *at_ranks[:, which], self.cell.rows]
        own = own_stream(rng, which)
        rest = [
            own.uniform(edges[i], edges[i + 1], spacing - 1)
            for i, spacing in enumerate(self._spacings)
        ]
        if self._span:
            rest[1] = between[which]
        places = np.concatenate([edges[1:-1], *rest]).astype(np.intp)
        return shuffled(rng, which, self._model.ranking.take(places, mode="clip"))

"""The ordinary bootstrap of rows that are mostly alike, at the cost of those that differ."""

import numpy as np
import pandas as pd

from bootwidget.basics.arrays import Array, Floats, Ints, Mask, take, typical
from bootwidget.basics.binomial import Binomial
from bootwidget.basics.lazy import lazy
from bootwidget.cells.cell import Cell, Replicates
from bootwidget.cells.sums import as_table
from bootwidget.engine import compiled
from bootwidget.engine.one_pass.sums import FEWEST_UNITS
from bootwidget.engine.schemes.banded import ExactSampler
from bootwidget.engine.schemes.base import batch_size, own_stream, shuffled
from bootwidget.engine.tiles import TiledDraw

_ROWS_PER_BINOMIAL = 64
"""Drawing one value's count costs about as much as adding up this many rows."""
_WEIGHTS_PER_BINOMIAL = 8
"""Or as counting how often this many rows were drawn."""
_PROBED_ROWS = 4096
_MOST_UNUSUAL = 0.1


class DistinctRows(ExactSampler):
    """When few rows differ, one multinomial over them stands for all the draws."""

    workspace = 2_000_000

    def __init__(self, cell: Cell, kinds: Array, *, exact: bool) -> None:
        super().__init__(cell, exact=exact)
        self._kinds = kinds
        self._sizes, self._examples = self._census()
        self.gives_se = cell.sums is not None
        self.cost = len(self._sizes) * _ROWS_PER_BINOMIAL
        self.batch = batch_size(self.cost, 1 << 20)

    def _census(self) -> tuple[Ints, Ints]:
        """For each kind, the number of its rows and one of them."""
        sizes, early = np.bincount(self._kinds), self._kinds[:256]
        # The first rows usually hold every kind.
        early = early if np.count_nonzero(np.bincount(early)) == len(sizes) else self._kinds
        examples = np.empty(len(sizes), dtype=np.intp)
        examples[early] = np.arange(len(early))
        return sizes, examples

    @lazy
    def _distinct(self) -> Cell:
        return self.cell.with_columns(take(self.cell.columns, self._examples))

    def _counts(self, rng: np.random.Generator, count: int) -> Floats:
        shares = self._sizes / self.cell.rows
        return rng.multinomial(self.cell.layout.draws, shares, count).astype(np.float64)

    def _at(self, counts: Floats, with_se: bool) -> Replicates:
        if with_se or (sums := self.cell.sums) is None:
            return self._distinct.at_weights(counts, with_se)
        totals = sums.totals(self._examples) @ counts.T
        return Replicates(sums.value(totals, self.cell.layout.draws))

    def draw(self, rng: np.random.Generator, count: int, with_se: bool) -> Replicates:
        return self._at(self._counts(rng, count), with_se)

    def picks(self, rng: np.random.Generator, count: int, which: int) -> Ints:
        sizes = self._sizes
        drawn = np.repeat(np.arange(len(sizes)), self._counts(rng, count)[which].astype(np.intp))
        within = own_stream(rng, which).integers(sizes[drawn])
        rows = np.argsort(self._kinds, kind="stable")[(np.cumsum(sizes) - sizes)[drawn] + within]
        return shuffled(rng, which, rows)


class TwoKinds(DistinctRows):
    """A resample is then one count, so the statistic is computed once for each that can occur."""

    def __init__(self, cell: Cell, kinds: Array, *, exact: bool) -> None:
        super().__init__(cell, kinds, exact=exact)
        self._law = Binomial(cell.layout.draws, int(self._sizes[1]) / cell.rows)
        self._outcomes = np.array([cell.layout.draws - self._law.counts, self._law.counts], float).T
        self.cost, self.batch = 8, 10_000

    def _census(self) -> tuple[Ints, Ints]:
        second = np.count_nonzero(self._kinds)
        return np.array([self.cell.rows - second, second]), np.array([0, self._kinds.argmax()])

    def _counts(self, rng: np.random.Generator, count: int) -> Floats:
        return self._outcomes[self._law.places(rng, count)]

    def draw(self, rng: np.random.Generator, count: int, with_se: bool) -> Replicates:
        every, places = self._at(self._outcomes, with_se), self._law.places(rng, count)
        se = None if every.se is None else every.se.take(places, axis=1)
        return Replicates(every.values.take(places, axis=1), se)


class SparseRows(DistinctRows):
    """When most rows are the same, one binomial stands for those, and only the others are drawn."""

    def __init__(self, cell: Cell, unusual: Mask, *, exact: bool) -> None:
        super().__init__(cell, np.where(unusual, np.cumsum(unusual), 0), exact=exact)
        self._others = len(self._sizes) - 1
        self._law = Binomial(cell.layout.draws, self._others / cell.rows)
        self.cost = len(self._sizes) * (1 if cell.sums else 4) + _WEIGHTS_PER_BINOMIAL
        self.batch = batch_size(self.cost, 1 << 20)

    def _unusual(self, rng: np.random.Generator, count: int) -> tuple[Ints, TiledDraw]:
        """The draws of the usual row, and those of the others."""
        draws = self._law.counts.take(self._law.places(rng, count))
        others = TiledDraw(rng, slice(1, 1 + self._others), draws, count)
        return self.cell.layout.draws - draws, others

    def _counts(self, rng: np.random.Generator, count: int) -> Floats:
        counts = np.empty((count, 1 + self._others))
        counts[:, 0], others = self._unusual(rng, count)
        others.fill(counts)
        return counts

    def draw(self, rng: np.random.Generator, count: int, with_se: bool) -> Replicates:
        if with_se or (sums := self.cell.sums) is None:
            return super().draw(rng, count, with_se)
        usual, others = self._unusual(rng, count)
        table = as_table(sums.features_of(self._examples))
        totals = others.sums(table.__getitem__, table.shape[1]) + usual[:, None] * table[0]
        return Replicates(sums.value(sums.unpack(totals), self.cell.layout.draws))

    def expect(self, count: int, with_se: bool, wait: bool) -> None:
        features = self.cell.sums.width() if self.cell.sums and not with_se else None
        compiled.expect(count * self._others, features, wait=wait)


def distinct_rows(cell: Cell, *, exact: bool) -> DistinctRows | None:
    """None unless there are few enough for that to pay."""
    if (kinds := _kinds_of_row(cell)) is None:
        return None
    return (TwoKinds if kinds.max() == 1 else DistinctRows)(cell, kinds, exact=exact)


def unusual_rows(cell: Cell) -> Mask | None:
    """Those that differ from the usual row, if they are few."""
    if cell.model.needs_rows or any(column.ndim > 1 for column in cell.columns):
        return None
    if cell.sums and cell.rows >= FEWEST_UNITS:  # one pass does the same
        return None
    unusual: Mask = np.logical_or.reduce([x != typical(x) for x in cell.columns])
    return unusual if 0 < unusual.mean() <= _MOST_UNUSUAL else None


def _estimated_kinds(column: Array) -> float:
    """From some of the rows. The values that they have once or twice tell of those they miss."""
    probe = np.sort(column[:: max(1, len(column) // _PROBED_ROWS)])
    (changes,) = (probe[1:] != probe[:-1]).nonzero()
    if len(probe) == len(column):
        return len(changes) + 1
    _, once, twice = np.bincount(np.diff(changes), minlength=3)[:3].tolist()
    unseen = once and once**2 / (2 * twice + once * len(probe) / (len(column) - len(probe)))
    return float(len(changes) + 1 + unseen)


def _kinds_of_row(cell: Cell) -> Array | None:
    """A number for each distinct row, by its first appearance."""
    most = max(2, cell.rows // (_ROWS_PER_BINOMIAL if cell.sums else _WEIGHTS_PER_BINOMIAL))
    if cell.model.needs_rows or any(column.ndim > 1 for column in cell.columns):
        return None
    columns = cell.model.equivalents()
    if cell.statistic.family == "proportion" and len(columns) == 1:
        return np.asarray(columns[0] != columns[0][0]).view(np.uint8)
    if any(_estimated_kinds(column) > most for column in columns):
        return None
    kinds = pd.factorize(columns[0])[0]
    for column in columns[1:]:
        codes, values = pd.factorize(column)
        kinds = pd.factorize(kinds * np.int64(len(values)) + codes)[0]
    return kinds if kinds.max() < most else None

"""The ordinary bootstrap of rows that are mostly alike, at the cost of those that differ."""

import numpy as np
import pandas as pd

from bootwidget.basics.arrays import Floats, Ints, Mask, take, typical
from bootwidget.cells.cell import Cell, Replicates
from bootwidget.engine.one_pass.sums import FEWEST_UNITS
from bootwidget.engine.schemes.banded import ExactSampler
from bootwidget.engine.schemes.base import (
    batch_size,
    own_stream,
    shuffled,
)
from bootwidget.engine.tiles import TiledDraw

_ROWS_PER_BINOMIAL = 64
"""Drawing one value's count costs about as much as drawing this many rows."""
_PROBED_ROWS = 4096
_MOST_UNUSUAL = 0.1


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
        within = own_stream(rng, which).integers(counts[drawn])
        rows = np.argsort(self._kinds, kind="stable")[(np.cumsum(counts) - counts)[drawn] + within]
        return shuffled(rng, which, rows)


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
        TiledDraw(rng, slice(1, 1 + others), draws - usual, count).fill(counts)
        return counts


def unusual_rows(cell: Cell) -> Mask | None:
    """Those that differ from the usual row, if they are few."""
    if cell.model.needs_rows or any(column.ndim > 1 for column in cell.columns):
        return None
    if cell.sums and cell.rows >= FEWEST_UNITS:  # one pass does the same
        return None
    unusual: Mask = np.logical_or.reduce([x != typical(x) for x in cell.columns])
    return unusual if 0 < unusual.mean() <= _MOST_UNUSUAL else None


def kinds_of_row(cell: Cell) -> Ints | None:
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

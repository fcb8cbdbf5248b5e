"""The seeded, nested subset that `n` takes from real data."""

import numpy as np
import pandas as pd

from bootwidget.basics.arrays import Ints
from bootwidget.data.design import Design

_KEPT_OF_EACH_GROUP = 2


class Subsets:
    """Rows or whole clusters in the order in which they join the sample as `n` grows."""

    def __init__(self, design: Design, rows: int) -> None:
        self._rows = rows
        arms = None if design.shared_clusters else design.compare
        group = np.zeros(rows, dtype=np.intp)
        for factor in filter(None, (design.by, arms, design.strata)):
            group = pd.factorize(group * np.int64(len(factor.levels)) + factor.codes)[0]
        self._unit = None
        if design.cluster:
            self._unit = pd.factorize(
                group * np.int64(len(design.cluster.levels)) + design.cluster.codes
            )[0]
            group_of_unit = np.empty(self._unit.max() + 1, dtype=np.intp)
            group_of_unit[self._unit] = group
            group = group_of_unit
        self._group = group

    def take(self, n: int, rng: np.random.Generator, *, contiguous: bool) -> Ints:
        """About `n` rows: fewer to keep clusters whole, more to keep two of each group."""
        sizes = np.bincount(self._group)
        if self._unit is None and len(sizes) == 1 and not contiguous:
            return np.flatnonzero(rng.permutation(self._rows) < n)
        turn = np.empty(len(self._group))
        members = np.split(np.argsort(self._group, kind="stable"), np.cumsum(sizes)[:-1])
        for units in members:
            place = _outward(len(units), rng) if contiguous else rng.permutation(len(units))
            turn[units] = np.where(place < _KEPT_OF_EACH_GROUP, -1, (place + 0.5) / len(units))
        order = np.argsort(turn, kind="stable")
        rows_so_far = np.arange(1, len(order) + 1)
        if self._unit is not None:
            rows_so_far = np.cumsum(np.bincount(self._unit)[order])
        count = max(np.searchsorted(rows_so_far, n, side="right"), np.count_nonzero(turn < 0))
        chosen = np.zeros(len(order), dtype=bool)
        chosen[order[:count]] = True
        return np.flatnonzero(chosen if self._unit is None else chosen[self._unit])


def _outward(count: int, rng: np.random.Generator) -> Ints:
    """Each row's turn when a stretch grows from a random point of a series."""
    distance = np.abs(np.arange(count) - rng.uniform(0, count - 1))
    return np.argsort(np.argsort(distance, kind="stable"), kind="stable")

"""How a cell's rows form the units that are drawn."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from bootwidget.core.arrays import Array, Floats, Ints, spans
from bootwidget.core.engine.tiles import uniform
from bootwidget.core.lazy import lazy


@dataclass(frozen=True, eq=False)
class Layout:
    """A unit is a row or a cluster. Rows are in order of cluster, and units of stratum."""

    strata: Ints
    """The number of units in each stratum."""
    clusters: Ints | None = None
    """The number of rows in each cluster."""
    fraction: float = 1.0

    @lazy
    def units(self) -> int:
        return int(self.strata.sum())

    @property
    def stratified(self) -> bool:
        return len(self.strata) > 1

    @property
    def plain(self) -> bool:
        return self.clusters is None and not self.stratified

    @lazy
    def stratum_starts(self) -> Ints:
        return np.cumsum(self.strata) - self.strata

    @lazy
    def _cluster_starts(self) -> Ints:
        assert self.clusters is not None
        return np.cumsum(self.clusters) - self.clusters

    @lazy
    def stratum_draws(self) -> Ints:
        least = 1 if self.stratified else 2
        return np.maximum(least, np.round(self.fraction * self.strata)).astype(np.intp)

    @lazy
    def draws(self) -> int:
        """Units in a resample."""
        return int(self.stratum_draws.sum())

    @lazy
    def _starts_by_size(self) -> dict[int, Ints]:
        sizes = np.repeat(self.strata, self.stratum_draws)
        starts = np.repeat(self.stratum_starts, self.stratum_draws)
        return {int(size): starts[sizes == size] for size in np.unique(self.strata)}

    def pick(self, rng: np.random.Generator, count: int) -> Ints:
        """(count, draws) units, with replacement and within strata."""
        if not self.stratified:
            return uniform(rng, self.units, (count, self.draws))
        parts = [
            starts + uniform(rng, size, (count, len(starts)))
            for size, starts in self._starts_by_size.items()
        ]
        return np.concatenate(parts, axis=1)

    def stratum_stretches(self) -> list[slice]:
        ends = np.cumsum(self.strata).tolist()
        return [slice(*pair) for pair in pairwise([0, *ends])]

    def rows_of(self, units: Ints) -> Ints:
        if self.clusters is None:
            return units
        return spans(self._cluster_starts[units], self.clusters[units])

    def to_rows(self, by_unit: Array) -> Array:
        return by_unit if self.clusters is None else np.repeat(by_unit, self.clusters, axis=-1)

    def to_units(self, by_row: Floats) -> Floats:
        if self.clusters is None:
            return by_row
        return np.add.reduceat(by_row, self._cluster_starts, axis=-1)

    def to_strata(self, by_unit: Floats) -> Floats:
        if not self.stratified:
            return np.asarray(by_unit.sum(axis=-1, keepdims=True))
        return np.add.reduceat(by_unit, self.stratum_starts, axis=-1)

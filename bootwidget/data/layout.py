"""How a cell's rows form the units that are drawn."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise

import numpy as np

from bootwidget.basics.arrays import Array, Floats, Ints, Mask, spans
from bootwidget.basics.lazy import lazy
from bootwidget.basics.uniform import uniform

SMALL_STRATUM = 50
"""From this many units, ordinary draws understate a stratum's SE by at most 1%."""


@dataclass(frozen=True, eq=False)
class Layout:
    """A unit is a row or a cluster. Rows are in order of cluster, and units of stratum."""

    strata: Ints
    """The number of units in each stratum."""
    clusters: Ints | None = None
    """The number of rows in each cluster."""
    fraction: float = 1.0
    bootknife: bool = False
    """Whether each resample first leaves one unit out of each small stratum (Hesterberg 2004).

    Ordinary draws from k units give only (k - 1) / k of the variance, however many strata there
    are. These give all of it, and with two units they are Rao and Wu's draws.
    """
    crossing: Ints | None = None
    """(factors, units): where clusters are crossed, the clusters that meet in each unit."""
    copies: Floats | None = None
    """How many rows each stands for, if they were counted and not repeated."""

    @property
    def counted(self) -> bool:
        """Whether each unit stands for several that are drawn independently."""
        return self.copies is not None and self.clusters is None

    @lazy
    def sizes(self) -> Array:
        """The number of units that each stratum stands for."""
        if self.copies is None or not self.counted:
            return self.strata
        return self.to_strata(self.copies).round().astype(np.int64)

    @lazy
    def units(self) -> int:
        return int(self.strata.sum())

    @lazy
    def independent_units(self) -> int:
        """The units or, where clusters are crossed, the clusters of the coarsest factor."""
        if self.crossing is None:
            return int(self.sizes.sum())
        return int(self.crossing.max(axis=1).min()) + 1

    @lazy
    def omitting(self) -> Mask:
        """The strata of which each resample leaves one unit out."""
        return np.asarray(self.bootknife & (self.sizes > 1) & (self.sizes < SMALL_STRATUM))

    @lazy
    def se_factor(self) -> float:
        """Undoes the shrinking of a resample's own SE by the units that it leaves out."""
        df = int(self.sizes.sum()) - len(self.strata)
        left = df - int(self.omitting.sum())
        return float(np.sqrt(df / left)) if left > 0 else 1.0

    @property
    def stratified(self) -> bool:
        return len(self.strata) > 1

    @property
    def plain(self) -> bool:
        return self.clusters is None and self.copies is None and not self.stratified

    @lazy
    def stratum_starts(self) -> Ints:
        return np.cumsum(self.strata) - self.strata

    @lazy
    def cluster_starts(self) -> Ints:
        assert self.clusters is not None
        return np.cumsum(self.clusters) - self.clusters

    @lazy
    def unit_of_row(self) -> Ints:
        return self.to_rows(np.arange(self.units))

    @lazy
    def stratum_draws(self) -> Ints:
        least = 1 if self.stratified else 2
        return np.maximum(least, np.round(self.fraction * self.sizes)).astype(self.sizes.dtype)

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
            starts + self._pick_within(rng, size, (count, len(starts)))
            for size, starts in self._starts_by_size.items()
        ]
        return np.concatenate(parts, axis=1)

    def _pick_within(self, rng: np.random.Generator, size: int, shape: tuple[int, int]) -> Ints:
        """Positions in the strata that have `size` units, one stratum after another."""
        if not self.bootknife or not 1 < size < SMALL_STRATUM:
            return uniform(rng, size, shape)
        return bootknife_picks(rng, size, max(1, round(self.fraction * size)), shape)

    def crossed_weights(self, weigh: Callable[[int], Floats]) -> Floats:
        """(resamples, units): products of what `weigh` gives for each factor's clusters."""
        assert self.crossing is not None
        by_factor = (weigh(int(codes.max()) + 1).take(codes, axis=1) for codes in self.crossing)
        return np.asarray(reduce(np.multiply, by_factor))

    def crossed_resample(self, rng: np.random.Generator) -> tuple[Ints, Ints]:
        """The units of one resample, and their crossing with a new number for each copy."""
        assert self.crossing is not None
        units, crossing = np.arange(self.units), np.empty((0, self.units), dtype=np.intp)
        for codes in self.crossing:
            size = int(codes.max()) + 1
            copies = np.bincount(rng.integers(size, size=size), minlength=size)
            own = codes[units]
            renumbered = spans((np.cumsum(copies) - copies)[own], copies[own])
            crossing = np.vstack([np.repeat(crossing, copies[own], axis=1), renumbered])
            units = np.repeat(units, copies[own])
        return units, np.array([np.unique(codes, return_inverse=True)[1] for codes in crossing])

    def stratum_stretches(self) -> list[slice]:
        ends = np.cumsum(self.strata).tolist()
        return [slice(*pair) for pair in pairwise([0, *ends])]

    def rows_of(self, units: Ints) -> Ints:
        if self.clusters is None:
            return units
        return spans(self.cluster_starts[units], self.clusters[units])

    def first_rows(self, units: Ints) -> Ints:
        return units if self.clusters is None else self.cluster_starts[units]

    def to_rows(self, by_unit: Array) -> Array:
        return by_unit if self.clusters is None else np.repeat(by_unit, self.clusters, axis=-1)

    def to_units(self, by_row: Floats) -> Floats:
        if self.clusters is None:
            return by_row
        return np.add.reduceat(by_row, self.cluster_starts, axis=-1)

    def deviations(self, by_row: Floats) -> Floats:
        """(..., units): values whose squares add up to the unbiased variance of a total."""
        copies = 1.0 if self.copies is None else self.copies
        totals = self.to_units(by_row * copies)
        means = np.repeat(self.to_strata(totals) / self.sizes, self.strata, axis=-1)
        unbiased = np.repeat(self.sizes / np.maximum(self.sizes - 1, 1), self.strata)
        own = copies if self.counted else 1.0
        return np.asarray((totals / own - means) * np.sqrt(unbiased * own))

    def to_strata(self, by_unit: Floats) -> Floats:
        if not self.stratified:
            return np.asarray(by_unit.sum(axis=-1, keepdims=True))
        return np.add.reduceat(by_unit, self.stratum_starts, axis=-1)


def bootknife_picks(
    rng: np.random.Generator, size: int, draws: int, shape: tuple[int, int]
) -> Ints:
    """Positions below `size`. Each run of `draws` avoids one position, chosen at random."""
    omitted = uniform(rng, size, (shape[0], shape[1] // draws))
    picks = uniform(rng, size - 1, shape)
    picks += picks >= np.repeat(omitted, draws, axis=1)
    return picks

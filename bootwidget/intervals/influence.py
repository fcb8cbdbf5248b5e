"""Each row's or cluster's influence on the terms, and the corrections that follow from it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from bootwidget.basics.arrays import STREAMED, Floats, Ints, Mask, magnitude, stretches
from bootwidget.cells.cell import Cell
from bootwidget.data.layout import Layout


class PowerSums(NamedTuple):
    """Sums of powers of some rows of influence values, each row divided by its size."""

    sizes: Floats
    """About the largest value of each row."""
    squares: Floats
    """By stratum."""
    cubes: Floats
    fourths: Floats

    @classmethod
    def of(cls, patterns: Floats, groups: Layout) -> "PowerSums":
        count, sizes = len(patterns), magnitude(patterns)
        squares = np.zeros((count, len(groups.strata)))
        cubes, fourths = np.zeros((2, count))
        for piece in stretches(
            groups.units, groups.units if groups.stratified else max(256, STREAMED // count)
        ):
            values = patterns[:, piece] / sizes
            squared = values * values
            counted = squared if groups.copies is None else squared * groups.copies[piece]
            squares += groups.to_strata(counted)
            cubes += np.vecdot(counted, values)
            fourths += np.vecdot(counted, squared)
        return cls(sizes[:, 0] * squares.any(axis=1), squares, cubes, fourths)


@dataclass(frozen=True, eq=False)
class Influence:
    """What one cell contributes to some terms. Its squares add up to the plug-in variance.

    A term's influence values are a multiple of one of the `patterns`. So a baseline keeps one copy
    of its own, however many arms are compared with it.
    """

    cell: Cell
    terms: Ints
    patterns: Floats
    """(patterns, groups)"""
    pattern_of_term: Ints
    multiples: Floats
    groups: Layout
    """The number of groups in each stratum."""
    combined: Ints | None
    """Where many strata were combined into fewer, the stratum of `groups` that holds each."""

    power_sums: PowerSums
    """Of the patterns. They are kept, since a card selects terms anew for every frame."""

    @property
    def layout(self) -> Layout:
        return self.cell.layout

    def of(self, term: int) -> Floats:
        """The influence of each group on one of the `terms`."""
        place = int(np.argmax(self.terms == term))
        return np.asarray(self.multiples[place] * self.patterns[self.pattern_of_term[place]])

    @property
    def sizes(self) -> Floats:
        """For each term, about its largest value, with the sign of its multiple."""
        return np.asarray(self.power_sums.sizes[self.pattern_of_term] * self.multiples)

    def scaled_power_sums(self, unit: Floats) -> tuple[Floats, Floats, Floats]:
        """In each term's `unit`: the squares by stratum of `layout`, cubes and fourth powers."""
        _, squares, cubes, fourths = self.power_sums
        if self.combined is not None:
            units = self.layout.sizes
            shares = units / np.bincount(self.combined, units)[self.combined]
            squares = squares[:, self.combined] * shares
        own, factor = self.pattern_of_term, self.sizes / unit
        return squares[own] * factor[:, None] ** 2, cubes[own] * factor**3, fourths[own] * factor**4

    def select(self, kept: Mask, numbers: Ints) -> "Influence":
        """For some of the terms, which get new `numbers`."""
        used, pattern_of_term = np.unique(self.pattern_of_term[kept], return_inverse=True)
        return replace(
            self,
            terms=numbers,
            patterns=self.patterns if len(used) == len(self.patterns) else self.patterns[used],
            pattern_of_term=pattern_of_term,
            multiples=self.multiples[kept],
            power_sums=PowerSums(*(sums[used] for sums in self.power_sums)),
        )

    def derive(self, gradient: Floats) -> "Influence":
        """For functions of all the terms, given their (functions, terms) gradient."""
        slopes = np.zeros((len(self.patterns), len(gradient)))
        np.add.at(slopes, self.pattern_of_term, (gradient[:, self.terms] * self.multiples).T)
        terms, patterns = np.arange(len(gradient)), slopes.T @ self.patterns
        return replace(
            self,
            terms=terms,
            patterns=patterns,
            power_sums=PowerSums.of(patterns, self.groups),
            pattern_of_term=terms,
            multiples=np.ones(len(terms)),
        )

    @property
    def by_unit(self) -> bool:
        return self.groups.units == self.layout.units and self.groups.counted == self.layout.counted


def merged(derived: Sequence[Influence]) -> tuple[Influence, ...]:
    """Metrics of the same units act on a function of them together, and may cancel."""
    alike: dict[tuple[Layout, int], list[Influence]] = {}
    for part in derived:
        alike.setdefault((part.layout, part.groups.units), []).append(part)
    found = []
    for first, *others in alike.values():
        patterns = sum((part.patterns for part in others), first.patterns)
        sums = PowerSums.of(patterns, first.groups) if others else first.power_sums
        found.append(replace(first, patterns=patterns, power_sums=sums))
    return tuple(found)


@dataclass(frozen=True, eq=False)
class Corrections:
    """For each term, how the intervals allow for skew and for a small sample."""

    acceleration: Floats
    df: Floats
    """Satterthwaite's degrees of freedom over the arms and strata."""
    se_inflation: Floats
    """The factor by which the bootstrap SE falls short of the unbiased one."""
    concentration: Floats
    """The sum of fourth powers over the squared sum of squares: 3/n for normal values."""


def corrections_from(influences: Sequence[Influence], count: int) -> Corrections:
    size = np.zeros(count)
    for part in influences:
        size[part.terms] = np.maximum(size[part.terms], np.abs(part.sizes))
    size[size == 0] = 1
    totals = np.zeros((8, count))
    for part in influences:
        units = part.layout.sizes
        spare, everyone = np.maximum(units - 1, 1), int(units.sum())
        by_stratum, own_cubes, own_fourths = part.scaled_power_sums(size[part.terms])
        unbiased = by_stratum * (units / spare)
        as_drawn = np.where(part.layout.omitting, unbiased, by_stratum)
        summed = np.array([by_stratum, as_drawn, unbiased, unbiased**2 / spare]).sum(axis=2)
        # A small arm that happens to vary little must not borrow the large one's df. So the
        # arms are also weighed as if their units varied alike (Bell and McCaffrey 2002).
        share = np.where(summed[0] != 0, 1, 1e-9) / everyone
        share_over_df = share**2 / max(1, everyone - len(units))
        totals[:, part.terms] += [*summed, own_cubes, own_fourths, share, share_over_df]
    squares, drawn, variance, variance_over_df, cubes, fourths, weight, weight_over_df = totals
    by_design = weight**2 / weight_over_df
    varies = squares > 0
    squares[~varies] = drawn[~varies] = variance_over_df[~varies] = 1
    return Corrections(
        acceleration=cubes / (6 * squares**1.5),
        df=np.where(varies, np.minimum(variance**2 / variance_over_df, by_design), by_design),
        se_inflation=np.sqrt(np.where(varies, variance / drawn, 1 + 1 / by_design)),
        concentration=fourths / squares**2,
    )

"""Each unit's influence on each term, from leaving it out."""

import threading
from dataclasses import dataclass, replace

import numpy as np

from bootwidget.core.arrays import WORKSPACE, Array, Floats, Ints, Mask, magnitude, stretches
from bootwidget.core.engine.cell import Cell
from bootwidget.core.engine.crew import Crew
from bootwidget.core.engine.layout import Layout
from bootwidget.core.engine.plan import Plan
from bootwidget.core.lazy import lazy
from bootwidget.core.seeds import Purpose, stream

_MOST_LEFT_OUT_SINGLY = 1_000
_GROUPS = 100
"""With more units and no O(n) shortcut, about this many random groups are left out in turn."""
_MOST_GROUPS_IN_COMBINED_STRATA = 10


@dataclass(frozen=True, eq=False)
class Influence:
    """What one cell contributes to some terms. Its squares add up to the plug-in variance.

    A term's influence values are a multiple of one of the `patterns`. So a baseline keeps one copy
    of its own, however many arms are compared with it.
    """

    cell: int
    terms: Ints
    patterns: Floats
    """(patterns, groups)"""
    pattern_of_term: Ints
    multiples: Floats
    groups: Layout
    """The number of groups in each stratum."""
    layout: Layout
    """The cell's own, whose strata are the same unless their units were grouped."""
    combined: Ints | None
    """Where many strata were combined into fewer, the stratum of `groups` that holds each."""

    def of(self, term: int) -> Floats:
        """The influence of each group on one of the `terms`."""
        place = int(np.argmax(self.terms == term))
        return np.asarray(self.multiples[place] * self.patterns[self.pattern_of_term[place]])

    @lazy
    def _pattern_sizes(self) -> Floats:
        return magnitude(self.patterns)

    @lazy
    def sizes(self) -> Floats:
        """For each term, about its largest value, with the sign of its multiple."""
        sizes = self._pattern_sizes[:, 0] * self.patterns.any(axis=1)
        return np.asarray(sizes[self.pattern_of_term] * self.multiples)

    def power_sums(self, unit: Floats) -> tuple[Floats, Floats, Floats]:
        """In each term's `unit`: the squares by stratum of `layout`, cubes and fourth powers."""
        count = len(self.patterns)
        step = self.groups.units if self.groups.stratified else WORKSPACE // count
        squares = np.zeros((count, len(self.groups.strata)))
        cubes, fourths = np.zeros((2, count))
        for piece in stretches(self.groups.units, step):
            values = self.patterns[:, piece] / self._pattern_sizes
            squared = values * values
            squares += self.groups.to_strata(squared)
            cubes += np.vecdot(squared, values)
            fourths += np.vecdot(squared, squared)
        if self.combined is not None:
            units = self.layout.strata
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
        )

    def derive(self, gradient: Floats) -> "Influence":
        """For functions of all the terms, given their (functions, terms) gradient."""
        slopes = np.zeros((len(self.patterns), len(gradient)))
        np.add.at(slopes, self.pattern_of_term, (gradient[:, self.terms] * self.multiples).T)
        terms = np.arange(len(gradient))
        return replace(
            self,
            terms=terms,
            patterns=slopes.T @ self.patterns,
            pattern_of_term=terms,
            multiples=np.ones(len(terms)),
        )

    @property
    def by_unit(self) -> bool:
        return self.groups.units == self.layout.units


@dataclass(frozen=True, eq=False)
class Shape:
    """For each term, what the intervals need to know of its influence values."""

    acceleration: Floats
    freedom: Floats
    """Satterthwaite's degrees of freedom over the arms and strata."""
    narrowness: Floats
    """The factor by which the bootstrap SE falls short of the unbiased one."""
    concentration: Floats
    """The sum of fourth powers over the squared sum of squares: 3/n for normal values."""


def has_shortcut(cell: Cell) -> bool:
    return cell.sums is not None or (cell.layout.clusters is None and cell.model.has_leave_one_out)


def _groups(layout: Layout) -> tuple[Layout, Array, Ints | None]:
    """The groups to leave out, each unit's group, and how the strata were combined."""
    if layout.units <= _MOST_LEFT_OUT_SINGLY:
        return Layout(layout.strata), np.arange(layout.units), None
    rng = stream(0, Purpose.JACKKNIFE)
    if len(layout.strata) > _GROUPS:
        return _groups_across_strata(layout, rng)
    share = np.maximum(2, np.round(_GROUPS * layout.strata / layout.units))
    groups = Layout(np.minimum(layout.strata, share).astype(np.intp))
    parts = zip(groups.stratum_starts, groups.strata, layout.strata, strict=True)
    numbers = np.concatenate([first + rng.permutation(n) % k for first, k, n in parts])
    return groups, numbers.astype(np.min_scalar_type(groups.units)), None


def _groups_across_strata(layout: Layout, rng: np.random.Generator) -> tuple[Layout, Array, Ints]:
    """The combined-strata jackknife, whose cost does not grow with the number of strata.

    Strata of one size are combined, and each group takes an equal part of every one of them. The
    differences between those strata then cancel.
    """
    parts = np.minimum(layout.strata, _MOST_GROUPS_IN_COMBINED_STRATA)
    units_alike = np.bincount(parts, layout.strata)[parts]
    sets = np.ceil(2 * _GROUPS * units_alike / layout.units / parts).astype(np.intp)
    keys = parts * layout.units + rng.integers(sets, dtype=np.intp)
    _, example, combined = np.unique(keys, return_index=True, return_inverse=True)
    groups = Layout(parts[example])
    stratum = np.repeat(np.arange(len(parts)), layout.strata)
    shuffled = np.lexsort((rng.random(layout.units), stratum))
    # Each stratum starts at a random group, so that no group gets all the remainders.
    part = (shuffled + rng.integers(parts, dtype=np.intp)[stratum]) % parts[stratum]
    numbers = groups.stratum_starts[combined[stratum]] + part
    return groups, numbers.astype(np.min_scalar_type(groups.units)), combined


def _leave_out(plan: Plan, task: tuple[int, Array, slice]) -> Floats:
    number, group_of_unit, part = task
    cell, left_out = plan.cells[number], np.arange(part.start, part.stop)[:, None]
    if not cell.model.opaque:
        return cell.at_weights((group_of_unit != left_out).astype(np.float64)).values
    if cell.layout.units <= _MOST_LEFT_OUT_SINGLY:
        units = np.arange(cell.layout.units - 1)
        return cell.at_units(units + (units >= left_out)).values
    kept = (np.flatnonzero(group_of_unit != group)[None] for group in left_out)
    return np.hstack([cell.at_units(units).values for units in kept])


def _values(
    crew: Crew[Plan], number: int, stop: threading.Event | None
) -> tuple[Floats, Layout, Ints | None]:
    cell = crew.payload.cells[number]
    if has_shortcut(cell):
        values = cell.sums.leave_one_out() if cell.sums else cell.model.leave_one_out()
        return values, Layout(cell.layout.strata), None
    groups, group_of_unit, combined = _groups(cell.layout)
    cost = cell.rows * cell.model.effort
    step = cell.model.batch or max(WORKSPACE // cost, min(5, 8 * WORKSPACE // cost))
    tasks = [(number, group_of_unit, part) for part in stretches(groups.units, step)]
    return np.hstack(list(crew.map(_leave_out, tasks, cost * groups.units, stop))), groups, combined


def _influence(values: Floats, estimate: Floats, groups: Layout) -> Floats:
    """Overwrites `values`. A unit without which a term is undefined counts for nothing."""
    values -= estimate[:, None]
    if not np.isfinite(values.sum()):
        values[~np.isfinite(values)] = 0
    means, shrink = groups.to_strata(values) / groups.strata, 1 / groups.strata - 1
    if groups.stratified:
        means, shrink = np.repeat(means, groups.strata, axis=1), np.repeat(shrink, groups.strata)
    values -= means
    values *= shrink
    return values


def _on_terms(
    plan: Plan, number: int, values: Floats, groups: Layout, combined: Ints | None
) -> Influence:
    """From the cell's own values without each group."""
    terms = np.flatnonzero((plan.cells_of_terms == number).any(axis=0))
    estimate = plan.estimate[terms]
    pattern_of_term, multiples = np.arange(len(terms)), np.ones(len(terms))
    if len(terms) > len(values):
        # A baseline of several arms. Every contrast is linear in the arm, so the baseline moves
        # each of them in proportion to how it moves the contrast with its own estimate.
        assert plan.contrast is not None
        arms, baselines = plan.outputs[plan.sides[:, terms]]
        slopes = plan.contrast.slopes
        multiples = slopes(arms, baselines)[1] / slopes(baselines, baselines)[1]
        multiples[~np.isfinite(multiples + estimate)] = 0
        pattern_of_term = plan.place_of_output[plan.sides[1, terms]]
        own = plan.outputs[plan.cell_of_output == number]
        values, estimate = plan.combine([own[:, None], values]), plan.combine([own, own])
    elif len(plan.sides) > 1:
        values = plan.combine(
            [
                values[plan.place_of_output[outputs]]
                if plan.cell_of_output[outputs[0]] == number
                else plan.outputs[outputs, None]
                for outputs in plan.sides[:, terms]
            ]
        )
    patterns = _influence(values, estimate, groups)
    layout = plan.cells[number].layout
    return Influence(number, terms, patterns, pattern_of_term, multiples, groups, layout, combined)


def jackknife(crew: Crew[Plan], stop: threading.Event | None = None) -> list[Influence]:
    plan = crew.payload
    with np.errstate(all="ignore"):
        return [_on_terms(plan, i, *_values(crew, i, stop)) for i in range(len(plan.cells))]


def shape_of(influences: list[Influence], count: int) -> Shape:
    size = np.zeros(count)
    for part in influences:
        size[part.terms] = np.maximum(size[part.terms], np.abs(part.sizes))
    size[size == 0] = 1
    squares, cubes, fourths, drawn, variance, noise, weight, weight_noise = np.zeros((8, count))
    for part in influences:
        units = part.layout.strata
        spare = np.maximum(units - 1, 1)
        by_stratum, own_cubes, own_fourths = part.power_sums(size[part.terms])
        cubes[part.terms] += own_cubes
        fourths[part.terms] += own_fourths
        unbiased = by_stratum * (units / spare)
        squares[part.terms] += by_stratum.sum(axis=1)
        drawn[part.terms] += np.where(part.layout.omitting, unbiased, by_stratum).sum(axis=1)
        variance[part.terms] += unbiased.sum(axis=1)
        noise[part.terms] += (unbiased**2 / spare).sum(axis=1)
        # A small arm that happens to vary little must not borrow the large one's freedom. So the
        # arms are also weighed as if their units varied alike (Bell and McCaffrey 2002).
        share = np.where(by_stratum.any(axis=1), 1, 1e-9) / part.layout.units
        weight[part.terms] += share
        weight_noise[part.terms] += share**2 / max(1, part.layout.units - len(units))
    by_design = weight**2 / weight_noise
    varies = squares > 0
    squares[~varies] = drawn[~varies] = noise[~varies] = 1
    return Shape(
        acceleration=cubes / (6 * squares**1.5),
        freedom=np.where(varies, np.minimum(variance**2 / noise, by_design), by_design),
        narrowness=np.sqrt(np.where(varies, variance / drawn, 1 + 1 / by_design)),
        concentration=fourths / squares**2,
    )

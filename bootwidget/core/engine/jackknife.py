"""Each unit's influence on each term, from leaving it out."""

import threading
from dataclasses import dataclass

import numpy as np

from bootwidget.core.arrays import WORKSPACE, Array, Floats, Ints, magnitude, stretches
from bootwidget.core.engine.cell import Cell
from bootwidget.core.engine.crew import Crew
from bootwidget.core.engine.layout import Layout
from bootwidget.core.engine.plan import Plan
from bootwidget.core.seeds import Purpose, stream

_MOST_LEFT_OUT_SINGLY = 1_000
_GROUPS = 100
"""With more units and no O(n) shortcut, about this many random groups are left out in turn."""


@dataclass(frozen=True, eq=False)
class Influence:
    """What one cell contributes to some terms. Its squares add up to the plug-in variance."""

    cell: int
    terms: Ints
    values: Floats
    """(terms, groups)"""
    groups: Layout
    """The number of groups in each stratum."""
    units: Ints
    """The number of units in each stratum, which is the same unless they were grouped."""

    @property
    def by_unit(self) -> bool:
        return bool(self.groups.units == self.units.sum())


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


def _groups(layout: Layout) -> tuple[Layout, Array]:
    """The groups to leave out, and each unit's group."""
    if layout.units <= _MOST_LEFT_OUT_SINGLY:
        return Layout(layout.strata), np.arange(layout.units)
    share = np.maximum(2, np.round(_GROUPS * layout.strata / layout.units))
    groups = Layout(np.minimum(layout.strata, share).astype(np.intp))
    rng = stream(0, Purpose.JACKKNIFE)
    parts = zip(groups.stratum_starts, groups.strata, layout.strata, strict=True)
    numbers = np.concatenate([first + rng.permutation(n) % k for first, k, n in parts])
    return groups, numbers.astype(np.min_scalar_type(groups.units))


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


def _values(crew: Crew[Plan], number: int, stop: threading.Event | None) -> tuple[Floats, Layout]:
    cell = crew.payload.cells[number]
    if has_shortcut(cell):
        values = cell.sums.leave_one_out() if cell.sums else cell.model.leave_one_out()
        return values, Layout(cell.layout.strata)
    groups, group_of_unit = _groups(cell.layout)
    cost = cell.rows * cell.model.effort
    step = cell.model.batch or max(WORKSPACE // cost, min(5, 8 * WORKSPACE // cost))
    tasks = [(number, group_of_unit, part) for part in stretches(groups.units, step)]
    return np.hstack(list(crew.map(_leave_out, tasks, cost * groups.units, stop))), groups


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


def jackknife(crew: Crew[Plan], stop: threading.Event | None = None) -> list[Influence]:
    plan = crew.payload
    influences = []
    with np.errstate(all="ignore"):
        for number, cell in enumerate(plan.cells):
            values, groups = _values(crew, number, stop)
            terms = np.flatnonzero((plan.cells_of_terms == number).any(axis=0))
            if len(plan.sides) > 1:
                values = plan.combine(
                    [
                        values[plan.place_of_output[outputs]]
                        if plan.cell_of_output[outputs[0]] == number
                        else plan.outputs[outputs, None]
                        for outputs in plan.sides[:, terms]
                    ]
                )
            values = _influence(values, plan.estimate[terms], groups)
            influences.append(Influence(number, terms, values, groups, cell.layout.strata))
    return influences


def shape_of(influences: list[Influence], count: int) -> Shape:
    size = np.zeros((count, 1))
    for part in influences:
        size[part.terms] = np.maximum(
            size[part.terms], magnitude(part.values) * part.values.any(axis=1, keepdims=True)
        )
    size[size == 0] = 1
    squares, cubes, fourths, variance, noise = np.zeros((5, count))
    least_freedom = np.full(count, np.inf)
    for part in influences:
        spare = np.maximum(part.units - 1, 1)
        step = part.groups.units if part.groups.stratified else WORKSPACE // len(part.terms)
        by_stratum = np.zeros((len(part.terms), len(part.units)))
        for piece in stretches(part.groups.units, step):
            values = part.values[:, piece] / size[part.terms]
            squared = values * values
            by_stratum += part.groups.to_strata(squared)
            cubes[part.terms] += np.vecdot(squared, values)
            fourths[part.terms] += np.vecdot(squared, squared)
        unbiased = by_stratum * (part.units / spare)
        squares[part.terms] += by_stratum.sum(axis=1)
        variance[part.terms] += unbiased.sum(axis=1)
        noise[part.terms] += (unbiased**2 / spare).sum(axis=1)
        freedom = max(1, part.units.sum() - len(part.units))
        least_freedom[part.terms] = np.minimum(least_freedom[part.terms], freedom)
    varies = squares > 0
    squares[~varies] = noise[~varies] = 1
    return Shape(
        acceleration=cubes / (6 * squares**1.5),
        freedom=np.where(varies, variance**2 / noise, least_freedom),
        narrowness=np.sqrt(np.where(varies, variance / squares, 1 + 1 / least_freedom)),
        concentration=fourths / squares**2,
    )

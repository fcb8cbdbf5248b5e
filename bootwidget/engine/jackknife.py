"""Each unit's influence on each term, from leaving it out."""

import threading
from functools import partial
from operator import getitem

import numpy as np

from bootwidget.basics.arrays import WORKSPACE, Array, Floats, Ints, stretches
from bootwidget.basics.progress import Progress, Steps
from bootwidget.basics.seeds import Purpose, stream
from bootwidget.data.layout import Layout
from bootwidget.engine.loop import Batches
from bootwidget.engine.plan import Plan
from bootwidget.engine.workers import WorkerPool
from bootwidget.intervals.influence import Influence, PowerSums

_NOUN = "jackknife steps"
_MOST_LEFT_OUT_SINGLY = 1_000
_GROUPS = 100
"""With more units and no O(n) shortcut, about this many random groups are left out in turn."""
_MOST_GROUPS_IN_COMBINED_STRATA = 10


def _groups(layout: Layout) -> tuple[Layout, Array, Ints | None]:
    """The groups to leave out, each unit's group, and how the strata were combined."""
    if layout.counted:  # each group takes a random part of every row's copies
        return Layout(np.array([_GROUPS])), np.empty(0), np.zeros(len(layout.strata), dtype=np.intp)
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
    if (layout := plan.cells[number].layout).counted:
        assert layout.copies is not None
        rng, shape = (
            stream(0, Purpose.JACKKNIFE, part.start),
            (part.stop - part.start, layout.units),
        )
        kept = rng.binomial(layout.copies.astype(np.int64), 1 - 1 / _GROUPS, shape)
        return plan.cells[number].at_counts(kept)
    return plan.cells[number].at_counts(group_of_unit != np.arange(part.start, part.stop)[:, None])


def _influence(values: Floats, estimate: Floats, groups: Layout) -> Floats:
    """Overwrites `values`. A unit without which a term is undefined counts for nothing."""
    values -= estimate[:, None]
    if not np.isfinite(values.sum()):
        values[~np.isfinite(values)] = 0
    totals = groups.to_strata(values if groups.copies is None else values * groups.copies)
    means, shrink = totals / groups.sizes, 1 / groups.sizes - 1
    if groups.stratified:
        means, shrink = np.repeat(means, groups.strata, axis=1), np.repeat(shrink, groups.strata)
    values -= means
    values *= shrink
    return values


def _on_terms(
    plan: Plan, number: int, values: Floats, groups: Layout, combined: Ints | None
) -> Influence:
    """From the cell's own values without each group."""
    terms = np.flatnonzero((plan.cell_of_output[plan.term_outputs] == number).any(axis=0))
    estimate, outputs = plan.estimate[terms], plan.term_outputs[:, terms]
    pattern_of_term, multiples = np.arange(len(terms)), np.ones(len(terms))
    if len(terms) > len(values):
        # A baseline of several arms. Every contrast is linear in the arm, so the baseline moves
        # each of them in proportion to how it moves the contrast with its own estimate.
        assert plan.contrast is not None
        arms, baselines = plan.outputs[outputs]
        slopes = plan.contrast.slopes
        multiples = slopes(arms, baselines)[1] / slopes(baselines, baselines)[1]
        multiples[~np.isfinite(multiples + estimate)] = 0
        pattern_of_term = plan.place_of_output[outputs[1]]
        own = plan.outputs[plan.cell_of_output == number]
        values, estimate = plan.combine([own[:, None], values]), plan.combine([own, own])
    elif len(outputs) > 1:
        values = plan.combine(
            [
                values[plan.place_of_output[side]]
                if plan.cell_of_output[side[0]] == number
                else plan.outputs[side, None]
                for side in outputs
            ]
        )
    cell = plan.cells[number]
    patterns = _influence(values[: len(estimate)], estimate, groups)
    sums = PowerSums.of(patterns, groups)
    return Influence(cell, terms, patterns, pattern_of_term, multiples, groups, combined, sums)


class Jackknife:
    """Leaves out each unit, or each group of units, in steps. `influences` is None until then."""

    def __init__(self, pool: WorkerPool[Plan]) -> None:
        self._plan = plan = pool.payload
        self.influences: tuple[Influence, ...] | None = None if plan.scheme.draws_units else ()
        self._groups: dict[int, tuple[Layout, Ints | None]] = {}
        self._tasks: list[tuple[int, Array, slice]] = []
        effort = 0
        for number, cell in enumerate(plan.cells if self.influences is None else ()):
            if not cell.has_quick_jackknife:
                groups, group_of_unit, combined = _groups(cell.layout)
                cost = cell.rows * cell.model.effort
                step = cell.model.batch or max(WORKSPACE // cost, min(5, 8 * WORKSPACE // cost))
                step = min(step, 8 * WORKSPACE // cost)
                self._groups[number] = groups, combined
                self._tasks += [(number, group_of_unit, p) for p in stretches(groups.units, step)]
                effort += cost * groups.units
        cost_each = effort / max(1, len(self._tasks))
        self._loop = Batches(
            pool, _leave_out, _NOUN, size=1, cost=cost_each, task=partial(getitem, self._tasks)
        )

    @property
    def done(self) -> float:
        """From 0 to 1."""
        return 1.0 if self.influences is not None else self._loop.count / (len(self._tasks) + 1)

    def complete(self, stop: threading.Event | None = None) -> Steps:
        if self.influences is not None:
            return
        yield from self._loop.extend(len(self._tasks), stop)
        parts: dict[int, list[Floats]] = {}
        for task, values in zip(self._tasks, self._loop.outcomes(), strict=True):
            parts.setdefault(task[0], []).append(values)
        with np.errstate(all="ignore"):
            numbers = range(len(self._plan.cells))
            self.influences = tuple(self._of_cell(n, parts.get(n, [])) for n in numbers)
        yield Progress(len(self._tasks), len(self._tasks), _NOUN)

    def _of_cell(self, number: int, parts: list[Floats]) -> Influence:
        if parts:
            return _on_terms(self._plan, number, np.hstack(parts), *self._groups[number])
        cell = self._plan.cells[number]
        values = cell.sums.leave_one_out() if cell.sums else cell.model.leave_one_out()
        groups = cell.layout if cell.layout.counted else Layout(cell.layout.strata)
        return _on_terms(self._plan, number, values, groups, None)

"""The permutation test: how extreme the comparison is among all the ways to assign the arms."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from bootwidget.analysis.analysis import Analysis
from bootwidget.basics.arrays import Floats, Ints, Mask, take
from bootwidget.basics.checks import Alternative
from bootwidget.basics.progress import with_progress
from bootwidget.basics.quantiles import ROUNDING, moments
from bootwidget.basics.seeds import Purpose, stream
from bootwidget.cells.cell import Cell
from bootwidget.data.design import Design
from bootwidget.data.layout import Layout
from bootwidget.engine.loop import Batches
from bootwidget.engine.plan import Plan
from bootwidget.engine.run import Run
from bootwidget.engine.schemes.base import batch_size
from bootwidget.intervals.term import Term
from bootwidget.statistics.models import TwoSampleModel
from bootwidget.studies.shuffles import Shuffles


def _units(design: Design, rows: Ints, in_arm: Mask) -> tuple[Ints | None, Ints]:
    """Each row's unit, unless the rows are the units, and the set within which its label moves.

    A cluster that lies in one arm is a unit of its stratum. In a cluster that spans both, each row
    is a unit, and labels stay inside the cluster.
    """
    stratum = design.strata.codes[rows] if design.strata else np.zeros(len(rows), dtype=np.intp)
    if not design.cluster:
        return None, stratum
    cluster = pd.factorize(design.cluster.codes[rows])[0]
    in_arm_rows = np.bincount(cluster, in_arm)
    spanning = ((in_arm_rows > 0) & (in_arm_rows < np.bincount(cluster)))[cluster]
    unit = pd.factorize(np.where(spanning, -1 - np.arange(len(rows)), cluster))[0]
    within = np.where(spanning, -1 - cluster, stratum)
    return (None if unit.max() == len(rows) - 1 else unit), within


class PooledArms:
    """An arm's rows and the baseline's together. Labels move only as the design let them."""

    def __init__(self, plan: Plan, rows: Ints, in_arm: Mask) -> None:
        self._contrast = plan.contrast
        columns = take(plan.prepared.columns, rows)
        self._cell = Cell(plan.statistic, columns, Layout(np.array([len(rows)])))
        self.model = self._cell.model
        self._unit_of_row: Ints | None
        if plan.design.pair and plan.design.cluster:
            # A cluster's pairs change sides together: its two halves are the units.
            cluster = plan.design.cluster.codes[rows]
            self._unit_of_row, within = pd.factorize(2 * cluster + in_arm)[0], cluster
        else:
            self._unit_of_row, within = _units(plan.design, rows, in_arm)
        if self._unit_of_row is not None:
            first_rows = np.unique(self._unit_of_row, return_index=True)[1]
            in_arm, within = in_arm[first_rows], within[first_rows]
        self.shuffles = Shuffles(in_arm, within)
        self.batch = min(batch_size(len(rows) * self.model.effort), self.model.batch or 5000)

    def contrasts(self, labels: Mask) -> Floats:
        in_arm = labels if self._unit_of_row is None else labels.take(self._unit_of_row, axis=1)
        if isinstance(self.model, TwoSampleModel):
            return self.model.between_members(in_arm, ~in_arm)
        assert self._contrast is not None
        return self._contrast.apply(self._cell.at_counts(in_arm), self._cell.at_counts(~in_arm))


class Task(NamedTuple):
    """One batch of permutations."""

    number: int
    total: int
    seed: int | None
    """None asks for every permutation in turn."""


def _permute(arms: PooledArms, task: Task) -> Floats:
    which = slice(task.number * arms.batch, min((task.number + 1) * arms.batch, task.total))
    if task.seed is None:
        return arms.contrasts(arms.shuffles.every(which))
    rng = stream(task.seed, Purpose.PERMUTATION, which.start)
    return arms.contrasts(arms.shuffles.random(rng, which.stop - which.start))


def _pooled(plan: Plan, term: Term) -> PooledArms:
    assert plan.design.compare is not None
    rows = np.concatenate([arm.cell.source_rows(arm.members()) for arm in term.arms])
    if len(term.cells) == 1:  # the arms share a cell, whose rows are in order of cluster
        rows = term.cells[0].source_rows(np.sort(np.concatenate([a.members() for a in term.arms])))
    return PooledArms(plan, rows, plan.design.compare.codes[rows] != plan.design.baseline)


def _check_permutable(term: Term) -> None:
    if len(term.arms) != 2:
        raise ValueError(
            'A permutation test needs a comparison: pass versus=other_sample or compare="column". '
            "To test a single value, use .test(null)."
        )
    if term.estimand.resampling.serial:
        raise ValueError("Shuffling rows would destroy the order of a series. Use .test() instead.")
    if any(cell.layout.copies is not None for cell in term.cells):
        raise ValueError("These counts stand for too many rows to shuffle. Use .test() instead.")
    if term.estimand.design.crossed:
        raise ValueError("No shuffle keeps crossed clusters whole. Use .test() instead.")


def permutation_p_values(
    analysis: Analysis, terms: Sequence[Term], B: int, alternative: Alternative
) -> Floats:
    _check_permutable(terms[0])
    found, p = {}, []
    for term in terms:
        run = analysis.run_of(term)
        if (comparison := term.keys._replace(part=None)) not in found:
            found[comparison] = _test(run, term, B, alternative)
        parts = run.plan.prepared.terms
        p.append(found[comparison][parts.index(term.keys.part) if term.keys.part else 0])
    return np.array(p)


def _test(run: Run, term: Term, B: int, alternative: Alternative) -> Floats:
    """The p-value of each of the statistic's values, in the term's comparison."""
    with np.errstate(all="ignore"):
        arms = _pooled(run.plan, term)
        observed = arms.contrasts(arms.shuffles.labels[None])
    ways = arms.shuffles.ways(B)
    exact, count = ways <= B, min(ways, B)
    task = partial(Task, total=count, seed=None if exact else run.seed)
    pool, cost = run.pool.serving(arms), 3 * arms.model.rows
    loop = Batches(pool, _permute, "permutations", size=arms.batch, cost=cost, task=task)
    with_progress(loop.extend(count))
    values = np.hstack(loop.outcomes() + [observed] * (not exact))
    return _share_as_extreme(values, observed, alternative)


def _share_as_extreme(values: Floats, observed: Floats, alternative: Alternative) -> Floats:
    valid, _, spread = moments(values)
    tolerance = ROUNDING * spread[:, None] + 4 * np.spacing(np.abs(observed))
    with np.errstate(invalid="ignore"):
        greater = (values >= observed - tolerance).sum(axis=1) / valid
        less = (values <= observed + tolerance).sum(axis=1) / valid
    both = np.minimum(1, 2 * np.minimum(greater, less))
    p = {"greater": greater, "less": less, "two-sided": both}[alternative]
    return np.where(np.isnan(observed[:, 0]), np.nan, p)

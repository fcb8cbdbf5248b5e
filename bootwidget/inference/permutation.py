"""The permutation test: how extreme the comparison is among all the ways to assign the arms."""

from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

import numpy as np
import pandas as pd

from bootwidget.core.arrays import Floats, Ints, Mask, stretches, take
from bootwidget.core.checks import Alternative
from bootwidget.core.data.design import Design
from bootwidget.core.engine.cell import Cell
from bootwidget.core.engine.crew import Crew
from bootwidget.core.engine.layout import Layout
from bootwidget.core.engine.plan import Plan
from bootwidget.core.engine.summary import ROUNDING, moments
from bootwidget.core.methods.distribution import Distribution
from bootwidget.core.models import TwoSampleModel
from bootwidget.core.schemes.base import block_size
from bootwidget.core.seeds import Purpose, stream
from bootwidget.inference.shuffles import Shuffles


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


class Pool:
    """An arm's rows and the baseline's together. Labels move only as the design let them."""

    def __init__(self, plan: Plan, rows: Ints, in_arm: Mask) -> None:
        self._contrast = plan.contrast
        self._cell = Cell(
            plan.statistic,
            take(plan.reading.columns, rows),
            Layout(np.array([len(rows)])),
            plan.scheme,
        )
        self.model = self._cell.model
        self._unit_of_row, within = _units(plan.design, rows, in_arm)
        if self._unit_of_row is not None:
            first_rows = np.unique(self._unit_of_row, return_index=True)[1]
            in_arm, within = in_arm[first_rows], within[first_rows]
        self.shuffles = Shuffles(in_arm, within)
        self.block = min(block_size(len(rows) * self.model.effort), self.model.batch or 5000)

    def contrasts(self, labels: Mask) -> Floats:
        in_arm = labels if self._unit_of_row is None else labels.take(self._unit_of_row, axis=1)
        if isinstance(self.model, TwoSampleModel):
            return self.model.between_members(in_arm, ~in_arm)
        assert self._contrast is not None
        return self._contrast.apply(self._values(in_arm), self._values(~in_arm))

    def _values(self, members: Mask) -> Floats:
        if not self.model.opaque:
            return self._cell.at_weights(members.astype(np.float64)).values
        if self._unit_of_row is None:
            return self.model.at_rows(members.nonzero()[1].reshape(len(members), -1))
        return np.hstack([self.model.at_rows(np.flatnonzero(one)[None]) for one in members])


class Task(NamedTuple):
    which: slice
    seed: int | None
    """None asks for every permutation in turn."""


def _deal(pool: Pool, task: Task) -> Floats:
    if task.seed is None:
        return pool.contrasts(pool.shuffles.every(task.which))
    rng = stream(task.seed, Purpose.PERMUTATION, task.which.start)
    return pool.contrasts(pool.shuffles.random(rng, task.which.stop - task.which.start))


def _collect(crew: Crew[Pool], tasks: list[Task], parts: list[Floats]) -> Iterator[int]:
    effort = 3 * tasks[-1].which.stop * crew.payload.model.rows
    with closing(crew.map(_deal, tasks, effort)) as dealt:
        for task, part in zip(tasks, dealt, strict=True):
            parts.append(part)
            yield task.which.stop


def _pool(plan: Plan, comparison: int) -> Pool:
    """The rows behind the `comparison`-th run of terms."""
    width, arms = len(plan.reading.terms), plan.design.compare
    assert arms is not None
    numbers = plan.cells_of_terms[:, comparison * width]
    rows = np.concatenate(
        [plan.cells[i].source_rows(np.arange(plan.cells[i].rows)) for i in numbers]
    )
    if plan.arms_share_cell:
        rows = rows[np.isin(arms.codes[rows], plan.shared_arms(comparison * width))]
    return Pool(plan, rows, arms.codes[rows] != plan.design.baseline)


def permutation_p_values(distribution: Distribution, B: int, alternative: Alternative) -> Floats:
    plan, run = distribution.plan, distribution.run
    if plan.design.compare is None or distribution.derived:
        raise ValueError(
            'A permutation test needs a comparison: pass versus=other_sample or compare="column". '
            "To test a single value, use .test(null)."
        )
    if plan.scheme.serial:
        raise ValueError("Shuffling rows would destroy the order of a series. Use .test() instead.")
    width = len(plan.reading.terms)
    p = np.empty((len(plan.terms) // width, width))
    for comparison in np.unique(distribution.terms // width):
        with np.errstate(all="ignore"):
            pool = _pool(plan, comparison)
            observed = pool.contrasts(pool.shuffles.labels[None])
        ways = pool.shuffles.ways(B)
        exact = ways <= B
        count = min(ways, B)
        tasks = [Task(which, None if exact else run.seed) for which in stretches(count, pool.block)]
        parts = [] if exact else [observed]
        run.watch(_collect(run.crew.serving(pool), tasks, parts), count)
        p[comparison] = _share_as_extreme(np.hstack(parts), observed, alternative)
    return p.ravel()[distribution.terms]


def _share_as_extreme(values: Floats, observed: Floats, alternative: Alternative) -> Floats:
    valid, _, spread = moments(values)
    tolerance = ROUNDING * spread[:, None] + 4 * np.spacing(np.abs(observed))
    with np.errstate(invalid="ignore"):
        greater = (values >= observed - tolerance).sum(axis=1) / valid
        less = (values <= observed + tolerance).sum(axis=1) / valid
    both = np.minimum(1, 2 * np.minimum(greater, less))
    p = {"greater": greater, "less": less, "two-sided": both}[alternative]
    return np.where(np.isnan(observed[:, 0]), np.nan, p)

"""The permutation test: how extreme the comparison is among all ways to deal out the arms."""

import itertools
import math
from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

import numpy as np
import pandas as pd

from bootwidget.core.arrays import Floats, Ints, Mask, stretches, take
from bootwidget.core.checks import Alternative
from bootwidget.core.engine.cell import Cell
from bootwidget.core.engine.crew import Crew
from bootwidget.core.engine.layout import Layout
from bootwidget.core.engine.plan import Plan
from bootwidget.core.engine.summary import ROUNDING, moments
from bootwidget.core.methods.distribution import Distribution
from bootwidget.core.schemes.base import block_size
from bootwidget.core.seeds import Purpose, stream


class Pool:
    """An arm's rows and the baseline's together. Labels move only as the design let them:
    with whole clusters, within strata, or within the clusters that span the arms."""

    def __init__(self, plan: Plan, rows: Ints, in_arm: Mask) -> None:
        assert plan.contrast is not None
        self._contrast = plan.contrast
        self._cell = Cell(
            plan.statistic,
            take(plan.reading.columns, rows),
            Layout(np.array([len(rows)])),
            plan.scheme,
        )
        self.model = self._cell.model
        design = plan.design
        within = design.cluster if design.shared_clusters else design.strata
        stratum = within.codes[rows] if within else np.zeros(len(rows), dtype=np.intp)
        self._unit_of_row: Ints | None = None
        self.labels = in_arm
        if design.cluster and not design.shared_clusters:
            self._unit_of_row = pd.factorize(design.cluster.codes[rows])[0]
            first_rows = np.unique(self._unit_of_row, return_index=True)[1]
            self.labels, stratum = in_arm[first_rows], stratum[first_rows]
        self._stratum = pd.factorize(stratum)[0]
        self._sorted_labels = self.labels[np.argsort(self._stratum, kind="stable")]
        self.block = min(block_size(len(rows) * self.model.effort), self.model.batch or 5000)

    def ways(self, most: int) -> int:
        """The number of distinct dealings, or `most + 1` if there are more than `most`."""
        ways = 1
        counts = np.bincount(self._stratum), np.bincount(self._stratum, self.labels).astype(int)
        for size, chosen in zip(*counts, strict=True):
            if (ways := ways * math.comb(size, min(chosen, size - chosen, 64))) > most:
                return most + 1
        return ways

    def every(self, which: slice) -> Mask:
        strata = [np.flatnonzero(self._stratum == s) for s in range(self._stratum.max() + 1)]
        choices = (itertools.combinations(units, self.labels[units].sum()) for units in strata)
        labels = np.zeros((which.stop - which.start, len(self.labels)), dtype=bool)
        dealings = itertools.islice(itertools.product(*choices), which.start, which.stop)
        for row, dealing in zip(labels, dealings, strict=True):
            row[list(itertools.chain(*dealing))] = True
        return labels

    def random(self, rng: np.random.Generator, count: int) -> Mask:
        if not self._stratum.any():
            return _random_subsets(rng, count, len(self.labels), int(self.labels.sum()))
        keys = rng.random((count, len(self.labels)))
        labels = np.empty(keys.shape, dtype=bool)
        np.put_along_axis(labels, np.argsort(keys + self._stratum, axis=1), self._sorted_labels, 1)
        return labels

    def contrasts(self, labels: Mask) -> Floats:
        in_arm = labels if self._unit_of_row is None else labels.take(self._unit_of_row, axis=1)
        return self._contrast.apply(self._values(in_arm), self._values(~in_arm))

    def _values(self, members: Mask) -> Floats:
        if not self.model.opaque:
            return self._cell.at_weights(members.astype(np.float64)).values
        if self._unit_of_row is None:
            return self.model.at_rows(members.nonzero()[1].reshape(len(members), -1))
        return np.hstack([self.model.at_rows(np.flatnonzero(one)[None]) for one in members])


def _random_subsets(rng: np.random.Generator, count: int, size: int, chosen: int) -> Mask:
    """Those with the smallest keys. Short keys are quick, and a tie at the cut is drawn again."""
    dtype = np.uint16 if size <= 4_096 else np.uint32
    words = -(-count * size * np.dtype(dtype).itemsize // 8)
    keys = rng.bit_generator.random_raw(words).view(dtype)[: count * size].reshape(count, size)
    subsets: Mask = keys <= np.partition(keys, chosen - 1, axis=1)[:, [chosen - 1]]
    if (tied := subsets.sum(axis=1, dtype=np.uint32) != chosen).any():
        subsets[tied] = _random_subsets(rng, int(tied.sum()), size, chosen)
    return subsets


class Task(NamedTuple):
    which: slice
    seed: int | None
    """None asks for every dealing in turn."""


def _deal(pool: Pool, task: Task) -> Floats:
    if task.seed is None:
        return pool.contrasts(pool.every(task.which))
    rng = stream(task.seed, Purpose.PERMUTATION, task.which.start)
    return pool.contrasts(pool.random(rng, task.which.stop - task.which.start))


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
    if plan.design.shared_clusters:
        rows = rows[np.isin(arms.codes[rows], plan.shared_arms(comparison * width))]
    return Pool(plan, rows, arms.codes[rows] != plan.design.baseline)


def permutation_p_values(distribution: Distribution, B: int, alternative: Alternative) -> Floats:
    plan, run = distribution.plan, distribution.run
    if plan.contrast is None or distribution.derived:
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
            observed = pool.contrasts(pool.labels[None])
        ways = pool.ways(B)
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

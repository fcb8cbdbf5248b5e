"""The true sampling distribution of an estimate and of its t statistic, by simulation."""

import threading
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from bootwidget.analysis.planning import make_plan
from bootwidget.analysis.request import Request
from bootwidget.basics.arrays import Floats, stretches
from bootwidget.basics.progress import Steps
from bootwidget.basics.seeds import Purpose, stream
from bootwidget.engine.loop import Batches
from bootwidget.engine.plan import Plan
from bootwidget.engine.workers import WorkerPool
from bootwidget.intervals.distribution import Distribution
from bootwidget.studies.repeats import Repeats

_ROWS_AT_ONCE = 100_000
_ROWS_IN_ALL = 10_000_000
_CUT_AT_ONCE = 50


def has_t(one: Distribution) -> bool:
    """Whether every sample and resample comes with an SE of its own."""
    measured = one.estimand.pivots_are_quick and not one.estimand.resampling.serial
    return measured and one.pivots is not None and one.pivots.values.shape[1] == one.B


def t_replicates(one: Distribution) -> Floats:
    """(replicate - estimate) / the resample's own SE, in the order drawn."""
    assert one.pivots is not None
    t = (one.pivots.values[0] - one.estimate[0]) / one.pivots.se[0]
    return np.where(np.isfinite(t), t, np.nan)


def _se_of_terms(plan: Plan) -> Floats:
    own = [plan.se_of_outputs(side) for side in plan.term_outputs]
    return plan.combine_se(list(plan.outputs[plan.term_outputs]), own)


class SamplingDistribution:
    """Every term in many fresh samples from the request's population, whatever its seed."""

    def __init__(self, request: Request, *, t: bool) -> None:
        """With `t`, of (estimate - truth) / the sample's own SE."""
        self.repeats = repeats = Repeats.of(request.replace(seed=0))
        self._t = t
        rows, statistic = repeats.plan.rows, request.statistic
        # Planning costs more than fitting, so one long sample is cut up where that is the same.
        plain = not request.has_design and all(
            each.independent_rows and not each.table for each in request.populations
        )
        self._cuts = (
            plain and not statistic.black_box and "(" not in getattr(statistic, "formula", "")
        )
        self._at_once = max(2, min(_CUT_AT_ONCE, _ROWS_AT_ONCE // rows))
        most = 1_500 if statistic.reads == "formula" or not self._cuts else 5_000
        if repeats.at_once > 1:
            self.repeats = replace(repeats, at_once=max(2, _ROWS_AT_ONCE // rows))
            self._cuts, most = False, 40_000
        self._goal = min(most, _ROWS_IN_ALL // rows)
        size = self._at_once if self._cuts else self.repeats.at_once
        self._loop = Batches(WorkerPool(self), type(self)._batch, "samples", size=size, cost=rows)

    @property
    def count(self) -> int:
        return self._loop.count

    def _plans(self, number: int) -> Iterator[Plan]:
        if not self._cuts:
            yield self.repeats.batch(number)[0]
            return
        request, n = self.repeats.request, self.repeats.plan.cells[0].rows
        rng = stream(request.seed, Purpose.SIMULATION, number)
        long = make_plan(request, request.draw(rng, self._at_once * n))
        for rows in stretches(self._at_once * n, n):
            cells = [cell.with_columns([x[..., rows] for x in cell.columns]) for cell in long.cells]
            yield replace(long, cells=cells)

    def _measured(self, plan: Plan) -> Floats:
        """(2, terms): the estimates, and what to divide their errors by."""
        estimates = plan.estimate + self.repeats.offset(plan.value_type)
        return np.array([estimates, _se_of_terms(plan) if self._t else np.ones_like(estimates)])

    def _batch(self, number: int) -> dict[str, Floats]:
        plans = list(self._plans(number))
        names = np.array([name for plan in plans for name in plan.names])
        batch = np.hstack(list(map(self._measured, plans)))
        return {name: batch[:, names == name] for name in set(names.tolist())}

    def extend(self, stop: threading.Event) -> Steps:
        return self._loop.extend(self._goal, stop)

    def values(self, term: str, truth: float) -> Floats:
        found = [batch[term] for batch in self._loop.outcomes() if term in batch]
        estimates, se = np.hstack([np.empty((2, 0)), *found])
        every = (estimates - truth) / se if self._t else estimates
        return np.asarray(every[np.isfinite(every)])


def density(values: Floats, grid: Floats) -> Floats:
    """A Gaussian kernel estimate on an even grid, with Silverman's bandwidth.

    It is 0 beyond the least and the greatest value, and makes up for the kernel that is cut off
    there, so that the density of a maximum ends where the population does.
    """
    step = grid[1] - grid[0]
    quartiles = np.quantile(values, [0.25, 0.75])
    width = max(1.0, 0.9 * np.ptp(quartiles) / 1.34 * len(values) ** -0.2 / step)
    reach = int(min(4 * width, len(grid)))
    places = np.round((values - grid[0]) / step) + reach
    size = len(grid) + 2 * reach
    counts = np.bincount(places[(places >= 0) & (places < size)].astype(np.intp), minlength=size)
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) / width) ** 2)
    first, last = (np.array([values.min(), values.max()]) - grid[0]) / step + reach
    centres = np.arange(size)
    covered = np.clip(np.minimum(centres + 0.5, last) - np.maximum(centres - 0.5, first), 0, 1)
    smoothed, weights = (np.convolve(each, kernel, "valid") for each in (counts, covered))
    inside = (grid >= values.min()) & (grid <= values.max()) & (weights > 0)
    counted = np.where(inside, smoothed / np.where(inside, weights, 1), 0)
    return np.asarray(counted / (len(values) * step))

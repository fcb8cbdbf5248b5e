"""The true sampling distribution of an estimate and of its t statistic, by simulation."""

import threading
from collections import defaultdict
from collections.abc import Generator, Iterator
from dataclasses import replace

import numpy as np

from bootwidget.core.arrays import Floats, stretches
from bootwidget.core.engine.crew import Cancelled
from bootwidget.core.engine.plan import Plan
from bootwidget.core.engine.planning import make_plan
from bootwidget.core.methods.distribution import Distribution
from bootwidget.core.request import Request
from bootwidget.core.seeds import Purpose, stream
from bootwidget.inference.simulation import Repeats

_ROWS_AT_ONCE = 100_000
_ROWS_IN_ALL = 10_000_000
_CUT_AT_ONCE = 50


def has_t(one: Distribution) -> bool:
    """Whether every sample and resample comes with an SE of its own."""
    measured = all(cell.sampler.measures_estimate for cell in one.plan.cells)
    return one.run.draws.with_errors and measured and not one.derived


def _errors(plan: Plan) -> Floats:
    own = np.concatenate([cell.sampler.error() for cell in plan.cells])
    return plan.combine_errors(list(plan.outputs[plan.sides]), list(own[plan.sides]))


def t_replicates(one: Distribution) -> Floats:
    """(replicate - estimate) / the resample's own SE, in the order drawn."""
    sides, errors = (one.run.draws.sides(one.B, one.terms, layer) for layer in (0, 1))
    t = (one.replicates[0] - one.estimate[0]) / one.plan.combine_errors(sides, errors)[0]
    return np.where(np.isfinite(t), t, np.nan)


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
            plain and statistic.reads != "anything" and "(" not in getattr(statistic, "formula", "")
        )
        self._at_once = max(2, min(_CUT_AT_ONCE, _ROWS_AT_ONCE // rows))
        most = 1_500 if statistic.reads == "formula" or not self._cuts else 5_000
        if repeats.at_once > 1:
            self.repeats = replace(repeats, at_once=max(2, _ROWS_AT_ONCE // rows))
            self._cuts, most = False, 40_000
        self._goal = min(most, _ROWS_IN_ALL // rows)
        self._batches = 0
        self._found: defaultdict[str, list[Floats]] = defaultdict(list)
        self.count = 0

    def _plans(self, number: int) -> Iterator[Plan]:
        if not self._cuts:
            yield self.repeats.batch(number)[0]
            return
        request, n = self.repeats.request, self.repeats.plan.cells[0].rows
        rng = stream(request.seed, Purpose.SIMULATION, number)
        long = make_plan(request, request.draw(rng, self._at_once * n))
        for rows in stretches(self._at_once * n, n):
            cells = [cell.holding([x[..., rows] for x in cell.columns]) for cell in long.cells]
            yield replace(long, cells=cells)

    def _measured(self, plan: Plan) -> Floats:
        """(2, terms): the estimates, and what to divide their errors by."""
        estimates = plan.estimate + self.repeats.offset(plan)
        return np.array([estimates, _errors(plan) if self._t else np.ones_like(estimates)])

    def extend(self, stop: threading.Event) -> Generator[int, None, None]:
        while self.count < self._goal:
            if stop.is_set():
                raise Cancelled
            plans = list(self._plans(self._batches))
            terms = np.array([term for plan in plans for term in plan.terms])
            batch = np.hstack(list(map(self._measured, plans)))
            for term in set(terms.tolist()):
                self._found[term].append(batch[:, terms == term])
            self._batches += 1
            self.count += len(plans) * self.repeats.at_once
            yield self.count

    def values(self, term: str, truth: float) -> Floats:
        estimates, errors = np.hstack([np.empty((2, 0)), *self._found[term]])
        every = (estimates - truth) / errors if self._t else estimates
        return np.asarray(every[np.isfinite(every)])


def density(values: Floats, grid: Floats) -> Floats:
    """A Gaussian kernel estimate on an even grid, with Silverman's bandwidth."""
    step = grid[1] - grid[0]
    quartiles = np.quantile(values, [0.25, 0.75])
    width = max(1.0, 0.9 * np.ptp(quartiles) / 1.34 * len(values) ** -0.2 / step)
    reach = int(min(4 * width, len(grid)))
    places = np.round((values - grid[0]) / step) + reach
    size = len(grid) + 2 * reach
    counts = np.bincount(places[(places >= 0) & (places < size)].astype(np.intp), minlength=size)
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) / width) ** 2)
    return np.asarray(np.convolve(counts, kernel / kernel.sum(), "valid") / (len(values) * step))

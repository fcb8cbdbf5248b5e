"""The true sampling distribution of an estimate and of its t statistic, by simulation."""

import threading
from collections.abc import Generator
from dataclasses import replace

import numpy as np

from bootwidget.core.arrays import Floats
from bootwidget.core.engine.crew import Cancelled
from bootwidget.core.engine.plan import Plan
from bootwidget.core.methods.distribution import Distribution
from bootwidget.core.request import Request
from bootwidget.inference.simulation import Repeats

_ROWS_AT_ONCE = 100_000
_ROWS_IN_ALL = 20_000_000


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
    """One term in many fresh samples from the request's population, whatever its seed."""

    def __init__(self, request: Request, term: str, truth: float) -> None:
        repeats = Repeats.of(request.replace(seed=0), term)
        rows, stacked = repeats.plan.rows, repeats.at_once > 1
        if stacked:
            repeats = replace(repeats, at_once=max(2, _ROWS_AT_ONCE // rows))
        self.repeats, self._truth = repeats, truth
        slow = request.statistic.reads in ("formula", "anything")
        self.goal = min(40_000 if stacked else 1_000 if slow else 4_000, _ROWS_IN_ALL // rows)
        self._batches: list[Floats] = []

    @property
    def count(self) -> int:
        return len(self._batches) * self.repeats.at_once

    def extend(self, stop: threading.Event) -> Generator[int, None, None]:
        while self.count < self.goal:
            if stop.is_set():
                raise Cancelled
            plan, terms, _ = self.repeats.batch(len(self._batches))
            estimates = plan.estimate[terms] + self.repeats.offset(plan)
            measured = plan.gives_errors and plan.cells[0].sampler.measures_estimate
            t = (estimates - self._truth) / (_errors(plan)[terms] if measured else np.nan)
            self._batches.append(np.array([estimates, t]))
            yield self.count

    def values(self, *, t: bool) -> Floats:
        every = np.concatenate([batch[int(t)] for batch in self._batches])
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

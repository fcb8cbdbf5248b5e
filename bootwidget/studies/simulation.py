"""Repeating an analysis on fresh samples, to see how its intervals fare against the truth."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bootwidget.analysis.analysis import Analysis, expects_pivots
from bootwidget.analysis.refusals import check_defined
from bootwidget.analysis.request import Request
from bootwidget.basics.arrays import Floats, Mask
from bootwidget.basics.checks import MAX_SIMULATIONS, MAX_WORKERS, TooFewRowsError, check_whole
from bootwidget.basics.progress import Steps, finish, with_progress
from bootwidget.basics.seeds import new_seed
from bootwidget.engine.joint_run import start_runs
from bootwidget.engine.loop import Batches
from bootwidget.engine.workers import WorkerPool
from bootwidget.intervals.limits import ConfidenceLimits, tails
from bootwidget.intervals.methods import METHODS, check_method, offered_for
from bootwidget.intervals.term import Estimand
from bootwidget.studies.repeats import Repeats

SIMULATED_B = 2_000
"""Resamples of each simulated sample, unless the user says otherwise."""


@dataclass(frozen=True, eq=False)
class _Study:
    """What each worker needs to simulate a batch."""

    repeats: Repeats
    methods: tuple[str, ...]
    levels: Floats
    B: int
    truth: float


def _simulate(study: _Study, task: tuple[int, threading.Event | None]) -> Floats:
    """(methods, samples, 2 * levels) endpoints."""
    number, stop = task
    endpoints = np.full((len(study.methods), study.repeats.at_once, 2 * len(study.levels)), np.nan)
    try:
        plan, terms, rng = study.repeats.batch(number)
    except TooFewRowsError:
        return endpoints
    if not len(terms) or np.isnan(plan.estimate[terms]).all():
        return endpoints
    expects, in_context = expects_pivots(study.methods), study.repeats.in_context
    (run,) = start_runs(
        [plan], new_seed(rng), lambda own: expects(in_context(own)), 1, most=study.B
    )
    if (estimand := in_context(run.terms[0].estimand)) is not run.terms[0].estimand:
        run.terms = tuple(replace(term, estimand=estimand) for term in run.terms)
    finish(run.draw(study.B, stop))
    analysis = Analysis(study.repeats.request, run)
    distribution = analysis.complete(study.B, study.methods, places=terms, quiet=True, notes=False)
    for place, name in enumerate(study.methods):
        endpoints[place] = ConfidenceLimits(distribution, name).endpoints(tails(study.levels))
    endpoints += study.repeats.offset(plan.value_type)
    # An endpoint that equals the truth but for rounding covers it.
    return np.where(
        np.abs(endpoints - study.truth) <= distribution.tolerance, study.truth, endpoints
    )


def usual_methods(estimand: Estimand) -> list[str]:
    """Those that apply to an analysis and need no bootstrap within the bootstrap."""
    quick = {"jackknife", "pivots"} if estimand.pivots_are_quick else {"jackknife"}
    return [
        rule.name
        for rule in offered_for(estimand)
        if not rule.refusal(estimand) and quick.issuperset(rule.likely_needs(estimand))
    ]


class Simulation:
    """Each method's interval, at each level, on a growing number of fresh samples."""

    def __init__(
        self,
        request: Request,
        levels: Floats,
        methods: Sequence[str] | None = None,
        term: object = None,
    ) -> None:
        asked = [] if methods is None else list(dict.fromkeys(map(check_method, methods)))
        nested = any("ranks" in getattr(METHODS[name], "needs", ()) for name in asked)
        self.repeats = Repeats.of(request, term, stack=not nested)
        plan = self.repeats.plan
        if not request.populations:
            check_defined(plan)
        self.terms = self.repeats.terms
        estimand = self.terms[plan.names.index(self.repeats.term)].estimand
        if reason := next(filter(None, (METHODS[name].refusal(estimand) for name in asked)), None):
            raise ValueError(reason)
        self.methods = tuple(asked or usual_methods(estimand))
        self.levels = levels
        self.truth = self.repeats.truth
        self.B = SIMULATED_B if request.B == "auto" else request.B
        study = _Study(self.repeats, self.methods, levels, self.B, self.truth)
        # One small sample at a time is mostly Python, which threads cannot share.
        threads = self.repeats.at_once * self.repeats.part.rows * self.B > 1_000_000
        users_code = plan.statistic.black_box or not all(
            p.independent_rows for p in request.populations
        )
        most = MAX_WORKERS if threads and not users_code else 1
        self._pool = WorkerPool(study, request.workers, request.executor, most_threads=most)
        self._stop: threading.Event | None = None
        self._loop = Batches(
            self._pool,
            _simulate,
            "samples",
            size=self.repeats.at_once,
            cost=self.B * self.repeats.part.rows,
            task=lambda number: (number, self._stop),
        )

    @property
    def count(self) -> int:
        return self._loop.count

    def extend(self, count: int, stop: threading.Event | None = None) -> Steps:
        """Simulate until there are `count` samples."""
        self._stop = None if self._pool.remote else stop  # an Event cannot travel
        return self._loop.extend(count, stop)

    def run(self, simulations: int) -> "Tally":
        """That many samples, here and now."""
        count = check_whole("simulations", simulations, 1, MAX_SIMULATIONS)
        with_progress(self.extend(count))
        return self.tally(count)

    def tally(self, count: int) -> "Tally":
        """The first `count` samples."""
        low, high = np.split(np.concatenate(self._loop.outcomes(), axis=1)[:, :count], 2, axis=2)
        return Tally(self.methods, self.levels, self.truth, low, high)


@dataclass(frozen=True, eq=False)
class Tally:
    """Endpoints are (methods, samples, levels), and the shares below (methods, levels)."""

    methods: tuple[str, ...]
    levels: Floats
    truth: float
    low: Floats
    high: Floats

    @property
    def count(self) -> int:
        return int(self.low.shape[1])

    @property
    def covers(self) -> Mask:
        """For each interval, whether it holds the truth."""
        return (self.low <= self.truth) & (self.truth <= self.high)

    @property
    def coverage(self) -> Floats:
        return np.asarray(self.covers.mean(axis=1))

    @property
    def widths(self) -> Floats:
        """Each method's median width at the first level."""
        with np.errstate(invalid="ignore"):
            return pd.DataFrame((self.high - self.low)[..., 0]).median(axis=1).to_numpy()

    @property
    def miss_low(self) -> Floats:
        """The truth is below the interval's lower endpoint."""
        return np.asarray((self.truth < self.low).mean(axis=1))

    @property
    def miss_high(self) -> Floats:
        """The truth is above the interval's upper endpoint."""
        return np.asarray((self.truth > self.high).mean(axis=1))

    @property
    def undefined(self) -> Floats:
        """The method gave no interval, which does not count as covering."""
        return np.asarray((np.isnan(self.low) | np.isnan(self.high)).mean(axis=1))

    @property
    def mc_error(self) -> Floats:
        return np.sqrt(self.coverage * (1 - self.coverage) / self.count)

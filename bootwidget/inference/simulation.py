"""Repeating an analysis on fresh samples, to see how its intervals fare against the truth."""

import threading
from collections.abc import Generator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from bootwidget.core.arrays import Floats, Ints, Mask
from bootwidget.core.checks import MAX_WORKERS, TooFewRowsError
from bootwidget.core.engine.crew import Crew
from bootwidget.core.engine.nested import samples_at_once
from bootwidget.core.engine.plan import Plan
from bootwidget.core.engine.planning import check_defined, make_plan
from bootwidget.core.engine.run import Run, drain
from bootwidget.core.methods import METHODS, check_method
from bootwidget.core.methods.choice import Choice, tails
from bootwidget.core.methods.distribution import Distribution
from bootwidget.core.registry import suggest
from bootwidget.core.request import Request
from bootwidget.core.seeds import Purpose, new_seed, stream
from bootwidget.inference.analysis import needs_errors
from bootwidget.inference.truth import truth_of
from bootwidget.inference.wording import main_term

SIMULATED_B = 2_000
"""Resamples of each simulated sample, unless the user says otherwise."""


def _first_usable_plan(request: Request) -> Plan:
    """One unlucky sample from a population, with an arm too small, must not end the study."""
    for attempt in range(20 if request.populations else 0):
        with suppress(TooFewRowsError):
            return make_plan(request.replace(seed=request.seed + attempt))
    return make_plan(request)


@dataclass(frozen=True, eq=False)
class Repeats:
    """Fresh samples for one term: from the population, or resamples of the real data."""

    request: Request
    plan: Plan
    """The analysis of the seed's own sample."""
    term: str
    at_once: int

    @classmethod
    def of(cls, request: Request, term: object = None, *, stack: bool = True) -> "Repeats":
        """`term` defaults to the first one that is not an intercept."""
        plan = _first_usable_plan(request)
        if term is None:
            term = main_term(plan.terms)
        if str(term) not in plan.terms:
            raise ValueError(f"There is no term {term!r}. {suggest(term, plan.terms)}")
        # Only independent rows with no design can be drawn as one long sample and cut up.
        divisible = not request.has_design and all(
            each.independent_rows and not (each.table and each.table.has_gaps)
            for each in request.populations
        )
        stack = stack and (divisible or not request.populations)
        return cls(
            replace(request, executor=None), plan, str(term), samples_at_once(plan) if stack else 1
        )

    @property
    def truth(self) -> float:
        value = float(truth_of(self.request, self.plan)[self.plan.terms.index(self.term)])
        if np.isnan(value):
            raise ValueError(
                f"The population has no true {self.term}. Choose a statistic that it has, or give "
                "the value as bw.population(..., truth=)."
            )
        return value

    def batch(self, number: int) -> tuple[Plan, Ints, np.random.Generator]:
        """The analysis of `at_once` samples, which of its terms they are, and a stream to go on."""
        rng = stream(self.request.seed, Purpose.SIMULATION, number)
        if not self.request.populations:
            plan = self.plan.resampled(rng, self.at_once)
        else:
            assert self.request.n is not None
            plan = make_plan(self.request, self.request.draw(rng, self.at_once * self.request.n))
            if self.at_once > 1:
                plan = plan.stacked(
                    [[x.reshape(self.at_once, -1) for x in c.columns] for c in plan.cells]
                )
        return plan, np.flatnonzero([term == self.term for term in plan.terms]), rng

    def offset(self, plan: Plan) -> int:
        """What to add to a sample's values, whose dates count from an origin of their own."""
        return plan.unit.origin - self.plan.unit.origin


@dataclass(frozen=True, eq=False)
class _Study:
    repeats: Repeats
    methods: tuple[str, ...]
    levels: Floats
    B: int
    truth: float


def _simulate(study: _Study, number: int, stop: threading.Event | None = None) -> Floats:
    """(methods, samples, 2 * levels) endpoints."""
    ends = np.full((len(study.methods), study.repeats.at_once, 2 * len(study.levels)), np.nan)
    try:
        plan, terms, rng = study.repeats.batch(number)
    except TooFewRowsError:
        return ends
    if not len(terms) or np.isnan(plan.estimate[terms]).all():
        return ends
    errors = any(needs_errors(plan, name) for name in study.methods)
    run = Run(Crew(plan), new_seed(rng), errors=errors, most=study.B)
    drain(run.draws.extend(study.B, stop), study.B)
    distribution = Distribution(run, study.B, None if len(terms) == len(plan.terms) else terms)
    for place, name in enumerate(study.methods):
        ends[place] = Choice(distribution, name).bound(tails(study.levels))
    ends += study.repeats.offset(plan)
    # An end that equals the truth but for rounding covers it.
    return np.where(np.abs(ends - study.truth) <= distribution.tolerance, study.truth, ends)


def usual_methods(run: Run) -> list[str]:
    """Those that apply to an analysis and need no bootstrap within the bootstrap."""
    distribution, plan = Distribution(run, 2), run.plan
    return ["auto"] + [
        method.name
        for method in METHODS
        if (method.families is None or plan.statistic.family in method.families)
        and not method.refusal(distribution)
        and (
            method.needs in (None, "jackknife") or (method.needs == "errors" and plan.cheap_errors)
        )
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
        nested = any(name != "auto" and METHODS[name].needs == "ranks" for name in asked)
        self.repeats = Repeats.of(request, term, stack=not nested)
        plan = self.repeats.plan
        if not request.populations:
            check_defined(plan)
        run = Run(Crew(plan), request.seed, errors=False)
        for name in asked:
            if name != "auto" and (reason := METHODS[name].refusal(Distribution(run, 2))):
                raise ValueError(reason)
        self.methods = tuple(asked or usual_methods(run))
        self.levels = levels
        self.truth = self.repeats.truth
        self.B = SIMULATED_B if request.B == "auto" else request.B
        study = _Study(self.repeats, self.methods, levels, self.B, self.truth)
        # One small sample at a time is mostly Python, which threads cannot share.
        threads = self.repeats.at_once * plan.rows * self.B > 1_000_000
        users_code = plan.cells[0].model.opaque or not all(
            p.independent_rows for p in request.populations
        )
        most = MAX_WORKERS if threads and not users_code else 1
        self._crew = Crew(study, request.workers, request.executor, most_threads=most)
        self._batches: list[Floats] = []

    @property
    def count(self) -> int:
        return len(self._batches) * self.repeats.at_once

    def extend(self, count: int, stop: threading.Event | None = None) -> Generator[int, None, None]:
        """Simulate until there are `count` samples, yielding their number as it grows."""
        numbers = range(len(self._batches), -(-count // self.repeats.at_once))
        effort = (count - self.count) * self.B * self.repeats.plan.rows
        # An Event cannot travel to a remote worker.
        work = partial(_simulate, stop=None if self._crew.remote else stop)
        with closing(self._crew.map(work, numbers, effort, stop)) as batches:
            for batch in batches:
                self._batches.append(batch)
                yield min(self.count, count)

    def tally(self, count: int) -> "Tally":
        """The first `count` samples."""
        low, high = np.split(np.concatenate(self._batches, axis=1)[:, :count], 2, axis=2)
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
        """The truth is below the interval's low end."""
        return np.asarray((self.truth < self.low).mean(axis=1))

    @property
    def miss_high(self) -> Floats:
        """The truth is above the interval's high end."""
        return np.asarray((self.truth > self.high).mean(axis=1))

    @property
    def undefined(self) -> Floats:
        """The method gave no interval, which does not count as covering."""
        return np.asarray((np.isnan(self.low) | np.isnan(self.high)).mean(axis=1))

    @property
    def mc_error(self) -> Floats:
        return np.sqrt(self.coverage * (1 - self.coverage) / self.count)

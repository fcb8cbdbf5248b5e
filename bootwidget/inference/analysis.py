"""Starting a run from a request, and deciding when it has enough resamples."""

from collections.abc import Iterator

import numpy as np

from bootwidget.core.checks import MAX_REPLICATES, check_replicates
from bootwidget.core.engine.plan import Plan
from bootwidget.core.engine.planning import check_defined, make_plan
from bootwidget.core.engine.run import Run, crew_for
from bootwidget.core.methods import METHODS
from bootwidget.core.methods.choice import Choice, tails
from bootwidget.core.methods.distribution import Distribution
from bootwidget.core.request import Request

STEADY_SHARE = 0.01
"""`B="auto"` stops once each end's Monte Carlo SE is under this share of the interval's width."""
_AUTOMATIC_B = (2_000, 5_000, 10_000, 20_000, 50_000, 100_000, 200_000)


def needs_errors(plan: Plan, method: str) -> bool:
    """Whether the method will ask for each resample's SE."""
    return plan.studentizes if method == "auto" else METHODS[method].needs == "errors"


def start(request: Request, *, every_method: bool = False) -> Run:
    """A run with nothing drawn yet. With `every_method` it studentizes too, if that is cheap."""
    plan = make_plan(request)
    if request.B != "auto":
        check_replicates(request.B, len(plan.terms))
    check_defined(plan)
    errors = needs_errors(plan, request.method) or (every_method and plan.cheap_errors)
    return Run(crew_for(plan, request.workers, request.executor), request.seed, errors=errors)


def goals(run: Run, request: Request) -> Iterator[int]:
    """The numbers of resamples to reach in turn. Reach each before asking for the next."""
    if request.B != "auto":
        yield request.B
        return
    before = np.inf
    for B in _AUTOMATIC_B:
        if B * len(run.plan.terms) > MAX_REPLICATES:
            return
        yield B
        wobble = _wobble(Distribution(run, B), request)
        # An end between two values of a discrete statistic may never settle.
        if wobble <= STEADY_SHARE or (B >= 20_000 and wobble > 0.9 * before):
            return
        before = wobble


def _wobble(distribution: Distribution, request: Request) -> float:
    """The largest Monte Carlo SE of an end, as a share of its interval's width."""
    need = None if request.method == "auto" else METHODS[request.method].needs
    # A nested bootstrap has a size of its own, so its noise does not fall with B.
    nested = need == "ranks" or (need == "errors" and not distribution.plan.gives_errors)
    choice = Choice(distribution, "percentile" if nested else request.method)
    if all(method.noise is None for method in choice.methods):
        choice = Choice(distribution, "percentile")  # a formula is steady at once; the SE is not
    low, high = choice.bound(tails(request.level)).T
    with np.errstate(all="ignore"):
        shares = choice.noise(tails(request.level)).max(axis=1) / (high - low)
    return float(np.nan_to_num(shares, posinf=0).max())

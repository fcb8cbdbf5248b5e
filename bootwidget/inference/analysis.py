"""Starting a run from a request, and deciding when it has enough resamples."""

from collections.abc import Iterator

import numpy as np

from bootwidget.core.checks import MAX_REPLICATES, check_replicates
from bootwidget.core.engine.planning import check_defined, make_plan
from bootwidget.core.engine.run import Run, crew_for
from bootwidget.core.methods import METHODS
from bootwidget.core.methods.choice import Choice, tails
from bootwidget.core.methods.distribution import Distribution
from bootwidget.core.request import Request

STEADY_SHARE = 0.01
"""`B="auto"` stops once each end's Monte Carlo SE is under this share of the interval's width."""
_AUTOMATIC_B = (2_000, 5_000, 10_000, 20_000, 50_000, 100_000, 200_000)


def start(request: Request, *, every_method: bool = False) -> Run:
    """A run with nothing drawn yet. With `every_method` it studentizes too, if that is cheap."""
    plan = make_plan(request)
    if request.B != "auto":
        check_replicates(request.B, len(plan.terms))
    check_defined(plan)
    named = request.method != "auto" and METHODS[request.method].needs == "errors"
    errors = (
        named
        or (request.method == "auto" and plan.studentizes)
        or (every_method and plan.cheap_errors)
    )
    return Run(crew_for(plan, request.workers, request.executor), request.seed, errors=errors)


def goals(run: Run, request: Request) -> Iterator[int]:
    """The numbers of resamples to reach in turn. Reach each before asking for the next."""
    if request.B != "auto":
        yield request.B
        return
    for B in _AUTOMATIC_B:
        if B * len(run.plan.terms) > MAX_REPLICATES:
            return
        yield B
        if _steady(Distribution(run, B), request):
            return


def _steady(distribution: Distribution, request: Request) -> bool:
    choice = Choice(distribution, request.method)
    if all(method.noise is None for method in choice.methods):
        choice = Choice(distribution, "percentile")  # a formula is steady at once; the SE is not
    low, high = choice.bound(tails(request.level)).T
    noise = choice.noise(tails(request.level)).max(axis=1)
    with np.errstate(invalid="ignore"):
        return not (noise > STEADY_SHARE * (high - low)).any()

"""The rule behind `method="auto"`. docs/choosing-an-interval.md has the evidence for it."""

from collections.abc import Iterator

import numpy as np

from bootwidget.core.arrays import Mask
from bootwidget.core.methods import cr2
from bootwidget.core.methods.base import METHODS, MOST_FAILED, Method
from bootwidget.core.methods.boundary import at_boundary
from bootwidget.core.methods.distribution import TINY, Distribution
from bootwidget.core.methods.fieller import weak_denominator
from bootwidget.core.methods.gamma import has_events
from bootwidget.core.methods.order import beyond_reach, probability
from bootwidget.core.methods.plain import effective_freedom
from bootwidget.core.methods.proportions import all_alike, is_two_valued

_NEEDS_NO_EXPANSION = 200
"""Degrees of freedom past which the expanded interval is within 1% of BCa."""
_FEW_EVENTS = 10
_FEW_CLUSTERS_DF, _FEW_ROWS_DF = 8, 4
"""Degrees of freedom under which resampling a coefficient rejects too often."""


def _thinly_informed(distribution: Distribution) -> Mask:
    """The coefficients that only a few rows or clusters inform."""
    plan = distribution.plan
    few = _FEW_CLUSTERS_DF if plan.design.cluster else _FEW_ROWS_DF
    suspects = distribution.effective_units < 3 * few
    if plan.scheme.pools_errors or not suspects.any():
        return np.zeros_like(suspects)
    return np.asarray(suspects & (cr2.degrees_of_freedom(distribution) < few))


def _preferences(distribution: Distribution) -> Iterator[tuple[str, Mask | bool]]:
    """Methods from best to worst, each with the terms that it suits."""
    plan, units = distribution.plan, distribution.units
    # A scheme or fraction that the user chose should shape the interval, so no formula may,
    # except where resampling is known to fail.
    ordinary = plan.scheme.draws_units and plan.fraction == 1
    yield "fieller", weak_denominator(distribution)
    if (two_valued := is_two_valued(distribution)).any():
        yield "wilson", two_valued & ordinary & (plan.design.cluster is None)
    if distribution.sparse:
        silent = np.zeros(len(units), dtype=bool)
        for term, arms in distribution.sparse.items():
            silent[term] = min(arm.events for arm in arms) < _FEW_EVENTS
        yield "gamma", has_events(distribution) & (ordinary | silent) & (units >= TINY)
    if two_valued.any():
        yield "wilson", all_alike(distribution)
    yield "boundary", at_boundary(distribution)
    if (q := probability(distribution)) is not None:
        yield "order", (ordinary | beyond_reach(distribution)) & ((q != 0.5) | (units >= TINY))
    fitted = distribution.failed <= MOST_FAILED * distribution.B
    # A regression with few rows to spare fits many resamples exactly, or wildly.
    coefficients = len(plan.reading.terms) * (plan.statistic.family == "coefficient")
    # Welch's t rejects too often when only one arm is tiny.
    lopsided = distribution.rows > 4 * units
    yield "t", ordinary & fitted & (units < max(TINY, 3 * coefficients)) & ~lopsided
    yield "cr2", _thinly_informed(distribution) & fitted
    yield "fisher", ordinary & fitted & (units < TINY)
    yield "normal_t", units < TINY
    yield "guarded", plan.studentizes
    yield "bca", effective_freedom(distribution) > _NEEDS_NO_EXPANSION


def choose(distribution: Distribution) -> list[Method]:
    """The method for each term."""
    chosen = [METHODS["expanded"]] * len(distribution.names)
    undecided = ~np.isnan(distribution.estimate)
    for name, suits in _preferences(distribution):
        if (candidates := undecided & suits).any():
            method = METHODS[name]
            candidates &= [reason is None for reason in method.refusals(distribution)]
            for term in np.flatnonzero(candidates):
                chosen[term] = method
            undecided &= ~candidates
        if not undecided.any():
            break
    return chosen

"""The rule behind `method="auto"`. docs/choosing-an-interval.md has the evidence for it."""

from collections.abc import Iterator

import numpy as np

from bootwidget.core.arrays import Mask
from bootwidget.core.methods.base import METHODS, Method, failures
from bootwidget.core.methods.distribution import Distribution
from bootwidget.core.methods.order import beyond_reach, probability
from bootwidget.core.methods.plain import effective_freedom
from bootwidget.core.methods.proportions import all_alike

TINY = 6
"""With fewer rows or clusters than this, the replicates span too little to reach the truth."""
_NEEDS_NO_EXPANSION = 200
"""Degrees of freedom past which the expanded interval is within 1% of BCa."""


def _preferences(distribution: Distribution) -> Iterator[tuple[str, Mask | bool]]:
    """Methods from best to worst, each with the terms that it suits."""
    plan, units = distribution.plan, distribution.units
    # A scheme or fraction that the user chose should shape the interval, so no formula may.
    ordinary = plan.scheme.draws_units and plan.fraction == 1
    if plan.statistic.family == "proportion" and not distribution.derived:
        yield "wilson", ordinary | all_alike(distribution)
    if (q := probability(distribution)) is not None:
        yield "order", (ordinary | beyond_reach(distribution)) & ((q != 0.5) | (units >= TINY))
    # A regression with few rows to spare fits many resamples exactly, or wildly.
    coefficients = len(plan.reading.terms) * (plan.statistic.family == "coefficient")
    yield "t", ordinary & (units < max(TINY, 3 * coefficients))
    yield "fisher", ordinary & (units < TINY)
    yield "normal_t", units < TINY
    yield "guarded", plan.studentizes
    yield "bca", effective_freedom(distribution) > _NEEDS_NO_EXPANSION


def choose(distribution: Distribution) -> list[Method]:
    """The method for each term."""
    chosen = [METHODS["expanded"]] * len(distribution.names)
    undecided = np.array([reason is None for reason in failures(distribution)])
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

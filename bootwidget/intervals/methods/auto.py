"""The rule behind `method="auto"`. docs/evidence.md shows how it fares."""

import math
from collections.abc import Iterator

import numpy as np

from bootwidget.basics.arrays import Mask
from bootwidget.intervals.arms import effective_units, sparse_arms
from bootwidget.intervals.distribution import TINY, Distribution, remembered
from bootwidget.intervals.methods import cr2
from bootwidget.intervals.methods.base import METHODS, MOST_FAILED, Method, Rule, method_named
from bootwidget.intervals.methods.boundary import at_boundary
from bootwidget.intervals.methods.effective_wilson import has_few_events
from bootwidget.intervals.methods.fieller import weak_denominator
from bootwidget.intervals.methods.gamma import has_events
from bootwidget.intervals.methods.order import beyond_reach
from bootwidget.intervals.methods.plain import effective_df
from bootwidget.intervals.methods.proportions import all_alike, is_binomial_score, is_two_valued
from bootwidget.intervals.methods.tango import suits_tango
from bootwidget.intervals.term import Estimand, Need

Preferences = Iterator[tuple[str, Mask | bool]]
"""Methods from best to worst, each with the terms that it suits."""

_NEEDS_NO_EXPANSION = 200
"""Degrees of freedom past which the expanded interval is within 1% of BCa."""
_FEW_EVENTS = 10
_FEW_PAIRS = 15
_FEW_CLUSTERS_DF, _FEW_ROWS_DF = 8, 4
"""Degrees of freedom under which resampling a coefficient rejects too often."""


def _thinly_informed(d: Distribution) -> Mask:
    """The coefficients that only a few rows or clusters inform."""
    few = _FEW_CLUSTERS_DF if d.estimand.design.cluster else _FEW_ROWS_DF
    suspects = effective_units(d) < 3 * few
    return np.asarray(suspects & (cr2.adjusted_df(d) < few)) if suspects.any() else suspects


def _formulas(d: Distribution) -> Preferences:
    """The methods that need nothing beyond the replicates, in the order in which they are tried."""
    estimand, units = d.estimand, d.units
    # A scheme or fraction that the user chose should shape the interval, so no formula may,
    # except where resampling is known to fail.
    ordinary = estimand.resampling.ordinary
    yield "mid_p", estimand.quantity.family in ("ecdf", "roc")
    yield "fieller", weak_denominator(d)
    if estimand.design.pair:
        yield "tango", suits_tango(d) & ordinary
    if (two_valued := is_two_valued(d)).any():
        simple = estimand.design.cluster is None and estimand.design.weights is None
        yield "mid_p", np.array([term.on_a_curve for term in d.terms]) & ordinary & simple
        yield "wilson", two_valued & ordinary & simple
    if sparse_arms(d):
        scarce = np.zeros(len(d), dtype=bool)
        for term, arms in sparse_arms(d).items():
            scarce[term] = min(arm.events for arm in arms) < _FEW_EVENTS
        yield "gamma", has_events(d) & (ordinary | scarce) & (units >= TINY)
    if two_valued.any():
        yield "wilson", all_alike(d)
    yield "wilson", ordinary and is_binomial_score(estimand)
    yield "effective_wilson", has_few_events(d)
    yield "boundary", at_boundary(d)
    if estimand.quantity.family == "quantile":
        yield (
            "order",
            (ordinary | beyond_reach(d)) & ((estimand.quantity.q != 0.5) | (units >= TINY)),
        )
    fitted = d.failed <= MOST_FAILED * d.B
    # A regression with few rows to spare fits many resamples exactly, or wildly.
    coefficients = len(d.cells[0].columns[0]) if estimand.quantity.family == "coefficient" else 0
    # Welch's t rejects too often when only one arm is tiny.
    lopsided = (d.rows > 4 * units) & (estimand.design.pair is None)
    yield "t", ordinary & fitted & (units < max(TINY, 3 * coefficients)) & ~lopsided
    yield "cr2", _thinly_informed(d) & fitted
    yield "fisher", ordinary & fitted & (units < TINY)


def _resampling_methods(d: Distribution) -> Preferences:
    yield "normal_t", d.units < TINY
    if d.estimand.design.draws_pairs and d.estimand.quantity.family == "quantile":
        # These replicates are lumpy, which misleads BCa's correction for bias.
        yield "percentile", d.units >= _FEW_PAIRS
    yield "guarded", d.estimand.studentizes
    yield "bca", effective_df(d) > _NEEDS_NO_EXPANSION


def _assign(d: Distribution, preferences: Preferences, picks: list[Method | None]) -> None:
    """Give each term that has none the first method that suits it and does not refuse it."""
    estimates = enumerate(d.estimate.tolist())
    undecided = [term for term, value in estimates if picks[term] is None and not math.isnan(value)]
    while undecided and (preference := next(preferences, None)):
        name, eligible = preference
        suits = eligible if isinstance(eligible, np.ndarray) else [eligible] * len(d)
        if candidates := [term for term in undecided if suits[term]]:
            method = method_named(name)
            reasons = method.refusals(d)
            for term in candidates:
                picks[term] = None if reasons[term] else method
            undecided = [term for term in undecided if picks[term] is None]


@remembered
def _formula_picks(d: Distribution) -> tuple[Method | None, ...]:
    picks: list[Method | None] = [None] * len(d)
    _assign(d, _formulas(d), picks)
    return tuple(picks)


class Auto(Rule):
    """Picks for each term the method that covered best in simulation."""

    def refusal(self, estimand: Estimand) -> None:
        return None

    def likely_needs(self, estimand: Estimand) -> tuple[Need, ...]:
        if "jackknife" in estimand.unavailable:
            return ()
        return ("pivots", "jackknife") if estimand.studentizes else ("jackknife",)

    def needs_for(self, d: Distribution) -> tuple[Need, ...]:
        return () if all(_formula_picks(d)) else self.likely_needs(d.estimand)

    def choose(self, d: Distribution) -> list[Method]:
        picks = list(_formula_picks(d))
        if "jackknife" in d.estimand.unavailable:
            return [pick or method_named("percentile") for pick in picks]
        _assign(d, _resampling_methods(d), picks)
        return [pick or method_named("expanded") for pick in picks]


AUTO = Auto(
    name="auto",
    label="Auto",
    summary="The method that covers best for this statistic, design and sample size.",
)
METHODS.add(AUTO, 0)

"""The distribution-free interval for a quantile, from the binomial law of order statistics."""

from functools import partial

import numpy as np
from scipy.special import bdtr, betaincinv

from bootwidget.basics.arrays import Floats, Mask
from bootwidget.basics.binomial import relative_chances
from bootwidget.cells.cell import Cell
from bootwidget.intervals.distribution import Distribution, Side
from bootwidget.intervals.methods.base import METHODS, Method
from bootwidget.intervals.methods.formulas import (
    dependence_refusal,
    formula_refusal,
    from_arms,
    is_contrast,
)
from bootwidget.intervals.term import Estimand
from bootwidget.statistics.order import OrderModel


def rows_needed(q: float, tail: float) -> float:
    """The sample size from which both endpoints are finite."""
    far = max(q, 1 - q)
    return np.inf if far == 1 else float(np.ceil(np.log(tail) / np.log(far)))


def beyond_reach(d: Distribution) -> Mask:
    """The terms with too few rows to bound their quantile on both sides, at 95%."""
    q = d.estimand.quantity.q
    if q is None:
        return np.zeros(len(d), dtype=bool)
    rows = np.array([[cell.size for cell in arm.cells] for arm in d.sides]).min(axis=0)
    return np.asarray(rows < rows_needed(q, 0.025))


def _interpolated(values: Floats, q: float, p: Floats) -> Floats:
    """Between the two order statistics whose confidence brackets p (Beran and Hall 1993)."""
    if q in (0, 1):
        return np.where(p > 0.5, np.inf, values[-1]) if q else np.where(p < 0.5, -np.inf, values[0])
    n = len(values)
    reach = 8 * np.sqrt(n * q * (1 - q)) + 20
    ranks = np.arange(max(0, int(n * q - reach)), min(n, int(n * q + reach)))
    running = np.append(0, relative_chances(ranks, n, q)[1:].cumsum())
    first, last = bdtr(ranks[[0, -1]], n, q)
    confidence = first + (last - first) * running / running[-1]
    endpoints = (-np.inf if ranks[0] == 0 else None, np.inf if ranks[-1] == n - 1 else None)
    return np.asarray(np.interp(p, confidence, values[ranks], *endpoints))


def _woodruff(cell: Cell, q: float, estimate: float, p: Floats) -> Floats:
    """For weights or counts: the quantiles at the limits of the share below the estimate.

    Those limits are Korn and Graubard's, from the binomial law at the design's effective size.
    """
    x, layout = cell.columns[0], cell.layout
    weights = np.ones(cell.rows) if cell.weights is None else cell.weights
    mass = weights if layout.copies is None else weights * layout.copies
    order = np.flatnonzero(mass)[np.argsort(x[mass > 0])]
    if q in (0, 1):
        return _interpolated(x[order], q, p)
    size = float(cell.size)
    if cell.weights is not None:
        below = x <= estimate
        share = mass @ below / mass.sum()
        spread = layout.deviations(weights * (below - share) / mass.sum())
        size = cell.effective_size
        if 0 < share < 1 and spread.any():
            size = min(size, share * (1 - share) / (spread @ spread))
    shares = betaincinv(size * q + 0.5, size * (1 - q) + 0.5, p)
    places = np.searchsorted(np.cumsum(mass[order]) / mass.sum(), shares)
    limits = x[order].take(places, mode="clip")
    unbounded = [p < (1 - q) ** size, 1 - p < q**size]
    return np.asarray(np.select(unbounded, [-np.inf, np.inf], limits))


def _ranked(cell: Cell) -> Floats | None:
    """Its values in order, unless they have weights or counts."""
    model = cell.model
    return model.sorted if isinstance(model, OrderModel) and cell.layout.copies is None else None


def _limit(q: float, arm: Side, p: Floats) -> Floats:
    limits = np.empty(np.broadcast_shapes(p.shape, (len(arm.cells), 1)))
    for term, (cell, tails) in enumerate(
        zip(arm.cells, np.broadcast_to(p, limits.shape), strict=True)
    ):
        if (ranked := _ranked(cell)) is not None:
            limits[term] = _interpolated(ranked, q, tails)
        else:
            limits[term] = _woodruff(cell, q, arm.estimate[term], tails)
    estimate = arm.estimate[:, None]
    return np.where(p < 0.5, np.minimum(limits, estimate), np.maximum(limits, estimate))


def _endpoints(d: Distribution, p: Floats) -> Floats:
    q = d.estimand.quantity.q
    assert q is not None
    return from_arms(partial(_limit, q), d, p)


def _refusal(estimand: Estimand) -> str | None:
    reason = formula_refusal("order-statistic", "a quantile", ("quantile",), estimand)
    if reason or estimand.quantity.q is None:
        return reason
    fewest = min(cell.size for cell in estimand.cells)
    if fewest < rows_needed(estimand.quantity.q, 0.025) and not estimand.design.shared_clusters:
        return None
    return _dependence(estimand)


def _dependence(estimand: Estimand) -> str | None:
    design = estimand.design
    if design.cluster or estimand.resampling.serial:
        return dependence_refusal("order-statistic", estimand)
    return None


def _breakdown(d: Distribution) -> tuple[Mask, str]:
    """An endpoint that independent rows cannot bound, dependent ones cannot either."""
    reason = _dependence(d.estimand)
    return ~beyond_reach(d) & (reason is not None), reason or ""


def _citation(estimand: Estimand) -> str:
    if all(_ranked(cell) is not None for cell in estimand.cells):
        return (
            "the distribution-free interval from interpolated order statistics (Beran and Hall "
            "1993)"
        )
    return "Woodruff's (1952) interval for a quantile of weighted or tabulated rows"


METHODS.add(
    Method(
        name="order",
        label="Order statistics",
        summary="Ranks of the data, chosen by the binomial law. Valid for any population.",
        citation=_citation,
        combines_arms=is_contrast,
        endpoints=_endpoints,
        objection=_refusal,
        breakdown=_breakdown,
        families=("quantile",),
    ),
    34,
)

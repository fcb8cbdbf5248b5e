"""The distribution-free interval for a quantile, from the binomial law of order statistics."""

from functools import partial

import numpy as np
from scipy.special import bdtr

from bootwidget.core.arrays import Floats, Mask
from bootwidget.core.methods.base import METHODS, Method
from bootwidget.core.methods.distribution import Arm, Distribution
from bootwidget.core.methods.formulas import dependence_refusal, formula_refusal, from_arms
from bootwidget.core.statistics.order import OrderModel, Quantile


def probability(distribution: Distribution) -> float | None:
    """q, if the terms are quantiles or compare them."""
    statistic = distribution.plan.statistic
    return statistic.q if isinstance(statistic, Quantile) and not distribution.derived else None


def rows_needed(q: float, tail: float) -> float:
    """The sample size from which both ends are finite."""
    far = max(q, 1 - q)
    return np.inf if far == 1 else float(np.ceil(np.log(tail) / np.log(far)))


def beyond_reach(distribution: Distribution) -> Mask:
    """The terms with too few rows to bound their quantile on both sides, at 95%."""
    q = probability(distribution)
    if q is None:
        return np.zeros(len(distribution.names), dtype=bool)
    rows = np.array([[cell.rows for cell in arm.cells] for arm in distribution.arms]).min(axis=0)
    return np.asarray(rows < rows_needed(q, 0.025))


def _interpolated(values: Floats, q: float, p: Floats) -> Floats:
    """Between the two order statistics whose confidence brackets p (Beran and Hall 1993)."""
    if q in (0, 1):
        return np.where(p > 0.5, np.inf, values[-1]) if q else np.where(p < 0.5, -np.inf, values[0])
    n = len(values)
    reach = 8 * np.sqrt(n * q * (1 - q)) + 20
    ranks = np.arange(max(0, int(n * q - reach)), min(n, int(n * q + reach)))
    # The binomial probabilities by their ratios: at a million rows `bdtr` on each is far slower.
    log_mass = np.cumsum(np.log((n - ranks[1:] + 1) / ranks[1:] * q / (1 - q)))
    running = np.append(0, np.cumsum(np.exp(log_mass - log_mass.max())))
    first, last = bdtr(ranks[[0, -1]], n, q)
    confidence = first + (last - first) * running / running[-1]
    ends = (-np.inf if ranks[0] == 0 else None, np.inf if ranks[-1] == n - 1 else None)
    return np.asarray(np.interp(p, confidence, values[ranks], *ends))


def _limit(q: float, arm: Arm, p: Floats) -> Floats:
    limits = np.empty(np.broadcast_shapes(p.shape, (len(arm.cells), 1)))
    for term, (cell, tails) in enumerate(
        zip(arm.cells, np.broadcast_to(p, limits.shape), strict=True)
    ):
        assert isinstance(cell.model, OrderModel)
        limits[term] = _interpolated(cell.model.sorted, q, tails)
    estimate = arm.estimate[:, None]
    return np.where(p < 0.5, np.minimum(limits, estimate), np.maximum(limits, estimate))


def _bound(distribution: Distribution, p: Floats) -> Floats:
    q = probability(distribution)
    assert q is not None
    return from_arms(partial(_limit, q), distribution, p)


def _refusal(distribution: Distribution) -> str | None:
    reason = formula_refusal("order-statistic", "a quantile", ("quantile",), distribution)
    if reason or (
        beyond_reach(distribution).any() and not distribution.plan.design.shared_clusters
    ):
        return reason  # an end that independent rows cannot bound, dependent ones cannot either
    return dependence_refusal("order-statistic", distribution)


def _breakdown(distribution: Distribution) -> tuple[Mask, str]:
    reason = dependence_refusal("order-statistic", distribution)
    return ~beyond_reach(distribution) & (reason is not None), reason or ""


METHODS.add(
    Method(
        name="order",
        label="Order statistics",
        summary="Ranks of the data, chosen by the binomial law. Valid for any population.",
        bound=_bound,
        refusal=_refusal,
        breakdown=_breakdown,
        families=("quantile",),
    ),
    34,
)

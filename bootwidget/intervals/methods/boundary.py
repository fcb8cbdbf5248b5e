"""A one-sided interval for a perfect score, which every resample repeats."""

import numpy as np
from scipy.special import ndtr, stdtrit

from bootwidget.basics.arrays import Floats, Mask
from bootwidget.basics.quantiles import SortedRows
from bootwidget.intervals.distribution import Distribution, Side
from bootwidget.intervals.methods.base import METHODS, Method
from bootwidget.intervals.methods.formulas import from_arms, is_contrast
from bootwidget.intervals.term import Estimand


def _refusal(estimand: Estimand) -> str | None:
    if not np.isfinite(estimand.quantity.bounds).all():
        return 'The boundary interval is for a score with two limits. Use method="auto".'
    if estimand.design.shared_clusters:
        return 'The boundary interval needs independent arms. Use method="auto".'
    return None


def _estimate(d: Distribution, arm: Side) -> Floats:
    """Without a contrast it is the term's own, since a two-sample statistic has none by arm."""
    return arm.estimate if d.estimand.contrast else d.estimate


def at_boundary(d: Distribution) -> Mask:
    """The terms with an arm at the least or greatest value that the statistic can take."""
    low, high = d.estimand.quantity.bounds
    if _refusal(d.estimand):
        return np.zeros(len(d), dtype=bool)
    estimates = np.array([_estimate(d, arm) for arm in d.sides])
    return np.asarray(((estimates == low) | (estimates == high)).any(axis=0))


def _endpoints(d: Distribution, p: Floats) -> Floats:
    low, high = d.estimand.quantity.bounds

    def limit(arm: Side, p: Floats) -> Floats:
        trials = arm.each(lambda cell: np.broadcast_to(cell.trials, len(cell.estimate)))
        trials = np.minimum(trials, d.df + 1)[:, None]
        # Clopper and Pearson's bound on the share of trials that could have fallen short.
        reach = (high - low) * (1 - np.minimum(p, 1 - p) ** (1 / trials))
        # An arm that is not perfect has the percentile limits, widened by Student's t.
        replicates = d.replicates_of(arm)
        others = SortedRows(replicates).quantile(ndtr(stdtrit(np.maximum(trials - 1, 1), p)))
        estimate = _estimate(d, arm)[:, None]
        perfect = [high - reach * (p < 0.5), low + reach * (p > 0.5)]
        return np.asarray(np.select([estimate == high, estimate == low], perfect, others))

    return from_arms(limit, d, p)


METHODS.add(
    Method(
        name="boundary",
        label="Boundary",
        summary="For a perfect score: the worst truth that could well have given it.",
        citation=(
            "an exact binomial bound (Clopper and Pearson 1934) on how far a perfect score could "
            "fall short"
        ),
        combines_arms=is_contrast,
        endpoints=_endpoints,
        objection=_refusal,
        breakdown=lambda d: (
            ~at_boundary(d),
            'The boundary interval is for a perfect score. Use method="auto".',
        ),
        families=(),
    ),
    38,
)

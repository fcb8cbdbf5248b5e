"""A one-sided interval for a perfect score, which every resample repeats."""

import numpy as np
from scipy.special import ndtr, stdtrit

from bootwidget.core.arrays import Floats, Mask
from bootwidget.core.engine.summary import Ordered
from bootwidget.core.methods.base import METHODS, Method
from bootwidget.core.methods.distribution import Arm, Distribution
from bootwidget.core.methods.formulas import from_arms


def _refusal(distribution: Distribution) -> str | None:
    plan = distribution.plan
    if distribution.derived or not np.isfinite(plan.statistic.bounds).all():
        return 'The boundary interval is for a score with two limits. Use method="auto".'
    if plan.design.shared_clusters:
        return 'The boundary interval needs independent arms. Use method="auto".'
    return None


def at_boundary(distribution: Distribution) -> Mask:
    """The terms with an arm at the least or greatest value that the statistic can take."""
    low, high = distribution.plan.statistic.bounds
    if _refusal(distribution):
        return np.zeros(len(distribution.names), dtype=bool)
    estimates = np.array([arm.estimate for arm in distribution.arms])
    return np.asarray(((estimates == low) | (estimates == high)).any(axis=0))


def _bound(distribution: Distribution, p: Floats) -> Floats:
    low, high = distribution.plan.statistic.bounds

    def limit(arm: Arm, p: Floats) -> Floats:
        trials = np.array([[min(c.model.trials, c.sampler.freedom() + 1)] for c in arm.cells])
        # Clopper and Pearson's bound on the share of trials that could have fallen short.
        reach = (high - low) * (1 - np.minimum(p, 1 - p) ** (1 / trials))
        # An arm that is not perfect has the percentile limits, widened by Student's t.
        replicates = distribution.arm_replicates[distribution.arms.index(arm)]
        others = Ordered(replicates).quantile(ndtr(stdtrit(np.maximum(trials - 1, 1), p)))
        estimate = arm.estimate[:, None]
        perfect = [high - reach * (p < 0.5), low + reach * (p > 0.5)]
        return np.asarray(np.select([estimate == high, estimate == low], perfect, others))

    return from_arms(limit, distribution, p)


METHODS.add(
    Method(
        name="boundary",
        label="Boundary",
        summary="For a perfect score: the worst truth that could well have given it.",
        bound=_bound,
        refusal=_refusal,
        breakdown=lambda distribution: (
            ~at_boundary(distribution),
            'The boundary interval is for a perfect score. Use method="auto".',
        ),
        families=(),
    ),
    38,
)

"""The bootstrap-t interval, and its guarded form."""

from dataclasses import replace

import numpy as np

from bootwidget.core.arrays import Floats, Mask
from bootwidget.core.methods.base import METHODS, Method
from bootwidget.core.methods.distribution import Distribution

_MOST_DEGENERATE = 0.01


def _at(distribution: Distribution, t: Floats) -> Floats:
    scale, estimate = distribution.plan.scale, distribution.estimate[:, None]
    error = distribution.pivots.error
    return np.where(error > 0, scale.back(scale.forward(estimate) - t * error), estimate)


def _bound(distribution: Distribution, p: Floats) -> Floats:
    return _at(distribution, distribution.pivots.ordered.quantile(1 - p))


def _noise(distribution: Distribution, p: Floats) -> Floats:
    pivots = distribution.pivots.ordered
    t, noise = pivots.quantile(1 - p), pivots.noise(1 - p)
    return (_at(distribution, t - noise) - _at(distribution, t + noise)) / 2


def _refusal(distribution: Distribution) -> str | None:
    plan = distribution.plan
    if distribution.derived:
        return 'A derived term has no SE within each resample. Use method="auto" or "bca".'
    if not plan.gives_errors and not plan.scheme.draws_units:
        return (
            f"With {plan.scheme.label}, the {plan.statistic.label} has no SE within each "
            'resample. Use method="auto" or "percentile".'
        )
    return None


def _breakdown(distribution: Distribution) -> tuple[Mask, str]:
    pivots = distribution.pivots
    no_error = ~(pivots.error[:, 0] > 0) & (distribution.se > 0)
    return (pivots.degenerate > _MOST_DEGENERATE) | no_error, (
        f"Over {_MOST_DEGENERATE:.0%} of the resamples have no spread, so their t statistic is "
        'infinite: the sample is tiny or heavily tied. Use method="auto".'
    )


METHODS.add(
    Method(
        name="studentized",
        label="Studentized",
        summary="Bootstraps the t statistic, and so allows for skew and for a noisy SE.",
        bound=_bound,
        noise=_noise,
        refusal=_refusal,
        breakdown=_breakdown,
        needs="errors",
    ),
    14,
)


def _guarded(distribution: Distribution, p: Floats) -> Floats:
    """An outlier in symmetric data looks like skew, and studentizing then pulls the far end in."""
    own, plain = _bound(distribution, p), distribution.ordered.quantile(p)
    return np.where(p < 0.5, np.minimum(own, plain), np.maximum(own, plain))


def _guarded_noise(distribution: Distribution, p: Floats) -> Floats:
    unguarded = _guarded(distribution, p) == _bound(distribution, p)
    return np.where(unguarded, _noise(distribution, p), distribution.ordered.noise(p))


METHODS.add(
    replace(
        METHODS["studentized"],
        name="guarded",
        label="Guarded t",
        summary="The studentized interval, except that no end may lie inside the percentile one.",
        bound=_guarded,
        noise=_guarded_noise,
        families=(),
    ),
    15,
)

"""The bootstrap-t interval, and its guarded form."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtri, stdtrit

from bootwidget.core.arrays import Floats, Mask
from bootwidget.core.methods.base import METHODS, Method
from bootwidget.core.methods.distribution import Distribution

_MOST_DEGENERATE = 0.01
_FARTHEST = 3
"""How many times as far from the estimate as the percentile interval's an endpoint may lie."""
_Z_95, _Z_99 = 1.96, 2.576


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
        f"The sample, or over {_MOST_DEGENERATE:.0%} of the resamples, has no spread, so the t "
        'statistic is infinite: the data are few or heavily tied. Use method="auto".'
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
    d, side = distribution, np.where(p < 0.5, -1, 1)
    estimate, plain = d.estimate[:, None], d.ordered.quantile(p)
    # One outlier leaves resamples without it almost no spread, and their t is then absurd.
    usual = np.maximum(side * (plain - estimate), np.abs(plain - d.ordered.quantile(1 - p)) / 2)
    reach = np.fmin(side * (_bound(d, p) - estimate), _FARTHEST * usual)
    # An outlier in symmetric data looks like skew, and studentizing then pulls the far end in.
    reach = np.maximum(reach, side * (plain - estimate))
    # A small sample can look skewed by chance. Far out, no tail may be shorter than Student's.
    trust = np.clip((np.abs(ndtri(p)) - _Z_95) / (_Z_99 - _Z_95), 0, 1)
    if trust.any():
        t = d.shape.narrowness[:, None] * stdtrit(d.shape.freedom[:, None], 1 - p)
        reach = reach + trust * np.maximum(side * (_at(d, t) - estimate) - reach, 0)
    return np.asarray(np.clip(estimate + side * reach, *d.bounds))


def _guarded_noise(distribution: Distribution, p: Floats) -> Floats:
    d, estimate = distribution, distribution.estimate[:, None]
    guarded, own = _guarded(d, p), _bound(d, p)
    plain, near, far = d.ordered.quantile(p), d.ordered.noise(p), d.ordered.noise(1 - p)
    longer_side = np.abs(plain - estimate) >= np.abs(d.ordered.quantile(1 - p) - estimate)
    of_cap = _FARTHEST * np.where(longer_side, near, np.hypot(near, far) / 2)
    capped = np.abs(guarded - estimate) < np.abs(own - estimate)
    return np.select([np.abs(guarded - own) <= d.tolerance, capped], [_noise(d, p), of_cap], near)


METHODS.add(
    replace(
        METHODS["studentized"],
        name="guarded",
        label="Guarded t",
        summary="The studentized interval, kept between 1 and 3 times as wide as the percentile.",
        bound=_guarded,
        noise=_guarded_noise,
        families=(),
    ),
    15,
)

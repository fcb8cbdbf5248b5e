"""Efron's bias-corrected and accelerated interval, and its expansion for small samples."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.special import ndtr, ndtri, stdtrit

from bootwidget.core.arrays import Floats
from bootwidget.core.methods.base import METHODS, Method
from bootwidget.core.methods.distribution import Distribution
from bootwidget.core.methods.plain import widened

Deviate = Callable[[Distribution, Floats], Floats]
_REACH = 3.0
"""The normal quantile out to which the replicates of a small sample show the tail."""


def _centre(distribution: Distribution) -> Floats:
    """The share of replicates below the estimate, ties counting half: (terms, 1)."""
    if not distribution.plan.scheme.draws_units:
        return np.full((len(distribution.names), 1), 0.5)
    below, above = distribution.sides
    least = 0.5 / distribution.B
    return np.clip((1 + below - above) / 2, least, 1 - least)[:, None]


def _adjusted(distribution: Distribution, centre: Floats, z: Floats) -> Floats:
    bias = ndtri(centre)
    shifted = bias + z
    room = 1 - distribution.shape.acceleration[:, None] * shifted
    return np.asarray(ndtr(bias + shifted / np.maximum(room, 1e-9)))


def _bound(deviate: Deviate, distribution: Distribution, p: Floats) -> Floats:
    share = _adjusted(distribution, _centre(distribution), deviate(distribution, p))
    return distribution.ordered.quantile(share)


def _noise(deviate: Deviate, distribution: Distribution, p: Floats) -> Floats:
    """The bias correction is estimated from the same replicates, which adds noise of its own."""
    centre, z = _centre(distribution), deviate(distribution, p)
    share = _adjusted(distribution, centre, z)
    step = 1e-3 * centre * (1 - centre)
    slope = (_adjusted(distribution, centre + step, z) - share) / step
    slope *= distribution.plan.scheme.draws_units
    covariance = np.minimum(share, centre) - share * centre
    variance = share * (1 - share) + slope**2 * centre * (1 - centre) - 2 * slope * covariance
    return distribution.ordered.noise(share, np.maximum(variance, 0))


def _normal(distribution: Distribution, p: Floats) -> Floats:
    return np.asarray(ndtri(p))


def _expanded(distribution: Distribution, p: Floats) -> Floats:
    """Past the reach of the replicates it goes on in a straight line, as Student's t would.

    Otherwise any null beyond the last replicate would get the smallest p-value there is.
    """
    d, bound = distribution, _bound(widened, distribution, p)
    if (np.abs(p - 0.5) < 0.4751).all():
        return bound
    narrowness, df = d.shape.narrowness[:, None], d.shape.freedom[:, None]
    reach = np.maximum(_REACH, narrowness * stdtrit(df, 0.975))
    further = np.maximum(narrowness * np.abs(stdtrit(df, p)) - reach, 0)
    low, middle, high = np.hsplit(d.ordered.quantile(ndtr(np.array([[-2.0, 0, 2]]))), 3)
    slope = np.where(p < 0.5, low - middle, high - middle) / 2
    return np.clip(bound + np.where(further > 0, further * slope, 0), *d.bounds)


def needs_independent_draws(name: str, distribution: Distribution) -> str | None:
    scheme = distribution.plan.scheme
    if scheme.draws_units:
        return None
    return (
        f"{name} assumes that rows or clusters are drawn independently, and this analysis uses "
        f'{scheme.label}. Use method="auto" or "percentile".'
    )


METHODS.add(
    Method(
        name="bca",
        label="BCa",
        summary="The percentile interval, corrected for bias and skew.",
        bound=partial(_bound, _normal),
        noise=partial(_noise, _normal),
        refusal=partial(needs_independent_draws, "BCa"),
        needs="jackknife",
    ),
    13,
)
METHODS.add(
    Method(
        name="expanded",
        label="Expanded",
        summary="BCa, widened by Student's t for the few rows or clusters behind it.",
        bound=_expanded,
        noise=partial(_noise, widened),
        needs="jackknife",
        families=(),
    ),
    15,
)

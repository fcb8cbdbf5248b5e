"""Efron's bias-corrected and accelerated interval, and its expansion for small samples."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.special import ndtr, ndtri, stdtrit

from bootwidget.basics.arrays import Floats
from bootwidget.intervals.distribution import Distribution, remembered
from bootwidget.intervals.methods.base import METHODS, Method
from bootwidget.intervals.methods.plain import widened
from bootwidget.intervals.serial import block_widening, widened_for_blocks
from bootwidget.intervals.term import Estimand

Deviate = Callable[[Distribution, Floats], Floats]
_REACH = 3.0
"""The normal quantile out to which the replicates of a small sample show the tail."""


@remembered
def _centre(d: Distribution) -> Floats:
    """The share of replicates below the estimate, ties counting half: (terms, 1)."""
    if not d.estimand.resampling.draws_units:
        return np.full((len(d), 1), 0.5)
    below, above = d.shares_beside
    least = 0.5 / d.B
    return ((1 + below - above) / 2).clip(least, 1 - least)[:, None]


def _adjusted(d: Distribution, centre: Floats, z: Floats) -> Floats:
    bias = ndtri(centre)
    shifted = bias + z
    room = 1 - d.corrections.acceleration[:, None] * shifted
    return np.asarray(ndtr(bias + shifted / np.maximum(room, 1e-9)))


def _endpoints(deviate: Deviate, d: Distribution, p: Floats) -> Floats:
    share = _adjusted(d, _centre(d), deviate(d, p))
    return d.sorted.quantile(share)


def _mc_se(deviate: Deviate, d: Distribution, p: Floats) -> Floats:
    """The bias correction is estimated from the same replicates, which adds noise of its own."""
    centre, z = _centre(d), deviate(d, p)
    share = _adjusted(d, centre, z)
    step = 1e-3 * centre * (1 - centre)
    slope = (_adjusted(d, centre + step, z) - share) / step
    slope *= d.estimand.resampling.draws_units
    covariance = np.minimum(share, centre) - share * centre
    variance = share * (1 - share) + slope**2 * centre * (1 - centre) - 2 * slope * covariance
    return d.sorted.mc_se(share, np.maximum(variance, 0))


def _normal(d: Distribution, p: Floats) -> Floats:
    return np.asarray(ndtri(p))


def _expanded(d: Distribution, p: Floats) -> Floats:
    """Past the reach of the replicates it goes on in a straight line, as Student's t would.

    Otherwise any null beyond the last replicate would get the smallest p-value there is.
    """
    endpoints = _endpoints(widened, d, p)
    if (np.abs(p - 0.5) < 0.4751).all():
        return endpoints
    inflation, df = d.corrections.se_inflation[:, None], d.corrections.df[:, None]
    reach = np.maximum(_REACH, inflation * stdtrit(df, 0.975))
    further = np.maximum(inflation * np.abs(stdtrit(df, p)) - reach, 0)
    low, middle, high = np.hsplit(d.sorted.quantile(ndtr(np.array([[-2.0, 0, 2]]))), 3)
    slope = np.where(p < 0.5, low - middle, high - middle) / 2
    return np.clip(endpoints + np.where(further > 0, further * slope, 0), *d.bounds)


def _refusal(estimand: Estimand) -> str | None:
    if estimand.resampling.draws_units:
        return None
    return (
        "BCa assumes that rows or clusters are drawn independently, and this analysis uses "
        f'{estimand.resampling.label}. Use method="auto" or "percentile".'
    )


METHODS.add(
    Method(
        name="bca",
        label="BCa",
        summary="The percentile interval, corrected for bias and skew.",
        citation="the bias-corrected and accelerated (BCa) bootstrap interval (Efron 1987)",
        endpoints=partial(_endpoints, _normal),
        mc_se=partial(_mc_se, _normal),
        objection=_refusal,
        needs=("jackknife",),
    ),
    13,
)
METHODS.add(
    Method(
        name="expanded",
        label="Expanded",
        summary="BCa, widened by Student's t for the few rows or clusters behind it.",
        citation=(
            "the bias-corrected and accelerated (BCa) bootstrap interval (Efron 1987), with its "
            "levels expanded by Student's t for the sample's size (after Hesterberg 2015)"
        ),
        endpoints=lambda d, p: widened_for_blocks(d, _expanded(d, p)),
        mc_se=lambda d, p: block_widening(d) * _mc_se(widened, d, p),
        needs=("jackknife",),
        families=(),
    ),
    15,
)

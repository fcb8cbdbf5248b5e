"""Fay and Feuer's (1997) gamma interval, for a mean or ratio that rests on a few events.

Resamples cannot hold an event that the sample missed. This interval allows for one more.
"""

from dataclasses import replace

import numpy as np
from scipy.special import gammaincinv

from bootwidget.basics.arrays import Floats, Mask
from bootwidget.cells.ties import Events, SparseSample
from bootwidget.intervals.arms import sparse_arms
from bootwidget.intervals.distribution import Distribution, Side
from bootwidget.intervals.methods.base import METHODS, Method
from bootwidget.intervals.methods.formulas import formula_refusal, from_arms, is_contrast


def _gamma(total: float, scale: float, p: Floats) -> Floats:
    return np.asarray(scale * gammaincinv(total / scale, p)) if total and scale else 0 * p + total


def _total_limit(own: Events, pooled: list[Events], p: Floats) -> Floats:
    """An arm with few events takes their size and spread from both arms, if that is more."""
    number, total, variance, _ = np.sum(pooled, axis=0)
    if not number:
        return 0 * p
    low = _gamma(own.total, own.variance / (own.total or 1), p)
    further = max(own.largest, total / number)
    scale = max((own.variance + further**2) / (own.total + further), variance / total)
    high = _gamma(own.total + further, scale, p)
    return np.where(p < 0.5, np.minimum(low, own.total), np.maximum(high, own.total))


def _sample_limit(own: SparseSample, arms: list[SparseSample], p: Floats) -> Floats:
    rise = _total_limit(own.rises, [arm.rises for arm in arms], p) - own.rises.total
    fall = _total_limit(own.falls, [arm.falls for arm in arms], 1 - p) - own.falls.total
    return np.asarray(np.where(p < 0.5, -1, 1) * np.hypot(rise, fall) / own.exposure)


def _paired(d: Distribution, p: Floats) -> Floats:
    """A pair could have differed the other way, so rises and falls share their sizes."""
    p = np.broadcast_to(p, (len(d), p.shape[1]))
    limits = np.full(p.shape, np.nan)
    for term, (own,) in sparse_arms(d).items():
        mirrored = replace(own, rises=own.falls, falls=own.rises)
        limits[term] = d.estimate[term] + _sample_limit(own, [own, mirrored], p[term])
    return limits


def _endpoints(d: Distribution, p: Floats) -> Floats:
    if d.estimand.design.pair:
        return _paired(d, p)

    def limit(arm: Side, p: Floats) -> Floats:
        side = arm.number
        p = np.broadcast_to(p, (len(arm.cells), p.shape[1]))
        reach = np.full(p.shape, np.nan)
        for term, arms in sparse_arms(d).items():
            reach[term] = _sample_limit(arms[side], arms, p[term])
        return np.asarray(np.clip(arm.estimate[:, None] + reach, *d.estimand.quantity.bounds))

    return from_arms(limit, d, p)


def has_events(d: Distribution) -> Mask:
    """The terms with a usual value, and few but some rows or clusters that differ from it."""
    found = np.zeros(len(d), dtype=bool)
    for term, arms in sparse_arms(d).items():
        found[term] = any(arm.events for arm in arms)
    return found


METHODS.add(
    Method(
        name="gamma",
        label="Gamma",
        summary="For rare events: it allows for one more than was seen. It uses no resamples.",
        citation="the gamma interval for rare events (Fay and Feuer 1997)",
        combines_arms=is_contrast,
        endpoints=_endpoints,
        objection=lambda estimand: formula_refusal(
            "gamma", "a mean, a sum or a ratio", ("mean", "proportion", "ratio", "total"), estimand
        ),
        breakdown=lambda d: (
            ~has_events(d),
            "The gamma interval is for independent rows or clusters of which most have one value, "
            'such as 0, and under 100 differ. Use method="auto".',
        ),
        families=(),
    ),
    37,
)

"""The bootstrap-t interval, and its guarded form."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtrit

from bootwidget.basics.arrays import Floats, Mask, row_stretches
from bootwidget.basics.quantiles import SortedRows
from bootwidget.intervals.distribution import Distribution, remembered
from bootwidget.intervals.methods.base import METHODS, Method, method_named
from bootwidget.intervals.serial import block_widening, widened_for_blocks

_MOST_DEGENERATE = 0.01
_FARTHEST = 3
"""How many times as far from the estimate as the percentile interval's an endpoint may lie."""
_Z_95, _Z_99 = 1.96, 2.576


class _TStatistics(NamedTuple):
    """The resamples' t statistics, on the terms' own scale."""

    sorted: SortedRows
    se: Floats
    """The estimate's SE on that scale: (terms, 1)."""
    degenerate: Floats
    """The share of resamples with no spread, whose t is infinite."""


@remembered
def _t_statistics(d: Distribution) -> _TStatistics:
    assert d.pivots is not None
    scale, estimate = d.terms[0].scale, d.estimate[:, None]
    se = np.where(np.isnan(d.pivots.estimate_se), d.se, d.pivots.estimate_se)[:, None]
    every_t, degenerate = np.empty(d.pivots.values.shape), np.zeros(len(d))
    for terms in row_stretches(every_t):
        values, own = d.pivots.values[terms], estimate[terms]
        t = (scale.forward(values) - scale.forward(own)) / (
            d.pivots.se[terms] * scale.slope(values)
        )
        if not (finite := np.isfinite(t)).all():
            # Such a resample is as extreme as any other on its side.
            wild = ~finite & ~np.isnan(values)
            t[~finite] = np.nan
            low, high = (extreme.reduce(t, axis=1, keepdims=True) for extreme in (np.fmin, np.fmax))
            shift = values - own
            capped = np.where(
                np.abs(shift) <= d.tolerance[terms], 0, np.where(shift < 0, low, high)
            )
            t, degenerate[terms] = np.where(wild, capped, t), wild.mean(axis=1)
        every_t[terms] = t
    se = np.where(se > 0, se * scale.slope(estimate), 0)
    return _TStatistics(SortedRows(every_t, in_place=True), se, np.where(d.se > 0, degenerate, 0))


def _at(d: Distribution, t: Floats) -> Floats:
    scale, estimate = d.terms[0].scale, d.estimate[:, None]
    se = _t_statistics(d).se
    return np.where(se > 0, scale.back(scale.forward(estimate) - t * se), estimate)


def _endpoints(d: Distribution, p: Floats) -> Floats:
    return _at(d, _t_statistics(d).sorted.quantile(1 - p))


def _mc_se(d: Distribution, p: Floats) -> Floats:
    pivots = _t_statistics(d).sorted
    t, mc_se = pivots.quantile(1 - p), pivots.mc_se(1 - p)
    return (_at(d, t - mc_se) - _at(d, t + mc_se)) / 2


def _breakdown(d: Distribution) -> tuple[Mask, str]:
    pivots = _t_statistics(d)
    no_se = ~(pivots.se[:, 0] > 0) & (d.se > 0)
    return (pivots.degenerate > _MOST_DEGENERATE) | no_se, (
        f"The sample, or over {_MOST_DEGENERATE:.0%} of the resamples, has no spread, so the t "
        'statistic is infinite: the data are few or heavily tied. Use method="auto".'
    )


METHODS.add(
    Method(
        name="studentized",
        label="Studentized",
        summary="Bootstraps the t statistic, and so allows for skew and for a noisy SE.",
        citation="the studentized (bootstrap-t) interval (Efron 1981)",
        endpoints=_endpoints,
        mc_se=_mc_se,
        breakdown=_breakdown,
        needs=("pivots",),
    ),
    14,
)


def _guarded(d: Distribution, p: Floats) -> Floats:
    side = np.where(p < 0.5, -1, 1)
    estimate, plain = d.estimate[:, None], d.sorted.quantile(p)
    # One outlier leaves resamples without it almost no spread, and their t is then absurd.
    usual = np.maximum(side * (plain - estimate), np.abs(plain - d.sorted.quantile(1 - p)) / 2)
    reach = np.fmin(side * (_endpoints(d, p) - estimate), _FARTHEST * usual)
    # An outlier in symmetric data looks like skew, so studentizing pulls the far endpoint in.
    reach = np.maximum(reach, side * (plain - estimate))
    # A small sample can look skewed by chance. Far out, no tail may be shorter than Student's.
    trust = np.clip((np.abs(ndtri(p)) - _Z_95) / (_Z_99 - _Z_95), 0, 1)
    if trust.any():
        t = d.corrections.se_inflation[:, None] * stdtrit(d.corrections.df[:, None], 1 - p)
        reach = reach + trust * np.maximum(side * (_at(d, t) - estimate) - reach, 0)
    return np.asarray(np.clip(estimate + side * reach, *d.bounds))


def _guarded_mc_se(d: Distribution, p: Floats) -> Floats:
    estimate = d.estimate[:, None]
    guarded, own = _guarded(d, p), _endpoints(d, p)
    plain, near, far = d.sorted.quantile(p), d.sorted.mc_se(p), d.sorted.mc_se(1 - p)
    longer_side = np.abs(plain - estimate) >= np.abs(d.sorted.quantile(1 - p) - estimate)
    of_cap = _FARTHEST * np.where(longer_side, near, np.hypot(near, far) / 2)
    capped = np.abs(guarded - estimate) < np.abs(own - estimate)
    return np.select([np.abs(guarded - own) <= d.tolerance, capped], [_mc_se(d, p), of_cap], near)


METHODS.add(
    replace(
        method_named("studentized"),
        name="guarded",
        label="Guarded t",
        summary="The studentized interval, kept between 1 and 3 times as wide as the percentile.",
        citation=(
            "the studentized (bootstrap-t) interval (Efron 1981), with each endpoint kept between"
            " 1 and 3 times as far from the estimate as the percentile interval's"
            " and, from 99%, no nearer than Student's t would put it"
        ),
        endpoints=lambda d, p: widened_for_blocks(d, _guarded(d, p)),
        mc_se=lambda d, p: block_widening(d) * _guarded_mc_se(d, p),
        needs=("pivots", "jackknife"),
        families=(),
    ),
    15,
)

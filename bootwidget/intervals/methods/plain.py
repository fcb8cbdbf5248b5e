"""The intervals that need only the replicates."""

import numpy as np
from scipy.special import ndtri, stdtrit

from bootwidget.basics.arrays import Floats
from bootwidget.intervals.distribution import Distribution, remembered
from bootwidget.intervals.methods.base import METHODS, Method


def _se_mc_se(d: Distribution) -> Floats:
    """The Monte Carlo SE of the bootstrap SE."""
    standard = (d.replicates - (d.estimate + d.bias)[:, None]) / np.where(d.se > 0, d.se, 1)[
        :, None
    ]
    valid = d.B - d.failed
    kurtosis = np.nansum(np.square(standard * standard), axis=1) / valid
    return np.asarray(d.se * np.sqrt(np.maximum(kurtosis - 1, 0) / (4 * valid)))[:, None]


@remembered
def effective_df(d: Distribution) -> Floats:
    """How steady the SE is: that of normal data, or less if a few units have most influence."""
    corrections = d.corrections
    relative_variance = corrections.concentration - 1 / (corrections.df + 1)
    return np.minimum(corrections.df, 2 / np.maximum(relative_variance, 1e-12))


def widened(d: Distribution, p: Floats) -> Floats:
    """The normal quantile, enlarged for the narrowness and the noise of a small sample's SE."""
    t = stdtrit(effective_df(d)[:, None], p)
    return np.asarray(d.corrections.se_inflation[:, None] * t)


METHODS.add(
    Method(
        name="percentile",
        label="Percentile",
        summary="The middle of the replicates. Simple, but too narrow in small samples.",
        citation="the percentile bootstrap interval (Efron 1979)",
        endpoints=lambda d, p: d.sorted.quantile(p),
        mc_se=lambda d, p: d.sorted.mc_se(p),
    ),
    10,
)
METHODS.add(
    Method(
        name="basic",
        label="Basic",
        summary="The percentile interval, reflected about the estimate.",
        citation="the basic bootstrap interval (Davison and Hinkley 1997)",
        endpoints=lambda d, p: (
            d.estimate[:, None] + (d.estimate[:, None] - d.sorted.quantile(1 - p))
        ),
        mc_se=lambda d, p: d.sorted.mc_se(1 - p),
    ),
    11,
)
METHODS.add(
    Method(
        name="normal",
        label="Normal",
        summary="The estimate plus or minus z times the bootstrap SE.",
        citation=(
            "the normal interval with a bootstrap standard error (Efron and Tibshirani 1993)"
        ),
        endpoints=lambda d, p: d.estimate[:, None] + ndtri(p) * d.se[:, None],
        mc_se=lambda d, p: np.abs(ndtri(p)) * _se_mc_se(d),
    ),
    12,
)
METHODS.add(
    Method(
        name="normal_t",
        label="t, bootstrap SE",
        summary="The estimate plus or minus t times the bootstrap SE, corrected for few rows.",
        citation=(
            "Student's t interval with a bootstrap standard error, widened for a small sample "
            "(Hesterberg 2015)"
        ),
        endpoints=lambda d, p: np.clip(
            d.estimate[:, None] + widened(d, p) * d.se[:, None], *d.bounds
        ),
        mc_se=lambda d, p: np.abs(widened(d, p)) * _se_mc_se(d),
        needs=("jackknife",),
        families=(),
    ),
    16,
)

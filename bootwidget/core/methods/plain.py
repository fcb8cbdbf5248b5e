"""The intervals that need only the replicates."""

import numpy as np
from scipy.special import ndtri, stdtrit

from bootwidget.core.arrays import Floats
from bootwidget.core.methods.base import METHODS, Method
from bootwidget.core.methods.distribution import Distribution


def _se_noise(distribution: Distribution) -> Floats:
    """The Monte Carlo SE of the bootstrap SE."""
    d = distribution
    standard = (d.replicates - (d.estimate + d.bias)[:, None]) / np.where(d.se > 0, d.se, 1)[
        :, None
    ]
    valid = d.B - d.failed
    kurtosis = np.nansum(np.square(standard * standard), axis=1) / valid
    return np.asarray(d.se * np.sqrt(np.maximum(kurtosis - 1, 0) / (4 * valid)))[:, None]


def effective_freedom(distribution: Distribution) -> Floats:
    """How steady the SE is: that of normal data, or less if a few units have most influence."""
    shape = distribution.shape
    relative_variance = shape.concentration - 1 / (shape.freedom + 1)
    return np.minimum(shape.freedom, 2 / np.maximum(relative_variance, 1e-12))


def widened(distribution: Distribution, p: Floats) -> Floats:
    """The normal quantile, enlarged for the narrowness and the noise of a small sample's SE."""
    t = stdtrit(effective_freedom(distribution)[:, None], p)
    return np.asarray(distribution.shape.narrowness[:, None] * t)


METHODS.add(
    Method(
        name="percentile",
        label="Percentile",
        summary="The middle of the replicates. Simple, but too narrow in small samples.",
        bound=lambda d, p: d.ordered.quantile(p),
        noise=lambda d, p: d.ordered.noise(p),
    ),
    10,
)
METHODS.add(
    Method(
        name="basic",
        label="Basic",
        summary="The percentile interval, reflected about the estimate.",
        bound=lambda d, p: d.estimate[:, None] + (d.estimate[:, None] - d.ordered.quantile(1 - p)),
        noise=lambda d, p: d.ordered.noise(1 - p),
    ),
    11,
)
METHODS.add(
    Method(
        name="normal",
        label="Normal",
        summary="The estimate plus or minus z times the bootstrap SE.",
        bound=lambda d, p: d.estimate[:, None] + ndtri(p) * d.se[:, None],
        noise=lambda d, p: np.abs(ndtri(p)) * _se_noise(d),
    ),
    12,
)
METHODS.add(
    Method(
        name="normal_t",
        label="t, bootstrap SE",
        summary="The estimate plus or minus t times the bootstrap SE, corrected for few rows.",
        bound=lambda d, p: np.clip(d.estimate[:, None] + widened(d, p) * d.se[:, None], *d.bounds),
        noise=lambda d, p: np.abs(widened(d, p)) * _se_noise(d),
        needs="jackknife",
        families=(),
    ),
    16,
)

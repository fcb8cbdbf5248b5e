"""The double bootstrap: the percentile interval at the level that really covers in resamples."""

import numpy as np

from bootwidget.core.arrays import Floats
from bootwidget.core.methods.base import METHODS, Method
from bootwidget.core.methods.bca import needs_independent_draws
from bootwidget.core.methods.distribution import Distribution


def _bound(distribution: Distribution, p: Floats) -> Floats:
    return distribution.ordered.quantile(distribution.ranks.quantile(p))


def _noise(distribution: Distribution, p: Floats) -> Floats:
    share, wobble = distribution.ranks.quantile(p), distribution.ranks.noise(p)
    variance = share * (1 - share) + distribution.ordered.count * wobble**2
    return distribution.ordered.noise(np.clip(share, 0, 1), variance)


def _refusal(distribution: Distribution) -> str | None:
    if distribution.derived:
        return 'A derived term cannot be calibrated. Use method="auto" or "bca".'
    if distribution.plan.fraction < 1:
        return "Calibration would undo the widening by fraction=. Use one or the other."
    return needs_independent_draws("Calibration", distribution)


METHODS.add(
    Method(
        name="calibrated",
        label="Calibrated",
        summary="Bootstraps each resample to find the percentiles that really cover. Slow.",
        bound=_bound,
        noise=_noise,
        refusal=_refusal,
        needs="ranks",
    ),
    20,
)

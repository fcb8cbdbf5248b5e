"""The double bootstrap: the percentile interval at the level that really covers in resamples."""

import numpy as np

from bootwidget.basics.arrays import Floats
from bootwidget.basics.quantiles import SortedRows
from bootwidget.intervals.distribution import Distribution, remembered
from bootwidget.intervals.methods.base import METHODS, Method


@remembered
def _ranks(d: Distribution) -> SortedRows:
    assert d.ranks is not None
    return SortedRows(d.ranks)


def _endpoints(d: Distribution, p: Floats) -> Floats:
    return d.sorted.quantile(_ranks(d).quantile(p))


def _mc_se(d: Distribution, p: Floats) -> Floats:
    share, wobble = _ranks(d).quantile(p), _ranks(d).mc_se(p)
    variance = share * (1 - share) + d.sorted.count * wobble**2
    return d.sorted.mc_se(np.clip(share, 0, 1), variance)


METHODS.add(
    Method(
        name="calibrated",
        label="Calibrated",
        summary="Bootstraps each resample to find the percentiles that really cover. Slow.",
        citation="the percentile interval calibrated by a double bootstrap (Beran 1987)",
        endpoints=_endpoints,
        mc_se=_mc_se,
        needs=("ranks",),
    ),
    20,
)

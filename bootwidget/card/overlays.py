"""What a population adds to the histogram: the truth, and the curves to compare the bars with."""

import threading
from contextlib import suppress

import numpy as np

from bootwidget.analysis.request import Request
from bootwidget.basics.progress import Steps
from bootwidget.card.job import Task
from bootwidget.intervals.distribution import Distribution
from bootwidget.plots.histogram import Bins, Curve
from bootwidget.studies.sampling import SamplingDistribution, density

_LEAST_SAMPLES = 300


class TrueCurve:
    """The sampling distribution of every term, for one analysis and sample size."""

    def __init__(self, request: Request, *, t: bool) -> None:
        self._request = request
        self._sampling: SamplingDistribution | None = None
        self._t, self._done = t, False

    def next_task(self) -> Task | None:
        return None if self._done else Task(("sampling", self), self._simulate)

    def _simulate(self, stop: threading.Event) -> Steps:
        # Some small samples have no estimate at all. The curve is then left out.
        with suppress(ValueError):
            self._sampling = self._sampling or SamplingDistribution(self._request, t=self._t)
            yield from self._sampling.extend(stop)
        self._done = True

    def curves(self, one: Distribution, truth: float, bins: Bins) -> tuple[Curve, ...]:
        sampling = self._sampling
        if sampling is None or sampling.count < _LEAST_SAMPLES:
            return ()
        offset = 0 if self._t else sampling.repeats.offset(one.value_type)
        values = sampling.values(one.names[0], truth) - offset
        if len(values) < _LEAST_SAMPLES:
            return ()
        if bins.discrete:
            x, y = bins.centres, bins.count(values).counts / len(values) / bins.width
        else:
            low, high = max(bins.axis.low, values.min()), min(bins.axis.high, values.max())
            if not low < high:
                return ()
            x = np.linspace(low, high, 200)
            y = density(values, x)
        return (Curve(x, y, "True sampling distribution", "truth"),)


def normal_curve(bins: Bins, centre: float, se: float) -> tuple[Curve, ...]:
    if not se > 0:
        return ()
    x = np.linspace(bins.axis.low, bins.axis.high, 120)
    y = np.exp(-0.5 * ((x - centre) / se) ** 2) / (se * np.sqrt(2 * np.pi))
    return (Curve(x, y, "Normal approximation", "other", dashed=True),)

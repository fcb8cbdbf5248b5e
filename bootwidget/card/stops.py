"""Where the sliders can rest."""

import numpy as np

from bootwidget.basics.arrays import Floats
from bootwidget.intervals.term import Estimand
from bootwidget.studies.obstacles import design_obstacle

_LEVELS = np.concatenate([np.arange(500, 900, 10), np.arange(900, 991, 5), np.arange(991, 1000)])
_FINE = (10, 12, 15, 20, 25, 30, 40, 50, 60, 80)
_COARSE = (10, 20, 50)
_FURTHEST_MULTIPLE = 50


def levels(*also: float) -> Floats:
    return np.union1d(_LEVELS / 1000, also)


def counts(least: int, most: int, *, coarse: bool = False) -> list[int]:
    """Round numbers on a log scale, with both ends."""
    steps = _COARSE if coarse else _FINE
    every = {step * 10**power // 10 for step in steps for power in range(len(str(most)))}
    return sorted({min(least, most), most} | {count for count in every if least <= count <= most})


def past_the_data(estimand: Estimand) -> tuple[int, list[int]]:
    """The rows that there are, and the larger sizes to project to, if the design allows any."""
    if estimand.sample is None or design_obstacle(estimand):
        return 0, []
    rows = estimand.sample.given_rows
    if estimand.design.counts is not None:
        rows = round(estimand.design.counts.sum()) // (1 + estimand.sample.wide)
    return rows, counts(rows, _FURTHEST_MULTIPLE * rows)[1:-1]

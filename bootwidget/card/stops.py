"""Where the sliders can rest."""

import numpy as np

from bootwidget.basics.arrays import Floats

_LEVELS = np.concatenate([np.arange(500, 900, 10), np.arange(900, 991, 5), np.arange(991, 1000)])
_FINE = (10, 12, 15, 20, 25, 30, 40, 50, 60, 80)
_COARSE = (10, 20, 50)


def levels(*also: float) -> Floats:
    return np.union1d(_LEVELS / 1000, also)


def counts(least: int, most: int, *, coarse: bool = False) -> list[int]:
    """Round numbers on a log scale, with both ends."""
    steps = _COARSE if coarse else _FINE
    every = {step * 10**power // 10 for step in steps for power in range(len(str(most)))}
    return sorted({min(least, most), most} | {count for count in every if least <= count <= most})

"""The formulas that stand in for a null distribution in textbooks, on the statistic's own scale."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import betainc, chdtrc, fdtrc, ndtr

from bootwidget.basics.arrays import Floats


@dataclass(frozen=True)
class Textbook:
    """A test by formula. The law "t" is that of a correlation whose t has `df`, stretched."""

    name: str
    law: Literal["normal", "t", "F", "chi-square"]
    df: tuple[float, ...] = ()
    centre: float = 0.0
    scale: float = 1.0

    def above(self, values: Floats) -> Floats:
        """The chance of a larger value."""
        with np.errstate(all="ignore"):
            x = (values - self.centre) / np.float64(self.scale)
        if self.law == "normal":
            return np.asarray(ndtr(-x))
        if self.law == "t":
            return np.asarray(betainc(self.df[0] / 2, self.df[0] / 2, np.clip((1 - x) / 2, 0, 1)))
        if self.law == "F":
            return np.asarray(fdtrc(self.df[0], self.df[1], np.maximum(x, 0)))
        return np.asarray(chdtrc(self.df[0], np.maximum(x, 0)))

    def tails(self, observed: float) -> tuple[float, float]:
        """The chances of a value as low, and of one as high."""
        high, mirrored = self.above(np.array([observed, 2 * self.centre - observed])).tolist()
        return (mirrored if self.law in ("normal", "t") else 1 - high), high

"""Scales on which a statistic is nearer to normal, for the studentized interval."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from bootwidget.basics.arrays import Floats


@dataclass(frozen=True)
class Scale:
    """A transformation, with its inverse, on which a statistic is closer to normal."""

    forward: Callable[[Floats], Floats]
    back: Callable[[Floats], Floats]
    slope: Callable[[Floats], Floats]
    """The derivative of `forward`."""
    name: str = ""


LINEAR = Scale(np.positive, np.positive, np.ones_like)
LOG = Scale(np.log, np.exp, np.reciprocal, "the log scale")
LOG_OF_ONE_PLUS = Scale(
    np.log1p, np.expm1, lambda value: 1 / (1 + value), "the log of 1 plus the value"
)
LOG_OF_SHORTFALL = Scale(
    lambda r: -np.log1p(-r),
    lambda z: -np.expm1(-z),
    lambda r: 1 / (1 - r),
    "the log of 1 less the value",
)
FISHER_Z = Scale(np.arctanh, np.tanh, lambda r: 1 / (1 - r * r), "Fisher's z scale")
LOGIT = Scale(special.logit, special.expit, lambda p: 1 / (p * (1 - p)), "the logit scale")

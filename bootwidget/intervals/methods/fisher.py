"""Fisher's z interval for a correlation."""

import numpy as np
from scipy.special import ndtri

from bootwidget.basics.arrays import Floats
from bootwidget.intervals.distribution import Side
from bootwidget.intervals.methods.base import METHODS, Method
from bootwidget.intervals.methods.formulas import (
    dependence_refusal,
    formula_refusal,
    from_arms,
    is_contrast,
)
from bootwidget.intervals.term import Estimand


def _limit(arm: Side, p: Floats) -> Floats:
    spare = np.array([[cell.size - 3.0] for cell in arm.cells])
    limit = np.tanh(np.arctanh(arm.estimate[:, None]) + ndtri(p) / np.sqrt(spare))
    return np.where(spare > 0, limit, np.where(p < 0.5, -1.0, 1.0))


def _refusal(estimand: Estimand) -> str | None:
    reason = formula_refusal("Fisher z", "a correlation", ("correlation",), estimand)
    return reason or dependence_refusal("Fisher z", estimand)


METHODS.add(
    Method(
        name="fisher",
        label="Fisher z",
        summary="The classical formula, which assumes normal data. It uses no resamples.",
        citation="Fisher's (1921) z interval",
        combines_arms=is_contrast,
        endpoints=lambda d, p: from_arms(_limit, d, p),
        objection=_refusal,
        families=("correlation",),
    ),
    35,
)

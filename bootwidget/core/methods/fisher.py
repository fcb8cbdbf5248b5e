"""Fisher's z interval for a correlation."""

import numpy as np
from scipy.special import ndtri

from bootwidget.core.arrays import Floats
from bootwidget.core.methods.base import METHODS, Method
from bootwidget.core.methods.distribution import Arm, Distribution
from bootwidget.core.methods.formulas import dependence_refusal, formula_refusal, from_arms


def _limit(arm: Arm, p: Floats) -> Floats:
    spare = np.array([[cell.rows - 3.0] for cell in arm.cells])
    limit = np.tanh(np.arctanh(arm.estimate[:, None]) + ndtri(p) / np.sqrt(spare))
    return np.where(spare > 0, limit, np.where(p < 0.5, -1.0, 1.0))


def _refusal(distribution: Distribution) -> str | None:
    reason = formula_refusal("Fisher z", "a correlation", ("correlation",), distribution)
    return reason or dependence_refusal("Fisher z", distribution)


METHODS.add(
    Method(
        name="fisher",
        label="Fisher z",
        summary="The classical formula, which assumes normal data. It uses no resamples.",
        bound=lambda distribution, p: from_arms(_limit, distribution, p),
        refusal=_refusal,
        families=("correlation",),
    ),
    35,
)

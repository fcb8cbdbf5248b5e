"""Student's t interval for means and coefficients, and Welch's for a difference."""

import numpy as np
from scipy.special import stdtrit

from bootwidget.core.arrays import Floats
from bootwidget.core.methods.base import METHODS, Method
from bootwidget.core.methods.distribution import Arm, Distribution
from bootwidget.core.methods.formulas import dependence_refusal, formula_refusal, from_arms


def _errors(arm: Arm) -> tuple[Floats, Floats]:
    """Each term's classical SE and its degrees of freedom, as columns."""
    table = arm.each(lambda cell: np.column_stack(np.broadcast_arrays(*cell.model.classical_error)))
    return table[:, :1], np.maximum(table[:, 1:], 1)


def _limit(arm: Arm, p: Floats) -> Floats:
    error, freedom = _errors(arm)
    return np.asarray(arm.estimate[:, None] + stdtrit(freedom, p) * error)


def _bound(distribution: Distribution, p: Floats) -> Floats:
    contrast = distribution.plan.contrast
    if contrast is None or contrast.relative:
        return from_arms(_limit, distribution, p)
    (a, a_freedom), (b, b_freedom) = map(_errors, distribution.arms)
    error = np.hypot(a, b)
    share = np.where(error > 0, a / error, 1) ** 2
    freedom = 1 / (share**2 / a_freedom + (1 - share) ** 2 / b_freedom)
    return np.asarray(distribution.estimate[:, None] + stdtrit(freedom, p) * error)


def _refusal(distribution: Distribution) -> str | None:
    families = ("mean", "proportion", "coefficient")
    reason = formula_refusal("t", "means and regression coefficients", families, distribution)
    if not reason and distribution.plan.design.strata:
        return 'The t interval ignores the strata. Use method="auto".'
    return reason or dependence_refusal("t", distribution)


METHODS.add(
    Method(
        name="t",
        label="Student t",
        summary="The classical formula, which assumes normal errors. It uses no resamples.",
        bound=_bound,
        refusal=_refusal,
        families=("mean", "coefficient"),
    ),
    30,
)

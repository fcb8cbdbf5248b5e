"""Student's t interval for means and coefficients, Welch's for a difference, and the paired t."""

import numpy as np
from scipy.special import stdtrit

from bootwidget.basics.arrays import Floats
from bootwidget.intervals.distribution import Distribution, Side
from bootwidget.intervals.methods.base import METHODS, Method
from bootwidget.intervals.methods.formulas import (
    Quotient,
    dependence_refusal,
    formula_refusal,
    from_arms,
)
from bootwidget.intervals.term import Estimand, Term


def _se_and_df(arm: Side) -> tuple[Floats, Floats]:
    """Each term's classical SE and its degrees of freedom, as columns."""
    table = arm.each(lambda cell: np.column_stack(np.broadcast_arrays(*cell.classical_se)))
    return table[:, :1], np.maximum(table[:, 1:], 1)


def _limit(arm: Side, p: Floats) -> Floats:
    se, df = _se_and_df(arm)
    return np.asarray(arm.estimate[:, None] + stdtrit(df, p) * se)


def _paired_moments(term: Term) -> list[float]:
    """The variances of the arms' means, their covariance, and the variance of their difference."""

    def find() -> list[float]:
        a, b = (arm.cell.columns[0][arm.members()] for arm in term.arms)
        (of_a, covariance), (_, of_b) = np.cov(a, b) / len(a)
        return [of_a, of_b, covariance, np.var(a - b, ddof=1) / len(a)]

    return term.arms[0].cell.remember(("paired moments", term.arms[0].code), find)


def _paired(d: Distribution, p: Floats) -> Floats:
    contrast, t = d.estimand.contrast, stdtrit(d.df[:, None], p)
    of_a, of_b, covariance, variance = np.array(list(map(_paired_moments, d.terms))).T[..., None]
    if contrast and contrast.relative:
        a, b = (side.estimate[:, None] for side in d.sides)
        return Quotient(a, b, of_a, of_b, covariance).limit(t, contrast)
    return np.asarray(d.estimate[:, None] + t * np.sqrt(variance))


def _endpoints(d: Distribution, p: Floats) -> Floats:
    contrast = d.estimand.contrast
    if d.estimand.design.pair:
        return _paired(d, p)
    if contrast is None or contrast.relative:
        return from_arms(_limit, d, p)
    (a, a_df), (b, b_df) = map(_se_and_df, d.sides)
    se = np.hypot(a, b)
    share = np.where(se > 0, a / se, 1) ** 2
    df = 1 / (share**2 / a_df + (1 - share) ** 2 / b_df)
    return np.asarray(d.estimate[:, None] + stdtrit(df, p) * se)


def _refusal(estimand: Estimand) -> str | None:
    families = ("mean", "proportion", "coefficient")
    reason = formula_refusal("t", "means and regression coefficients", families, estimand)
    if not reason and estimand.design.strata:
        return 'The t interval ignores the strata. Use method="auto".'
    design = estimand.design
    if design.draws_pairs and design.weights is None and estimand.quantity.family != "coefficient":
        return reason
    return reason or dependence_refusal("t", estimand)


METHODS.add(
    Method(
        name="t",
        label="Student t",
        summary="The classical formula, which assumes normal errors. It uses no resamples.",
        citation=(
            "Student's t interval, of the differences in pairs, or with Welch's (1947) degrees of "
            "freedom between independent arms"
        ),
        combines_arms=lambda estimand: bool(
            estimand.contrast and estimand.contrast.relative and not estimand.design.pair
        ),
        endpoints=_endpoints,
        objection=_refusal,
        families=("mean", "coefficient"),
    ),
    30,
)

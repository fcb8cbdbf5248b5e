"""Bell and McCaffrey's interval, for a coefficient that few rows or clusters inform."""

import numpy as np
from scipy.special import stdtrit

from bootwidget.core.arrays import Floats, Mask
from bootwidget.core.engine.cell import Cell
from bootwidget.core.methods.base import METHODS, Method, rests_on_one
from bootwidget.core.methods.distribution import Arm, Distribution
from bootwidget.core.methods.formulas import formula_refusal, from_arms


def _se_and_df(cell: Cell) -> Floats:
    if error := cell.small_sample_error:
        return np.column_stack([error.se, error.df])
    return np.full((len(cell.model.estimate), 2), np.nan)


def degrees_of_freedom(distribution: Distribution) -> Floats:
    return np.asarray(np.min([arm.each(_se_and_df)[:, 1] for arm in distribution.arms], axis=0))


def _limit(arm: Arm, p: Floats) -> Floats:
    se, df = np.hsplit(arm.each(_se_and_df), 2)
    return np.asarray(arm.estimate[:, None] + stdtrit(df, p) * se)


def _refusal(distribution: Distribution) -> str | None:
    plan = distribution.plan
    if plan.scheme.serial or plan.design.crossed or plan.design.shared_clusters:
        return (
            "The Bell-McCaffrey interval needs independent rows, or independent clusters that "
            'each lie in one arm. Use method="auto".'
        )
    purpose = "regression coefficients"
    return formula_refusal("Bell-McCaffrey", purpose, ("coefficient",), distribution)


def _breakdown(distribution: Distribution) -> tuple[Mask, str]:
    return np.isnan(degrees_of_freedom(distribution)), rests_on_one(distribution)


METHODS.add(
    Method(
        name="cr2",
        label="Bell-McCaffrey",
        summary="A robust t interval that counts the rows or clusters behind each coefficient.",
        bound=lambda distribution, p: from_arms(_limit, distribution, p),
        refusal=_refusal,
        breakdown=_breakdown,
        families=(),
    ),
    36,
)

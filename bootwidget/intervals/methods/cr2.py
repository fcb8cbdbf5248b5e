"""Bell and McCaffrey's interval, for a coefficient that few rows or clusters inform."""

import numpy as np
from scipy.special import stdtrit

from bootwidget.basics.arrays import Floats, Mask
from bootwidget.cells.cell import Cell
from bootwidget.intervals.distribution import Distribution, Side
from bootwidget.intervals.methods.base import METHODS, Method, rests_on_one
from bootwidget.intervals.methods.formulas import formula_refusal, from_arms, is_contrast
from bootwidget.intervals.term import Estimand


def _se_and_df(cell: Cell) -> Floats:
    if error := cell.small_sample_error:
        return np.column_stack([error.se, error.df])
    return np.full((len(cell.model.estimate), 2), np.nan)


def adjusted_df(d: Distribution) -> Floats:
    return np.asarray(np.min([arm.each(_se_and_df)[:, 1] for arm in d.sides], axis=0))


def _limit(arm: Side, p: Floats) -> Floats:
    se, df = np.hsplit(arm.each(_se_and_df), 2)
    return np.asarray(arm.estimate[:, None] + stdtrit(df, p) * se)


def _refusal(estimand: Estimand) -> str | None:
    if estimand.resampling.serial or estimand.design.crossed or estimand.design.shared_clusters:
        return (
            "The Bell-McCaffrey interval needs independent rows, or independent clusters that "
            'each lie in one arm. Use method="auto".'
        )
    reason = formula_refusal(
        "Bell-McCaffrey", "regression coefficients", ("coefficient",), estimand
    )
    if not reason and any(cell.layout.counted for cell in estimand.cells):
        return 'The Bell-McCaffrey interval cannot use counts as large as these. Use method="auto".'
    return reason


def _breakdown(d: Distribution) -> tuple[Mask, str]:
    return np.isnan(adjusted_df(d)), rests_on_one(d)


METHODS.add(
    Method(
        name="cr2",
        label="Bell-McCaffrey",
        summary="A robust t interval that counts the rows or clusters behind each coefficient.",
        citation=(
            "the t interval with the CR2 standard error (Bell and McCaffrey 2002) and the degrees"
            " of freedom of Imbens and Kolesár (2016)"
        ),
        combines_arms=is_contrast,
        endpoints=lambda d, p: from_arms(_limit, d, p),
        objection=_refusal,
        breakdown=_breakdown,
        families=(),
    ),
    36,
)

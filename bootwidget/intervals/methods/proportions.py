"""The formulas for a proportion, which also serve any other two values, rescaled."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from scipy.special import ndtri

from bootwidget.basics.arrays import Floats, Mask
from bootwidget.cells.cell import Cell
from bootwidget.intervals.arms import two_values
from bootwidget.intervals.distribution import Distribution, Side
from bootwidget.intervals.methods.base import METHODS, Method
from bootwidget.intervals.methods.formulas import (
    dependence_refusal,
    formula_refusal,
    from_arms,
    is_contrast,
)
from bootwidget.intervals.term import Estimand
from bootwidget.statistics.models import ShareOfRows

Formula = Callable[[Floats, Floats, Floats], Floats]
_NOT_TWO_VALUES = 'The {} interval is for a proportion, or any two values. Use method="auto".'
_CITATIONS = {
    "wilson": "Wilson's (1927) score interval",
    "agresti_coull": "the interval of Agresti and Coull (1998)",
    "wald": "the Wald interval",
}


def _wald(share: Floats, n: Floats, z: Floats) -> Floats:
    return np.asarray(share + z * np.sqrt(share * (1 - share) / n))


def _agresti_coull(share: Floats, n: Floats, z: Floats) -> Floats:
    return _wald((share * n + z * z / 2) / (n + z * z), n + z * z, z)


def wilson(share: Floats, n: Floats, z: Floats) -> Floats:
    reach = z * np.sqrt(share * (1 - share) * n + z * z / 4)
    limit = (share * n + z * z / 2 + reach) / (n + z * z)
    return np.where(((share == 0) & (z < 0)) | ((share == 1) & (z > 0)), share, limit)


def shares_of(cells: Sequence[Cell]) -> ShareOfRows:
    """Those of cells that have one, as columns."""
    return ShareOfRows(*np.array([cell.share for cell in cells]).T[..., None])


def is_binomial_score(estimand: Estimand) -> bool:
    """Whether it follows from a proportion of some of the rows, as precision and F1 do."""
    share = estimand.cells[0].share if estimand.cells else None
    return bool(share and share.binomial)


def _score_limit(formula: Formula, arm: Side, p: Floats) -> Floats:
    rows = shares_of(arm.cells)
    limit = rows.to_score(formula(rows.from_score(arm.estimate[:, None]), rows.trials, ndtri(p)))
    return np.where(rows.trials > 0, limit, p > 0.5)


def _endpoints(formula: Formula, d: Distribution, p: Floats) -> Floats:
    if is_binomial_score(d.estimand):
        return from_arms(partial(_score_limit, formula), d, p)
    low, high = two_values(d).T[..., None]

    def limit(arm: Side, p: Floats) -> Floats:
        n = np.array([[float(cell.effective_size)] for cell in arm.cells])
        share = ((arm.estimate[:, None] - low) / (high - low)).clip(0, 1)
        return np.asarray(low + (high - low) * formula(share, n, ndtri(p)))

    return from_arms(limit, d, p)


def is_two_valued(d: Distribution) -> Mask:
    return np.asarray(np.isfinite(two_values(d)[:, 0]))


def _refusal(name: str, estimand: Estimand) -> str | None:
    if is_binomial_score(estimand):
        return dependence_refusal(name, estimand)
    if reason := formula_refusal(name, "a proportion", ("proportion", "mean"), estimand):
        return reason
    if estimand.design.shared_clusters:
        return dependence_refusal(name, estimand)
    if estimand.quantity.family == "mean" and all(
        np.isnan(cell.two_values).all() for cell in estimand.cells
    ):
        return _NOT_TWO_VALUES.format(name)
    if (reason := dependence_refusal(name, estimand)) is None:
        return None
    # With no successes at all, resampling says nothing, and each cluster counts as one trial.
    return None if any((np.ptp(c.two_values, 1) == 0).any() for c in estimand.cells) else reason


def all_alike(d: Distribution) -> Mask:
    """The terms with an arm that has no successes, or no failures."""
    by_arm = [arm.estimate[:, None] == two_values(d) for arm in d.sides]
    return np.asarray(np.any(by_arm, axis=(0, 2)))


def _breakdown(name: str, d: Distribution) -> tuple[Mask, str]:
    if is_binomial_score(d.estimand):
        return np.zeros(len(d), dtype=bool), ""
    if reason := dependence_refusal(name, d.estimand):
        return ~all_alike(d), reason
    return ~is_two_valued(d), _NOT_TWO_VALUES.format(name)


def _add(name: str, label: str, summary: str, formula: Formula, position: int) -> None:
    method = Method(
        name=name,
        label=label,
        summary=summary,
        citation=_CITATIONS[name],
        combines_arms=is_contrast,
        endpoints=partial(_endpoints, formula),
        objection=partial(_refusal, label),
        breakdown=partial(_breakdown, label),
        families=("proportion",),
    )
    METHODS.add(method, position)


_add("wilson", "Wilson", "The shares that a score test would not reject.", wilson, 31)
_add("agresti_coull", "Agresti-Coull", "Wald's, after adding a few of each.", _agresti_coull, 32)
_add("wald", "Wald", "The textbook formula. It covers poorly near 0 and 1.", _wald, 33)

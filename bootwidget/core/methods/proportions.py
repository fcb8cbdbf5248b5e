"""The formulas for a proportion."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.special import ndtri

from bootwidget.core.arrays import Floats, Mask
from bootwidget.core.methods.base import METHODS, Method
from bootwidget.core.methods.distribution import Arm, Distribution
from bootwidget.core.methods.formulas import dependence_refusal, formula_refusal, from_arms

Formula = Callable[[Floats, Floats, Floats], Floats]


def _wald(share: Floats, n: Floats, z: Floats) -> Floats:
    return np.asarray(share + z * np.sqrt(share * (1 - share) / n))


def _agresti_coull(share: Floats, n: Floats, z: Floats) -> Floats:
    return _wald((share * n + z * z / 2) / (n + z * z), n + z * z, z)


def _wilson(share: Floats, n: Floats, z: Floats) -> Floats:
    reach = z * np.sqrt(share * (1 - share) * n + z * z / 4)
    limit = (share * n + z * z / 2 + reach) / (n + z * z)
    return np.where(((share == 0) & (z < 0)) | ((share == 1) & (z > 0)), share, limit)


def _limit(formula: Formula, arm: Arm, p: Floats) -> Floats:
    n = np.array([[float(cell.layout.units)] for cell in arm.cells])
    return formula(arm.estimate[:, None], n, ndtri(p))


def _refusal(name: str, distribution: Distribution) -> str | None:
    reason = formula_refusal(name, "a proportion", ("proportion",), distribution)
    if reason or distribution.plan.design.shared_clusters:
        return reason or dependence_refusal(name, distribution)
    # With no successes at all, resampling says nothing, and each cluster counts as one trial.
    return None if all_alike(distribution).any() else dependence_refusal(name, distribution)


def all_alike(distribution: Distribution) -> Mask:
    """The terms with an arm that has no successes, or no failures."""
    return np.asarray(np.any([arm.estimate % 1 == 0 for arm in distribution.arms], axis=0))


def _breakdown(name: str, distribution: Distribution) -> tuple[Mask, str]:
    reason = dependence_refusal(name, distribution)
    return ~all_alike(distribution) & (reason is not None), reason or ""


def _add(name: str, label: str, summary: str, formula: Formula, position: int) -> None:
    method = Method(
        name=name,
        label=label,
        summary=summary,
        bound=partial(from_arms, partial(_limit, formula)),
        refusal=partial(_refusal, label),
        breakdown=partial(_breakdown, label),
        families=("proportion",),
    )
    METHODS.add(method, position)


_add("wilson", "Wilson", "The shares that a score test would not reject.", _wilson, 31)
_add("agresti_coull", "Agresti-Coull", "Wald's, after adding a few of each.", _agresti_coull, 32)
_add("wald", "Wald", "The textbook formula. It covers poorly near 0 and 1.", _wald, 33)

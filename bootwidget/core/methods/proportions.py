"""The formulas for a proportion, which also serve any other two values, rescaled."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.special import ndtri

from bootwidget.core.arrays import Floats, Mask
from bootwidget.core.methods.base import METHODS, Method
from bootwidget.core.methods.distribution import Arm, Distribution
from bootwidget.core.methods.formulas import dependence_refusal, from_arms

Formula = Callable[[Floats, Floats, Floats], Floats]


def _wald(share: Floats, n: Floats, z: Floats) -> Floats:
    return np.asarray(share + z * np.sqrt(share * (1 - share) / n))


def _agresti_coull(share: Floats, n: Floats, z: Floats) -> Floats:
    return _wald((share * n + z * z / 2) / (n + z * z), n + z * z, z)


def _wilson(share: Floats, n: Floats, z: Floats) -> Floats:
    reach = z * np.sqrt(share * (1 - share) * n + z * z / 4)
    limit = (share * n + z * z / 2 + reach) / (n + z * z)
    return np.where(((share == 0) & (z < 0)) | ((share == 1) & (z > 0)), share, limit)


def _bound(formula: Formula, distribution: Distribution, p: Floats) -> Floats:
    low, high = np.hsplit(distribution.two_values, 2)

    def limit(arm: Arm, p: Floats) -> Floats:
        n = np.array([[float(cell.layout.independent_units)] for cell in arm.cells])
        share = np.clip((arm.estimate[:, None] - low) / (high - low), 0, 1)
        return np.asarray(low + (high - low) * formula(share, n, ndtri(p)))

    return from_arms(limit, distribution, p)


def is_two_valued(distribution: Distribution) -> Mask:
    return np.asarray(np.isfinite(distribution.two_values[:, 0]))


def _refusal(name: str, distribution: Distribution) -> str | None:
    if not is_two_valued(distribution).any():
        return f'The {name} interval is for a proportion. Use method="auto".'
    # With no successes at all, resampling says nothing, and each cluster counts as one trial.
    if distribution.plan.design.shared_clusters or not all_alike(distribution).any():
        return dependence_refusal(name, distribution)
    return None


def all_alike(distribution: Distribution) -> Mask:
    """The terms with an arm that has no successes, or no failures."""
    by_arm = [arm.estimate[:, None] == distribution.two_values for arm in distribution.arms]
    return np.asarray(np.any(by_arm, axis=(0, 2)))


def _breakdown(name: str, distribution: Distribution) -> tuple[Mask, str]:
    if reason := dependence_refusal(name, distribution):
        return ~all_alike(distribution), reason
    return ~is_two_valued(distribution), f"The {name} interval is for data with two values."


def _add(name: str, label: str, summary: str, formula: Formula, position: int) -> None:
    method = Method(
        name=name,
        label=label,
        summary=summary,
        bound=partial(_bound, formula),
        refusal=partial(_refusal, label),
        breakdown=partial(_breakdown, label),
        families=("proportion",),
    )
    METHODS.add(method, position)


_add("wilson", "Wilson", "The shares that a score test would not reject.", _wilson, 31)
_add("agresti_coull", "Agresti-Coull", "Wald's, after adding a few of each.", _agresti_coull, 32)
_add("wald", "Wald", "The textbook formula. It covers poorly near 0 and 1.", _wald, 33)

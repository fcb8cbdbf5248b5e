"""What the textbook formulas share: when they apply, and how two arms' limits combine."""

from collections.abc import Callable

import numpy as np

from bootwidget.core.arrays import Floats
from bootwidget.core.methods.distribution import Arm, Distribution


def formula_refusal(
    name: str, purpose: str, families: tuple[str, ...], distribution: Distribution
) -> str | None:
    if distribution.derived or distribution.plan.statistic.family not in families:
        return f'The {name} interval is for {purpose}. Use method="auto".'
    return None


def dependence_refusal(name: str, distribution: Distribution) -> str | None:
    plan = distribution.plan
    if plan.design.cluster or plan.scheme.serial:
        cause = "come in clusters" if plan.design.cluster else "form a series"
        return (
            f'The {name} interval assumes independent rows, but these {cause}. Use method="auto".'
        )
    return None


def from_arms(
    limit: Callable[[Arm, Floats], Floats], distribution: Distribution, p: Floats
) -> Floats:
    """A term's limits from those of its arms, by recovering their variances (Zou and Donner 2008).

    For Wilson's limits and a difference this is Newcombe's interval.
    """
    contrast = distribution.plan.contrast
    if contrast is None:
        return limit(distribution.arms[0], p)
    arm, baseline = distribution.arms
    a, b = arm.estimate[:, None], baseline.estimate[:, None]
    side = np.where(p < 0.5, -1, 1)
    if not contrast.relative:
        return np.asarray(a - b + side * np.hypot(limit(arm, p) - a, limit(baseline, 1 - p) - b))
    # Fieller's equation in units of the baseline, each arm's limit taken on the side that matters.
    ratio = a / b
    outward = (side * ratio > 0) | ((ratio == 0) & (side > 0))
    tail = np.minimum(p, 1 - p)
    of_arm = (limit(arm, np.where(b > 0, p, 1 - p)) - a) / b
    of_baseline = (limit(baseline, np.where(outward == (b > 0), tail, 1 - tail)) - b) / b
    room, excess = 1 - of_baseline**2, ratio**2 - of_arm**2
    root = np.sqrt(ratio**2 - room * excess)
    end = np.where(
        outward,
        np.where(room > 0, (ratio + side * root) / room, np.nan),
        np.where(excess == 0, 0, excess / (ratio - side * root)),
    )
    return np.asarray(np.where(np.isnan(end), side * np.inf, end) + contrast.null - 1)

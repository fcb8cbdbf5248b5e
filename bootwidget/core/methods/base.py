"""What every interval method is: one function from probabilities to endpoints."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from bootwidget.core.arrays import Floats, Mask
from bootwidget.core.methods.distribution import Distribution
from bootwidget.core.registry import Registry

MOST_FAILED = 0.2
"""Past this share of failed resamples, the rest are no guide, and there is no interval."""

Endpoints = Callable[[Distribution, Floats], Floats]


@dataclass(frozen=True, kw_only=True)
class Method:
    name: str
    label: str
    summary: str
    bound: Endpoints
    """The value that the truth lies below with confidence p, so an interval runs from
    `bound(0.025)` to `bound(0.975)`. It maps (terms or 1, any) to (terms, any)."""
    noise: Endpoints | None = None
    """The Monte Carlo SE of `bound`. A formula that ignores the replicates has none."""
    refusal: Callable[[Distribution], str | None] = lambda _: None
    """Why it does not apply to this statistic or design."""
    breakdown: Callable[[Distribution], tuple[Mask, str]] | None = None
    """The terms for which it fails on these data, and why."""
    two_sided_p: Endpoints | None = None
    """The p-value of a null, where the confidence set has a hole that the endpoints do not show."""
    needs: Literal["jackknife", "errors", "ranks"] | None = None
    families: tuple[str, ...] | None = None
    """The families of statistic for which the card gives it a row. None means all of them."""

    def __reduce__(self) -> tuple[Callable[[str], "Method"], tuple[str]]:
        return _registered, (self.name,)

    def refusals(self, distribution: Distribution) -> list[str | None]:
        """For each term, why there is no interval, or None."""
        if reason := self.refusal(distribution):
            return [reason] * len(distribution.names)
        reasons = failures(distribution, resampled=self.noise is not None)
        if self.breakdown and not all(reasons):
            broken, why = self.breakdown(distribution)
            for term in np.flatnonzero(broken):
                reasons[term] = reasons[term] or why
        return reasons


def failure_advice(distribution: Distribution) -> str:
    """Why a statistic of this kind is undefined in some resamples, and what to do."""
    plan = distribution.plan
    family = plan.statistic.family
    if distribution.derived:
        return "Look for a logarithm, root or division that some values of the terms do not allow."
    if plan.cells[0].model.opaque:
        return "Look for what makes the function fail or return NaN, such as an absent category."
    if family == "coefficient" and plan.design.cluster:
        return (
            "A category that few clusters have is often absent, as is a cluster's own fixed "
            "effect. Merge rare categories; fixed effects can stay if you need only other terms."
        )
    if family == "coefficient":
        return (
            "Look for a rare category to merge, an extreme value in a predictor or, in a logistic "
            "fit, outcomes that the predictors nearly separate."
        )
    if family == "ratio":
        return "Too few rows have a denominator other than zero: more data would help."
    if plan.contrast and plan.contrast.relative:
        return 'The baseline\'s value can be 0 in a resample: use contrast="difference".'
    return "A resample can lack an arm, a class or any variation: more data would help."


def failures(distribution: Distribution, *, resampled: bool = True) -> list[str | None]:
    reasons: list[str | None] = [None] * len(distribution.names)
    if resampled:
        for term in np.flatnonzero(distribution.failed > MOST_FAILED * distribution.B):
            reasons[term] = (
                f"The statistic was undefined in over {MOST_FAILED:.0%} of the resamples, so the "
                f"rest are no guide. {failure_advice(distribution)}"
            )
        for term in np.flatnonzero(distribution.alone):
            reasons[term] = rests_on_one(distribution)
    for term in np.flatnonzero(np.isnan(distribution.estimate)):
        reasons[term] = (
            "The data do not determine this term. Look for a constant column, a zero denominator, "
            "or predictors that duplicate each other or separate the outcomes."
        )
    return reasons


def rests_on_one(distribution: Distribution) -> str:
    unit = "cluster" if distribution.plan.design.cluster else "row"
    return (
        f"This coefficient rests on a single {unit}, so its effect cannot be told from that "
        f"{unit}'s own noise: an interval needs at least 2. Look for a rare category, a lone "
        f"treated {unit}, or an extreme value in a predictor."
    )


METHODS = Registry[Method]("method")


def _registered(name: str) -> Method:
    return METHODS[name]

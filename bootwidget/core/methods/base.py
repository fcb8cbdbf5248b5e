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


def failures(distribution: Distribution, *, resampled: bool = True) -> list[str | None]:
    reasons: list[str | None] = [None] * len(distribution.names)
    if resampled:
        for term in np.flatnonzero(distribution.failed > MOST_FAILED * distribution.B):
            reasons[term] = (
                f"The statistic was undefined in over {MOST_FAILED:.0%} of the resamples, so the "
                "rest are no guide. Look for a rare category, a denominator that can be zero, "
                "separated outcomes, or a code such as 999999 in a predictor."
            )
    for term in np.flatnonzero(np.isnan(distribution.estimate)):
        reasons[term] = (
            "The data do not determine this term. Look for a constant column, a zero denominator, "
            "or predictors that duplicate each other or separate the outcomes."
        )
    return reasons


METHODS = Registry[Method]("method")


def _registered(name: str) -> Method:
    return METHODS[name]

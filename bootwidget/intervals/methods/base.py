"""What every interval method is: one function from probabilities to endpoints."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from bootwidget.basics.arrays import Floats, Mask
from bootwidget.basics.registry import Registry
from bootwidget.intervals.arms import rests_on_one_unit
from bootwidget.intervals.distribution import Distribution
from bootwidget.intervals.term import NO_DATA, Estimand, Need

MOST_FAILED = 0.2
"""Past this share of failed resamples, the rest are no guide, and there is no interval."""

Endpoints = Callable[[Distribution, Floats], Floats]


@dataclass(frozen=True, kw_only=True)
class Rule:
    """What `method=` can name: a way to give each term an interval method."""

    name: str
    label: str
    summary: str
    families: tuple[str, ...] | None = None
    """The families of statistic for which the card gives it a row. None means all of them."""

    def __reduce__(self) -> tuple[Callable[[str], "Rule"], tuple[str]]:
        return _registered, (self.name,)

    def refusal(self, estimand: Estimand) -> str | None:
        """Why it cannot serve this statistic or design, whatever the replicates turn out to be."""
        raise NotImplementedError

    def likely_needs(self, estimand: Estimand) -> tuple[Need, ...]:
        """All that it could ask for, as known before any resample is drawn."""
        raise NotImplementedError

    def needs_for(self, d: Distribution) -> tuple[Need, ...]:
        """What the distribution must have before `choose` is called."""
        return () if self.refusal(d.estimand) else self.likely_needs(d.estimand)

    def choose(self, d: Distribution) -> list["Method"]:
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class Method(Rule):
    """One interval method. As a rule, it gives itself to every term."""

    endpoints: Endpoints
    """The value that the truth lies below with confidence p, so an interval runs from
    `endpoints(0.025)` to `endpoints(0.975)`. It maps (terms or 1, any) to (terms, any)."""
    citation: str | Callable[[Estimand], str] = ""
    """Words by which a reader can look it up, to follow "We used"."""
    combines_arms: Callable[[Estimand], bool] = lambda _: False
    """Whether it makes a comparison's limits from those of the arms, by `from_arms`."""
    mc_se: Endpoints | None = None
    """The Monte Carlo SE of `endpoints`. A formula that ignores the replicates has none."""
    needs: tuple[Need, ...] = ()
    objection: Callable[[Estimand], str | None] = lambda _: None
    """Why it does not apply to a statistic or design."""
    breakdown: Callable[[Distribution], tuple[Mask, str]] | None = None
    """The terms for which it fails on these data, and why."""
    two_sided_p: Endpoints | None = None
    """The p-value of a null, where the confidence set has a hole that the endpoints do not show."""
    distinct: Callable[[Distribution], Mask] | None = None
    """The terms that can miss apart from their neighbours. Simultaneous intervals count those."""

    def refusal(self, estimand: Estimand) -> str | None:
        unmet = (estimand.unavailable[need] for need in self.needs if need in estimand.unavailable)
        reason = next(unmet, None) or self.objection(estimand)
        return NO_DATA if reason and estimand.sample is None else reason

    def likely_needs(self, estimand: Estimand) -> tuple[Need, ...]:
        return self.needs

    def choose(self, d: Distribution) -> list["Method"]:
        return [self] * len(d)

    def refusals(self, d: Distribution) -> list[str | None]:
        """For each term, why there is no interval, or None."""
        if reason := self.refusal(d.estimand):
            return [reason] * len(d)
        reasons = failures(d, resampled=self.mc_se is not None)
        if self.breakdown and not all(reasons):
            broken, why = self.breakdown(d)
            for term in np.flatnonzero(broken):
                reasons[term] = reasons[term] or why
        return reasons


def failure_advice(d: Distribution) -> str:
    """Why a statistic of this kind is undefined in some resamples, and what to do."""
    estimand = d.estimand
    family = estimand.quantity.family
    if estimand.quantity.failure_advice:
        return estimand.quantity.failure_advice
    if family == "coefficient" and estimand.design.cluster:
        return (
            "A category that few clusters have is often absent, as is a cluster's own fixed "
            "effect. Merge rare categories; fixed effects can stay if you need only other terms."
        )
    if family == "coefficient":
        return (
            "Look for a rare category to merge, an extreme value in a predictor or, in a logistic "
            "fit, outcomes that the predictors nearly separate."
        )
    if estimand.contrast and estimand.contrast.relative:
        return 'The baseline\'s value can be 0 in a resample: use contrast="difference".'
    return "A resample can lack an arm, a class or any variation: more data would help."


def failures(d: Distribution, *, resampled: bool = True) -> list[str | None]:
    reasons: list[str | None] = [None] * len(d)
    if resampled:
        for term in np.flatnonzero(d.failed > MOST_FAILED * d.B):
            reasons[term] = (
                f"The statistic was undefined in over {MOST_FAILED:.0%} of the resamples, so the "
                f"rest are no guide. {failure_advice(d)}"
            )
        for term in np.flatnonzero(rests_on_one_unit(d)):
            reasons[term] = rests_on_one(d)
    for term in np.isnan(d.estimate).nonzero()[0]:
        reasons[term] = (
            "The data do not determine this term. Look for a constant column, a zero denominator, "
            "or predictors that duplicate each other or separate the outcomes."
        )
    return reasons


def rests_on_one(d: Distribution) -> str:
    unit = d.estimand.unit_noun
    return (
        f"This coefficient rests on a single {unit}, so its effect cannot be told from that "
        f"{unit}'s own noise: an interval needs at least 2. Look for a rare category, a lone "
        f"treated {unit}, a cluster's own fixed effect, or an extreme value in a predictor."
    )


METHODS = Registry[Rule]("method")
"""The interval methods, and `"auto"`."""


def method_named(name: str) -> Method:
    method = METHODS[name]
    assert isinstance(method, Method)
    return method


def offered_for(estimand: Estimand) -> list[Rule]:
    """Those that a card lists and a coverage study compares, unless the user names others."""
    family = estimand.quantity.family
    return [rule for rule in METHODS if rule.families is None or family in rule.families]


def _registered(name: str) -> Rule:
    return METHODS[name]

"""What the textbook formulas share: when they apply, and how two arms' limits combine."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bootwidget.basics.arrays import Floats
from bootwidget.basics.contrasts import Contrast
from bootwidget.intervals.distribution import Distribution, Side
from bootwidget.intervals.term import Estimand


class Quotient(NamedTuple):
    """Two estimates, their variances and their covariance, each a column of terms."""

    above: Floats
    below: Floats
    above_variance: Floats
    below_variance: Floats
    covariance: Floats

    def t_statistic(self, value: Floats) -> Floats:
        """For the hypothesis that the quotient is `value`."""
        variance = self.above_variance + value * (value * self.below_variance - 2 * self.covariance)
        return np.asarray((self.above - value * self.below) / np.sqrt(variance))

    def limit(self, t: Floats, contrast: Contrast | None) -> Floats:
        """The least value that Fieller's test accepts if `t` is negative, else the greatest."""
        a, b, a_variance, b_variance, covariance = self
        lift = contrast is not None and contrast.name == "lift"
        if lift:
            a, a_variance = a - b, a_variance + b_variance - 2 * covariance
            covariance = covariance - b_variance
        side, square = np.where(t < 0, -1, 1), t * t
        room, middle = b * b - square * b_variance, a * b - square * covariance
        excess = a * a - square * a_variance
        root = np.sqrt(np.maximum(middle**2 - room * excess, 0))
        centre = middle * np.sign(b) if lift else middle
        # A lift has the sign of the difference, however near zero the baseline may be.
        clear = lift & (excess > 0) & (side * a < 0)
        beyond = np.where(clear, np.sign(a) * excess / (np.abs(middle) + root), side * np.inf)
        return np.where(room > 0, (centre + side * root) / room, beyond)


def formula_refusal(
    name: str, purpose: str, families: tuple[str, ...], estimand: Estimand
) -> str | None:
    if estimand.quantity.family not in families:
        return f'The {name} interval is for {purpose}. Use method="auto".'
    return None


def dependence_refusal(name: str, estimand: Estimand) -> str | None:
    if estimand.design.cluster or estimand.resampling.serial:
        cause = f"come in {estimand.unit_noun}s" if estimand.design.cluster else "form a series"
        return (
            f'The {name} interval assumes independent rows, but these {cause}. Use method="auto".'
        )
    if estimand.design.weights is not None:
        return f'The {name} interval assumes equal weights. Use method="auto".'
    return None


def is_contrast(estimand: Estimand) -> bool:
    return estimand.contrast is not None


def from_arms(limit: Callable[[Side, Floats], Floats], d: Distribution, p: Floats) -> Floats:
    """A term's limits from those of its arms, by recovering their variances (Zou and Donner 2008).

    For Wilson's limits and a difference this is Newcombe's interval.
    """
    contrast = d.estimand.contrast
    if contrast is None:
        return limit(d.sides[0], p)
    arm, baseline = d.sides
    a, b = arm.estimate[:, None], baseline.estimate[:, None]
    side = np.where(p < 0.5, -1, 1)
    if not contrast.relative:
        return np.asarray(a - b + side * np.hypot(limit(arm, p) - a, limit(baseline, 1 - p) - b))
    # Fieller's equation in units of the baseline, each arm's limit taken on the side that matters.
    turn = np.sign(b) if contrast.name == "lift" else 1
    side = side * turn
    ratio = a / b
    outward = (side * ratio > 0) | ((ratio == 0) & (side > 0))
    tail = np.minimum(p, 1 - p)
    of_arm = (limit(arm, np.where(side * b > 0, 1 - tail, tail)) - a) / b
    of_baseline = (limit(baseline, np.where(outward == (b > 0), tail, 1 - tail)) - b) / b
    room, excess = 1 - of_baseline**2, ratio**2 - of_arm**2
    root = np.sqrt(ratio**2 - room * excess)
    endpoint = np.where(
        outward,
        np.where(room > 0, (ratio + side * root) / room, np.nan),
        np.where(excess == 0, 0, excess / (ratio - side * root)),
    )
    endpoint = turn * (np.where(np.isnan(endpoint), side * np.inf, endpoint) + contrast.null - 1)
    if d.estimand.positive:
        return np.asarray(endpoint)
    # A baseline that could have the other sign leaves the quotient unbounded on that side too.
    inward = (limit(baseline, np.where(b > 0, tail, 1 - tail)) - b) / b
    crossing = Quotient(a / np.abs(b), np.sign(b), of_arm**2, inward**2, 0 * b)
    return np.where(inward < -1, crossing.limit(side * turn, contrast), endpoint)

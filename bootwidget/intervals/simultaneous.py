"""The level that each term's interval needs for all of them to hold at once.

A resample is rare for a term when its replicate lies far out among that term's own. The share of
resamples that are so rare for any term is the error of the whole family (Beran 1988). Only ranks
count, so each term keeps its own method, unit and skew.
"""

from typing import Literal, TypeAlias

import numpy as np

from bootwidget.basics.arrays import Floats, Ints
from bootwidget.basics.checks import Alternative, check_choice
from bootwidget.intervals.distribution import Distribution, remembered
from bootwidget.intervals.limits import ConfidenceLimits

Adjust: TypeAlias = Literal["simultaneous", "pointwise"] | None

_FEWEST_RESAMPLES = 10
"""A share is trusted when this many resamples lie on each side of it."""
_MOST_RANKED = 4_000_000
"""Replicates over all terms. More would cost time and hardly change the level."""


def check_adjust(adjust: object) -> bool:
    """Whether the terms are to hold together."""
    choices = ("simultaneous", "pointwise")
    return adjust is not None and check_choice("adjust", adjust, choices) == "simultaneous"


def _ranks(replicates: Floats, jitter: Floats, rng: np.random.Generator) -> Ints:
    """From 0. Ties are placed in the order of `jitter`, and failures at random."""
    if (failed := np.isnan(replicates)).any():
        replicates = replicates.copy()
        replicates[failed] = 0 if failed.all() else rng.choice(replicates[~failed], failed.sum())
    order = np.argsort(replicates)
    ordered = replicates[order]
    if (tied := ordered[1:] == ordered[:-1]).any():
        order = order[np.argsort(np.append(0, np.cumsum(~tied)) + jitter[order])]
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order))
    return ranks


@remembered
def _known_depths(d: Distribution) -> dict[tuple[int, ...], Ints]:
    return {}


def _depths(d: Distribution, terms: tuple[int, ...]) -> Ints:
    """(2, resamples): how near each comes to the bottom, and to the top, in any of the terms."""
    known = _known_depths(d)
    if terms not in known:
        B, rng = min(d.B, max(10_000, _MOST_RANKED // len(terms))), np.random.default_rng(0)
        least, greatest = np.full(B, B), np.zeros(B, dtype=np.intp)
        curve, jitter = None, np.empty(0)
        for term in terms:
            # Ties count as independent, except along one sample's curve. There the points of a
            # flat stretch, such as where it has reached 1, stand or fall together.
            own = d.terms[term]
            if not own.on_a_curve or own.cells != curve:
                curve, jitter = own.cells, rng.random(B)
            ranks = _ranks(d.replicates[term, :B], jitter, rng)
            least, greatest = np.minimum(least, ranks), np.maximum(greatest, ranks)
        known[terms] = np.array([least, B - 1 - greatest])
    return known[terms]


class _Family:
    """The error of all the terms that have an interval, against that of each.

    Both are held as -log(1 - error). Their ratio is then the number of independent terms that
    would err as often, which changes slowly, and so carries on past the replicates' reach.
    """

    def __init__(self, limits: ConfidenceLimits, alternative: Alternative) -> None:
        terms = limits.distinct_terms()
        self.size = max(len(terms), 1)
        # Without replicates to go by, the terms count as independent.
        self._each, self._all = np.array([1.0]), np.array([float(self.size)])
        if self.size > 1:
            bottom, top = _depths(limits.distribution, terms)
            depths = {"less": bottom, "greater": top}.get(alternative, np.minimum(bottom, top))
            B, sides = len(depths), 1 + (alternative == "two-sided")
            in_any = np.cumsum(np.bincount(depths))
            in_each = sides * np.arange(1, len(in_any) + 1)
            trusted = (in_any >= _FEWEST_RESAMPLES) & (in_any <= B - _FEWEST_RESAMPLES)
            trusted &= np.diff(in_any, prepend=0) > 0
            if trusted.any():
                self._each, self._all = (-np.log1p(-x[trusted] / B) for x in (in_each, in_any))

    def error_of_all(self, each: Floats) -> Floats:
        return np.clip(_carry(each, self._each, self._all), each, np.minimum(self.size * each, 1))

    def error_of_each(self, of_all: Floats) -> Floats:
        return np.clip(_carry(of_all, self._all, self._each), of_all / self.size, of_all)


def _carry(error: Floats, given: Floats, wanted: Floats) -> Floats:
    """Between the known points in a straight line, and beyond them in proportion."""
    with np.errstate(divide="ignore"):
        hazard = -np.log1p(-error)
    known = np.clip(hazard, given[0], given[-1])
    return np.asarray(-np.expm1(-np.interp(known, given, wanted) * hazard / known))


def pointwise_levels(
    limits: ConfidenceLimits, levels: Floats | float, alternative: Alternative = "two-sided"
) -> Floats:
    """For each of `levels`, the level of each term at which all hold together that often.

    It lies between the level itself and Bonferroni's. The ranks are kept with the distribution.
    """
    levels, family = np.atleast_1d(levels), _Family(limits, alternative)
    return levels if family.size == 1 else 1 - family.error_of_each(1 - levels)


def pointwise_level(
    limits: ConfidenceLimits, level: float, alternative: Alternative = "two-sided"
) -> float:
    return float(pointwise_levels(limits, level, alternative)[0])


def adjusted_p_values(limits: ConfidenceLimits, p: Floats, alternative: Alternative) -> Floats:
    """The smallest 1 - level at which each simultaneous interval leaves out its null."""
    return _Family(limits, alternative).error_of_all(p)

"""Intervals, and the tests that invert them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

from bootwidget.basics.arrays import Floats
from bootwidget.basics.checks import Alternative
from bootwidget.intervals.limits import ConfidenceLimits, tails

_FARTHEST_Z = 8.0
"""Further out, the probability of an upper endpoint rounds to 1. So p stops at about 1e-15."""
_LEAST_SHOWN = 1e-10
"""A smaller p may be only that bound, times the number of terms that it was adjusted for."""
_GRID = np.linspace(0, 1, 33)
_REFINEMENTS = 7


@dataclass(frozen=True, eq=False, repr=False)
class Interval:
    """A confidence interval, which unpacks as `low, high`.

    With several terms, each endpoint is a Series indexed by term.

    Example:
        >>> r = bw.bootstrap([2, 4, 4, 5, 7, 8, 9, 9, 11, 11], seed=1)
        >>> low, high = r.interval("t")
        >>> round(low, 1), round(high, 1)
        (4.8, 9.2)
    """

    low: Any
    high: Any
    method: Any
    """The method's name. A Series, if `"auto"` picked different ones for different terms."""
    level: float
    mc_error: tuple[Any, Any]
    """The Monte Carlo SE of each endpoint: how much it would vary from one seed to the next."""

    def __repr__(self) -> str:
        if isinstance(self.low, pd.Series):
            table = pd.DataFrame({"low": self.low, "high": self.high, "method": self.method})
            return f"Interval(level={self.level:g})\n{table}"
        endpoints = [str(endpoint) for endpoint in self]
        if isinstance(self.low, float):
            # Four digits of the width: the rest is Monte Carlo noise.
            width = self.high - self.low
            share = width / max(abs(self.low), abs(self.high)) if 0 < width < np.inf else 0.01
            spec = f".{min(17, 4 - int(np.log10(share)))}g"
            endpoints = [format(self[0], spec), format(self[1], spec)]
        low, high = endpoints
        return f"Interval(low={low}, high={high}, method={self.method!r}, level={self.level:g})"

    def __iter__(self) -> Iterator[Any]:
        return iter((self.low, self.high))

    def __len__(self) -> int:
        return 2

    def __getitem__(self, endpoint: int) -> Any:
        return (self.low, self.high)[endpoint]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Interval | tuple | list) or len(other) != 2:
            return NotImplemented
        return all(np.array_equal(a, b) for a, b in zip(self, other, strict=True))


@dataclass(frozen=True, repr=False)
class Test:
    """The outcome of a hypothesis test.

    With several terms, `pvalue` is a Series indexed by term. It allows for their number
    only under `adjust="simultaneous"`.

    Example:
        >>> r = bw.bootstrap([2, 4, 4, 5, 7, 8, 9, 9, 11, 11], seed=1)
        >>> r.test(7).pvalue
        1.0
    """

    __test__ = False  # pytest would otherwise collect this class from users' test modules

    pvalue: Any
    null: Any
    alternative: str
    method: Any

    def __repr__(self) -> str:
        settings = f"null={self.null}, alternative={self.alternative!r}"
        if isinstance(self.pvalue, pd.Series):
            table = pd.DataFrame({"pvalue": self.pvalue.map(_shown), "method": self.method})
            return f"Test({settings})\n{table}"
        equals = "" if self.pvalue < _LEAST_SHOWN else "="
        return f"Test(pvalue{equals}{_shown(self.pvalue)}, {settings}, method={self.method!r})"


def _shown(p: float) -> str:
    return f"<{_LEAST_SHOWN:g}" if p < _LEAST_SHOWN else f"{p:.3g}"


def endpoints_at(
    limits: ConfidenceLimits, level: float, alternative: Alternative
) -> tuple[Floats, Floats]:
    """(terms, 2) endpoints and their Monte Carlo errors."""
    if alternative == "two-sided":
        return limits.two_sided(level).copy(), limits.mc_se(tails(level))
    p, side = np.array([1 - level, level]), int(alternative == "greater")
    values, mc_se = limits.endpoints(p), limits.mc_se(p)
    served = ~np.isnan(values[:, side])
    values[served, side], mc_se[served, side] = (-np.inf, np.inf)[side], 0
    return values, mc_se


def p_values(limits: ConfidenceLimits, null: Floats | float, alternative: Alternative) -> Floats:
    """For each term, the smallest 1 - level at which its interval leaves out `null`."""
    distribution = limits.distribution
    null = np.reshape(null, (-1, 1))

    def smallest_tail(sign: int) -> Floats:
        low, high = np.full((2, len(limits.methods), 1), [[[-_FARTHEST_Z]], [[_FARTHEST_Z]]])
        for _ in range(_REFINEMENTS):
            z = low + (high - low) * _GRID
            excludes = sign * (limits.endpoints(ndtr(sign * z)) - null) > distribution.tolerance
            first = np.where(excludes.any(axis=1), excludes.argmax(axis=1), len(_GRID) - 1)[:, None]
            low, high = (np.take_along_axis(z, i, 1) for i in (np.maximum(first - 1, 0), first))
        return np.asarray(ndtr(high[:, 0]))

    if alternative == "two-sided":
        p = np.fmin(limits.two_sided_p(null), 2 * np.minimum(smallest_tail(1), smallest_tail(-1)))
        # An estimate that equals the null is no evidence against it.
        p[np.abs(distribution.estimate[:, None] - null)[:, 0] <= distribution.tolerance[:, 0]] = 1
    else:
        p = smallest_tail(1 if alternative == "greater" else -1)
    # B resamples cannot show that anything is rarer than 1 in B + 1.
    floor = [1 / (distribution.B + 1) if method.mc_se else 0 for method in limits.methods]
    testable = ~np.isnan(null[:, 0]) & [reason is None for reason in untestable(limits)]
    return np.where(testable, np.maximum(p, floor), np.nan)


def untestable(limits: ConfidenceLimits) -> list[str | None]:
    """For each term, why it has no p-value, or None."""
    no_spread = (
        "Every resample gave the same value, so they say nothing of the uncertainty and there is "
        "no p-value. If this is a share of successes, bootstrap the True/False column itself."
    )
    by_term = zip(limits.refusals, limits.methods, limits.distribution.se == 0, strict=True)
    return [
        why or (no_spread if still and method.mc_se else None) for why, method, still in by_term
    ]

"""A rule applied to a distribution: each term's method, and its endpoints at any level."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bootwidget.basics.arrays import Floats, Ints
from bootwidget.intervals.distribution import Distribution
from bootwidget.intervals.methods import METHODS, Method
from bootwidget.intervals.methods.base import Endpoints
from bootwidget.intervals.term import Need


class _Served(NamedTuple):
    """The terms of one estimand that one method serves."""

    method: Method
    part: Distribution
    places: Ints
    """Of all the part's terms, in the whole distribution."""
    terms: Ints
    """Within the part."""


def lacking(distribution: Distribution, name: str) -> list[Need]:
    """What must be supplied before a rule can be applied."""
    with np.errstate(all="ignore"):
        parts = (part for _, part in distribution.parts())
        needs = [need for p in parts for need in METHODS[name].needs_for(p) if not p.has(need)]
    return list(dict.fromkeys(needs))


class ConfidenceLimits:
    """Each term's method, and its endpoints: NaN where `refusals` gives a reason."""

    def __init__(self, distribution: Distribution, name: str) -> None:
        """The distribution must lack nothing that the rule of this name needs."""
        self.distribution = distribution
        self.rule = METHODS[name]
        self._served: list[_Served] = []
        self._last_two_sided: tuple[float, Floats] | None = None
        found: dict[int, tuple[Method, str | None]] = {}
        with np.errstate(all="ignore"):
            for places, part in distribution.parts():
                chosen = self.rule.choose(part)
                for method in {method.name: method for method in chosen}.values():
                    reasons = method.refusals(part)
                    terms = [term for term, used in enumerate(chosen) if used is method]
                    found |= {int(places[term]): (method, reasons[term]) for term in terms}
                    if served := [term for term in terms if not reasons[term]]:
                        self._served.append(_Served(method, part, places, np.array(served)))
        self.methods = [found[place][0] for place in range(len(distribution))]
        self.refusals = [found[place][1] for place in range(len(distribution))]

    def _each(self, pick: Callable[[Method], Endpoints | None], p: Floats, unset: float) -> Floats:
        p = np.atleast_2d(p)
        values = np.full((len(self.methods), p.shape[1]), np.nan)
        with np.errstate(all="ignore"):
            for method, part, places, terms in self._served:
                function, own = pick(method), p if len(p) == 1 else p[places]
                values[places[terms]] = function(part, own)[terms] if function else unset
        return values

    def endpoints(self, p: Floats) -> Floats:
        """(terms, probabilities): the values that the truth lies below with confidence p."""
        return self._each(lambda method: method.endpoints, p, np.nan)

    def two_sided(self, level: float) -> Floats:
        """(terms, 2), read-only. The notes and the interval both ask for it."""
        if (known := self._last_two_sided) is None or known[0] != level:
            known = self._last_two_sided = level, self.endpoints(tails(level))
            known[1].flags.writeable = False
        return known[1]

    def mc_se(self, p: Floats) -> Floats:
        """The Monte Carlo SE of `endpoints(p)`."""
        return self._each(lambda method: method.mc_se, p, 0)

    def distinct_terms(self) -> tuple[int, ...]:
        """Those that have an interval, less any whose misses would be those of a neighbour."""
        found: list[int] = []
        for method, part, places, terms in self._served:
            kept = method.distinct(part)[terms] if method.distinct else slice(None)
            found += places[terms][kept].tolist()
        return tuple(sorted(found))

    def two_sided_p(self, null: Floats) -> Floats:
        """For each term, the p-value of its method's own test, or 1 if it has none."""
        nulls = np.broadcast_to(null, (len(self.methods), 1))
        return self._each(lambda method: method.two_sided_p, nulls, 1)[:, 0]


def tails(levels: Floats | float) -> Floats:
    """The probabilities for two-sided intervals: all the lower ones, then all the upper ones."""
    half = (1 - levels) / 2
    return np.array([half, 1 - half]).ravel()

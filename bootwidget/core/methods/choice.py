"""A method, by name or `"auto"`, applied to a distribution."""

import numpy as np

from bootwidget.core.arrays import Floats
from bootwidget.core.methods.auto import choose
from bootwidget.core.methods.base import METHODS, Method
from bootwidget.core.methods.distribution import Distribution


class Choice:
    """Each term's method, and its endpoints: NaN where `refusals` gives a reason."""

    def __init__(self, distribution: Distribution, name: str) -> None:
        self.distribution, self.name = distribution, name
        with np.errstate(all="ignore"):
            count = len(distribution.names)
            self.methods = choose(distribution) if name == "auto" else [METHODS[name]] * count
            distinct = {method.name: method for method in self.methods}
            reasons = {key: method.refusals(distribution) for key, method in distinct.items()}
        self.refusals = [reasons[method.name][term] for term, method in enumerate(self.methods)]
        self._served: list[tuple[Method, list[int]]] = []
        for method in distinct.values():
            pairs = enumerate(zip(self.methods, self.refusals, strict=True))
            if terms := [term for term, (used, reason) in pairs if used is method and not reason]:
                self._served.append((method, terms))

    def _each(self, attribute: str, p: Floats) -> Floats:
        p = np.atleast_2d(p)
        values = np.full((len(self.methods), p.shape[1]), np.nan)
        with np.errstate(all="ignore"):
            for method, terms in self._served:
                function = getattr(method, attribute)
                values[terms] = function(self.distribution, p)[terms] if function else 0
        return values

    def bound(self, p: Floats) -> Floats:
        """(terms, probabilities): the values that the truth lies below with confidence p."""
        return self._each("bound", p)

    def noise(self, p: Floats) -> Floats:
        """The Monte Carlo SE of `bound(p)`."""
        return self._each("noise", p)

    def two_sided_p(self, null: Floats) -> Floats:
        """For each term, the p-value of its method's own test, or 1 if it has none."""
        p = np.ones(len(self.methods))
        for method, terms in self._served:
            if method.two_sided_p:
                p[terms] = method.two_sided_p(self.distribution, null + 0 * p[:, None])[terms, 0]
        return p


def tails(levels: Floats | float) -> Floats:
    """The probabilities for two-sided intervals: all the lower ends, then all the upper ends."""
    half = (1 - np.atleast_1d(levels)) / 2
    return np.concatenate([half, 1 - half])

"""A function of the terms, as a distribution of its own."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from bootwidget.core.arrays import Floats, Ints
from bootwidget.core.data.units import Unit
from bootwidget.core.data.values import spelled
from bootwidget.core.engine.jackknife import Influence
from bootwidget.core.engine.run import Run
from bootwidget.core.lazy import lazy
from bootwidget.core.methods.distribution import Distribution
from bootwidget.core.registry import suggest
from bootwidget.core.statistics.binding import parameters_of
from bootwidget.core.statistics.returned import as_floats, read_terms

_STEP = 1e-4
"""For the numerical gradient, in standard errors."""


class Terms(dict[str, Any]):
    """The terms' values, by key or by attribute."""

    def __missing__(self, key: object) -> Any:
        if spelled(key) not in self:
            raise ValueError(f"There is no term {key!r}. {suggest(key, self)}")
        return self[spelled(key)]

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"There is no term {name!r}. {suggest(name, self)}")
        return self[name]


def _caller(function: Callable[..., Any], estimates: Terms) -> Callable[[Terms], Any]:
    """Parameters named for terms get those terms. A lone other parameter gets them all: by name
    or, if it does arithmetic on them, as a number or a Series."""
    parameters = [] if isinstance(function, np.ufunc) else parameters_of(function).values()
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
        return lambda terms: function(**terms)
    wanted = [p.name for p in parameters if p.name in estimates or p.default is p.empty]
    by_position = any(p.kind is p.POSITIONAL_ONLY for p in parameters)
    lone = len(wanted) <= 1
    ways: list[Callable[[Terms], Any]] = []
    if not by_position and (not lone or (wanted and wanted[0] in estimates)):
        ways.append(lambda terms: function(**{name: terms[name] for name in wanted}))
    if lone and not isinstance(function, np.ufunc):
        ways.append(function)
    if lone and len(estimates) == 1:
        ways.append(lambda terms: function(*terms.values()))
    elif lone:
        ways.append(lambda terms: function(pd.Series(terms)))
    errors = []
    for way in ways:
        try:
            way(estimates)
        except (TypeError, IndexError, AttributeError) as error:
            errors.append(error)
        else:
            return way
    raise errors[0]


class Derived(Distribution):
    derived = True

    def __init__(self, parent: Distribution, function: Callable[..., Any]) -> None:
        if not callable(function):
            raise TypeError(
                f'derive takes a function, such as lambda t: t["a"] / t["b"]; got {function!r}.'
            )
        super().__init__(parent.run, parent.B, parent.terms)
        self._parent, self._function = parent, function
        with np.errstate(all="ignore"):
            call = _caller(function, self._by_name(parent.estimate))
            returned, self.unit, self.estimate = read_terms(call(self._by_name(parent.estimate)))
            if not np.isfinite(self.estimate).any():
                raise ValueError(
                    "The function is undefined at the estimates. Check what it divides by."
                )
            own_name = getattr(function, "__name__", "")
            self.names = returned or (own_name if own_name.isidentifier() else "derived",)
            self.bounds = (-np.inf, np.inf)

            def apply(points: Floats) -> Floats:
                values = np.full((len(self.names), points.shape[1]), np.nan)
                for i, point in enumerate(points.T):
                    try:
                        values[:, i] = as_floats(
                            call(self._by_name(point)), returned, self.unit
                        ).ravel()
                    except (ArithmeticError, ValueError):  # such as math.log of a negative number
                        continue
                return values

            self.replicates = apply(parent.replicates)
            steps = _STEP * np.nan_to_num(parent.finite_se)
            above, below = (apply(parent.estimate[:, None] + s * np.diag(steps)) for s in (1, -1))
            self._gradient = np.nan_to_num((above - below) / (2 * steps), posinf=0, neginf=0)
            dated = parent.unit.kind == "date"
            self.no_effect = apply(parent.no_effect[:, None] * (not dated))[:, 0]
            # Where the parents have no null, their difference still has: it is that of any equals.
            equals = apply(np.full((len(parent.names), 1), np.nanmean(parent.estimate)))[:, 0]
            unfounded = (self._gradient[:, np.isnan(parent.null)] != 0).any(axis=1)
            unfounded &= ~np.isclose(equals, self.no_effect) | (len(parent.names) == 1)
            self.null = np.where(unfounded | np.isinf(self.no_effect), np.nan, self.no_effect)

    def _by_name(self, point: Floats) -> Terms:
        unit = self._parent.unit
        return Terms(
            zip(self._parent.names, point if unit == Unit() else unit.restore(point), strict=True)
        )

    def _copy(self, places: Ints | slice, B: int) -> "Derived":
        copy = object.__new__(Derived)
        Distribution.__init__(copy, self.run, B, self.terms)
        copy._parent, copy._function = self._parent, self._function
        copy.unit, copy.bounds = self.unit, self.bounds
        copy.names = tuple(np.array(self.names, dtype=object)[places])
        copy.estimate, copy._gradient = self.estimate[places], self._gradient[places]
        copy.no_effect, copy.null = self.no_effect[places], self.null[places]
        copy.replicates = self.replicates[places, :B]
        return copy

    def select(self, places: Ints) -> "Derived":
        return self._copy(places, self.B)

    def first(self, B: int) -> "Derived":
        return self._copy(slice(None), B)

    def again(self, run: Run, B: int) -> "Derived":
        whole = Derived(self._parent.again(run, B), self._function)
        return whole.select(np.array([whole.names.index(name) for name in self.names]))

    @lazy
    def _used(self) -> Ints:
        """The parent's terms that the function depends on."""
        used = np.flatnonzero(self._gradient.any(axis=0))
        return used if len(used) else np.arange(len(self._parent.names))

    @property
    def cells(self) -> Ints:
        return self._parent.select(self._used).cells

    @property
    def rows(self) -> Ints:
        return np.full(len(self.names), sum(self.plan.cells[cell].rows for cell in self.cells))

    @property
    def units(self) -> Ints:
        return np.full(len(self.names), self._parent.units[self._used].min())

    def _freedom(self) -> Floats:
        return np.full(len(self.names), self._parent.shape.freedom[self._used].min())

    @lazy
    def influences(self) -> list[Influence]:
        return [part.derive(self._gradient) for part in self._parent.influences]

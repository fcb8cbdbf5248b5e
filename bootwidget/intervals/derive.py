"""A function of the terms, as a distribution of its own."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from bootwidget.basics.arrays import Floats, Mask
from bootwidget.data.value_type import ValueType
from bootwidget.intervals.arms import default_null
from bootwidget.intervals.distribution import Distribution
from bootwidget.intervals.influence import merged
from bootwidget.intervals.term import Along, Estimand, Keys, Term, UnknownTermError, place_of
from bootwidget.statistics.functions.binding import parameters_of
from bootwidget.statistics.functions.returned import as_floats, grid_in, read_terms
from bootwidget.statistics.quantity import Quantity

_STEP = 1e-4
"""For the numerical gradient, in standard errors."""

_DERIVED = Quantity(
    name="derived",
    label="",
    black_box=True,
    failure_advice=(
        "Look for a logarithm, root or division that some values of the terms do not allow."
    ),
    bias_advice="The function is far from linear over the terms' range: report the terms as well.",
)


class TermValues(dict[str, Any]):
    """The terms' values, by key or by attribute."""

    def __missing__(self, key: object) -> Any:
        names = list(self)
        return self[names[place_of(key, names)]]

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except UnknownTermError as error:
            raise AttributeError(str(error)) from None

    def __array__(self, *_: object, **__: object) -> NoReturn:
        """NumPy would take a dict for one object, whose sum and maximum are itself."""
        raise TypeError('Give NumPy the terms by name, as in np.max([t["a"], t["b"]]).')


def _caller(function: Callable[..., Any], estimates: TermValues) -> Callable[[TermValues], Any]:
    """Parameters named for terms get those terms. A lone other parameter gets them all: by name
    or, if it does arithmetic on them, as a number or a Series."""
    parameters = [] if isinstance(function, np.ufunc) else parameters_of(function).values()
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
        return lambda terms: function(**terms)
    wanted = [p.name for p in parameters if p.name in estimates or p.default is p.empty]
    by_position = any(p.kind is p.POSITIONAL_ONLY for p in parameters)
    lone = len(wanted) <= 1
    ways: list[Callable[[TermValues], Any]] = []
    if not by_position and (not lone or (wanted and wanted[0] in estimates)):
        ways.append(lambda terms: function(**{name: terms[name] for name in wanted}))
    if lone and not isinstance(function, np.ufunc):
        ways.append(function)
    if lone and len(estimates) == 1:
        ways.append(lambda terms: function(*terms.values()))
    elif lone:
        ways.append(lambda terms: function(pd.Series(terms)))
    errors: list[Exception] = []
    for way in ways:
        try:
            value = way(estimates)
        except (TypeError, IndexError, AttributeError) as error:
            errors.append(error)
            continue
        try:
            read_terms(value)  # max() of a dict is a name
        except TypeError as error:
            errors.insert(0, error)
        else:
            return way
    raise errors[0]


def _by_name(parent: Distribution, point: Floats) -> TermValues:
    plain = ValueType()
    return TermValues(
        (term.name, value if term.value_type == plain else term.value_type.restore_one(value))
        for term, value in zip(parent.terms, point, strict=True)
    )


def _estimand(used: Distribution) -> Estimand:
    parent, title = used.estimand, used.title
    proper = parent.quantity.black_box and title.startswith(parent.quantity.label)
    source = title if proper else title[0].lower() + title[1:]
    return replace(
        parent,
        title=f"Derived from {source}",
        # A function of a maximum fails as the maximum does.
        quantity=replace(_DERIVED, label=parent.quantity.label, q=parent.quantity.q),
        contrast=None,
        positive=False,
        pivots_are_quick=False,
        studentizes=False,
        unavailable={
            "pivots": 'A derived term has no SE within each resample. Use method="auto" or "bca".',
            "ranks": 'A derived term cannot be calibrated. Use method="auto" or "bca".',
            **parent.unavailable,
        },
    )


def _places_along(value: Any, names: tuple[str, ...], parent: Distribution) -> dict[str, Any]:
    """By name, each term's `x` and `along`. Terms named for points of a curve stay on it."""
    if grid := grid_in(value):
        places = enumerate(zip(names, grid.x, strict=True))
        return {name: {"x": x, "along": Along(grid, line=grid.line(i))} for i, (name, x) in places}
    kept = {term.name: {"x": term.x, "along": term.along} for term in parent.terms}
    one_comparison = len({term.keys.arm for term in parent.terms}) == 1
    return kept if one_comparison and set(names) <= set(kept) else {}


class Derivation:
    """A function of the terms, which can be applied to any distribution that has them."""

    def __init__(self, function: Callable[..., Any], parent: Distribution) -> None:
        if not callable(function):
            raise TypeError(
                f'derive takes a function, such as lambda t: t["a"] / t["b"]; got {function!r}.'
            )
        estimates = _by_name(parent, parent.estimate)
        with np.errstate(all="ignore"):
            self._call = _caller(function, estimates)
            value = self._call(estimates)
            self._returned, self._value_type, estimate = read_terms(value)
        self._places = _places_along(value, self._returned or (), parent)
        if not np.isfinite(estimate).any():
            raise ValueError(
                "The function is undefined at the estimates. Check what it divides by."
            )
        own_name = getattr(function, "__name__", "")
        self.names = self._returned or (own_name if own_name.isidentifier() else "derived",)

    def _at(self, parent: Distribution, points: Floats) -> Floats:
        values = np.full((len(self.names), points.shape[1]), np.nan)
        for i, point in enumerate(points.T):
            try:
                value = self._call(_by_name(parent, point))
            except UnknownTermError:
                raise
            except (ArithmeticError, ValueError):  # such as math.log of a negative number
                continue
            values[:, i] = as_floats(value, self._returned, self._value_type).ravel()
        return values

    def _gradient(self, parent: Distribution) -> Floats:
        steps = _STEP * np.nan_to_num(parent.finite_se)
        centre = parent.estimate[:, None]
        above, below = (self._at(parent, centre + sign * np.diag(steps)) for sign in (1, -1))
        return np.nan_to_num((above - below) / (2 * steps), posinf=0, neginf=0)

    def _is_extreme_at(self, parent: Distribution, point: Floats, values: Floats) -> Mask:
        """Whether it moves only one way from there, as abs does, so that any test would reject."""
        steps = np.diag(np.nan_to_num(parent.finite_se))
        moved = (self._at(parent, point[:, None] + sign * steps) for sign in (1, -1))
        above, below = (np.sign(each - values[:, None]) for each in moved)
        return np.asarray((above * below > 0).any(axis=1) & ~(above * below < 0).any(axis=1))

    def _null(self, parent: Distribution, gradient: Floats) -> Floats:
        points = [np.nan_to_num([term.null for term in parent.terms])]
        points.append(np.full(len(parent), np.nanmean(parent.estimate)))
        null, at_equals = self._at(parent, np.column_stack(points)).T
        # Where the parents have no null, their difference still has: it is that of any equals.
        unfounded = (gradient[:, np.isnan(default_null(parent))] != 0).any(axis=1)
        unfounded &= ~np.isclose(at_equals, null) | (len(parent) == 1)
        unfounded |= self._is_extreme_at(parent, points[0], null)
        return np.where(
            unfounded | np.isinf(null) | (self._value_type.kind == "date"), np.nan, null
        )

    def __call__(self, parent: Distribution, known: Floats | None = None) -> Distribution:
        """`known` holds the first replicates, if they have been computed before."""
        known = np.empty((len(self.names), 0)) if known is None else known[:, : parent.B]
        with np.errstate(all="ignore"):
            estimate = self._at(parent, parent.estimate[:, None])[:, 0]
            further = self._at(parent, parent.replicates[:, known.shape[1] :])
            gradient = self._gradient(parent)
            nulls = self._null(parent, gradient)
        places = np.flatnonzero(gradient.any(axis=0))
        used = parent.select(places) if len(places) else parent
        shared = Term(
            name="",
            estimand=_estimand(used),
            value_type=self._value_type,
            cells=tuple({cell.layout: cell for cell in used.cells}.values()),
            units=used.units.min(),
            df=used.df.min(),
            block_length=used.terms[0].block_length,
        )
        terms = tuple(
            replace(
                shared, name=name, keys=Keys(part=name), null=null, **self._places.get(name, {})
            )
            for name, null in zip(self.names, nulls.tolist(), strict=True)
        )
        slopes = gradient[:, places] if len(places) else gradient
        influences = used.influences and merged([part.derive(slopes) for part in used.influences])
        return Distribution(terms, estimate, np.hstack([known, further]), influences=influences)

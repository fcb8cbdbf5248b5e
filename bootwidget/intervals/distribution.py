"""The bootstrap distribution of some terms: a finished value, which computes no resamples."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import wraps
from typing import NamedTuple, TypeVar

import numpy as np

from bootwidget.basics.arrays import Array, Floats, Ints
from bootwidget.basics.lazy import lazy
from bootwidget.basics.quantiles import ROUNDING, SortedRows, moments
from bootwidget.cells.cell import Cell
from bootwidget.data.value_type import ValueType
from bootwidget.intervals.influence import Corrections, Influence, corrections_from
from bootwidget.intervals.term import Estimand, Need, Term

Value = TypeVar("Value")

TINY = 6
"""With fewer rows or clusters than this, the replicates span too little to reach the truth."""


class Pivots(NamedTuple):
    """Resamples with standard errors of their own, from which t statistics are made."""

    values: Floats
    """(terms, resamples)"""
    se: Floats
    estimate_se: Floats
    """The estimate's SE, measured in the same way. NaN where the bootstrap SE must serve."""


@dataclass(frozen=True, eq=False)
class Side:
    """Each term's arm, or each term's baseline, as arrays for the formulas."""

    number: int
    """0 for the arms, 1 for the baselines."""
    cells: list[Cell]
    places: list[int]
    estimate: Floats

    def each(self, of_cell: Callable[[Cell], Array]) -> Array:
        """Each term's entry in what `of_cell` gives for its cell."""
        by_cell = {cell: of_cell(cell) for cell in dict.fromkeys(self.cells)}
        return np.array([by_cell[c][i] for c, i in zip(self.cells, self.places, strict=True)])


@dataclass(frozen=True, eq=False)
class Distribution:
    """Terms, their estimates and their replicates. Arrays have one row for each term.

    The parts after `replicates` are None until a method has asked for them.
    """

    terms: tuple[Term, ...]
    estimate: Floats
    replicates: Floats
    arm_replicates: tuple[tuple[Floats, ...], ...] = field(default=(), repr=False)
    """For each contrast, those of its two arms. They are views, so a baseline is held once."""
    influences: tuple[Influence, ...] | None = None
    """Empty under a scheme that has no jackknife."""
    pivots: Pivots | None = None
    ranks: Floats | None = None
    """Where the estimate falls in each resample's own bootstrap distribution."""

    def __len__(self) -> int:
        return len(self.terms)

    @property
    def B(self) -> int:  # noqa: N802
        return int(self.replicates.shape[1])

    @lazy
    def names(self) -> tuple[str, ...]:
        return tuple(term.name for term in self.terms)

    def has(self, need: Need) -> bool:
        parts = {"jackknife": self.influences, "pivots": self.pivots, "ranks": self.ranks}
        return parts[need] is not None

    def with_parts_of(self, other: "Distribution") -> "Distribution":
        """With the optional parts that another distribution of the same replicates has."""
        parts = {name: getattr(other, name) for name in ("influences", "pivots", "ranks")}
        merged = replace(self, **{name: part for name, part in parts.items() if part is not None})
        # What was worked out from the other parts still holds.
        for name, value in vars(self).items():
            vars(merged).setdefault(name, value)
        return merged

    def select(self, places: Ints) -> "Distribution":
        if np.array_equal(places, np.arange(len(self))):
            return self
        return Distribution(
            tuple(self.terms[place] for place in places),
            self.estimate[places],
            self.replicates[places],
            self.arm_replicates and tuple(self.arm_replicates[place] for place in places),
            self.influences and select_influences(self.influences, places, len(self)),
            self.pivots and Pivots(*(part[places] for part in self.pivots)),
            None if self.ranks is None else self.ranks[places],
        )

    def first(self, B: int) -> "Distribution":
        """The same terms after fewer resamples."""
        pivots = self.pivots
        if pivots and pivots.values.shape[1] == self.B:  # a nested bootstrap has a size of its own
            pivots = Pivots(pivots.values[:, :B], pivots.se[:, :B], pivots.estimate_se)
        arms = tuple(tuple(arm[:B] for arm in own) for own in self.arm_replicates)
        return replace(self, replicates=self.replicates[:, :B], arm_replicates=arms, pivots=pivots)

    def parts(self) -> Iterator[tuple[Ints, "Distribution"]]:
        """The places and the distribution of each metric's terms. Methods take one at a time."""
        yield np.arange(len(self)), self

    @property
    def estimand(self) -> Estimand:
        """The first term's, and so that of all of them in each of the `parts`."""
        return self.terms[0].estimand

    @property
    def title(self) -> str:
        one_metric = all(term.estimand is self.estimand for term in self.terms)
        return self.estimand.title if one_metric else self.estimand.overall_title

    @property
    def value_type(self) -> ValueType:
        """As `estimand`."""
        return self.terms[0].value_type

    @lazy
    def bounds(self) -> tuple[Floats, Floats]:
        """The least and the greatest value that each term can take, as columns."""
        bounds = np.array([term.bounds for term in self.terms], dtype=np.float64)
        return bounds[:, :1], bounds[:, 1:]

    @lazy
    def rows(self) -> Ints:
        return np.array([term.rows for term in self.terms])

    @lazy
    def units(self) -> Floats:
        """The rows or clusters in each term's smaller arm."""
        return np.array([term.units for term in self.terms])

    @lazy
    def df(self) -> Floats:
        return np.array([term.df for term in self.terms], dtype=np.float64)

    @lazy
    def cells(self) -> list[Cell]:
        return list(dict.fromkeys(cell for term in self.terms for cell in term.cells))

    @lazy
    def sides(self) -> list[Side]:
        """The arms and, in a comparison, the baselines."""
        return [
            Side(
                number,
                [arm.cell for arm in arms],
                [arm.place for arm in arms],
                np.array([arm.estimate for arm in arms]),
            )
            for number, arms in enumerate(zip(*(term.arms for term in self.terms), strict=True))
        ]

    def replicates_of(self, side: Side) -> Floats:
        if not self.arm_replicates:
            return self.replicates
        return np.array([own[side.number] for own in self.arm_replicates])

    @lazy
    def corrections(self) -> Corrections:
        assert self.influences is not None
        if self.influences:
            return corrections_from(self.influences, len(self))
        none = np.zeros(len(self))
        return Corrections(none, self.df, np.sqrt(1 + 1 / self.df), none)

    @lazy
    def _moments(self) -> tuple[Ints, Floats, Floats]:
        return moments(self.replicates)

    @lazy
    def failed(self) -> Ints:
        return self.B - self._moments[0]

    @lazy
    def infinite(self) -> Ints:
        """The number of replicates that are infinite."""
        found = np.isinf(self.replicates)
        return np.asarray(found.sum(axis=1)) if found.any() else np.zeros(len(self), dtype=np.intp)

    @property
    def finite_se(self) -> Floats:
        """The standard deviation of the finite replicates: a scale for steps and digits."""
        return self._moments[2]

    @lazy
    def se(self) -> Floats:
        return np.where(self.infinite > 0, np.inf, self.finite_se)

    @lazy
    def bias(self) -> Floats:
        bias = self._moments[1] - self.estimate
        if self.infinite.any():
            with np.errstate(invalid="ignore"):
                bias = bias + self.replicates.sum(axis=1, where=np.isinf(self.replicates))
        return np.where(np.abs(bias) < 4 * np.spacing(np.abs(self.estimate)), 0, bias)

    @lazy
    def tolerance(self) -> Floats:
        """(terms, 1): values closer than this differ only by rounding."""
        # One wild replicate can make the SE so large that real differences would count as ties.
        early = np.sort(np.abs(self.replicates[:, :20] - self.estimate[:, None]), axis=1)
        usual, se = 100 * early[:, early.shape[1] // 2], self.finite_se
        se = np.where(usual > ROUNDING * np.abs(self.estimate), np.fmin(se, usual), se)
        return np.where(se > 0, ROUNDING * se, 4 * np.spacing(np.abs(self.estimate)))[:, None]

    @lazy
    def sorted(self) -> SortedRows:
        return SortedRows(self.replicates)

    @lazy
    def shares_beside(self) -> tuple[Floats, Floats]:
        """The shares of the valid replicates that lie below and above the estimate."""
        estimate, valid = self.estimate[:, None], np.maximum(self._moments[0], 1)
        # NumPy counts bits far sooner than it adds up booleans.
        below, above = (
            np.bitwise_count(np.packbits(beside, axis=1)).sum(axis=1)
            for beside in (
                self.replicates < estimate - self.tolerance,
                self.replicates > estimate + self.tolerance,
            )
        )
        return below / valid, above / valid


def select_influences(
    influences: tuple[Influence, ...], places: Ints, count: int
) -> tuple[Influence, ...]:
    """Those on some of `count` terms, which are numbered anew."""
    number = np.full(count, -1)
    number[places] = np.arange(len(places))
    kept = ((part, number[part.terms] >= 0) for part in influences)
    return tuple(part.select(own, number[part.terms[own]]) for part, own in kept if own.any())


def remembered(compute: Callable[[Distribution], Value]) -> Callable[[Distribution], Value]:
    """Keeps a function's answer with the distribution, which never changes."""
    key = f"{compute.__module__}.{compute.__name__}"

    @wraps(compute)
    def recall(distribution: Distribution) -> Value:
        if key not in vars(distribution):
            vars(distribution)[key] = compute(distribution)
        value: Value = vars(distribution)[key]
        return value

    return recall

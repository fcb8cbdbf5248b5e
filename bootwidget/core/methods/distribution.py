"""The first B replicates of some terms, and all else that an interval method may ask for."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from bootwidget.core.arrays import Array, Floats, Ints, Mask
from bootwidget.core.data.units import Unit
from bootwidget.core.engine.cell import Cell
from bootwidget.core.engine.draws import Draws
from bootwidget.core.engine.jackknife import Influence, Shape, shape_of
from bootwidget.core.engine.run import Run
from bootwidget.core.engine.summary import ROUNDING, Ordered, moments
from bootwidget.core.engine.ties import SparseSample, two_values
from bootwidget.core.lazy import lazy

TINY = 6
"""With fewer rows or clusters than this, the replicates span too little to reach the truth."""
_MANY_EVENTS = 100


@dataclass(frozen=True, eq=False)
class Pivots:
    """The resamples' t statistics, on the statistic's own scale."""

    ordered: Ordered
    error: Floats
    """The estimate's SE on that scale: (terms, 1)."""
    degenerate: Floats
    """The share of resamples with no spread, whose t is infinite."""


@dataclass(frozen=True, eq=False)
class Arm:
    """One side of each term, for the formulas that need no resampling."""

    cells: list[Cell]
    places: Ints
    """Each term's place among its cell's values."""
    estimate: Floats

    def each(self, of_cell: Callable[[Cell], Array]) -> Array:
        """Each term's entry in what `of_cell` gives for its cell."""
        by_cell = {cell: of_cell(cell) for cell in dict.fromkeys(self.cells)}
        return np.array([by_cell[c][i] for c, i in zip(self.cells, self.places, strict=True)])


class Distribution:
    """Arrays have one row for each term. Nothing here changes once it has been computed."""

    derived = False
    """Whether the terms are functions of other terms, so that the plan's formulas do not apply."""

    def __init__(
        self, run: Run, B: int, terms: Ints | None = None, *, partial: bool = False
    ) -> None:
        """With `partial`, a nested bootstrap in progress is used as far as it has come."""
        self.run = run
        self.plan = run.plan
        self.B = B
        self._partial = partial
        self._chosen: Ints | slice = slice(None) if terms is None else terms
        self.terms: Ints = np.arange(len(self.plan.terms))[self._chosen]
        self.names = tuple(self.plan.terms[term] for term in self.terms)
        self.estimate: Floats = self.plan.estimate[self._chosen]
        self.unit: Unit = self.plan.unit
        self.bounds = self.plan.bounds

    def select(self, places: Ints) -> "Distribution":
        return Distribution(self.run, self.B, self.terms[places], partial=self._partial)

    def first(self, B: int) -> "Distribution":
        """The same terms after fewer resamples."""
        return Distribution(self.run, B, self.terms, partial=self._partial)

    def again(self, run: Run, B: int) -> "Distribution":
        """The same terms in another run of the same analysis, which may still be in progress."""
        if len(self.terms) == len(self.plan.terms):
            return Distribution(run, B, partial=True)
        if absent := [name for name in self.names if name not in run.plan.terms]:
            raise ValueError(f"This sample has too few rows for {absent[0]!r}. Raise n.")
        terms = np.array([run.plan.terms.index(name) for name in self.names])
        return Distribution(run, B, terms, partial=True)

    @lazy
    def replicates(self) -> Floats:
        return self.plan.combine(self.run.draws.sides(self.B, self._chosen))

    @lazy
    def _moments(self) -> tuple[Ints, Floats, Floats]:
        return moments(self.replicates)

    @property
    def failed(self) -> Ints:
        return self.B - self._moments[0]

    @lazy
    def infinite(self) -> Ints:
        """The number of replicates that are infinite."""
        return np.asarray(np.count_nonzero(np.isinf(self.replicates), axis=1))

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
    def ordered(self) -> Ordered:
        return Ordered(self.replicates)

    @lazy
    def sides(self) -> tuple[Floats, Floats]:
        """The shares of the valid replicates that lie below and above the estimate."""
        estimate, valid = self.estimate[:, None], np.maximum(self._moments[0], 1)
        below = (self.replicates < estimate - self.tolerance).sum(axis=1)
        above = (self.replicates > estimate + self.tolerance).sum(axis=1)
        return below / valid, above / valid

    @property
    def rows(self) -> Ints:
        return self.plan.rows_of_terms[self._chosen]

    @property
    def units(self) -> Ints:
        """The rows or clusters in each term's smaller arm."""
        return self.plan.units_of_terms[self._chosen]

    @property
    def cells(self) -> Ints:
        """The numbers of the cells that these terms are made from."""
        return np.unique(self.plan.cells_of_terms[:, self.terms])

    @lazy
    def influences(self) -> list[Influence]:
        parts = self.run.influences()
        if isinstance(self._chosen, slice):
            return parts
        place = np.full(len(self.plan.terms), -1)
        place[self.terms] = np.arange(len(self.terms))
        chosen = []
        for number in self.cells:
            part = parts[number]
            kept: Mask = place[part.terms] >= 0
            chosen.append(part.select(kept, place[part.terms[kept]]))
        return chosen

    @lazy
    def shape(self) -> Shape:
        count = len(self.names)
        if self.plan.scheme.draws_units:
            shapes = {} if self.derived else self.run.shapes
            if (key := self.terms.tobytes()) not in shapes:
                shapes[key] = shape_of(self.influences, count)
            return shapes[key]
        freedom = self._freedom()
        return Shape(np.zeros(count), freedom, np.sqrt(1 + 1 / freedom), np.zeros(count))

    def _freedom(self) -> Floats:
        by_cell = np.array([cell.sampler.freedom() for cell in self.plan.cells], dtype=np.float64)
        return np.asarray(by_cell[self.plan.cells_of_terms].min(axis=0)[self._chosen])

    @lazy
    def arms(self) -> list[Arm]:
        """The arm and, in a comparison, the baseline."""
        plan = self.plan
        return [
            Arm(
                [plan.cells[i] for i in plan.cell_of_output[outputs]],
                plan.place_of_output[outputs],
                plan.outputs[outputs],
            )
            for outputs in plan.sides[:, self._chosen]
        ]

    @lazy
    def arm_replicates(self) -> list[Floats]:
        return self.run.draws.sides(self.B, self._chosen)

    @lazy
    def _family(self) -> str:
        """The statistic's, where each arm has a cell of its own that a formula can read."""
        apart = not (self.derived or self.plan.design.shared_clusters or self.plan.design.crossed)
        return self.plan.statistic.family if apart else "other"

    @lazy
    def two_values(self) -> Floats:
        """(terms, 2): for a mean of only two values, such as 0 and 100, those; otherwise NaN."""
        family = "other" if self.derived else self.plan.statistic.family
        if family == "proportion" or self._family != "mean":
            pair = [0.0, 1.0] if family == "proportion" else [np.nan] * 2
            return np.tile(pair, (len(self.names), 1))
        seen = np.hstack([arm.each(lambda cell: cell.two_values) for arm in self.arms])
        pairs = two_values(seen)
        if self.plan.design.by:  # the other groups show the value that one of them lacks
            pairs = np.where(np.isnan(whole := self.plan.two_values), pairs, whole)
        pairs[(pairs[:, 0] == pairs[:, 1]) | (self.rows < TINY)] = np.nan
        return pairs

    @lazy
    def sparse(self) -> dict[int, list[SparseSample]]:
        """The arms of each mean or ratio in which some arm has one usual value and few events."""
        if self._family not in ("mean", "proportion", "ratio") or self.plan.scheme.serial:
            return {}
        usual = np.array([arm.each(lambda cell: cell.usual_value) for arm in self.arms])
        found = {}
        for term in np.flatnonzero(np.isfinite(usual).any(axis=0)).tolist():
            own = usual[np.isfinite(usual[:, term]), term]
            value = float(own[np.abs(own).argmin()])
            arms = [arm.cells[term].sparse_sample(arm.places[term], value) for arm in self.arms]
            if min(arm.events for arm in arms) < _MANY_EVENTS and all(a.exposure > 0 for a in arms):
                found[term] = arms
        return found

    @lazy
    def effective_units(self) -> Floats:
        """For a coefficient, the equally weighty units that would inform it as well."""
        if self._family != "coefficient":
            return np.full(len(self.names), np.inf)
        by_arm = [arm.each(lambda cell: cell.effective_units) for arm in self.arms]
        return np.asarray(np.min(by_arm, axis=0))

    @lazy
    def alone(self) -> Mask:
        """The coefficients that rest on a single row or cluster."""
        suspects = self.effective_units < 2 * TINY
        if self.plan.scheme.pools_errors or not suspects.any():
            return np.zeros_like(suspects)

        def of_cell(cell: Cell) -> Mask:
            error = cell.small_sample_error
            return error.alone if error else np.zeros(len(cell.model.estimate), dtype=bool)

        return np.asarray(np.any([arm.each(of_cell) for arm in self.arms], axis=0))

    @lazy
    def no_effect(self) -> Floats:
        null = (self.plan.contrast or self.plan.statistic).null
        return np.full(len(self.names), null - self.unit.origin)

    @lazy
    def null(self) -> Floats:
        """The value that means no effect. NaN where 0 is the edge of what the data could give."""
        null = self.no_effect
        if self.plan.contrast:
            return null
        edge = np.isin(null, self.bounds) | (self.two_values == 0).any(axis=1)
        for term, (own,) in self.sparse.items():
            edge[term] |= own.usual == 0 and not (own.rises.number and own.falls.number)
        return np.where(edge, np.nan, null)

    def _supplied(self, need: str) -> int:
        """Complete the further resampling for `need`, and return how much of it there is."""
        extra = self.run.extra(need, self.B)
        assert extra is not None
        source, goal = extra
        if self._partial and source.count:
            return min(source.count, goal)
        self.run.watch(self.run.supply(need, self.B), goal)
        return goal

    @lazy
    def ranks(self) -> Ordered:
        """Where the estimate falls in each resample's own bootstrap distribution."""
        return Ordered(self.run.rank_nest.table(self._supplied("ranks"))[2, self._chosen])

    def _errors(self, draws: Draws, count: int) -> tuple[Floats, Floats, Floats]:
        """The replicates, their SEs and the estimate's SE, all by the same formula."""
        plan, sides = self.plan, draws.sides(count, self._chosen)
        of_arms = draws.sides(count, self._chosen, layer=1)
        if plan.design.strata:
            factors = [[[cell.layout.se_factor] for cell in arm.cells] for arm in self.arms]
            of_arms = [own * factor for own, factor in zip(of_arms, factors, strict=True)]
        errors = plan.combine_errors(sides, of_arms)
        # Scaled to a full resample's size, or the pivot would undo the widening by `fraction`.
        to_full_size = np.sqrt(plan.fraction)
        own = [
            arm.each(lambda cell: cell.sampler.error())
            if arm.cells[0].sampler.measures_estimate
            else moments(side)[2] * to_full_size
            for arm, side in zip(self.arms, sides, strict=True)
        ]
        error = plan.combine_errors([arm.estimate for arm in self.arms], own)
        return plan.combine(sides), errors * to_full_size, error

    @lazy
    def pivots(self) -> Pivots:
        count = self._supplied("errors")
        if self.plan.gives_errors:
            values, errors, error = self._errors(self.run.error_draws, count)
        else:
            values, errors, _ = self.run.error_nest.table(count)[:, self._chosen]
            errors, error = errors * np.sqrt(self.plan.fraction), self.se
        scale, estimate = self.plan.scale, self.estimate[:, None]
        with np.errstate(all="ignore"):
            t = (scale.forward(values) - scale.forward(estimate)) / (errors * scale.slope(values))
            error = np.where(error[:, None] > 0, error[:, None] * scale.slope(estimate), 0)
        degenerate = np.zeros(len(t))
        if not (finite := np.isfinite(t)).all():
            # Such a resample is as extreme as any other on its side.
            wild = ~finite & ~np.isnan(values)
            t[~finite] = np.nan
            low, high = (extreme.reduce(t, axis=1, keepdims=True) for extreme in (np.fmin, np.fmax))
            gap = values - estimate
            capped = np.where(np.abs(gap) <= self.tolerance, 0, np.where(gap < 0, low, high))
            t, degenerate = np.where(wild, capped, t), wild.mean(axis=1)
        return Pivots(Ordered(t), error, np.where(self.se > 0, degenerate, 0))

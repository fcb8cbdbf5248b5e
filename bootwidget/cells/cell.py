"""A sample that is resampled on its own: the whole data, one group, or one arm of a group."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from bootwidget.basics.arrays import Array, Columns, Floats, Ints, take, tally
from bootwidget.basics.lazy import lazy
from bootwidget.cells import leverage, ties
from bootwidget.cells.sums import UnitSums
from bootwidget.data.layout import Layout
from bootwidget.statistics.base import Statistic
from bootwidget.statistics.linearization import Linearization
from bootwidget.statistics.models import Model, ShareOfRows, SumsModel
from bootwidget.statistics.moments import Deviation

Value = TypeVar("Value")

_ROWS_FOR_TRIALS = 1_000_000
_MOST_INFLUENCES = 10_000_000


@dataclass(frozen=True, eq=False)
class Replicates:
    """Replicates (terms, resamples) and, if they were asked for, their standard errors."""

    values: Floats
    se: Floats | None = None


@dataclass(frozen=True, eq=False)
class Cell:
    """A statistic on rows that are resampled together: all the data, a group or an arm."""

    statistic: Statistic
    columns: Columns
    layout: Layout
    source: Ints | None = None
    """The position of each row in the clean data. None if the cell is all of them, in order."""
    label: str = ""
    urn: Layout | None = None
    """If it is drawn together with other cells, the units of all of them."""
    places: Ints | None = None
    """Where its own units stand in the urn, if they are not all of it, in order."""

    @property
    def rows(self) -> int:
        return int(self.columns[0].shape[-1])

    @lazy
    def size(self) -> int:
        """The rows that it stands for."""
        return self.rows if self.layout.copies is None else round(self.layout.copies.sum())

    @property
    def weights(self) -> Floats | None:
        place = self.statistic.weights_column
        return None if place is None else self.columns[place]

    @property
    def values(self) -> Columns:
        """The columns that the statistic reads, without the weights."""
        return self.columns[: self.statistic.weights_column]

    @lazy
    def effective_size(self) -> float:
        """The independent units, or fewer if unequal weights make them say less (Kish)."""
        units = self.layout.independent_units
        if self.weights is None:
            return units
        weights = self.weights / self.weights.max()
        counted = weights if self.layout.copies is None else weights * self.layout.copies
        return float(min(units, counted.sum() ** 2 / (counted @ weights)))

    @lazy
    def trials(self) -> float | Floats:
        """As `Model.trials`, for all the rows that the cell stands for."""
        if self.layout.copies is None:
            return self.model.trials
        copies = np.minimum(self.layout.copies, max(1, _ROWS_FOR_TRIALS // self.rows))
        rows = np.repeat(np.arange(self.rows), copies.astype(np.intp))
        trials = self.statistic.fit(take(self.columns, rows)).trials
        return np.where(trials == len(rows) - 1, self.size - 1, trials)

    @lazy
    def classical_se(self) -> tuple[Floats, float]:
        """As `Model.classical_se`, for all the rows that the cell stands for."""
        if (copies := self.layout.copies) is None:
            return self.model.classical_se
        if self.statistic.family != "coefficient":
            deviation = Deviation(self.columns).at_weights(copies[None])[:, 0]
            return deviation / np.sqrt(self.size), self.size - 1
        if (fit := self.model.linearization(copies)) is None:
            return self.estimate * np.nan, np.inf
        se, df = np.linalg.norm(fit.to_terms, axis=1), self.size - fit.rank
        if np.isinf(self.model.classical_se[1]):  # the model fixes the variance of the errors
            return se, np.inf
        return se * np.sqrt(fit.residuals @ fit.residuals / df), df

    @lazy
    def model(self) -> Model:
        return self.statistic.fit(self.columns)

    @lazy
    def estimate(self) -> Floats:
        """A function may depend on the order of the rows, so it gets them as they were passed."""
        if self.model.needs_rows and self.source is not None:
            return self.model.at_rows(np.argsort(self.source)[None])[:, 0]
        if self.layout.copies is not None:
            return self.model.at_weights(self.layout.copies[None])[:, 0]
        return self.model.estimate

    @lazy
    def sums(self) -> UnitSums | None:
        return UnitSums(self.model, self.layout) if isinstance(self.model, SumsModel) else None

    @property
    def has_quick_jackknife(self) -> bool:
        """Whether all the leave-one-out values together cost about one pass over the rows."""
        model, layout = self.model, self.layout
        whole_units = layout.copies is None and layout.units * model.left_out_together == self.rows
        if self.sums is None:
            return whole_units and model.has_leave_one_out
        # A few sums can give many values, as in a prediction, and each would need every unit's.
        values = len(model.estimate)
        return values <= self.sums.width() or values * layout.units <= _MOST_INFLUENCES

    def _linearization(self) -> Linearization | None:
        if self.layout.crossing is not None or self.layout.counted:
            return None
        return self.model.linearization(self.layout.copies)

    @lazy
    def effective_units(self) -> Floats:
        """For each value, the number of equally weighty units that would inform it as well."""
        fit = self._linearization()
        if fit is None:
            return np.full(len(self.model.estimate), np.inf)
        return leverage.effective_units(fit, self.layout)

    @lazy
    def small_sample_error(self) -> leverage.SmallSampleError | None:
        fit = self._linearization()
        return leverage.small_sample_error(fit, self.layout) if fit else None

    @lazy
    def share(self) -> ShareOfRows | None:
        if self.sums is None:
            return None
        return self.sums.model.share(self.sums.whole[: self.sums.model.shape[0]])

    @lazy
    def two_values(self) -> Floats:
        return ties.two_values(self.columns[0])

    @lazy
    def usual_value(self) -> Floats:
        if self.layout.copies is None:
            return ties.usual_value(self.values)
        evenly = np.searchsorted(self.layout.copies.cumsum(), np.linspace(0, self.size, 500))
        return ties.usual_value(take(self.values, np.minimum(evenly, self.rows - 1)))

    def sparse_sample(self, place: int, usual: float) -> ties.SparseSample:
        """`place` picks one of several stacked samples."""

        def find() -> ties.SparseSample:
            columns = [np.atleast_2d(column)[place] for column in self.values]
            found = ties.sparse_sample(columns, self.layout, usual, self.weights)
            return replace(found, exposure=1.0) if self.statistic.is_total else found

        return self.remember(("sparse sample", place, usual), find)

    def remember(self, key: Hashable, find: Callable[[], Value]) -> Value:
        """Keeps what takes a pass over the rows, since a card asks again for every frame."""
        if key not in self._remembered:
            self._remembered[key] = find()
        value: Value = self._remembered[key]
        return value

    @lazy
    def _remembered(self) -> dict[Hashable, Any]:
        return {}

    @property
    def urn_units(self) -> Ints:
        return np.arange(self.layout.units) if self.places is None else self.places

    def source_rows(self, rows: Ints) -> Ints:
        return rows if self.source is None else self.source[rows]

    def at_weights(self, weights: Floats, with_se: bool = False) -> Replicates:
        """For (resamples, units) weights."""
        if self.sums is None:
            by_row = self.layout.to_rows(weights)
            if self.layout.copies is not None and not self.layout.counted:
                by_row = by_row * self.layout.copies
            return Replicates(self.model.at_weights(by_row))
        sums, draws = self.sums.weigh(weights), weights.sum(axis=1)
        pieces = [(slice(None), slice(0, self.layout.units), weights)]
        spread = self.sums.se_from_weights(sums, draws, pieces) if with_se else None
        return Replicates(self.sums.value(sums, draws), spread)

    def at_units(self, picks: Ints, with_se: bool = False) -> Replicates:
        """For (resamples, draws) units."""
        if not self.model.needs_rows:
            return self.at_weights(tally(picks, self.layout.units), with_se)
        if self.layout.clusters is None:
            return Replicates(self.model.at_rows(picks))
        return Replicates(
            np.hstack([self.model.at_rows(self.layout.rows_of(p)[None]) for p in picks])
        )

    def with_columns(self, columns: Columns) -> "Cell":
        """The same statistic on other rows, with no clusters or strata."""
        layout = Layout(np.array(columns[0].shape[-1:]), fraction=self.layout.fraction)
        return self._remade(columns, layout)

    def at_counts(self, counts: Array) -> Floats:
        """The values for (resamples, units) whole numbers of copies."""
        if not self.model.needs_rows:
            return self.at_weights(counts.astype(np.float64, copy=False)).values
        counts = counts.astype(np.intp)
        totals = counts.sum(axis=1)
        values = np.full((len(self.estimate), len(counts)), np.nan)
        for total in np.unique(totals[totals > 0]):
            alike = counts[totals == total]
            units = np.repeat(np.tile(np.arange(self.layout.units), len(alike)), alike.ravel())
            values[:, totals == total] = self.at_units(units.reshape(len(alike), total)).values
        return values

    def in_the_limit(self) -> Floats:
        """The values in a population made of endless copies of the rows, where n - 1 is n."""
        if self.model.needs_rows or self.statistic.is_total or self.layout.copies is not None:
            return self.estimate
        return self.model.at_weights(np.full((1, self.rows), 2.0**26))[:, 0]

    def of_units(self, units: Ints, layout: Layout) -> "Cell":
        """A resample as a cell of its own. `layout` has its strata."""
        clusters = None if self.layout.clusters is None else self.layout.clusters[units]
        rows = self.layout.rows_of(units)
        copies = None if self.layout.copies is None else self.layout.copies[rows]
        return self._remade(
            take(self.columns, rows), replace(layout, clusters=clusters, copies=copies)
        )

    def _remade(self, columns: Columns, layout: Layout) -> "Cell":
        return Cell(self.statistic, columns, layout, label=self.label)

"""An analysis as cells, each resampled on its own, and the terms made from their values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from bootwidget.core.arrays import Columns, Floats, Ints, take
from bootwidget.core.contrasts import Contrast
from bootwidget.core.data.design import Design
from bootwidget.core.data.sample import Sample
from bootwidget.core.data.units import Unit
from bootwidget.core.engine.cell import Cell
from bootwidget.core.engine.ties import two_values
from bootwidget.core.lazy import lazy
from bootwidget.core.scales import LINEAR, Scale
from bootwidget.core.schemes.base import Scheme
from bootwidget.core.statistics.base import Reading, Statistic

SMALL = 500
"""Up to this many rows or clusters in a cell, intervals need small-sample care."""
_AFFORDABLE_ERROR_COST = 100_000


@dataclass(frozen=True, eq=False)
class Plan:
    """The cells' values, one after another, are the *outputs*. Each term is one output, or the
    contrast of two."""

    sample: Sample
    design: Design
    reading: Reading
    cells: list[Cell]
    terms: tuple[str, ...]
    sides: Ints
    """(1 or 2, terms): each term's output and, if arms are resampled apart, its baseline's."""
    contrast: Contrast | None
    left_out: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The groups or arms that have no terms, by the reason, which follows the word "with"."""

    @property
    def statistic(self) -> Statistic:
        return self.reading.statistic

    @property
    def scheme(self) -> Scheme:
        return self.cells[0].scheme

    @property
    def fraction(self) -> float:
        return self.cells[0].layout.fraction

    @property
    def rows(self) -> int:
        return sum(cell.rows for cell in self.cells)

    @property
    def arms_share_cell(self) -> bool:
        return self.design.shared_clusters or self.statistic.samples == 2

    @property
    def unit(self) -> Unit:
        if self.contrast is None:
            return self.reading.unit
        return Unit() if self.contrast.relative else self.reading.unit.difference

    @lazy
    def positive(self) -> bool:
        """Whether the statistic cannot be negative in any arm."""
        statistic = self.statistic
        follows_data = statistic.dimension == "location" or statistic.family == "ratio"
        positive_data = follows_data and all(x.min() >= 0 for x in self.reading.columns)
        return statistic.bounds[0] == 0 or positive_data

    @lazy
    def two_values(self) -> Floats:
        return two_values(self.reading.columns[0])

    @property
    def bounds(self) -> tuple[float, float]:
        """The values that a term can take."""
        low, high = self.statistic.bounds
        if self.contrast is None:
            return low, high
        if not self.contrast.relative:
            return low - high, high - low
        return (self.contrast.null - 1 if self.positive else -np.inf), np.inf

    @property
    def scale(self) -> Scale:
        if self.contrast is None:
            return self.statistic.scale
        return self.contrast.scale if self.positive else LINEAR

    @lazy
    def _estimates(self) -> list[Floats]:
        with np.errstate(all="ignore"):
            return [cell.estimate for cell in self.cells]

    @lazy
    def outputs(self) -> Floats:
        values = np.concatenate(self._estimates)
        return np.where(np.isfinite(values), values, np.nan)

    @lazy
    def cell_of_output(self) -> Ints:
        return np.repeat(np.arange(len(self.cells)), list(map(len, self._estimates)))

    @lazy
    def place_of_output(self) -> Ints:
        """Among the values of its own cell."""
        return np.concatenate([np.arange(len(values)) for values in self._estimates])

    @lazy
    def cells_of_terms(self) -> Ints:
        """The cells of the `sides`."""
        return self.cell_of_output[self.sides]

    @lazy
    def rows_of_terms(self) -> Ints:
        return np.asarray(np.array([cell.rows for cell in self.cells])[self.cells_of_terms].sum(0))

    @lazy
    def units_of_terms(self) -> Ints:
        """The rows or clusters in each term's smaller arm."""
        units = np.array([self._units_in_smallest_arm(cell) for cell in self.cells])
        return np.asarray(units[self.cells_of_terms].min(axis=0))

    def _units_in_smallest_arm(self, cell: Cell) -> int:
        if self.statistic.samples == 1 or self.design.shared_clusters:
            return cell.layout.independent_units
        arms, layout = cell.columns[-1], cell.layout
        if layout.clusters is not None:
            arms = arms[np.cumsum(layout.clusters) - 1]
        return int(np.unique_counts(arms).counts.min())

    @lazy
    def estimate(self) -> Floats:
        return self.combine(list(self.outputs[self.sides]))

    def estimate_in_the_limit(self) -> Floats:
        """The terms in a population made of endless copies of the data, where n - 1 is n."""
        with np.errstate(all="ignore"):
            outputs = [
                cell.estimate
                if cell.model.opaque
                else cell.model.at_weights(np.full((1, cell.rows), 2.0**26))[:, 0]
                for cell in self.cells
            ]
        return self.combine(list(np.concatenate(outputs)[self.sides]))

    def shared_arms(self, term: int) -> tuple[int, int]:
        """The codes of a term's arm and of its baseline, when one cell holds all the arms."""
        assert self.design.compare is not None
        output, baseline = self.sides[0, term], self.design.baseline
        present = self.design.compare.codes[self.cells[self.cell_of_output[output]].source]
        place = self.place_of_output[output] // len(self.reading.terms)
        return int(np.setdiff1d(present, baseline)[place]), baseline

    def unit_label(self, cell: int, unit: int) -> str:
        """Such as "Row 17" or "Cluster 'N14228'", by the user's own labels."""
        own = self.cells[cell]
        row = int(own.source_rows(own.layout.rows_of(np.array([unit])))[0])
        if cluster := self.design.cluster:
            return f"Cluster {cluster.label(int(cluster.codes[row]))!r}"
        return f"Row {self.sample.table.label(row)}"

    def combine(self, sides: Sequence[Floats]) -> Floats:
        """The terms' values from those of their `sides`."""
        if len(sides) == 1 or self.contrast is None:
            return sides[0]
        with np.errstate(all="ignore"):
            return self.contrast.apply(*sides)

    def combine_errors(self, sides: Sequence[Floats], errors: Sequence[Floats]) -> Floats:
        if len(sides) == 1 or self.contrast is None:
            return errors[0]
        with np.errstate(all="ignore"):
            of_arm, of_baseline = self.contrast.slopes(*sides)
            return np.hypot(of_arm * errors[0], of_baseline * errors[1])

    @lazy
    def gives_errors(self) -> bool:
        return all(cell.sampler.gives_errors for cell in self.cells)

    @lazy
    def cheap_errors(self) -> bool:
        """Whether each resample's SE costs little enough to compute without being asked."""
        cost = max(cell.sampler.error_cost for cell in self.cells) if self.gives_errors else np.inf
        return bool(cost <= _AFFORDABLE_ERROR_COST)

    @lazy
    def studentizes(self) -> bool:
        """Whether the default interval would use each resample's SE."""
        pieces = min(cell.sampler.freedom() for cell in self.cells)
        # Resamples of tiny strata keep too few distinct units to measure their own SE.
        steady = all(c.layout.se_factor < 1.1 and c.layout.strata.max() > 2 for c in self.cells)
        return self.cheap_errors and pieces < SMALL and (steady or not self.design.strata)

    @lazy
    def stacks(self) -> bool:
        """Whether many samples can be analysed at once, as the terms of one plan."""
        plain = all(cell.layout.plain for cell in self.cells)
        return self.statistic.stacks and plain and self.scheme.draws_units and len(self.terms) == 1

    def stacked(self, samples: list[Columns]) -> "Plan":
        """This analysis on many samples: for each cell, columns of the shape (samples, rows)."""
        count = len(samples[0][0])
        cells = [cell.holding(x) for cell, x in zip(self.cells, samples, strict=True)]
        sides = self.sides * count + np.arange(count)
        return replace(self, cells=cells, terms=self.terms * count, sides=sides)

    def resampled(self, rng: np.random.Generator, count: int) -> "Plan":
        """This analysis on a resample of its own data or, if it `stacks`, on `count` of them."""
        if count == 1:
            return replace(self, cells=[cell.resampled(rng) for cell in self.cells])
        picks = [rng.integers(cell.rows, size=(count, cell.rows)) for cell in self.cells]
        return self.stacked([take(c.columns, p) for c, p in zip(self.cells, picks, strict=True)])

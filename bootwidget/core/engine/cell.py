"""A sample that is resampled on its own: the whole data, one group, or one arm of a group."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from bootwidget.core.arrays import Columns, Floats, Ints, take, tally
from bootwidget.core.engine import leverage, ties
from bootwidget.core.engine.layout import Layout
from bootwidget.core.engine.sums import UnitSums
from bootwidget.core.lazy import lazy
from bootwidget.core.models import Model, SumsModel
from bootwidget.core.statistics.base import Statistic

if TYPE_CHECKING:
    from bootwidget.core.schemes.base import Sampler, Scheme


@dataclass(frozen=True, eq=False)
class Block:
    """Replicates (terms, resamples) and, if they were asked for, their standard errors."""

    values: Floats
    errors: Floats | None = None


@dataclass(frozen=True, eq=False)
class Cell:
    statistic: Statistic
    columns: Columns
    layout: Layout
    scheme: "Scheme"
    source: Ints | None = None
    """Where each row stands in the clean data, unless that is here."""
    label: str = ""

    @property
    def rows(self) -> int:
        return int(self.columns[0].shape[-1])

    @lazy
    def model(self) -> Model:
        return self.statistic.fit(self.columns)

    @lazy
    def estimate(self) -> Floats:
        """A function may depend on the order of the rows, so it gets them as they were passed."""
        if self.model.opaque and self.source is not None:
            return self.model.at_rows(np.argsort(self.source)[None])[:, 0]
        return self.model.estimate

    @lazy
    def sums(self) -> UnitSums | None:
        return UnitSums(self.model, self.layout) if isinstance(self.model, SumsModel) else None

    @lazy
    def sampler(self) -> "Sampler":
        return self.scheme.sampler(self)

    @lazy
    def effective_units(self) -> Floats:
        """For each value, the number of equally weighty units that would inform it as well."""
        fit = self.model.linearization() if self.layout.crossing is None else None
        if fit is None:
            return np.full(len(self.model.estimate), np.inf)
        return leverage.effective_units(fit, self.layout)

    @lazy
    def small_sample_error(self) -> leverage.SmallSampleError | None:
        fit = self.model.linearization() if self.layout.crossing is None else None
        return fit and leverage.small_sample_error(fit, self.layout)

    @lazy
    def two_values(self) -> Floats:
        return ties.two_values(self.columns[0])

    @lazy
    def usual_value(self) -> Floats:
        return ties.usual_value(self.columns)

    def sparse_sample(self, place: int, usual: float) -> ties.SparseSample:
        """`place` picks one of several stacked samples."""
        if (place, usual) not in self._sparse_samples:
            columns = [np.atleast_2d(column)[place] for column in self.columns]
            self._sparse_samples[place, usual] = ties.sparse_sample(columns, self.layout, usual)
        return self._sparse_samples[place, usual]

    @lazy
    def _sparse_samples(self) -> dict[tuple[int, float], ties.SparseSample]:
        return {}

    def source_rows(self, rows: Ints) -> Ints:
        return rows if self.source is None else self.source[rows]

    def at_weights(self, weights: Floats, errors: bool = False) -> Block:
        """For (resamples, units) weights."""
        if self.sums is None:
            return Block(self.model.at_weights(self.layout.to_rows(weights)))
        sums, draws = self.sums.weigh(weights), weights.sum(axis=1)
        pieces = [(slice(None), slice(0, self.layout.units), weights)]
        spread = self.sums.errors_from_weights(sums, draws, pieces) if errors else None
        return Block(self.sums.value(sums, draws), spread)

    def at_units(self, picks: Ints, errors: bool = False) -> Block:
        """For (resamples, draws) units."""
        if not self.model.opaque:
            return self.at_weights(tally(picks, self.layout.units), errors)
        if self.layout.clusters is None:
            return Block(self.model.at_rows(picks))
        return Block(np.hstack([self.model.at_rows(self.layout.rows_of(p)[None]) for p in picks]))

    def holding(self, columns: Columns) -> "Cell":
        """The same statistic and scheme on other rows, with no clusters or strata."""
        layout = Layout(np.array(columns[0].shape[-1:]), fraction=self.layout.fraction)
        return replace(self, columns=columns, layout=layout, source=None)

    def resampled(self, rng: np.random.Generator) -> "Cell":
        """A full-sized resample as a cell of its own, for a bootstrap of the bootstrap."""
        layout = self.layout
        whole = replace(layout, fraction=1.0)
        if layout.crossing is not None:
            units, crossing = layout.crossed_resample(rng)
            layout = replace(layout, strata=np.array([len(units)]), crossing=crossing)
        elif self.scheme.serial:
            cell = self if self.layout.fraction == 1 else replace(self, layout=whole)
            picks = cell.sampler.picks(rng, 1, 0)
            assert picks is not None
            units = picks
        else:
            units = np.sort(whole.pick(rng, 1)[0])
        clusters = None if self.layout.clusters is None else self.layout.clusters[units]
        layout = replace(layout, clusters=clusters)
        rows = self.layout.rows_of(units)
        return replace(self, columns=take(self.columns, rows), layout=layout, source=None)

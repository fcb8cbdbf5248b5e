"""An analysis as cells, each resampled on its own, and the terms made from their values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from bootwidget.basics.arrays import Columns, Floats, Ints, take
from bootwidget.basics.contrasts import Contrast
from bootwidget.basics.lazy import lazy
from bootwidget.cells.cell import Cell
from bootwidget.data.design import Design
from bootwidget.data.sample import Sample
from bootwidget.data.value_type import ValueType
from bootwidget.engine.schemes.base import Sampler, Scheme
from bootwidget.intervals.term import Keys
from bootwidget.statistics.base import PreparedData, Statistic
from bootwidget.statistics.several import Metric

_MOST_STACKED_ROWS = 20_000
"""With more, one pass over each sample is quicker than sharing the draws."""


@dataclass(frozen=True, eq=False)
class Plan:
    """The cells' values, one after another, are the *outputs*. Each term is one output, or the
    contrast of two."""

    sample: Sample
    design: Design
    prepared: PreparedData
    scheme: Scheme
    contrast: Contrast | None
    cells: list[Cell]
    names: tuple[str, ...]
    keys: tuple[Keys, ...]
    term_outputs: Ints
    """(1 or 2, terms): each term's output or, if arms are resampled apart, the two to contrast."""
    arm_outputs: Ints
    """(1 or 2, terms): the output of each term's sample, or those of its arm and its baseline."""
    arm_codes: Ints | None = None
    """(2, terms): where one cell holds all the arms, their levels of `compare`."""
    left_out: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The groups or arms that have no terms, by the reason, which follows the word "with"."""
    metric: Metric | None = None
    """If the call has several, the one that this plan is for."""
    domains: bool = False
    """Whether the groups are parts of one sample, and so are drawn together."""

    @property
    def black_box(self) -> bool:
        return self.statistic.black_box

    @property
    def statistic(self) -> Statistic:
        return self.prepared.statistic

    @property
    def fraction(self) -> float:
        return self.cells[0].layout.fraction

    @property
    def rows(self) -> int:
        return sum(cell.rows for cell in self.cells)

    @property
    def value_type(self) -> ValueType:
        if self.contrast is None:
            return self.prepared.value_type
        return ValueType() if self.contrast.relative else self.prepared.value_type.difference

    @lazy
    def samplers(self) -> list[Sampler]:
        with np.errstate(all="ignore"):
            return [self.scheme.sampler(cell) for cell in self.cells]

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
    def estimate(self) -> Floats:
        return self.combine(list(self.outputs[self.term_outputs]))

    def estimate_in_the_limit(self) -> Floats:
        """The terms in a population made of endless copies of the data."""
        with np.errstate(all="ignore"):
            outputs = np.concatenate([cell.in_the_limit() for cell in self.cells])
        return self.combine(list(outputs[self.term_outputs]))

    def combine(self, sides: Sequence[Floats]) -> Floats:
        """The terms' values from those of their `term_outputs`."""
        if len(sides) == 1 or self.contrast is None:
            return sides[0]
        with np.errstate(all="ignore"):
            return self.contrast.apply(*sides)

    def combine_se(self, sides: Sequence[Floats], se: Sequence[Floats]) -> Floats:
        if len(sides) == 1 or self.contrast is None:
            return se[0]
        with np.errstate(all="ignore"):
            of_arm, of_baseline = self.contrast.slopes(*sides)
            return np.hypot(of_arm * se[0], of_baseline * se[1])

    def se_of_outputs(self, outputs: Ints) -> Floats:
        """The estimates' SEs, measured as the samplers measure a resample's."""
        cells, places = self.cell_of_output[outputs].tolist(), self.place_of_output[outputs]
        with np.errstate(all="ignore"):
            by_cell = {cell: self.samplers[cell].estimate_se() for cell in set(cells)}
        return np.array([by_cell[cell][place] for cell, place in zip(cells, places, strict=True)])

    @lazy
    def gives_se(self) -> bool:
        """Whether a formula gives each resample's SE."""
        return all(sampler.gives_se for sampler in self.samplers)

    @lazy
    def stacks(self) -> bool:
        """Whether many samples can be analysed at once, as the terms of one plan."""
        plain = all(cell.layout.plain and cell.statistic.stacks for cell in self.cells)
        small = self.rows <= _MOST_STACKED_ROWS
        return plain and small and self.scheme.draws_units and len(self.names) == 1

    def stacked(self, samples: list[Columns]) -> "Plan":
        """This analysis on many samples: for each cell, columns of the shape (samples, rows)."""
        count = len(samples[0][0])
        outputs = self.term_outputs * count + np.arange(count)
        return replace(
            self,
            cells=[cell.with_columns(x) for cell, x in zip(self.cells, samples, strict=True)],
            names=self.names * count,
            keys=self.keys * count,
            term_outputs=outputs,
            arm_outputs=outputs,
        )

    def resampled(self, rng: np.random.Generator, count: int) -> "Plan":
        """This analysis on a resample of its own data or, if it `stacks`, on `count` of them."""
        if count == 1:
            return replace(self, cells=[sampler.resampled_cell(rng) for sampler in self.samplers])
        picks = [rng.integers(cell.rows, size=(count, cell.rows)) for cell in self.cells]
        return self.stacked([take(c.columns, p) for c, p in zip(self.cells, picks, strict=True)])

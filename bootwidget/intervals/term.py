"""What is known of one estimated number, apart from its value and its replicates."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from bootwidget.basics.arrays import Floats, Ints
from bootwidget.basics.contrasts import Contrast
from bootwidget.basics.note import Note
from bootwidget.basics.registry import suggest
from bootwidget.basics.scales import LINEAR, Scale
from bootwidget.cells.cell import Cell
from bootwidget.data.design import Design
from bootwidget.data.grid import Grid
from bootwidget.data.sample import Sample
from bootwidget.data.value_type import ValueType
from bootwidget.data.values import label_of
from bootwidget.statistics.quantity import Quantity

NO_DATA = 'This method needs the data, and only replicates were given. Use method="percentile".'

Need: TypeAlias = Literal["jackknife", "pivots", "ranks"]
"""What a method may ask for beyond the replicates."""


@dataclass(frozen=True)
class Resampling:
    """How the replicates were drawn, as far as intervals and notes must know."""

    label: str
    draws_units: bool = False
    """Whether rows or clusters were drawn independently, as the jackknife assumes."""
    serial: bool = False
    """Whether the order of the rows was respected."""
    pools_residuals: bool = False
    """Whether every row's error was taken to be alike."""
    fraction: float = 1.0
    shortcut: str = ""
    """The approximation that stood in for drawing every row, if one did."""

    @property
    def ordinary(self) -> bool:
        """Whether these are the draws that the textbook formulas describe."""
        return self.draws_units and self.fraction == 1


@dataclass(frozen=True, eq=False, kw_only=True)
class Estimand:
    """What some terms have in common: the quantity, the data and the resampling."""

    title: str
    """Such as "Difference in mean of tip by sex, for each day"."""
    overall_title: str = ""
    """That of all the call's metrics together."""
    quantity: Quantity
    resampling: Resampling
    contrast: Contrast | None = None
    sample: Sample | None = None
    """The clean data. Replicates from elsewhere have none."""
    design: Design = field(default_factory=Design)
    cells: tuple[Cell, ...] = ()
    """Those of all its terms."""
    parts: int = 1
    """The number of values that the statistic gives on one sample."""
    part_labels: Mapping[str, str] = field(default_factory=dict)
    """Those values in words, by name, where the name is not how a person would say it."""
    arm_value_type: ValueType = field(default_factory=ValueType)
    """Of the statistic on one sample, which a contrast's may differ from."""
    positive: bool = False
    """For a ratio or a lift, whether what is divided cannot be negative."""
    two_values: Floats | None = None
    """For a mean under `by`, the only two values in all the groups, if that is so."""
    pivots_are_quick: bool = False
    """Whether each resample's own SE comes at little further cost."""
    studentizes: bool = False
    """Whether the default interval should use those."""
    unavailable: Mapping[Need, str] = field(default_factory=dict)
    """The needs that cannot be met, each with the reason."""
    left_out: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The groups or arms that have no terms, by the reason, which follows the word "with"."""
    notes: tuple[Note, ...] = ()
    """On how the data were read."""

    @property
    def unit_noun(self) -> str:
        return self.design.unit_noun

    def rows_in(self, cells: Sequence[Cell]) -> int:
        """As the user counts them: each as often as its count, and a row of wide pairs once."""
        return sum(cell.size for cell in cells) // (2 if self.sample and self.sample.wide else 1)

    def unit_label(self, cell: Cell, unit: int) -> str:
        """Such as "Row 17" or "Cluster 'N14228'", by the user's own labels."""
        assert self.sample is not None
        row = int(cell.source_rows(cell.layout.rows_of(np.array([unit])))[0])
        if (cluster := self.design.cluster) and not (self.sample.wide and self.design.draws_pairs):
            return f"{self.unit_noun.capitalize()} {cluster.label(int(cluster.codes[row]))!r}"
        return f"Row {self.sample.table.label(row)}"


class Keys(NamedTuple):
    """What tells a term from the others, in the user's own values. None where it does not apply."""

    metric: str | None = None
    part: str | None = None
    """A coefficient, or one of the values that a function returns."""
    group: Hashable = None
    arm: Hashable = None
    baseline: Hashable = None


class Along(NamedTuple):
    """The curve on which a term lies."""

    grid: Grid
    panel: str = ""
    """What the curve measures, if the result has curves in several units."""
    line: str = ""
    """What tells it from other curves in that unit, apart from the arms that it compares."""


class Arm(NamedTuple):
    """One sample behind a term: its only one, or the arm or the baseline of a comparison."""

    label: str
    estimate: float
    """NaN for a statistic of two samples, which has no value on one."""
    cell: Cell
    place: int
    """Among the cell's values."""
    code: int | None = None
    """Which level of `compare` it is, if the cell holds several."""

    def members(self) -> Ints:
        """Its rows, counted within the cell."""
        if self.code is None:
            return np.arange(self.cell.rows)
        return np.flatnonzero(self.cell.columns[-1] == self.code)


@dataclass(frozen=True, eq=False, kw_only=True)
class Term:
    """One estimated number."""

    name: str
    estimand: Estimand
    keys: Keys = field(default_factory=Keys)
    value_type: ValueType = field(default_factory=ValueType)
    bounds: tuple[float, float] = (-np.inf, np.inf)
    scale: Scale = LINEAR
    """On which it is nearer to normal."""
    null: float = 0.0
    """The value that means no effect, or NaN if there is none."""
    x: Hashable = None
    """Its place along a curve."""
    along: Along | None = None
    arms: tuple[Arm, ...] = ()
    """The sample, or the arm and the baseline. A function of other terms has none."""
    cells: tuple[Cell, ...] = ()
    """All that it is made from."""
    units: float = np.inf
    """The rows or clusters in its smaller arm."""
    df: float = np.inf
    """Degrees of freedom of the bootstrap SE, from the design alone."""
    block_length: float = 1.0

    @property
    def on_a_curve(self) -> bool:
        return self.along is not None and not self.along.grid.like_codes

    @property
    def rows(self) -> int:
        return self.estimand.rows_in(self.cells)


class UnknownTermError(KeyError, ValueError):
    """A name that is not one of the terms."""

    __str__ = ValueError.__str__


def place_of(wanted: object, names: Sequence[str]) -> int:
    """Where a term stands, given its name or the value that it is named for."""
    if (name := label_of(wanted)) not in names:
        raise UnknownTermError(f"There is no term {wanted!r}. {suggest(name, names)}")
    return names.index(name)


def main_term(names: Sequence[str]) -> str:
    """The term to show unless told: the first that is not an intercept."""
    return next((name for name in names if not name.endswith("Intercept")), names[0])

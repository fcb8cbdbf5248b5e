"""What every statistic says about itself."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from bootwidget.basics.arrays import Columns, Floats
from bootwidget.basics.note import Note
from bootwidget.basics.registry import Registry
from bootwidget.data.design import Design
from bootwidget.data.grid import Grid
from bootwidget.data.missing import Incomplete, missing_in
from bootwidget.data.sample import Sample
from bootwidget.data.table import UNNAMED, Name, Table
from bootwidget.data.value_type import ValueType
from bootwidget.data.values import Kind, describe, glimpse, numbers
from bootwidget.statistics.models import Model
from bootwidget.statistics.quantity import Quantity

_FAMILIES_THAT_READ_COLUMNS = ("mean", "proportion", "ratio")
_COLUMNS = {1: "one column", 2: "two columns"}


@dataclass(frozen=True, eq=False)
class PreparedData:
    """A statistic's view of the data."""

    statistic: "Statistic"
    columns: Columns
    terms: tuple[str, ...]
    subject: str
    """What is estimated, to follow "difference in": "mean of tip"."""
    value_type: ValueType = field(default_factory=ValueType)
    notes: tuple[Note, ...] = ()
    """What the user should know of how the data were read."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """Terms in words, by name, where the name is not how a person would say it."""
    grid: Grid | None = None
    """Where the terms lie, if they make a curve."""
    nulls: tuple[float, ...] = ()
    """Each term's value under no effect, if they differ."""


@dataclass(frozen=True, kw_only=True)
class Statistic(Quantity):
    """A quantity, with how to read its columns from a table and fit it to them."""

    fit: Callable[[Columns], Model] = field(compare=False)
    reads: int | Literal["formula", "anything"] = 1
    outputs: tuple[str, ...] = ()
    """The names of its values, if it has several."""
    samples: int = 1
    """With 2 it compares an arm with the baseline itself, and `fit` gives a `TwoSampleModel`."""
    stacks: bool = False
    """Whether `fit` takes many samples at once, as columns of the shape (samples, rows)."""
    truth: Callable[[Any], float] | None = field(default=None, compare=False)
    """The value in a frozen SciPy distribution."""
    spelling: str = ""
    """The code that makes this statistic, if its name will not."""
    weights_column: int | None = None
    """The place among its columns of the sampling weights, which follow those that it reads."""

    def __post_init__(self) -> None:
        if self.outputs:  # stacked samples would need the axis that the outputs take
            object.__setattr__(self, "stacks", False)

    def __repr__(self) -> str:
        return self.spelling or f'"{self.name}"'

    def suits(self, kinds: Sequence[Kind]) -> bool:
        """Whether a menu should offer this statistic for columns of these kinds."""
        timed = self.dimension == "squared" and bool({"duration", "date"} & set(kinds))
        return len(kinds) == self.reads and "category" not in kinds and not timed

    def inputs(self, table: Table, columns: list[Name] | None, design: list[Name]) -> list[Name]:
        """The columns to read, given those that the user named and those of the design."""
        names = columns or [name for name in table.names if name not in design]
        if self.reads == 1 and len(names) > 1:
            usable = columns or [name for name in names if self._summarizes(table, name)]
            names = usable or names
            fits = bool(usable)
        else:
            fits = len(names) == self.reads
        if not fits:
            count = int(self.reads)
            example = names[0] if count == 1 and names else [*names, "x", "y", "z"][:count]
            fix = f"Choose with columns={example!r}."
            if not names:
                fix = (
                    "Every column is in the design. To compare two columns write "
                    'columns="after", versus="before".'
                )
            elif len(table.names) == 1:
                them = "both" if count == 2 else "them"
                fix = f'Pass {them} as one table, such as {{"x": x, "y": y}}.'
            raise ValueError(
                f"The {self.label} reads {_COLUMNS.get(count, f'{count} columns')}, "
                f"but got {len(names)}{': ' * bool(names)}{', '.join(map(repr, names[:12]))}. {fix}"
            )
        if len(set(names)) < len(names):
            twice = max(names, key=names.count)
            raise ValueError(f"columns names {twice!r} twice. Name different columns.")
        return names

    def _summarizes(self, table: Table, name: Name) -> bool:
        """Whether the column is one to take when none were named."""
        kind = glimpse(table, name)
        return kind is not None and kind != "date" and self.suits([kind])

    def own_table(self, table: Table, names: list[Name], *, named: bool) -> Table:
        """Its columns, in the form in which it takes them."""
        used = table.select(names)
        if len(names) == 1 and self.takes_lone_column(named=named):
            used = replace(used, form="column")
        # Only a function of the user's is handed Polars or Arrow objects.
        return used if self.black_box or not used.foreign else replace(used, foreign={})

    def takes_lone_column(self, *, named: bool) -> bool:
        """Whether a table's only column is passed as an array; `named` if it was asked for."""
        return named and self.reads != "formula"

    def in_comparison(self) -> "Statistic":
        """This statistic, told that there is a `versus` or a `compare`."""
        return self

    def tried_on(self, sample: Sample, baseline: object) -> "Statistic":
        """This statistic, with what only running it can show."""
        return self

    def rows_to_drop(self, sample: Sample, missing: str, baseline: object) -> Incomplete:
        """The missing values that cost their rows."""
        found = missing_in(sample.table)
        if found and missing == "keep":
            raise ValueError(
                f'{describe(next(iter(found)))} has missing values, which missing="keep" passes to '
                f'a function of your own, but the {self.label} cannot use. Pass missing="drop".'
            )
        return Incomplete(found)

    def read_sample(self, sample: Sample, design: Design) -> PreparedData:
        """As `read`, for a statistic that needs to know the design."""
        return self.read(sample.table)

    def read(self, table: Table) -> PreparedData:
        columns, units = zip(*(numbers(table, name) for name in table.names), strict=True)
        if self.dimension == "squared" and units[0].kind != "number":
            raise TypeError(
                f"{describe(table.names[0])}: the {self.label} of a {units[0].kind} has no unit. "
                'Use "sd", or convert to numbers with .dt.total_seconds().'
            )
        value_type = {"location": units[0], "spread": units[0].difference}.get(
            self.dimension, ValueType()
        )
        terms, statistic = self.outputs or (self.name,), self._with_sound_family()
        return PreparedData(statistic, list(columns), terms, self.subject(table), value_type)

    def _with_sound_family(self) -> "Statistic":
        """Without its family, if that family's formulas would describe another statistic."""
        if self.family not in _FAMILIES_THAT_READ_COLUMNS:
            return self
        # Not inherited: a subclass of the mean's model need not be a mean.
        declared = vars(self.fit).get("families", ())
        return self if self.family in declared else replace(self, family="other")

    def subject(self, table: Table) -> str:
        if table.names == [UNNAMED] or table.form == "matrix":
            return self.label
        return f"{self.label} of {' and '.join(map(str, table.names))}"

    def on_samples(self, samples: Columns) -> Floats:
        """The values in many samples, which run along the first axis of each column."""
        if self.stacks:
            return self.fit(samples).estimate[None]
        return np.stack([self.fit(list(one)).estimate for one in zip(*samples, strict=True)], 1)


STATISTICS = Registry[Statistic](
    "statistic",
    also="Or pass bw.quantile(q), bw.trimmed_mean(share), bw.ecdf(), bw.roc(), a formula "
    '"y ~ x" or a function.',
)

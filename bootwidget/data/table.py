"""One form for every kind of data that users pass."""

from collections.abc import Container, Hashable, Iterable, KeysView, Mapping, Sequence
from collections.abc import Set as AbstractSet
from dataclasses import dataclass, field, replace
from operator import is_
from typing import Any, Literal

import numpy as np
import pandas as pd
from pandas.api.types import is_hashable

from bootwidget.basics.arrays import Ints, Mask
from bootwidget.basics.registry import suggest
from bootwidget.data.snapshots import own_column

Name = Hashable
UNNAMED = "data"


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of equal length. After `snapshot` each is a NumPy or pandas array of our own.

    A column has two dimensions if each row holds a vector, as in `{"X": matrix, "y": y}`.
    """

    columns: dict[Name, Any]
    form: Literal["column", "matrix", "frame"]
    """What the user passed, which is what a function of theirs receives."""
    index: "pd.Index[Any] | None" = None
    """Row labels, if they are more than positions."""
    labelled: frozenset[Name] = frozenset()
    """The columns that came as pandas Series."""
    foreign: dict[Name, Any] = field(default_factory=dict)
    """The columns that came from Polars or Arrow, as narwhals Series."""
    foreign_frame: bool = False
    """Whether they came as one table."""
    repeated: frozenset[Name] = frozenset()
    second: Mask | None = None
    """The rows that came from `versus`."""

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    @property
    def names(self) -> list[Name]:
        return list(self.columns)

    @property
    def has_missing(self) -> bool:
        return any(pd.isna(values).any() for values in self.columns.values())

    def takes_as_names(self, given: object) -> bool:
        """Whether an argument names columns, and does not give a value for each row."""
        if not isinstance(given, list | tuple):
            many = pd.api.types.is_list_like(given, allow_sets=False)
            return not many and not hasattr(given, "__array__")
        if len(given) != len(self):
            return True
        # Labels repeat and names do not: [0, 1, 1, 0] does not name a matrix's first two columns.
        known = all(is_hashable(name) and name in self.columns for name in given)
        return known and len(set(given)) == len(given)

    def find(self, argument: str, wanted: object) -> list[Name]:
        """The names of the column or columns that an argument refers to."""
        if isinstance(wanted, AbstractSet) and not isinstance(wanted, KeysView):
            raise TypeError(f"{argument} is a set, whose order can change. Pass a list.")
        if isinstance(wanted, Mapping):
            raise TypeError(
                f"{argument} takes names, not a dict. For a statistic of each column, pass the "
                'dict as the statistic: bootstrap(df, {"a": "mean", "b": "median"}).'
            )
        names = names_in(wanted, self.columns)
        if not names:
            raise ValueError(f"{argument} is empty. {suggest('', self.columns)}")
        for name in names:
            if not self._has(name):
                raise ValueError(f"{argument}: {self._why_not_found(name)}")
        return names

    def _has(self, name: object) -> bool:
        if isinstance(name, bool | np.bool_):  # True equals 1, but a mask does not name column 1
            return any(isinstance(own, bool | np.bool_) and own == name for own in self.columns)
        return is_hashable(name) and name in self.columns

    def _why_not_found(self, name: object) -> str:
        if isinstance(name, str) and self.index is not None and name in self.index.names:
            return f"{name!r} is the index, not a column. Pass data.reset_index()."
        if callable(name) or type(name).__module__.startswith("polars"):
            return (
                f"{name!r:.60} is not the name of a column. Add what it gives to the data as a "
                "column, and pass that name."
            )
        return f"the data have no column {name!r:.60}. {suggest(name, self.columns)}"

    def select(self, names: Sequence[Name]) -> "Table":
        if len(names) == len(self.columns) and all(map(is_, names, self.columns)):
            return self
        foreign = {name: self.foreign[name] for name in names if name in self.foreign}
        return replace(self, columns={name: self.columns[name] for name in names}, foreign=foreign)

    def check_names(self) -> None:
        if clashes := self.repeated.intersection(self.columns):
            raise ValueError(
                f"More than one column is named {next(iter(clashes))!r}. Rename or drop one."
            )

    def snapshot(self) -> "Table":
        """A copy that later changes to the user's data cannot reach."""
        self.check_names()
        return replace(
            self,
            columns={name: own_column(values) for name, values in self.columns.items()},
            labelled=self.labelled.intersection(self.columns),
            # Polars and Arrow may share memory with the user's NumPy arrays; picking rows copies.
            foreign={name: series[np.arange(len(self))] for name, series in self.foreign.items()},
            repeated=frozenset(),
        )

    def take(self, rows: Ints) -> "Table":
        return replace(
            self,
            columns={name: values[rows] for name, values in self.columns.items()},
            index=pd.Index(rows) if self.index is None else self.index[rows],
            foreign={name: series[rows] for name, series in self.foreign.items()},
            second=None if self.second is None else self.second[rows],
        )

    def label(self, row: int) -> str:
        """How the user knows a row, to follow the word "row"."""
        label = row if self.index is None else self.index[row]
        text = repr(label) if isinstance(label, str) else str(label)
        return f"{text} of versus" if self.second is not None and self.second[row] else text


def names_in(wanted: object, columns: Container[Name]) -> list[Any]:
    """One name or several, as a list. A tuple is several, unless it names one of the columns."""
    if is_hashable(wanted):
        one = wanted in columns or not isinstance(wanted, tuple | range)
    else:
        one = not isinstance(wanted, Iterable)
    return [wanted] if one else list(wanted)  # type: ignore[call-overload]

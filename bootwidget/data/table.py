"""One form for every kind of data that users pass."""

from collections.abc import Container, Hashable, Iterable, KeysView, Mapping, Sequence
from collections.abc import Set as AbstractSet
from dataclasses import dataclass, field, replace
from numbers import Integral
from operator import is_
from typing import Any, Literal

import numpy as np
import pandas as pd
from pandas.api.types import is_hashable

from bootwidget.basics.arrays import Ints, Mask
from bootwidget.basics.registry import suggest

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
            columns={name: _own(values) for name, values in self.columns.items()},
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


def own_copy(given: Any) -> Any:
    """An argument that is kept for later, out of reach of changes to the user's list or array."""
    return given.copy() if isinstance(given, list | np.ndarray | pd.Series) else given


def read_table(data: object) -> Table:
    """View `data` as a Table, copying nothing that need not be converted."""
    if isinstance(data, Table):
        return data
    if isinstance(data, pd.DataFrame):
        repeated = frozenset(data.columns[data.columns.duplicated()])
        columns = dict(data.items())
        return Table(columns, "frame", _labels(data.index), frozenset(columns), repeated=repeated)
    if isinstance(data, pd.Series | pd.Index):
        name = UNNAMED if data.name is None else data.name
        if isinstance(data, pd.Index):
            return Table({name: data}, "column")
        return Table({name: data}, "column", _labels(data.index), frozenset([name]))
    if isinstance(data, pd.api.extensions.ExtensionArray):
        return Table({UNNAMED: data}, "column")
    if isinstance(data, Mapping):
        return _from_mapping(data)
    if isinstance(data, np.ndarray):
        return _from_array(data)
    if isinstance(data, list | tuple | range):
        return _from_sequence(data)
    return _from_foreign(data)


def _labels(index: "pd.Index[Any]") -> "pd.Index[Any] | None":
    positional = isinstance(index, pd.RangeIndex) and index.start == 0 and index.step == 1
    return None if positional and index.name is None else index


def _from_array(data: Any) -> Table:
    if data.dtype.names:
        return _from_mapping({name: data[name] for name in data.dtype.names})
    if data.ndim not in (1, 2):
        raise ValueError(
            f"data has {data.ndim} dimensions. Pass one column of values, or rows by columns."
        )
    if isinstance(data, np.matrix):
        data = np.asarray(data)
    if data.ndim == 1:
        return Table({UNNAMED: data}, "column")
    return Table(dict(enumerate(data.T)), "matrix")


def _from_sequence(data: Sequence[Any]) -> Table:
    first = data[0] if len(data) else None
    if isinstance(first, Mapping):
        return read_table(pd.DataFrame(list(data)))
    nested = pd.api.types.is_list_like(first)
    if nested and (isinstance(data, tuple) or len(data) == 2 < len(first)):  # type: ignore[arg-type]
        raise TypeError(
            f"data is a {type(data).__name__} of arrays, which could be paired or independent. "
            'For paired rows write bootstrap({"x": x, "y": y}, ...); '
            "for independent samples write bootstrap(x, ..., versus=y)."
        )
    if nested and len({len(row) if pd.api.types.is_list_like(row) else 0 for row in data}) > 1:
        raise ValueError("The rows of data differ in length. Pad the short ones with None.")
    if nested:
        # Not as Series, whose positions would be taken for labels that others must share.
        columns = pd.DataFrame(list(data)).items()
        return Table({name: _own(column) for name, column in columns}, "matrix")
    values = np.asarray(data)
    # NumPy would turn the numbers in [1, "n/a"] into text and hide the real culprit.
    spoiled = values.dtype.kind in "US"
    if values.dtype.kind == "f" and (np.abs(values) >= 2**53).any():  # and merge long ids
        spoiled = any(isinstance(value, Integral) and abs(int(value)) >= 2**53 for value in data)
    return _from_array(np.array(data, dtype=object) if spoiled else values)


def _from_mapping(data: Mapping[Any, Any]) -> Table:
    for name, values in data.items():
        if np.isscalar(values):
            raise TypeError(
                f"A dict must hold columns, but {name!r} holds only {values!r:.60}. For its values "
                'as one column pass pd.Series(d); to look one up for each row, df["key"].map(d).'
            )
    tables = {name: _one_column(values) for name, values in data.items()}
    if len({len(table) for table in tables.values()}) > 1:
        lengths = ", ".join(f"{name!r} has {len(table):,}" for name, table in tables.items())
        raise ValueError(
            f"Columns must have the same number of rows, but {lengths}. "
            "For independent samples write bootstrap(x, ..., versus=y)."
        )
    for name, table in tables.items():
        if len(table.columns) != 1:
            raise ValueError(f"Column {name!r} holds several columns. Give each its own key.")
    index = shared_index(data.values())
    return Table(
        {name: table.columns[table.names[0]] for name, table in tables.items()},
        "frame",
        index,
        labelled=frozenset(name for name, table in tables.items() if table.labelled),
        foreign={name: one for name, table in tables.items() for one in table.foreign.values()},
    )


def _one_column(values: Any) -> Table:
    """A value of a dict of columns, in which a row may hold a vector or a list."""
    if isinstance(values, np.ndarray) and values.ndim > 1:
        if np.ma.is_masked(values):
            blank: Any = np.nan if values.dtype.kind in "biuf" else None
            values = np.where(np.ma.getmaskarray(values), blank, np.ma.getdata(values))
        return Table({UNNAMED: np.asarray(values)}, "column")
    if isinstance(values, list | tuple) and values and pd.api.types.is_list_like(values[0]):
        return Table({UNNAMED: _objects(values)}, "column")
    return read_table(values)


def _objects(values: Sequence[Any]) -> Any:
    return np.fromiter(values, dtype=object, count=len(values))


def shared_index(columns: Iterable[object]) -> "pd.Index[Any] | None":
    """The row labels of the Series among `columns`, which must agree."""
    indexes = [column.index for column in columns if isinstance(column, pd.Series)]
    if any(not index.equals(indexes[0]) for index in indexes[1:]):
        raise ValueError(
            "The Series have different indexes, so it is unclear which rows belong together. "
            "Pair them by label with pd.concat([...], axis=1), or by position with .to_numpy()."
        )
    return _labels(indexes[0]) if indexes else None


def _from_foreign(data: Any) -> Table:
    import narwhals.stable.v2 as nw

    if (arrow := nw.dependencies.get_pyarrow()) and isinstance(data, arrow.Array):
        data = arrow.chunked_array([data])
    if arrow and isinstance(data, arrow.RecordBatch):
        data = arrow.Table.from_batches([data])
    view = nw.from_native(data, allow_series=True, pass_through=True)
    if isinstance(view, nw.DataFrame):
        columns: dict[Name, Any] = {name: view[name] for name in view.columns}
        return Table(columns, "frame", foreign=dict(columns), foreign_frame=True)
    if isinstance(view, nw.Series):
        name = view.name or UNNAMED
        return Table({name: view}, "column", foreign={name: view})
    if isinstance(view, nw.LazyFrame):
        raise TypeError("data is a lazy frame. Pass data.collect(), or data.compute() for Dask.")
    if type(data).__name__.endswith(("GroupBy", "Resampler")):  # of pandas, Polars or Arrow
        raise TypeError('data is a groupby. Pass the DataFrame itself, with by="column".')
    if isinstance(data, str):
        raise TypeError(
            f"data is the text {data!r:.60}. For a file pass pd.read_csv(path); for a named "
            "population pass bw.population(name)."
        )
    if hasattr(data, "__array__") and not np.isscalar(data):
        return _from_array(np.asarray(data))
    if isinstance(data, Iterable) and not isinstance(data, bytes | AbstractSet):
        return _from_sequence(list(data))
    raise TypeError(
        f"data must be a list, array, Series, DataFrame, dict of columns or bw.population(...); "
        f"got the {type(data).__name__} {data!r:.60}."
    )


def _own(values: Any) -> Any:
    if isinstance(values, np.ma.MaskedArray):
        nullable: Any = pd.array(values.data, copy=True)
        nullable[np.ma.getmaskarray(values)] = None
        return nullable
    if isinstance(values, pd.arrays.NumpyExtensionArray) and values.dtype.kind != "O":
        values = values.to_numpy()
    if isinstance(values, pd.Series | pd.Index):
        values = values.to_numpy() if isinstance(values.dtype, np.dtype) else values.array
    if hasattr(getattr(values.dtype, "pyarrow_dtype", None), "index_type"):
        return _from_dictionary(values.__arrow_array__())
    if isinstance(values, np.ndarray | pd.api.extensions.ExtensionArray):
        return values.copy()
    return _own_foreign(values)


def _from_dictionary(array: Any) -> Any:
    """Arrow's categories. Unless they are ordered, they stand as they happened to appear."""
    return (
        array.to_pandas().array.copy() if array.type.ordered else pd.Categorical(array.to_pylist())
    )


def _own_foreign(series: Any) -> Any:
    import narwhals.stable.v2 as nw

    if isinstance(series.dtype, nw.Struct | nw.List | nw.Int128 | nw.UInt128):
        return _objects(series.to_list())  # NumPy has no such types
    if isinstance(series.dtype, nw.Enum):
        return pd.Categorical(series.to_list(), categories=series.dtype.categories)
    if isinstance(series.dtype, nw.Categorical) and series.implementation.is_pyarrow():
        return _from_dictionary(series.to_native())
    if isinstance(series.dtype, nw.Categorical):
        return pd.Categorical(series.to_list())
    if zone := getattr(series.dtype, "time_zone", None):
        return pd.DatetimeIndex(series.to_numpy(), tz="UTC").tz_convert(zone).array
    if series.dtype.is_integer() and series.null_count():
        mask = series.is_null().to_numpy()
        return _own(np.ma.masked_array(series.fill_null(0).to_numpy(), mask))
    return np.array(series.to_numpy())

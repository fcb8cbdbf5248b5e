"""Reading whatever the user passed as a Table."""

from collections.abc import Iterable, Mapping, Sequence
from collections.abc import Set as AbstractSet
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from bootwidget.data.snapshots import as_objects, own_column
from bootwidget.data.table import UNNAMED, Name, Table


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
        return Table({name: own_column(column) for name, column in columns}, "matrix")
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
        return Table({UNNAMED: as_objects(values)}, "column")
    return read_table(values)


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

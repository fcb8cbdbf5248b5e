"""Copies of the user's columns and arguments, which their later changes cannot reach."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd


def own_copy(given: Any) -> Any:
    """An argument that is kept for later, out of reach of changes to the user's list or array."""
    return given.copy() if isinstance(given, list | np.ndarray | pd.Series) else given


def as_objects(values: Sequence[Any]) -> Any:
    return np.fromiter(values, dtype=object, count=len(values))


def own_column(values: Any) -> Any:
    """As a NumPy or pandas array, whichever library it came from."""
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
        return as_objects(series.to_list())  # NumPy has no such types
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
        return own_column(np.ma.masked_array(series.fill_null(0).to_numpy(), mask))
    return np.array(series.to_numpy())

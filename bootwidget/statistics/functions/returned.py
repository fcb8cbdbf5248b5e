"""What a function of the user's returns: a number, a time, an array, a Series or a dict."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from bootwidget.basics.arrays import Floats
from bootwidget.basics.wording import told_apart
from bootwidget.data.grid import Grid, grid_of
from bootwidget.data.value_type import ValueType
from bootwidget.data.values import label_of, measure, plain


def _by_name(value: Any) -> dict[str, Any] | None:
    if hasattr(value, "_fields"):  # a named tuple, as SciPy's tests return
        value = dict(zip(value._fields, value, strict=True))
    if isinstance(value, pd.DataFrame):
        value = value.stack()
    elif hasattr(value, "to_dicts") and len(value) == 1:  # Polars' df.mean()
        value = value.to_dicts()[0]
    if not isinstance(value, Mapping | pd.Series):
        return None
    names = told_apart(map(label_of, value.keys()))
    return {name: item for name, (_, item) in zip(names, value.items(), strict=True)}


def _array(value: Any) -> Any:
    array = np.asarray(value.as_py() if hasattr(value, "as_py") else value)  # an Arrow scalar
    if array.dtype != object:
        return array
    return plain(np.where(pd.isna(array), np.nan, array).ravel())


def read_terms(value: Any) -> tuple[tuple[str, ...] | None, ValueType, Floats]:
    """The names of the terms (None for a single number), their unit and their values."""
    if isinstance(value, float):
        return None, ValueType(), np.array([value])
    named = _by_name(value)
    for name, item in (named or {}).items():
        if np.size(item) != 1:
            raise TypeError(f"The function's {name!r} must be one number. Give each its own key.")
    array = _array(value if named is None else list(named.values()))
    if value is None or array.dtype.kind not in "biufmM" or not array.size:
        raise TypeError(
            "The function must return a number, or an array, Series or dict of numbers; "
            f"it returned {value!r:.80}."
        )
    floats, value_type = measure(array.ravel(), None if array.dtype.kind == "M" else ValueType())
    if named is not None:
        return tuple(named), value_type, floats
    return (tuple(map(str, range(array.size))) if array.size > 1 else None), value_type, floats


def grid_in(value: Any) -> Grid | None:
    """Where the terms lie, if they are named by numbers or times."""
    if isinstance(value, pd.DataFrame):
        value = value.stack()
    if isinstance(value, Mapping):
        return grid_of(pd.Index(list(value)))
    return grid_of(value.index) if isinstance(value, pd.Series) else None


def as_floats(value: Any, terms: tuple[str, ...] | None, value_type: ValueType) -> Floats:
    """Values in the order of `terms`. A name that a resample lacks gives NaN."""
    if isinstance(value, float):
        return np.array(value)
    if terms and (named := _by_name(value)) is not None:
        value = [named.get(term, np.nan) for term in terms]
    return measure(_array(value), value_type)[0]

"""The engine's floats as the scalars, Series and tables that users get."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from bootwidget.basics.arrays import Array, Floats
from bootwidget.intervals.distribution import Distribution
from bootwidget.intervals.term import Term


def restored(terms: Sequence[Term], values: Floats, *, differences: bool = False) -> Any:
    """One value for each term, in its own type. With `differences`, as an SE or a bias is."""
    types = [term.value_type.difference if differences else term.value_type for term in terms]
    if len(set(types)) == 1:
        return types[0].restore(values)
    return [own.restore_one(value) for own, value in zip(types, values, strict=True)]


@lru_cache(maxsize=4)
def _index(names: tuple[str, ...]) -> "pd.Index[str]":
    """Kept, since an interval holds four Series, and pandas is slow to index text."""
    return pd.Index(names, name="term")


def by_term(names: Sequence[str], values: Any) -> Any:
    """A Series indexed by term, or a scalar if there is only one."""
    if len(names) > 1:
        return pd.Series(values, index=_index(tuple(names)).copy(), copy=True)
    return values[0].item() if isinstance(values[0], np.generic) else values[0]


def typed(d: Distribution, values: Floats, *, differences: bool = False) -> Any:
    """A value for each term in its own type, as a scalar or a Series."""
    return by_term(d.names, restored(d.terms, values, differences=differences))


def one_or_each(terms: Sequence[Term], values: Floats) -> Any:
    """A scalar if every term has the same value, and otherwise a Series."""
    if (values == values[0]).all() and len({term.value_type for term in terms}) == 1:
        return terms[0].value_type.restore_one(values[0])
    return by_term([term.name for term in terms], restored(terms, values))


def replicates(terms: Sequence[Term], table: Floats) -> Array:
    """Read-only: (B,), or (B, terms), from a table of (terms, B)."""
    types = {term.value_type for term in terms}
    if len(types) == 1:
        values = terms[0].value_type.restore(table.ravel())
    else:
        rows = [term.value_type.restore(row) for term, row in zip(terms, table, strict=True)]
        numbers = all(each.kind == "number" for each in types)
        values = np.concatenate([row if numbers else row.astype(object) for row in rows])
    if getattr(values, "tz", None):
        values = values.tz_convert(None)
    array = np.asarray(values).reshape(table.shape)
    view: Array = array[0] if len(array) == 1 else array.T
    view.flags.writeable = False
    return view

"""The engine's floats as the scalars, Series and tables that users get."""

from collections.abc import Sequence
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


def by_term(names: Sequence[str], values: Any) -> Any:
    """A Series indexed by term, or a scalar if there is only one."""
    if len(names) > 1:
        return pd.Series(values, index=pd.Index(names, name="term"), copy=True)
    return values[0].item() if isinstance(values[0], np.generic) else values[0]


def replicates(d: Distribution) -> Array:
    """Read-only: (B,), or (B, terms)."""
    types = {term.value_type for term in d.terms}
    if len(types) == 1:
        values = d.value_type.restore(d.replicates.ravel())
    else:
        rows = [
            term.value_type.restore(row) for term, row in zip(d.terms, d.replicates, strict=True)
        ]
        numbers = all(each.kind == "number" for each in types)
        values = np.concatenate([row if numbers else row.astype(object) for row in rows])
    if getattr(values, "tz", None):
        values = values.tz_convert(None)
    array = np.asarray(values).reshape(d.replicates.shape)
    view: Array = array[0] if len(array) == 1 else array.T
    view.flags.writeable = False
    return view

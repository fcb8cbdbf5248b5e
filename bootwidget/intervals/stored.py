"""A distribution from replicates that were computed elsewhere."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from bootwidget.basics.arrays import Floats
from bootwidget.data.intake import read_table
from bootwidget.data.value_type import ValueType
from bootwidget.data.values import as_array, is_missing, label_of, measure, plain
from bootwidget.intervals.distribution import Distribution
from bootwidget.intervals.term import NO_DATA, Along, Estimand, Keys, Need, Resampling, Term
from bootwidget.statistics.functions.returned import as_floats, grid_in, read_terms
from bootwidget.statistics.quantity import Quantity

_DTYPE_KINDS = {"number": "biuf", "duration": "m", "date": "M"}
_NEEDS: tuple[Need, ...] = ("jackknife", "pivots", "ranks")
_ESTIMAND = Estimand(
    title="Estimate",
    quantity=Quantity(name="statistic", label="statistic", black_box=True),
    resampling=Resampling("replicates computed elsewhere"),
    unavailable=dict.fromkeys(_NEEDS, NO_DATA),
)


def stored_distribution(replicates: Any, estimate: Any) -> Distribution:
    """Named estimates go to the columns of the same names, and others by position."""
    if isinstance(replicates, list | tuple) and replicates and isinstance(replicates[0], pd.Series):
        replicates = pd.DataFrame(replicates)  # by label, as value_counts() changes its order
    table = read_table(replicates).snapshot()
    keys, value_type, values = _read_estimate(estimate)
    named = hasattr(estimate, "keys")
    names = tuple(map(label_of, table.names))
    if table.form != "frame":
        names = keys or (names if table.labelled and names != ("data",) else ("statistic",))
    if len(table) < 2:
        raise ValueError("replicates needs at least 2 rows, one for each resample.")
    if len(values) != len(table.names):
        fix = "Pass a row for each resample, and an estimate for each column."
        if len(values) == len(table):
            fix = "Each resample must be a row, so transpose them: replicates.T."
        raise ValueError(
            f"estimate has {len(values):,} value(s), but replicates has {len(table):,} rows and "
            f"{len(table.names):,} column(s). {fix}"
        )
    if named and set(keys or ()) != set(names):
        raise ValueError(
            f"estimate names {keys!s:.200}, but the columns of replicates are {names!s:.200}. "
            "Use the same names in both."
        )
    columns = [_read_column(column, value_type) for column in table.columns.values()]
    null = np.nan if value_type.kind == "date" else 0.0
    terms = tuple(
        Term(name=name, estimand=_ESTIMAND, keys=Keys(part=name), value_type=value_type, null=null)
        for name in names
    )
    if keys and (grid := grid_in(estimate)):
        places = map({name: place for place, name in enumerate(keys)}.__getitem__, names)
        terms = tuple(
            replace(term, x=grid.x[place], along=Along(grid, line=grid.line(place)))
            for term, place in zip(terms, places, strict=True)
        )
    estimates = as_floats(estimate, names, value_type) if named else values
    return Distribution(terms, np.ravel(estimates), np.array(columns))


def _read_estimate(estimate: Any) -> tuple[tuple[str, ...] | None, ValueType, Floats]:
    try:
        keys, value_type, values = read_terms(estimate)
    except TypeError:
        raise TypeError(
            "estimate must be a number, a duration or a date, or one of these for each column; "
            f"got {estimate!r:.80}."
        ) from None
    if not np.isfinite(values).any():
        raise ValueError(f"estimate must be finite; got {estimate!r:.80}.")
    return keys, value_type, values


def _read_column(column: Any, value_type: ValueType) -> Floats:
    """One term's replicates in the estimate's unit, with NaN for those that are missing."""
    given = as_array(column)
    present = ~is_missing(given)
    floats = np.full(len(given), np.nan)
    if present.any():
        values = plain(given[present])
        if values.dtype.kind not in _DTYPE_KINDS[value_type.kind]:
            raise TypeError(
                f"estimate is a {value_type.kind}, but replicates holds {values[0]!r:.80}. "
                "Convert both to numbers, durations or dates."
            )
        floats[present] = measure(values, value_type)[0]
    return floats

"""A distribution from replicates that were computed elsewhere."""

from typing import Any

import numpy as np

from bootwidget.data.table import read_table
from bootwidget.data.values import as_array, label_of, plain
from bootwidget.intervals.distribution import Distribution
from bootwidget.intervals.term import Estimand, Keys, Need, Resampling, Term
from bootwidget.statistics.functions.returned import as_floats, read_terms
from bootwidget.statistics.quantity import Quantity

_NO_DATA = 'This method needs the data, and only replicates were given. Use method="percentile".'
_NEEDS: tuple[Need, ...] = ("jackknife", "pivots", "ranks")
_ESTIMAND = Estimand(
    title="Estimate",
    quantity=Quantity(name="statistic", label="statistic", black_box=True),
    resampling=Resampling("replicates computed elsewhere"),
    unavailable=dict.fromkeys(_NEEDS, _NO_DATA),
)


def stored_distribution(replicates: Any, estimate: Any) -> Distribution:
    """Named estimates go to the columns of the same names, and others by position."""
    table = read_table(replicates).snapshot()
    keys, value_type, values = read_terms(estimate)
    named = hasattr(estimate, "keys")
    names = tuple(map(label_of, table.names))
    if table.form != "frame":
        names = keys or (names if table.labelled and names != ("data",) else ("statistic",))
    if len(values) != len(table.names) or (named and set(keys or ()) != set(names)):
        raise ValueError(
            f"estimate has {', '.join(keys or ['one value'])}, but the replicates have the "
            f"columns {table.names}. Pass a row for each resample, and an estimate for each "
            "column."
        )
    if len(table) < 2:
        raise ValueError("replicates needs at least 2 rows, one for each resample.")
    columns = [as_floats(plain(as_array(x)), None, value_type) for x in table.columns.values()]
    null = np.nan if value_type.kind == "date" else 0.0
    terms = tuple(
        Term(name=name, estimand=_ESTIMAND, keys=Keys(part=name), value_type=value_type, null=null)
        for name in names
    )
    estimates = as_floats(estimate, names, value_type) if named else values
    return Distribution(terms, np.ravel(estimates), np.array(columns))

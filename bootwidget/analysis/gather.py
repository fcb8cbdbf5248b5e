"""Copying the columns that an analysis uses out of what the user passed."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from bootwidget.data.sample import Sample
from bootwidget.data.table import Table, read_table, shared_index
from bootwidget.statistics import Statistic


def gather(data: object, statistic: Statistic, columns: object, roles: Mapping[str, Any]) -> Sample:
    table = read_table(data)
    if not len(table):
        raise ValueError("The data are empty: the bootstrap needs at least 2 rows.")
    design = {role: _role(table, role, given) for role, given in roles.items() if given is not None}
    taken = [name for chosen in design.values() for name in chosen.names]
    names = statistic.inputs(
        table, None if columns is None else table.find("columns", columns), taken
    )
    used = statistic.own_table(table, names, named=columns is not None)
    copies = {role: replace(chosen, foreign={}).snapshot() for role, chosen in design.items()}
    return Sample(used.snapshot(), copies)


def _role(table: Table, role: str, given: Any) -> Table:
    """A role is filled by names of columns, or by a value for each row."""
    if isinstance(given, list) and given and all(isinstance(one, pd.Series) for one in given):
        given = pd.concat(given, axis=1)
    names = not pd.api.types.is_list_like(given) and not hasattr(given, "__array__")
    if names or (isinstance(given, list | tuple) and len(given) != len(table)):
        return table.select(table.find(role, given))
    if isinstance(given, list | tuple) and all(name in table.columns for name in given):
        return table.select(given)
    values = read_table(given)
    if len(values) != len(table):
        raise ValueError(
            f"{role} has {len(values):,} values but the data have {len(table):,} rows. "
            "Pass the name of a column, or one value for each row."
        )
    shared_index([given, *table.columns.values()])
    return replace(values, columns={(role, name): v for name, v in values.columns.items()})

"""Copying the columns that an analysis uses out of what the user passed."""

from collections.abc import Mapping, Sequence, Sized
from dataclasses import replace
from typing import Any

import pandas as pd

from bootwidget.basics.wording import told_apart
from bootwidget.data.amounts import with_note_if_tally
from bootwidget.data.factor import check_labels
from bootwidget.data.intake import read_table, shared_index
from bootwidget.data.sample import Sample
from bootwidget.data.table import Table
from bootwidget.data.values import indexable
from bootwidget.statistics import Statistic


def gather(data: object, statistic: Statistic, columns: object, roles: Mapping[str, Any]) -> Sample:
    table = read_table(data)
    if not len(table):
        raise ValueError("The data are empty: the bootstrap needs at least 2 rows.")
    design = {role: _role(table, role, given) for role, given in roles.items() if given is not None}
    if any(map(_came_as_values, design, design.values())):
        shared_index(column for one in (table, *design.values()) for column in one.columns.values())
    taken = [name for chosen in design.values() for name in chosen.names]
    names = statistic.inputs(
        table, None if columns is None else table.find("columns", columns), taken
    )
    used = statistic.own_table(table, names, named=columns is not None)
    copies = {role: _copy_of_role(role, chosen) for role, chosen in design.items()}
    sample = Sample(used.snapshot(), copies)
    return sample if copies else with_note_if_tally(sample)


def _came_as_values(role: str, table: Table) -> bool:
    """Such columns are kept under the role's name and their own."""
    return isinstance(name := next(iter(table.columns)), tuple) and name[0] == role


def check_roles_are_named(sample: Sample) -> None:
    """Values for the rows of one sample say nothing of the rows of another."""
    for role, table in sample.roles.items():
        if _came_as_values(role, table):
            raise ValueError(
                f"{role} has a value for each row of the data, but versus has rows of its own. "
                f'Pass two tables that each have that column, and {role}="its name". If the rows '
                'are paired, pass one table, with columns="after", versus="before".'
            )


def _copy_of_role(role: str, table: Table) -> Table:
    copy = replace(table, foreign={}).snapshot()
    for values in () if role in ("weights", "counts") else copy.columns.values():
        check_labels(role, values)
    return replace(copy, columns={name: indexable(x) for name, x in copy.columns.items()})


def _role(table: Table, role: str, given: Any) -> Table:
    """A role is filled by names of columns, or by a value for each row."""
    if isinstance(given, pd.Grouper):
        raise TypeError(
            f"{role} is a Grouper. Pass each row's period, as in "
            f'{role}=df["date"].dt.to_period("W").dt.start_time.'
        )
    if isinstance(given, list | tuple) and _lists_columns(table, given):
        return _side_by_side(table, role, given)
    if isinstance(given, pd.DataFrame) and given.columns.has_duplicates:
        # date.dt.year and date.dt.month are both named "date".
        given = given.set_axis(told_apart(given.columns), axis=1)
    if table.takes_as_names(given):
        return table.select(table.find(role, given))
    values = read_table(given)
    if len(values) != len(table):
        raise ValueError(
            f"{role} has {len(values):,} values but the data have {len(table):,} rows. "
            "Pass the name of a column, or one value for each row."
        )
    return replace(values, columns={(role, name): v for name, v in values.columns.items()})


def _is_column(one: object) -> bool:
    return hasattr(one, "__array__") and isinstance(one, Sized)


def _lists_columns(table: Table, given: Sequence[Any]) -> bool:
    """A list of arrays is one of rows if it has one for each."""
    return len(given) != len(table) and any(map(_is_column, given[:20]))


def _side_by_side(table: Table, role: str, given: Sequence[Any]) -> Table:
    """A list of Series, arrays and names of columns, as `groupby` takes."""
    parts = [_role(table, role, one) for one in given]
    for part in parts:
        part.check_names()
    found = [
        (name[-1] if _came_as_values(role, part) else name, values)  # type: ignore[index]
        for part in parts
        for name, values in part.columns.items()
    ]
    names = told_apart(name for name, _ in found)
    return Table(
        {(role, name): values for name, (_, values) in zip(names, found, strict=True)}, "frame"
    )

"""The columns that an analysis uses, gathered from `data`, `versus` and the design arguments."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from bootwidget.core.arrays import Ints
from bootwidget.core.data.table import UNNAMED, Name, Table, read_table, shared_index
from bootwidget.core.data.values import describe, gaps, kind_of, spelled
from bootwidget.core.statistics.base import Statistic

ROLES = ("by", "compare", "cluster", "strata")


@dataclass(frozen=True, eq=False)
class Sample:
    """A private copy of the rows: what the statistic reads, and the columns of the design."""

    table: Table
    roles: dict[str, Table]
    """The columns named by `by`, `compare`, `cluster` and `strata`, where given."""
    dropped: int = 0
    emptied: tuple[str, ...] = ()
    """Groups and arms that lost every row to gaps."""
    versus: bool = False
    """Whether the arms are two samples passed separately, the second being the baseline."""
    same_index: bool = False
    """Whether those two are Series with the same index, which suggests that they are paired."""

    def take(self, rows: Ints) -> "Sample":
        roles = {role: table.take(rows) for role, table in self.roles.items()}
        return replace(self, table=self.table.take(rows), roles=roles)


def gather(data: object, statistic: Statistic, columns: object, roles: Mapping[str, Any]) -> Sample:
    table = read_table(data)
    if not len(table):
        raise ValueError("The data are empty: the bootstrap needs at least 2 rows.")
    design = {role: _role(table, role, given) for role, given in roles.items() if given is not None}
    taken = [name for chosen in design.values() for name in chosen.names]
    names = statistic.inputs(
        table, None if columns is None else table.find("columns", columns), taken
    )
    used = table.select(names)
    if "cluster" in design:
        used = replace(used, cluster=design["cluster"].names[-1])
    if len(names) == 1 and statistic.takes_lone_column(named=columns is not None):
        used = replace(used, form="column", foreign=None)
    return Sample(used.snapshot(), {role: chosen.snapshot() for role, chosen in design.items()})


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


def join(sample: Sample, baseline: Sample) -> Sample:
    """Two independent samples as the two arms of one."""
    ours, theirs = sample.table, baseline.table
    single = len(ours.columns) == len(theirs.columns) == 1
    if not single and set(ours.names) != set(theirs.names):
        raise ValueError(
            f"versus must have the same columns as the data, {ours.names}; it has {theirs.names}."
        )
    labels = [str(table.names[0]) if single else UNNAMED for table in (ours, theirs)]
    if labels[0] == labels[1] or labels[1] == UNNAMED:
        labels = [labels[0] if labels[0] != labels[1] else UNNAMED, "versus"]
    elif ours.form == "column":
        ours = replace(ours, columns={UNNAMED: ours.columns[ours.names[0]]})
    for name, other in _paired_names(ours, theirs):
        kinds = [kind_of(ours.columns[name]), kind_of(theirs.columns[other])]
        if kinds[0] != kinds[1] and {"duration", "date"} & set(kinds):
            raise TypeError(
                f"The data hold a {kinds[0]} where versus holds a {kinds[1]}. Convert one of them."
            )
    arm = np.repeat(np.arange(2, dtype=np.int8), [len(ours), len(theirs)])
    roles = {role: _stack(table, baseline.roles[role]) for role, table in sample.roles.items()}
    roles["compare"] = Table({"sample": pd.Categorical.from_codes(arm, pd.Index(labels))}, "column")
    if "cluster" in roles:  # cluster 7 of one sample is not cluster 7 of the other
        roles["cluster"] = replace(
            roles["cluster"], columns={**roles["cluster"].columns, None: arm}
        )
    return Sample(_stack(ours, theirs), roles, versus=True)


def _paired_names(top: Table, bottom: Table) -> list[tuple[Name, Name]]:
    return [(name, name if name in bottom.columns else bottom.names[0]) for name in top.names]


def _stack(top: Table, bottom: Table) -> Table:
    def joined(a: Any, b: Any) -> Any:
        if isinstance(a, np.ndarray) and isinstance(b, np.ndarray) and a.dtype == b.dtype:
            return np.concatenate([a, b])
        if getattr(a, "tz", None) and getattr(b, "tz", None):
            b = b.tz_convert(a.tz)
        both = pd.concat([pd.Series(a), pd.Series(b)])
        return both.to_numpy() if isinstance(both.dtype, np.dtype) else both.array

    columns = {a: joined(top.columns[a], bottom.columns[b]) for a, b in _paired_names(top, bottom)}
    labels = [pd.RangeIndex(len(t)) if t.index is None else t.index for t in (top, bottom)]
    foreign = None
    if top.foreign is not None and bottom.foreign is not None:
        import narwhals.stable.v2 as nw

        foreign = nw.concat([t.foreign.select(t.names) for t in (top, bottom)], how="diagonal")
    second = np.repeat([False, True], [len(top), len(bottom)])
    return Table(
        columns, top.form, labels[0].append(labels[1]), foreign, cluster=top.cluster, second=second
    )


def drop_gaps(sample: Sample, statistic: Statistic, missing: str) -> Sample:
    """Drop the rows that have a gap in a column in use."""
    holes: dict[Name, Any] = {}
    for table in (statistic.needs_whole(sample.table), *sample.roles.values()):
        holes |= {name: gap for name, v in table.columns.items() if (gap := gaps(v)).any()}
    if not holes:
        return sample
    if missing == "raise":
        name, gap = next(iter(holes.items()))
        raise ValueError(
            f"{describe(name)}: row {sample.table.label(int(gap.argmax()))} is missing "
            f'({gap.sum():,} in all). Fill the gaps, or pass missing="drop".'
        )
    whole = np.flatnonzero(~np.logical_or.reduce(list(holes.values())))
    if len(whole) < 2:
        worst = max(holes, key=lambda name: holes[name].sum())
        raise ValueError(
            f"Only {len(whole)} of {len(sample.table):,} rows are left without gaps, and the "
            f"bootstrap needs at least 2 rows. {describe(worst)}: {holes[worst].sum():,} missing. "
            "Fill the gaps, or name only the columns that you need in columns=."
        )
    emptied = [
        spelled(level)
        for role in ("by", "compare")
        for values in (sample.roles[role].columns.values() if role in sample.roles else ())
        for level in pd.Index(pd.unique(values)).dropna().difference(pd.unique(values[whole]))
    ]
    dropped = len(sample.table) - len(whole)
    return replace(sample.take(whole), dropped=dropped, emptied=tuple(emptied))

"""The columns that an analysis uses, gathered from `data`, `versus` and the design arguments."""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from bootwidget.basics.arrays import Ints
from bootwidget.basics.note import Note
from bootwidget.basics.wording import told_apart
from bootwidget.data.table import UNNAMED, Name, Table
from bootwidget.data.values import kind_of

ROLES = ("by", "compare", "cluster", "strata", "pair", "weights", "counts")


@dataclass(frozen=True, eq=False)
class Sample:
    """A private copy of the rows: what the statistic reads, and the columns of the design."""

    table: Table
    roles: dict[str, Table]
    """The columns of each of the `ROLES` that was given."""
    dropped: int = 0
    unpaired: int = 0
    """Complete rows that were left out because their pair lacked an arm."""
    emptied: tuple[str, ...] = ()
    """Groups and arms that lost every row to missing values."""
    versus: bool = False
    """Whether the arms are two samples passed separately, the second being the baseline."""
    same_index: bool = False
    """Whether those two are Series with the same index, which suggests that they are paired."""
    notes: tuple[Note, ...] = ()
    """On how the rows were read, and how missing values were handled."""
    placed: bool = False
    """Whether the rows with no place in the design have been dropped."""
    counterparts: dict[Name, Name] = field(default_factory=dict)
    """Where the arms are columns: for each that differs in the baseline, the one read there."""
    positions: Ints | None = None
    """Where its rows stood in the sample that they were taken from, if they are not all of it."""

    @property
    def design_names(self) -> list[Name]:
        return [name for table in self.roles.values() for name in table.names]

    @property
    def wide(self) -> bool:
        """Whether the arms are columns of one table, so that each of its rows is here twice."""
        return self.versus and "pair" in self.roles

    @property
    def given_dropped(self) -> int:
        """The rows of the user's table that were dropped."""
        return self.dropped // (1 + self.wide)

    @property
    def given_rows(self) -> int:
        """The rows of the user's table that these are."""
        return len(self.table) // (1 + self.wide)

    def take(self, rows: Ints) -> "Sample":
        roles = {role: table.take(rows) for role, table in self.roles.items()}
        positions = rows if self.positions is None else self.positions[rows]
        return replace(self, table=self.table.take(rows), roles=roles, positions=positions)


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
        ours = replace(
            ours,
            columns={UNNAMED: ours.columns[ours.names[0]]},
            labelled=frozenset(UNNAMED for _ in ours.labelled),
            foreign={UNNAMED: ours.foreign[ours.names[0]]} if ours.foreign else {},
        )
    for name, other in _paired_names(ours, theirs):
        both = ours.columns[name], theirs.columns[other]
        if all(values.dtype.kind in "biuf" for values in both):
            continue
        kinds = [kind_of(values) for values in both]
        if kinds[0] != kinds[1] and {"duration", "date"} & set(kinds):
            raise TypeError(
                f"The data hold a {kinds[0]} where versus holds a {kinds[1]}. Convert one of them."
            )
    arm = np.repeat(np.arange(2, dtype=np.int8), [len(ours), len(theirs)])
    roles = {role: _stack(table, baseline.roles[role]) for role, table in sample.roles.items()}
    roles["compare"] = Table(
        {"sample": pd.Categorical.from_codes(arm, dtype=_arms(*labels))}, "column"
    )
    if "cluster" in roles:  # cluster 7 of one sample is not cluster 7 of the other
        roles["cluster"] = replace(
            roles["cluster"], columns={**roles["cluster"].columns, None: arm}
        )
    notes = tuple(dict.fromkeys(sample.notes + baseline.notes))
    return Sample(_stack(ours, theirs), roles, versus=True, notes=notes)


@lru_cache
def _arms(*labels: str) -> pd.CategoricalDtype:
    """Kept, since making one takes pandas a tenth of a small bootstrap's time."""
    return pd.CategoricalDtype(pd.Index(told_apart(labels), dtype=object))


def _paired_names(top: Table, bottom: Table) -> list[tuple[Name, Name]]:
    return [(name, name if name in bottom.columns else bottom.names[0]) for name in top.names]


def _stack(top: Table, bottom: Table) -> Table:
    def joined(a: Any, b: Any) -> Any:
        if isinstance(a, np.ndarray) and isinstance(b, np.ndarray) and a.dtype == b.dtype:
            return np.concatenate([a, b])
        if a.ndim > 1:
            return np.concatenate([a, b])
        if getattr(a, "tz", None) and getattr(b, "tz", None):
            b = b.tz_convert(a.tz)
        both = pd.concat([pd.Series(a), pd.Series(b)])
        return both.to_numpy() if isinstance(both.dtype, np.dtype) else both.array

    columns = {a: joined(top.columns[a], bottom.columns[b]) for a, b in _paired_names(top, bottom)}
    labels = [pd.RangeIndex(len(t)) if t.index is None else t.index for t in (top, bottom)]
    foreign = {
        a: _joined_foreign(top.foreign[a], bottom.foreign[b])
        for a, b in _paired_names(top, bottom)
        if a in top.foreign and b in bottom.foreign
    }
    return replace(
        top,
        columns=columns,
        index=labels[0].append(labels[1]),
        foreign=foreign,
        foreign_frame=top.foreign_frame and len(foreign) == len(columns),
        second=np.repeat([False, True], [len(top), len(bottom)]),
    )


def _joined_foreign(top: Any, bottom: Any) -> Any:
    import narwhals.stable.v2 as nw

    parts = [top, bottom.alias(top.name)]
    if top.dtype != bottom.dtype and top.dtype.is_numeric():
        parts = [part.cast(nw.Float64) for part in parts]
    return nw.concat([part.to_frame() for part in parts])[top.name]

"""The statistics that `moments` models: their names, and how each reads its columns."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bootwidget.basics.arrays import Floats
from bootwidget.basics.note import Note
from bootwidget.basics.scales import FISHER_Z, LOG, LOGIT
from bootwidget.data.table import Table
from bootwidget.data.value_type import ValueType
from bootwidget.data.values import Kind, check_binary, is_binary, numbers, plain
from bootwidget.statistics.base import STATISTICS, PreparedData, Statistic
from bootwidget.statistics.moments import (
    Correlation,
    Deviation,
    Mean,
    Ratio,
    Share,
    Skewness,
    Variance,
)

_UNKNOWN_SIZE = Note(
    "no_variation",
    "Every value is the same, and nothing shows that they can only be 0 or 1. The interval bounds "
    'how many differ, not by how much. If they are yes or no, pass "proportion".',
    serious=True,
)


def _constant_numbers(table: Table, values: Floats) -> bool:
    return bool(plain(table.columns[table.names[0]]).dtype != bool and values.min() == values.max())


class MeanStatistic(Statistic):
    """The mean, which becomes a proportion on a column of 0 and 1."""

    def read(self, table: Table) -> PreparedData:
        prepared = super().read(table)
        flags = table.columns[table.names[0]].dtype == bool
        if flags or (prepared.value_type == ValueType() and is_binary(prepared.columns[0])):
            notes = (_UNKNOWN_SIZE,) if _constant_numbers(table, prepared.columns[0]) else ()
            return replace(prepared, statistic=PROPORTION, notes=notes)
        return prepared


class ProportionStatistic(Statistic):
    """The proportion, which accepts only a binary column."""

    def suits(self, kinds: Sequence[Kind]) -> bool:
        return list(kinds) == ["binary"]

    def read(self, table: Table) -> PreparedData:
        check_binary(table, "A proportion needs")
        return super().read(table)


class RatioStatistic(Statistic):
    """The ratio of sums, whose unit follows from those of its two columns."""

    def suits(self, kinds: Sequence[Kind]) -> bool:
        return super().suits(kinds) and "date" not in kinds and _divisible(*kinds)

    def read(self, table: Table) -> PreparedData:
        (above, top), (below, bottom) = (numbers(table, name) for name in table.names)
        if "date" in (top.kind, bottom.kind) or not _divisible(top.kind, bottom.kind):
            raise TypeError(
                f"The ratio of a {top.kind} ({table.names[0]!r}) to a {bottom.kind} "
                f"({table.names[1]!r}) has no unit. Convert with .dt.total_seconds() first."
            )
        columns = [x + u.origin if u.origin else x for x, u in ((above, top), (below, bottom))]
        subject = "ratio" if table.form == "matrix" else "{} per {}".format(*table.names)
        value_type = ValueType("duration" if top.kind != bottom.kind else "number")
        return PreparedData(self, columns, (self.name,), subject, value_type)


def _divisible(above: str, below: str) -> bool:
    return below != "duration" or above == "duration"


PROPORTION = ProportionStatistic(
    name="proportion",
    label="proportion",
    fit=Share,
    stacks=True,
    dimension="location",
    family="proportion",
    bounds=(0, 1),
    scale=LOGIT,
    truth=lambda distribution: distribution.mean(),
)
STATISTICS.add(PROPORTION, 5)
STATISTICS.add(
    MeanStatistic(
        name="mean",
        steadier="a median or a trimmed mean",
        label="mean",
        fit=Mean,
        stacks=True,
        dimension="location",
        family="mean",
        truth=lambda distribution: distribution.mean(),
    ),
    1,
)
STATISTICS.add(
    Statistic(
        name="sd",
        steadier='"iqr"',
        label="standard deviation",
        fit=Deviation,
        stacks=True,
        dimension="spread",
        bounds=(0, np.inf),
        scale=LOG,
        truth=lambda distribution: distribution.std(),
    ),
    3,
)
STATISTICS.add(
    Statistic(
        name="variance",
        steadier='"iqr"',
        label="variance",
        fit=Variance,
        stacks=True,
        dimension="squared",
        bounds=(0, np.inf),
        scale=LOG,
        truth=lambda distribution: distribution.var(),
    ),
    4,
)
STATISTICS.add(
    RatioStatistic(
        name="ratio",
        label="ratio",
        family="ratio",
        failure_advice="Too few rows have a denominator other than zero: more data would help.",
        fit=Ratio,
        stacks=True,
        reads=2,
    ),
    7,
)
STATISTICS.add(
    Statistic(
        name="correlation",
        steadier='"spearman"',
        label="correlation",
        fit=Correlation,
        family="correlation",
        stacks=True,
        reads=2,
        bounds=(-1, 1),
        scale=FISHER_Z,
    ),
    6,
)
STATISTICS.add(
    Statistic(
        name="skewness",
        label="skewness",
        fit=Skewness,
        dominant_share=0.8,
        stacks=True,
        truth=lambda distribution: distribution.stats(moments="s"),
    ),
    10,
)

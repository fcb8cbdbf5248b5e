"""The sum of a column: with weights, an estimate of the population's total."""

from collections.abc import Sequence

import numpy as np

from bootwidget.basics.arrays import Floats, Ints
from bootwidget.data.table import Table
from bootwidget.data.value_type import ValueType
from bootwidget.data.values import Kind, describe, numbers
from bootwidget.statistics.base import STATISTICS, PreparedData, Statistic
from bootwidget.statistics.models import SumsModel


class Total(SumsModel):
    """The sum of the first column, times the second if there is one: the weights."""

    def features(self, rows: slice | Ints) -> Floats:
        return np.asarray(np.prod([x[rows] for x in self.columns], axis=0))[None, None]

    def from_sums(self, sums: Floats, count: Floats) -> Floats:
        return np.asarray(sums[0])

    def gradient(self, sums: Floats, count: Floats) -> Floats:
        return np.ones_like(sums)

    def count_slope(self, gradient: Floats, sums: Floats, count: Floats) -> Floats:
        return np.zeros(gradient.shape[1:])


class TotalStatistic(Statistic):
    """The sum, of numbers or durations."""

    def suits(self, kinds: Sequence[Kind]) -> bool:
        return super().suits(kinds) and "date" not in kinds

    def read(self, table: Table) -> PreparedData:
        values, unit = numbers(table, table.names[0])
        if unit.kind == "date":
            raise TypeError(
                f"{describe(table.names[0])}: dates have no sum. Subtract a start to get durations."
            )
        columns, subject = [values + unit.origin], self.subject(table)
        return PreparedData(self, columns, (self.name,), subject, ValueType(unit.kind))


STATISTICS.add(TotalStatistic(name="sum", label="sum", fit=Total, family="total"), 5)

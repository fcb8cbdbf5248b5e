"""Scores of predicted numbers and probabilities: functions of the mean error."""

from collections.abc import Sequence

import numpy as np

from bootwidget.basics.arrays import Columns, Floats, Ints, at, magnitude, typical
from bootwidget.basics.scales import LOG, LOG_OF_SHORTFALL
from bootwidget.data.table import Table
from bootwidget.data.value_type import ValueType
from bootwidget.data.values import Kind, check_binary, describe, numbers
from bootwidget.statistics.base import STATISTICS, PreparedData
from bootwidget.statistics.models import SumsModel
from bootwidget.statistics.scores import Score

_ROUNDING = 1e-13


class Errors(SumsModel):
    """The prediction less the truth, in units that keep its square in range."""

    def __init__(self, columns: Columns) -> None:
        super().__init__(columns)
        errors = np.atleast_2d(columns[1] - columns[0])
        self.unit = magnitude(errors)
        self.errors = errors / self.unit

    def series(self, rows: slice) -> Columns:
        return [np.abs(self.errors[0, rows])]


class AbsoluteError(Errors):
    """The mean absolute error."""

    def features(self, rows: slice | Ints) -> Floats:
        return np.asarray(np.abs(at(self.errors, rows))[None])

    def from_sums(self, sums: Floats, count: Floats) -> Floats:
        return np.asarray(self.unit * np.maximum(sums[0], 0) / count)

    def gradient(self, sums: Floats, count: Floats) -> Floats:
        return np.broadcast_to(self.unit / count, sums.shape)


class SquaredError(Errors):
    """The mean squared error."""

    def features(self, rows: slice | Ints) -> Floats:
        return np.asarray(np.square(at(self.errors, rows))[None])

    def from_sums(self, sums: Floats, count: Floats) -> Floats:
        return np.asarray(self.unit**2 * np.maximum(sums[0], 0) / count)

    def gradient(self, sums: Floats, count: Floats) -> Floats:
        return np.broadcast_to(self.unit**2 / count, sums.shape)


class RootSquaredError(SquaredError):
    """The root of the mean squared error."""

    def from_sums(self, sums: Floats, count: Floats) -> Floats:
        return np.asarray(self.unit * np.sqrt(np.maximum(sums[0], 0) / count))

    def gradient(self, sums: Floats, count: Floats) -> Floats:
        return np.asarray(self.unit / (2 * np.sqrt(np.where(sums > 0, sums, np.inf) * count)))


class Determination(Errors):
    """R²: 1 less the squared errors over the truth's squared deviations from its mean."""

    def __init__(self, columns: Columns) -> None:
        super().__init__(columns)
        truth = np.atleast_2d(columns[0])
        deviations = truth - typical(truth)
        unit = magnitude(deviations)
        self._truth, self._units = deviations / unit, (self.unit / unit) ** 2

    def features(self, rows: slice | Ints) -> Floats:
        truth = self._truth[:, rows]
        return np.array([np.square(self.errors[:, rows]), truth, truth * truth])

    def _spread(self, sums: Floats, count: Floats) -> Floats:
        spread = sums[2] - sums[1] * sums[1] / count
        return np.where(spread > _ROUNDING * sums[2], spread, np.nan)

    def from_sums(self, sums: Floats, count: Floats) -> Floats:
        return np.asarray(1 - self._units * np.maximum(sums[0], 0) / self._spread(sums, count))

    def gradient(self, sums: Floats, count: Floats) -> Floats:
        spread = self._spread(sums, count)
        pull = sums[0] / spread**2
        return np.asarray(self._units * np.array([-1 / spread, -2 * pull * sums[1] / count, pull]))


class FiniteDetermination(Determination):
    """As scikit-learn's: for a constant truth, 1 if there is no error and otherwise 0."""

    def from_sums(self, sums: Floats, count: Floats) -> Floats:
        values = super().from_sums(sums, count)
        return np.where(np.isnan(values) & (count > 1), sums[0] == 0, values)


class ErrorScore(Score):
    """A score of two columns of numbers, of durations or of dates."""

    def suits(self, kinds: Sequence[Kind]) -> bool:
        return super().suits(kinds) and kinds[0] == kinds[1] != "binary"

    def read(self, table: Table) -> PreparedData:
        (truth, unit), (prediction, other) = (numbers(table, name) for name in table.names)
        if unit.kind != other.kind or (self.dimension == "squared" and unit.kind != "number"):
            raise TypeError(
                f"The {self.label} of a {other.kind} ({table.names[1]!r}) for a {unit.kind} "
                f"({table.names[0]!r}) has no unit. Convert both to numbers first."
            )
        value_type = unit.difference if self.dimension == "spread" else ValueType()
        columns = [truth, prediction + (other.origin - unit.origin)]
        return PreparedData(self, columns, (self.name,), self.subject(table), value_type)


class BrierScore(ErrorScore):
    """The mean squared error of a probability."""

    def suits(self, kinds: Sequence[Kind]) -> bool:
        return list(kinds) == ["binary", "number"]

    def read(self, table: Table) -> PreparedData:
        check_binary(table, "The Brier score reads the outcome first, and that needs")
        prepared = super().read(table)
        chances = prepared.columns[1]
        if (outside := (chances < 0) | (chances > 1)).any():
            row = int(outside.argmax())
            raise ValueError(
                f"{describe(table.names[1])}: row {table.label(row)} is {chances[row]:g}, but the "
                "Brier score needs probabilities from 0 to 1. Pass predict_proba(X)[:, 1], or use "
                '"auc" for other scores.'
            )
        return prepared


def _error(name: str, label: str, fit: type[Errors], *, squared: bool = False) -> ErrorScore:
    return ErrorScore(
        name=name,
        label=label,
        fit=fit,
        stacks=True,
        dimension="squared" if squared else "spread",
        bounds=(0, np.inf),
        scale=LOG,
        steadier="" if fit is AbsoluteError else '"mae"',
    )


MEAN_SQUARED_ERROR = _error("mse", "mean squared error", SquaredError, squared=True)
STATISTICS.add(_error("mae", "mean absolute error", AbsoluteError), 23)
STATISTICS.add(_error("rmse", "root mean squared error", RootSquaredError), 24)
STATISTICS.add(
    ErrorScore(
        name="r2",
        label="R²",
        fit=Determination,
        stacks=True,
        bounds=(-np.inf, 1),
        scale=LOG_OF_SHORTFALL,
        steadier='"mae"',
    ),
    25,
)
STATISTICS.add(
    BrierScore(
        name="brier", label="Brier score", fit=SquaredError, stacks=True, bounds=(0, 1), scale=LOG
    ),
    26,
)

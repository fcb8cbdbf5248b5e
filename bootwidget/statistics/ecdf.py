"""The empirical distribution function: the share of the rows at or below each of some values."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from bootwidget.basics.arrays import Columns, Floats
from bootwidget.basics.keywords import explains_keywords
from bootwidget.basics.lazy import lazy
from bootwidget.data.design import Design
from bootwidget.data.grid import Grid, rounded_up
from bootwidget.data.sample import Sample
from bootwidget.data.table import UNNAMED, Table
from bootwidget.data.value_type import ValueType
from bootwidget.data.values import label_of, numbers
from bootwidget.statistics.base import PreparedData, Statistic
from bootwidget.statistics.models import Model

_MOST_POINTS = 100
"""Up to this many distinct values are each a point of the curve."""
_DAY_HOUR_MINUTE = (86_400, 3_600, 60)


class CumulativeShares(Model):
    """A function of the rows in each bin between the points, which must be in rising order."""

    def __init__(self, points: Floats, columns: Columns) -> None:
        super().__init__(columns)
        self._bins, self._count = np.searchsorted(points, columns[0]), len(points) + 1

    def equivalents(self) -> Columns:
        return [self._bins]

    @lazy
    def _membership(self) -> Any:
        from scipy import sparse  # slow to import

        entries = np.ones(self.rows), self._bins, np.arange(self.rows + 1)
        return sparse.csc_array(entries, shape=(self._count, self.rows))

    def at_weights(self, weights: Floats) -> Floats:
        running = np.cumsum(self._membership @ weights.T, axis=0)
        return np.asarray(running[:-1] / running[-1])


def _default_points(values: Floats, value_type: ValueType) -> Floats:
    """Evenly spaced in the share and in the value, so that both bulk and tails are drawn well."""
    ordered = np.sort(values)
    distinct = ordered[np.append(True, ordered[1:] != ordered[:-1])]
    if len(distinct) <= _MOST_POINTS:
        return np.asarray(distinct)
    by_share = ordered[np.linspace(0, len(ordered) - 1, 61).astype(np.intp)]
    by_value = np.linspace(ordered[0], ordered[-1], 41)
    spread = np.subtract(*np.quantile(distinct, [0.75, 0.25]))
    least = 1 if (distinct % 1 == 0).all() else 0
    points, precision = np.concatenate([by_share, by_value]), max(least, spread / 30)
    if value_type.kind == "number":
        return rounded_up(points, precision)
    unit = next((seconds for seconds in _DAY_HOUR_MINUTE if seconds <= precision), 1)
    start = value_type.restore_one(0)
    past_midnight = (start - start.normalize()).seconds if value_type.kind == "date" else 0
    return unit * rounded_up((points + past_midnight) / unit, precision / unit) - past_midnight


@dataclass(frozen=True, kw_only=True, repr=False)
class Ecdf(Statistic):
    """Its points are fixed when it reads the data, and are the same for every group and arm."""

    at: tuple[Any, ...] | None

    def _points(self, values: Floats, value_type: ValueType) -> Floats:
        if self.at is None:
            return _default_points(values, value_type)
        return np.unique([value_type.measure("at", point) for point in self.at])

    def read_sample(self, sample: Sample, design: Design) -> PreparedData:
        return self.read(sample.table, design.weights)

    def read(self, table: Table, weights: Floats | None = None) -> PreparedData:
        name = table.names[0]
        values, value_type = numbers(table, name)
        counting = values if weights is None else values[weights > 0]
        points = self._points(counting, value_type)
        x = value_type.restore(points).tolist()
        if value_type.kind == "number" and value_type.origin:  # past the digits of a float
            x = [value_type.origin + int(np.floor(point)) for point in points]
        title = "Value" if name == UNNAMED else str(name)
        if (dtype := np.asarray(table.columns[name][:1]).dtype).kind == "f":
            # As in `x <= 0.2`, the point takes the column's type: a float32 0.2 is above 0.2.
            with np.errstate(over="ignore"):
                points = points.astype(dtype).astype(np.float64)
        steps = bool(np.isin(counting[:1_000], points).all())
        return PreparedData(
            replace(self, fit=partial(CumulativeShares, points)),
            [values],
            tuple(map(label_of, x)),
            self.subject(table),
            grid=Grid(title, tuple(x), steps=steps),
        )


def listed_points(at: Any) -> tuple[Any, ...]:
    """The argument `at`: one value, or several."""
    points = pd.Series(list(at) if pd.api.types.is_list_like(at) else [at]).tolist()
    if not points or pd.isna(points).any():
        raise ValueError(f"at needs one value or more, and none may be missing; got {at!r:.60}.")
    return tuple(points)


@explains_keywords()
def ecdf(at: Any = None) -> Statistic:
    """A curve: the share of the rows at or below each value in `at`, in rising order.

    By default those are the distinct values of the data or, past 100, up to 100 round ones.

    Returns:
        A statistic, to pass to `bootstrap` or `explore`.

    Example:
        >>> bw.bootstrap(range(1, 101), bw.ecdf(at=[10, 50, 90]), seed=1).estimate.tolist()
        [0.1, 0.5, 0.9]
    """
    points = None if at is None else listed_points(at)
    shown = [x if pd.api.types.is_number(x) else str(x) for x in points or ()]
    return Ecdf(
        name="ecdf",
        label="cumulative share",
        spelling=f"bw.ecdf(at={shown})" if shown else "bw.ecdf()",
        fit=partial(CumulativeShares, np.zeros(1)),
        at=points,
        family="ecdf",
        bounds=(0, 1),
    )

"""Statistics that are smooth functions of means: the mean, spread, ratio, correlation, skewness.

Each gives its features and one formula. The replicates, their standard errors and the jackknife
all follow from that formula, which must therefore work on complex numbers too.
"""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bootwidget.basics.arrays import Array, Columns, Floats, Ints, Mask, at, magnitude, typical
from bootwidget.basics.lazy import lazy
from bootwidget.basics.note import Note
from bootwidget.basics.scales import FISHER_Z, LOG, LOGIT
from bootwidget.data.table import Table
from bootwidget.data.value_type import ValueType
from bootwidget.data.values import Kind, describe, is_binary, numbers, plain
from bootwidget.statistics.base import STATISTICS, PreparedData, Statistic
from bootwidget.statistics.models import SumsModel

_ROUNDING = 1e-13
_STEP = 1e-30


class Moments(SumsModel):
    """A smooth function of the means of some features. `powers` gets the columns as they are."""

    def __init__(self, columns: Columns) -> None:
        super().__init__(columns)
        self._samples = [np.atleast_2d(column) for column in columns]

    @abstractmethod
    def powers(self, *columns: Floats) -> Sequence[Floats]:
        """The features to average."""

    @abstractmethod
    def formula(self, means: Sequence[Array], n: Floats) -> Array | Sequence[Array]:
        """The value from the features' means, or a tuple with one for each of the `outputs`."""

    def features(self, rows: slice | Ints) -> Floats:
        return np.array(self.powers(*(at(x, rows) for x in self._samples)), dtype=np.float64)

    def _values(self, means: Sequence[Array], n: Floats) -> Array:
        values = self.formula(means, n)
        return values if isinstance(values, np.ndarray) else np.concatenate(values)

    def from_sums(self, sums: Floats, count: Floats) -> Floats:
        return self._values(list(sums / count), count)

    def gradient(self, sums: Floats, count: Floats) -> Floats:
        # Complex-step differentiation: exact to rounding, with no second definition.
        means = list(sums / count)
        nudged = ([*means[:j], mean + _STEP * 1j, *means[j + 1 :]] for j, mean in enumerate(means))
        return np.array([self._values(point, count).imag / (_STEP * count) for point in nudged])


class StandardizedMoments(Moments):
    """`powers` gets (column - centre) / scale, and `formula` must undo that.

    Raw squares would cancel on 1e9 + noise, or overflow.
    """

    def __init__(self, columns: Columns) -> None:
        super().__init__(columns)
        self.centres = [self.centre(column) for column in self._samples]
        self.scales = list(map(self.scale, self._samples, self.centres))

    def centre(self, column: Floats) -> Floats:
        return typical(column)

    def scale(self, column: Floats, centre: Floats) -> Floats:
        return magnitude(np.array([column.min(axis=-1), column.max(axis=-1)]).T - centre)

    def centred_on(self, rows: Mask) -> "StandardizedMoments":
        model = type(self)(self.columns)
        model.centres = [self.centre(column[:, rows]) for column in self._samples]
        return model

    def features(self, rows: slice | Ints) -> Floats:
        columns = [
            at(x, rows) - centre for x, centre in zip(self._samples, self.centres, strict=True)
        ]
        for column, scale in zip(columns, self.scales, strict=True):
            column /= scale
        powers = self.powers(*columns)
        return powers[0][None] if len(powers) == 1 else np.array(powers)


def _spread(mean: Array, mean_square: Array) -> Array:
    """The plug-in variance, exactly zero when every value is the same."""
    variance = mean_square - mean * mean
    return np.where(variance.real > _ROUNDING * mean_square.real, variance, 0)


def _divisor(value: Array) -> Array:
    return np.where(value.real == 0, np.nan, value)


def _root(value: Array) -> Array:
    """The square root to first order in the imaginary part, which is far quicker than NumPy's."""
    root: Array = np.sqrt(value.real)
    if np.isrealobj(value):
        return root
    return np.asarray(root + 0.5j * (value.imag / np.where(root > 0, root, np.inf)))


class Mean(StandardizedMoments):
    """The arithmetic mean of one column."""

    families: tuple[str, ...] = ("mean",)

    def powers(self, *columns: Floats) -> Sequence[Floats]:
        return columns

    def formula(self, means: Sequence[Array], n: Floats) -> Array:
        return self.centres[0] + self.scales[0] * means[0]

    @lazy
    def classical_se(self) -> tuple[Floats, float]:
        return Deviation(self.columns).estimate / np.sqrt(self.rows), self.rows - 1


class Share(Mean):
    """The mean of a column of 0 and 1."""

    families: tuple[str, ...] = ("mean", "proportion")

    def centre(self, column: Floats) -> Floats:
        return np.zeros((len(column), 1))  # so that k of n is always the same float

    def scale(self, column: Floats, centre: Floats) -> Floats:
        return centre + 1

    def features(self, rows: slice | Ints) -> Floats:
        return at(self._samples[0], rows)[None]


class Variance(StandardizedMoments):
    """The sample variance, which divides by n - 1."""

    def powers(self, *columns: Floats) -> Sequence[Floats]:
        (x,) = columns
        return x, x * x

    def formula(self, means: Sequence[Array], n: Floats) -> Array:
        return _spread(*means) * (n / (n - 1)) * self.scales[0] ** 2


class Deviation(Variance):
    """The sample standard deviation, which divides by n - 1."""

    def formula(self, means: Sequence[Array], n: Floats) -> Array:
        return _root(_spread(*means) * (n / (n - 1))) * self.scales[0]


class PlugInVariance(Variance):
    """Divides by n, as `np.var` does."""

    def formula(self, means: Sequence[Array], n: Floats) -> Array:
        return _spread(*means) * self.scales[0] ** 2


class PlugInDeviation(Variance):
    """The standard deviation that divides by n, as `np.std` does."""

    def formula(self, means: Sequence[Array], n: Floats) -> Array:
        return _root(_spread(*means)) * self.scales[0]


class Skewness(StandardizedMoments):
    """The third central moment over the second to the power 1.5."""

    def powers(self, *columns: Floats) -> Sequence[Floats]:
        (x,) = columns
        return x, x * x, x * x * x

    def formula(self, means: Sequence[Array], n: Floats) -> Array:
        x, xx, xxx = means
        variance = _divisor(_spread(x, xx))
        return np.asarray((xxx - x * (3 * xx - 2 * x * x)) / (variance * _root(variance)))


class Correlation(StandardizedMoments):
    """Pearson's correlation."""

    def powers(self, *columns: Floats) -> Sequence[Floats]:
        x, y = columns
        return x, y, x * x, y * y, x * y

    def formula(self, means: Sequence[Array], n: Floats) -> Array:
        x, y, xx, yy, xy = means
        r = (xy - x * y) / _divisor(_root(_spread(x, xx) * _spread(y, yy)))
        return np.asarray(np.where(np.abs(r.real) > 1 - _ROUNDING, np.sign(r.real), r))


class Ratio(StandardizedMoments):
    """The sum of the first column over the sum of the second."""

    families: tuple[str, ...] = ("ratio",)

    def centre(self, column: Floats) -> Floats:
        return np.zeros((len(column), 1))

    def __init__(self, columns: Columns) -> None:
        super().__init__(columns)
        below = self._samples[1]
        # Terms of mixed sign can leave rounding error where their sum should be zero.
        mixed = (below.min(axis=-1, keepdims=True) < 0) & (below.max(axis=-1, keepdims=True) > 0)
        self._zero = np.where(mixed, 1e-15, 0)

    def powers(self, *columns: Floats) -> Sequence[Floats]:
        return columns

    def formula(self, means: Sequence[Array], n: Floats) -> Array:
        above, below = means
        below = np.where(np.abs(below.real) > self._zero, below, np.nan)
        return above / below * (self.scales[0] / self.scales[1])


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


def check_binary(table: Table, need: str) -> None:
    """Refuse a first column that is not all 0 and 1."""
    name = table.names[0]
    values, value_type = numbers(table, name)
    if value_type != ValueType() or not is_binary(values):
        row = int(np.argmax((values != 0) & (values != 1)))
        value = value_type.restore_one(values[row])
        fix = f"Pass a comparison, such as col > {value} or col == {value}."
        if len(table.names) == 1:
            fix += ' For the share of each value, pass col.astype("category").'
        elif is_binary(numbers(table, table.names[1])[0]):
            fix = f"Swap the columns: columns={table.names[1::-1]!r}."
        raise ValueError(
            f"{describe(name)}: row {table.label(row)} is {value}. {need} True/False or 0/1 "
            f"values. {fix}"
        )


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

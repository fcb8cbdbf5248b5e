"""Statistics that are smooth functions of means: the mean, spread, ratio, correlation, skewness.

Each gives its features and one formula. The replicates, their standard errors and the jackknife
all follow from that formula, which must therefore work on complex numbers too.
"""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np

from bootwidget.basics.arrays import Array, Columns, Floats, Ints, Mask, at, power_of_two, typical
from bootwidget.basics.lazy import lazy
from bootwidget.statistics.models import COMPLEX_STEP, SumsModel

_ROUNDING = 1e-13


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
        nudged = (
            [*means[:j], mean + COMPLEX_STEP * 1j, *means[j + 1 :]] for j, mean in enumerate(means)
        )
        return np.array(
            [self._values(point, count).imag / (COMPLEX_STEP * count) for point in nudged]
        )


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
        least, most = column.min(axis=-1, keepdims=True), column.max(axis=-1, keepdims=True)
        return power_of_two(np.maximum(most - centre, centre - least))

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

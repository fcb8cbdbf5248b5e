"""A statistic fitted to rows, in the forms that the engine can evaluate quickly.

Values have the shape (terms, resamples). Weights have the shape (resamples, rows) and say how
often each row was drawn. An undefined value is NaN.
"""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np

from bootwidget.basics.arrays import STREAMED, Array, Columns, Floats, Ints, Mask, stretches, tally
from bootwidget.basics.lazy import lazy
from bootwidget.statistics.linearization import Linearization

COMPLEX_STEP = 1e-30
"""A formula's imaginary part after this step, over the step, is its derivative to rounding."""


class ShareOfRows(NamedTuple):
    """A score as a rising function of the share of successes in some of the rows.

    The fields are numbers, or columns with one for each term.
    """

    trials: Any
    """How many such rows there are."""
    fewest: Any
    """The successes or the failures, whichever are fewer, in the class that has fewest."""
    binomial: Any = False
    """Whether the successes in independent rows follow the binomial law exactly."""
    weight: Any = 1.0
    """How often a success counts: twice in F1."""
    span: Any = 1.0
    """How far below 1 the score is with no successes."""

    def to_score(self, share: Floats) -> Floats:
        return np.asarray(1 - self.span * (1 - share) / (1 + (self.weight - 1) * share))

    def from_score(self, score: Floats) -> Floats:
        shortfall = (1 - score) / self.span
        share = (1 - shortfall) / (1 + (self.weight - 1) * shortfall)
        return np.where(share > 1e-14, np.minimum(share, 1), 0)

    def slope(self, share: Floats) -> Floats:
        """The derivative of `to_score`."""
        return np.asarray(self.span * self.weight / (1 + (self.weight - 1) * share) ** 2)


class Model(ABC):
    """A statistic fitted to the rows of one cell, which can be evaluated on any resample."""

    needs_rows = False
    """Whether a resample must be given as its rows, as to a function, rather than as counts."""
    families: tuple[str, ...] = ()
    """The families whose formulas, which read the raw columns, are right for this very class."""
    takes_weights = True
    reads_labels = False
    """Whether the columns number some classes, so that no other values make sense in them."""
    batch: int | None = None
    """The most resamples worth evaluating at once."""
    effort = 1
    """Temporary values per row and resample, roughly."""
    order: Ints | None = None
    """An order of the rows in which the model is quicker, if they are not in it already."""
    left_out_together = 1
    """The rows that `leave_one_out` leaves out at a time: those of a pair."""

    def __init__(self, columns: Columns) -> None:
        self.columns = columns
        self.rows: int = columns[0].shape[-1]
        self.trials: float | Floats = self.rows - 1
        """The independent chances that a perfect score had to fall short."""

    @abstractmethod
    def at_weights(self, weights: Floats) -> Floats: ...

    def at_rows(self, rows: Ints) -> Floats:
        return self.at_weights(tally(rows, self.rows))

    @lazy
    def estimate(self) -> Floats:
        return self.at_weights(np.ones((1, self.rows)))[:, 0]

    @property
    def has_leave_one_out(self) -> bool:
        return type(self).leave_one_out is not Model.leave_one_out

    def leave_one_out(self) -> Floats:
        """The value without each row in turn. Define it where they can all be had in O(n)."""
        raise NotImplementedError

    def linearization(self, weights: Floats | None = None) -> Linearization | None:
        """For a fit, weighted if asked, in which a few rows or clusters can have most leverage."""
        return None

    def equivalents(self) -> Columns:
        """Columns in which rows are equal if the statistic cannot tell them apart."""
        return self.columns

    def series(self, rows: slice) -> Columns:
        """The numeric columns in which dependence between neighbouring rows would show."""
        return [column[rows] for column in self.columns if column.dtype.kind in "biuf"]

    @lazy
    def classical_se(self) -> tuple[Floats, float]:
        """The textbook standard errors and their degrees of freedom, for the t interval."""
        raise NotImplementedError


class TwoSampleModel(Model):
    """Fitted to the rows of all arms, of which it compares two sets at a time."""

    @abstractmethod
    def between(self, arm: Floats, baseline: Floats) -> Floats:
        """For two sets of weights, each 0 outside its own sample."""

    def between_rows(self, arm: Ints, baseline: Ints) -> Floats:
        """For one resample: (terms, 1)."""
        return self.between(tally(arm[None], self.rows), tally(baseline[None], self.rows))

    def between_members(self, arm: Array, baseline: Array) -> Floats:
        """For (resamples, rows) memberships, as in a permutation. Rows need 0 or 1."""
        if not self.needs_rows:
            return self.between(arm.astype(np.float64), baseline.astype(np.float64))
        pairs = zip(arm, baseline, strict=True)
        return np.hstack([self.between_rows(*map(np.flatnonzero, pair)) for pair in pairs])

    def of_pair(self, arm: Mask, baseline: Mask) -> Model | None:
        """The same value as a model of these two samples' rows alone, where that is quicker."""
        return None

    def at_weights(self, weights: Floats) -> Floats:
        raise NotImplementedError("A two-sample statistic has no value on one sample.")


class TwoSampleSums(TwoSampleModel):
    """A smooth function of each sample's sums. The shapes are those of `SumsModel`."""

    @abstractmethod
    def features(self, rows: slice | Ints) -> Floats: ...

    @abstractmethod
    def from_sums(self, arm: Floats, baseline: Floats) -> Floats:
        """It must accept complex numbers, which is how it is differentiated."""

    def between(self, arm: Floats, baseline: Floats) -> Floats:
        features = self.features(slice(None))
        return self.from_sums(features @ arm.T, features @ baseline.T)


class SumsModel(Model):
    """A smooth function of sums over rows.

    `features` has the shape (features, samples, rows) and `sums` (features, samples, resamples).
    There is one sample unless a simulation has stacked many, and then each is a term.
    """

    cheap = True
    """Whether `from_sums` costs about as little as adding up a row."""

    @abstractmethod
    def features(self, rows: slice | Ints) -> Floats: ...

    @abstractmethod
    def from_sums(self, sums: Floats, count: Floats) -> Floats: ...

    @abstractmethod
    def gradient(self, sums: Floats, count: Floats) -> Floats:
        """Of `from_sums` with respect to `sums`: (features, terms, resamples)."""

    def share(self, total: Floats) -> ShareOfRows | None:
        """For a score that counts successes, as precision does, given the data's own sums."""
        return None

    def count_slope(self, gradient: Floats, sums: Floats, count: Floats) -> Floats:
        """The derivative in the row count, if doubling it and every sum changes nothing."""
        return np.asarray(-(gradient * sums).sum(axis=0) / count)

    def centred_on(self, rows: Mask) -> "SumsModel":
        """The same model, with features that are most precise for these rows."""
        return self

    @lazy
    def shape(self) -> tuple[int, int]:
        features, samples, _ = self.features(slice(0, 1)).shape
        return features, samples

    def stretches(self) -> list[slice]:
        return list(stretches(self.rows, max(256, STREAMED // (self.shape[0] * self.shape[1]))))

    @lazy
    def total(self) -> Floats:
        parts = [self.features(rows).sum(axis=-1, keepdims=True) for rows in self.stretches()]
        return np.asarray(sum(parts))

    @lazy
    def estimate(self) -> Floats:
        return self.from_sums(self.total, np.array([float(self.rows)]))[:, 0]

    def at_weights(self, weights: Floats) -> Floats:
        sums = sum(self.features(rows) @ weights[:, rows].T for rows in self.stretches())
        return self.from_sums(np.asarray(sums), weights.sum(axis=1))

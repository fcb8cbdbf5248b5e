"""Any statistic with sampling weights: each row is drawn as usual, and carries its weight.

The weights are scaled to add up to the number of rows, so only their proportions matter.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from bootwidget.basics.arrays import Columns, Floats, Ints, Mask
from bootwidget.basics.lazy import lazy
from bootwidget.statistics.base import PreparedData
from bootwidget.statistics.functions.function import Function, FunctionModel
from bootwidget.statistics.linearization import Linearization
from bootwidget.statistics.models import Model, ShareOfRows, SumsModel, TwoSampleModel


class Weighted(Model):
    """Its last column is the weights."""

    def __init__(self, inner: Model, columns: Columns) -> None:
        super().__init__(columns)
        self.inner = inner
        self.weights: Floats = columns[-1] / (columns[-1].mean() or 1)
        self.batch, self.effort, self.order = inner.batch, inner.effort, inner.order
        self._design_effect = max(1.0, float(np.mean(self.weights**2)))  # Kish's
        self.trials = inner.trials / self._design_effect

    def carried(self, drawn: Floats) -> Floats:
        weights = drawn * self.weights
        total = weights.sum(axis=1, keepdims=True)
        weights *= drawn.sum(axis=1, keepdims=True) / np.where(total > 0, total, np.inf)
        return weights

    def at_weights(self, weights: Floats) -> Floats:
        return self.inner.at_weights(self.carried(weights))

    def linearization(self, weights: Floats | None = None) -> Linearization | None:
        return self.inner.linearization(self.weights * (1 if weights is None else weights))

    def series(self, rows: slice) -> Columns:
        return self.inner.series(rows)


class WeightedExtreme(Weighted):
    """The least or greatest value, among the rows that have any weight."""

    def carried(self, drawn: Floats) -> Floats:
        return drawn * (self.weights > 0)


class WeightedSums(Weighted, SumsModel):
    """The features times the weights and, last, the weights themselves."""

    inner: SumsModel
    at_weights = SumsModel.at_weights

    def __init__(self, inner: SumsModel, columns: Columns) -> None:
        super().__init__(inner, columns)
        self.cheap = inner.cheap

    def centred_on(self, rows: Mask) -> "WeightedSums":
        return WeightedSums(self.inner.centred_on(rows), self.columns)

    def features(self, rows: slice | Ints) -> Floats:
        weights = self.weights[rows][None, None]
        return np.concatenate([self.inner.features(rows) * weights, weights])

    def share(self, total: Floats) -> ShareOfRows | None:
        share = self.inner.share(total[:-1] / self._design_effect)
        return share and share._replace(binomial=False)

    @staticmethod
    def _total(sums: Floats) -> Floats:
        return np.where(sums[-1] > 0, sums[-1], np.nan)

    def from_sums(self, sums: Floats, count: Floats) -> Floats:
        # Dividing first keeps a share of exactly 1 exact.
        values = self.inner.from_sums(np.nan_to_num(sums[:-1] / self._total(sums)) * count, count)
        return np.where(sums[-1] > 0, values, np.nan)

    def gradient(self, sums: Floats, count: Floats) -> Floats:
        total = self._total(sums)
        means = np.nan_to_num(sums[:-1] / total)
        gradient = self.inner.gradient(means * count, count) * (count / total)
        return np.concatenate([gradient, [-(gradient * means).sum(axis=0)]])


class WeightedTwoSamples(TwoSampleModel, Weighted):
    """A statistic of two samples, in each of which the weights are scaled on their own."""

    inner: TwoSampleModel

    def between(self, arm: Floats, baseline: Floats) -> Floats:
        return self.inner.between(self.carried(arm), self.carried(baseline))


class WeightedFunction(Weighted):
    """A function of the user's, which gets the weights of the rows as they were given."""

    inner: FunctionModel
    needs_rows = True

    @lazy
    def estimate(self) -> Floats:
        return self.at_rows(np.arange(self.rows)[None])[:, 0]

    def at_rows(self, rows: Ints) -> Floats:
        return self.inner.at_rows(rows, self.columns[-1][rows])

    def carried(self, drawn: Floats) -> Floats:
        return np.asarray(drawn * self.columns[-1])


def _fit(fit: Callable[[Columns], Model], extreme: bool, columns: Columns) -> Model:
    inner = fit(columns[:-1])
    if isinstance(inner, FunctionModel):
        return WeightedFunction(inner, columns)
    if isinstance(inner, TwoSampleModel):
        return WeightedTwoSamples(inner, columns)
    if isinstance(inner, SumsModel):
        return WeightedSums(inner, columns)
    return (WeightedExtreme if extreme else Weighted)(inner, columns)


def _reads_weights_itself(function: Function, weights: Floats) -> bool:
    """Whether the weights reach it as a column. Raises if they cannot reach it at all."""
    caller = function.caller
    assert caller is not None
    if caller.takes_weights and function.samples == 1:
        return False
    name = caller.signature.weights_name
    if name in caller.names and np.array_equal(caller.table.columns[name], weights):
        return True
    raise ValueError(
        "weights= needs a function of one sample with a `weights` or `sample_weight` parameter "
        "that no other column fills, as in lambda x, weights: np.average(x, weights=weights)."
    )


def with_weights(prepared: PreparedData, weights: Floats) -> PreparedData:
    """The same statistic, with the weights as a further column."""
    statistic = prepared.statistic
    if isinstance(statistic, Function) and _reads_weights_itself(statistic, weights):
        return prepared
    fit = statistic.fit
    statistic = replace(
        statistic,
        fit=fit if statistic.family == "total" else partial(_fit, fit, statistic.q in (0, 1)),
        stacks=False,
        weights_column=len(prepared.columns),
    )
    return replace(prepared, statistic=statistic, columns=[*prepared.columns, weights])

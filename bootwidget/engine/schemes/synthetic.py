"""Schemes that draw new values: from a kernel density, or from a fitted distribution."""

from abc import abstractmethod
from functools import partial
from typing import Any

import numpy as np

from bootwidget.basics.arrays import Columns, magnitude, take
from bootwidget.cells.cell import Cell, Replicates
from bootwidget.data.values import is_binary
from bootwidget.engine.schemes.base import SCHEMES, Sampler, Scheme
from bootwidget.statistics.functions.function import Function

_PARAMETER_FROM_MEAN: dict[str, Any] = {"poisson": float, "bernoulli": float, "geom": np.reciprocal}
"""SciPy's discrete families have no `fit`. For these, the mean is the maximum likelihood."""


class NewValues(Sampler):
    """A sampler that generates new values in place of drawing the observed rows."""

    def __init__(self, cell: Cell) -> None:
        super().__init__(cell)
        statistic = cell.statistic
        rows_only = (
            isinstance(statistic, Function) and statistic.caller and not statistic.caller.by_value
        )
        if rows_only or any(x.ndim > 1 or x.dtype.kind not in "biuf" for x in cell.columns):
            raise ValueError(
                "This scheme draws new numbers, so it needs a statistic of numeric "
                'columns. For a function name one with columns=; for a formula use scheme="wild".'
            )
        if cell.model.reads_labels:
            raise ValueError(
                f"This scheme draws new numbers, but the {statistic.label} reads classes. "
                'Use scheme="iid".'
            )
        self.gives_se = statistic.stacks

    @abstractmethod
    def samples(self, rng: np.random.Generator, count: int) -> Columns:
        """Columns of the shape (resamples, rows)."""

    def draw(self, rng: np.random.Generator, count: int, with_se: bool) -> Replicates:
        samples = self.samples(rng, count)
        if not with_se:
            return Replicates(self.cell.statistic.on_samples(samples))
        stacked = self.cell.with_columns(samples)
        assert stacked.sums is not None
        return Replicates(stacked.model.estimate[None], stacked.sums.se[None])


class Smoothed(NewValues):
    """Resampled rows plus normal noise, shrunk so that means and covariances stay the data's."""

    def __init__(self, cell: Cell) -> None:
        super().__init__(cell)
        if any(is_binary(column) for column in cell.columns):
            raise ValueError(
                'scheme="smoothed" adds continuous noise, which makes no sense for a column of '
                '0 and 1. Use scheme="iid".'
            )
        data = np.array(cell.columns, dtype=np.float64)
        self._means = data.mean(axis=1, keepdims=True)
        self._scales = magnitude(data - self._means)
        self._standard = (data - self._means) / self._scales
        variances, axes = np.linalg.eigh(self._standard @ self._standard.T / cell.rows)
        self._mixing = axes * np.sqrt(np.maximum(variances, 0))
        # Silverman's rule of thumb, in its robust form.
        quartiles = np.quantile(self._standard, [0.25, 0.75], axis=1)
        narrowing = np.diff(quartiles, axis=0) / 1.34 / self._standard.std(axis=1)
        robust = np.where(narrowing > 0, narrowing, 1).min(initial=1)
        self._bandwidth = 0.9 * robust * cell.rows ** (-1 / (len(data) + 4))

    def samples(self, rng: np.random.Generator, count: int) -> Columns:
        drawn = np.array(take(list(self._standard), self.cell.layout.pick(rng, count)))
        noise = np.tensordot(self._bandwidth * self._mixing, rng.standard_normal(drawn.shape), 1)
        shrunk = self._scales / np.hypot(1, self._bandwidth)
        return list(self._means[..., None] + shrunk[..., None] * (drawn + noise))


class Parametric(NewValues):
    """Draws from a SciPy family that was fitted to the data."""

    def __init__(self, family: Any, fixed: dict[str, Any], cell: Cell) -> None:
        super().__init__(cell)
        if len(cell.columns) != 1:
            raise ValueError(
                f"bw.parametric fits one column, but the {cell.statistic.label} reads several. "
                'Use scheme="smoothed" or "iid".'
            )
        data = cell.columns[0].astype(np.float64)
        self._family = family
        if hasattr(family, "fit"):
            self._parameters = family.fit(data, **fixed)
        else:
            self._parameters = (_PARAMETER_FROM_MEAN[family.name](data.mean()),)
            if not np.all(family.pmf(data, *self._parameters) > 0):
                raise ValueError(
                    f"bw.parametric({family.name}) cannot produce these data, which run from "
                    f"{data.min():g} to {data.max():g}. Choose a family that can."
                )

    def samples(self, rng: np.random.Generator, count: int) -> Columns:
        shape = (count, self.cell.rows)
        return [
            self._family.rvs(*self._parameters, size=shape, random_state=rng).astype(np.float64)
        ]


def parametric(family: Any, **fixed: Any) -> Scheme:
    """Resample from a SciPy family, such as `scipy.stats.gamma`, fitted by maximum likelihood.

    Keywords go to the family's `fit`, as in `parametric(stats.gamma, floc=0)`. The interval is
    only as good as the choice of family.

    Returns:
        A scheme, to pass as `scheme=`.

    Example:
        >>> from scipy import stats
        >>> fitted = bw.parametric(stats.norm)
        >>> bw.bootstrap([2, 4, 4, 5, 7, 8, 9, 9, 11, 11], scheme=fitted).estimate
        7.0
    """
    name = getattr(family, "name", None)
    if not hasattr(family, "rvs") or not (hasattr(family, "fit") or name in _PARAMETER_FROM_MEAN):
        raise TypeError(
            "family must be a continuous SciPy family without parameters, such as "
            f"scipy.stats.gamma, or one of {', '.join(_PARAMETER_FROM_MEAN)}; "
            f"got {name or family!r}."
        )
    options = "".join(f", {key}={value!r}" for key, value in fixed.items())
    return Scheme(
        name="parametric",
        label=f"a fitted {name} distribution",
        spelling=f"bw.parametric(scipy.stats.{name}{options})",
        sampler=partial(Parametric, family, fixed),
    )


SCHEMES.add(Scheme(name="smoothed", label="smoothed draws", sampler=Smoothed), 4)

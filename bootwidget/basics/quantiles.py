"""Summaries along the last axis of replicates, some of which may have failed (NaN)."""

import numpy as np
from scipy.special import ndtri

from bootwidget.basics.arrays import Floats, Ints, power_of_two, row_stretches

ROUNDING = 1e-9
"""Values this close, in standard errors, are tied: 0.1 + 0.2 must count as 0.3."""


def moments(replicates: Floats) -> tuple[Ints, Floats, Floats]:
    """The number of valid replicates, and the mean and standard deviation of the finite ones.

    An infinite replicate is valid: it is an extreme, not a failure.
    """
    if len(parts := row_stretches(replicates)) > 1:
        counts, means, errors = zip(*(moments(replicates[rows]) for rows in parts), strict=True)
        return np.concatenate(counts), np.concatenate(means), np.concatenate(errors)
    count = valid = np.full(len(replicates), replicates.shape[1])
    first = replicates[:, :1]
    with np.errstate(all="ignore"):
        deviations = replicates - first
        if not np.isfinite(largest := np.abs(deviations).max(axis=1, keepdims=True)).all():
            failed = ~np.isfinite(replicates)
            count = count - np.count_nonzero(failed, axis=1)
            valid = valid - np.count_nonzero(np.isnan(replicates), axis=1)
            first = np.take_along_axis(replicates, failed.argmin(axis=1)[:, None], axis=1)
            deviations = np.where(failed, 0, replicates - first)
            largest = np.abs(deviations).max(axis=1, keepdims=True)
        scale = power_of_two(largest)
        deviations /= scale
        mean = deviations.sum(axis=1) / count
        variance = (np.vecdot(deviations, deviations) - count * mean * mean) / (count - 1)
        se = scale[:, 0] * np.sqrt(np.maximum(variance, 0))
        se[se < np.spacing(np.abs(first[:, 0]))] = 0
        return valid, first[:, 0] + scale[:, 0] * mean, se


class SortedRows:
    """Each row's values in order, for quantiles."""

    def __init__(self, values: Floats, *, in_place: bool = False) -> None:
        self.values = values if in_place else values.copy()
        self.values.sort(axis=1)  # NaN sorts last
        self.count: Ints = np.full((len(values), 1), values.shape[1])
        if np.isnan(self.values[:, -1]).any():
            self.count = self.count - np.count_nonzero(np.isnan(values), axis=1, keepdims=True)
        self._row_starts = np.arange(len(values))[:, None] * values.shape[1]
        self._last = np.maximum(self.count - 1, 0)
        greatest = self.values.take(self._row_starts + self._last)
        self._unbounded = bool((np.isinf(self.values[:, :1]) | np.isinf(greatest)).any())

    def quantile(self, p: Floats) -> Floats:
        """NumPy's default definition, for probabilities of the shape (rows or 1, any)."""
        position = np.fmax(p, 0) * self._last
        rank = position.astype(np.intp)
        below = self.values.take(self._row_starts + rank)
        above = self.values.take(self._row_starts + np.minimum(rank + 1, self._last))
        if not self._unbounded:
            return np.asarray(below + (position - rank) * (above - below))
        with np.errstate(invalid="ignore"):
            between = below + (position - rank) * (above - below)
        return np.asarray(np.where(np.isinf(below) | (position == rank), below, between))

    def mc_se(self, p: Floats, variance: Floats | None = None) -> Floats:
        """The Monte Carlo SE of `quantile(p)`. `variance` is that of p itself, times the count."""
        shift = np.sqrt((p * (1 - p) if variance is None else variance) / self.count)
        reach = np.maximum(2 * np.sqrt(p * (1 - p) / self.count), 2 / self.count)
        # Against normal scores the quantiles are nearly straight, even far out in a tail.
        edge = 0.5 / np.maximum(self.count, 2)
        shares = np.array([p - reach, p + 0 * reach, p + reach]).clip(edge, 1 - edge)
        low, z, high = ndtri(shares)
        ends = self.quantile(np.concatenate([shares[0], shares[2]], axis=1))
        below, above = ends[:, : z.shape[1]], ends[:, z.shape[1] :]
        slope = (above - below) / (high - low)
        if self._unbounded:  # an endpoint that is surely infinite does not vary
            slope = np.where(above == below, 0, slope)
        density = np.exp(-z * z / 2) / (2 * np.pi) ** 0.5
        least = edge * (np.pi / 6**0.5)  # the most extreme replicate follows Gumbel's law
        return np.asarray(slope * np.maximum(shift, least) / density)

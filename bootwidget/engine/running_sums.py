"""The sums of blocks of a circular series, each as a difference of two running sums."""

import numpy as np

from bootwidget.basics.arrays import Floats, Ints

_BITS_PER_TIER = 20
_MOST_OUTLYING = 0.25
"""If a larger share of a feature's values stand out, it is the rest that are unusually small."""


def _tiers(values: Floats) -> Ints:
    """0 for an ordinary value, and 1 more for each factor of a million by which it is larger."""
    exponents, nonzero = np.frexp(values)[1], values != 0
    typical = exponents.sum(axis=1, dtype=np.int64) // np.maximum(nonzero.sum(axis=1), 1)
    exponents -= typical[:, None].astype(exponents.dtype)
    tiers = np.maximum(exponents // _BITS_PER_TIER, 0) * nonzero
    tiers[np.count_nonzero(tiers, axis=1) > _MOST_OUTLYING * values.shape[1]] = 0
    return np.asarray(tiers)


def _running(values: Floats) -> Floats:
    sums = np.zeros((len(values), values.shape[1] + 1))
    np.cumsum(values, axis=1, out=sums[:, 1:])
    return sums


class RunningSums:
    """Of (features, rows) values. Outliers run apart, or they would round all later rows away."""

    def __init__(self, values: Floats) -> None:
        self._outliers: list[tuple[Ints, Floats]] = []
        tiers = _tiers(values)
        if tiers.any():
            for tier in np.unique(tiers[tiers > 0]):
                rows = np.flatnonzero((tiers == tier).any(axis=0))
                own = np.where(tiers[:, rows] == tier, values[:, rows], 0)
                # Two laps, for the blocks that wrap around the end.
                laps = np.concatenate([rows, rows + values.shape[1]])
                self._outliers.append((laps, _running(np.tile(own, 2))))
            values = np.where(tiers, 0, values)
        self.level: Floats = values.mean(axis=1, keepdims=True)
        """Taken from each row, so that the running sums return to zero at the end."""
        self._ordinary = _running(values[:, :-1] - self.level)

    def excess(self, starts: Ints, lengths: Ints) -> Floats:
        """For each feature and block, its sum less `level` for each row."""
        ends = starts + lengths
        sums = self._ordinary.take(ends, axis=1, mode="wrap")
        sums -= self._ordinary.take(starts, axis=1)
        for rows, running in self._outliers:
            sums += running[:, rows.searchsorted(ends)] - running[:, rows.searchsorted(starts)]
        return sums

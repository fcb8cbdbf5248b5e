"""Chance on many rows in one pass, for a statistic that depends only on each label's total score.

How many rows of each band of scores get each label is drawn exactly, and their total given that
is normal. A band is then two made-up rows, an SD below and above its mean, and an outcome holds the
fractional copies of them that have the same count and the same total.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bootwidget.basics.arrays import Array, Floats, Ints, magnitude, typical
from bootwidget.engine.one_pass.error import PER_FOURTH_CUMULANT, PER_THIRD_CUMULANT
from bootwidget.engine.one_pass.halving import allowed_error, halved, smooth_scatter
from bootwidget.studies.randomization.chance import Labelling, ShuffledTable

_ROUNDING = 1e-6
"""Scores that differ by less, in SDs, count as one point of a lattice."""
_LEAST_SD = 1e-60
"""Beside the largest score. The fourth power of a smaller one could underflow."""


class _Band(NamedTuple):
    stratum: int
    start: int
    scores: Floats
    error: float


def _step(samples: Sequence[Floats], sd: float) -> float:
    """No less than the spacing of the scores, if they are evenly spaced."""
    gaps = np.concatenate([np.diff(own) for own in samples])
    gaps = gaps[gaps > _ROUNDING * sd]
    return float(np.median(gaps)) if len(gaps) else 0.0


def bands_of(scores: Floats, strata: Ints, shares: Floats, most: int) -> Ints | None:
    """Each row's band, unless it takes more than `most`. `shares` is (labels, strata)."""
    scores = scores - typical(scores)
    scores /= magnitude(scores)
    order = np.lexsort((scores, strata)) if strata.any() else np.argsort(scores)
    samples = np.split(scores[order], np.bincount(strata).cumsum()[:-1])
    mixing = shares * (1 - shares)
    sds = np.sqrt(mixing @ smooth_scatter(samples))[:, None]
    sd = float(sds.min())
    allowed = allowed_error(_step(samples, sd / np.sqrt(len(scores))), sd)
    if not allowed or sd < _LEAST_SD:
        return None
    per_cube = (PER_THIRD_CUMULANT * mixing * np.abs(1 - 2 * shares) / sds**3).max(axis=0)
    per_fourth = (PER_FOURTH_CUMULANT * 2 * mixing / sds**4).max(axis=0)

    def band(stratum: int, start: int, own: Floats) -> _Band:
        centred = own - own.mean() if own[0] < own[-1] else np.zeros(1)
        squares = centred * centred
        error = per_cube[stratum] * abs(squares @ centred) + per_fourth[stratum] * squares @ squares
        return _Band(stratum, start, own, float(error))

    def halves(whole: _Band) -> tuple[_Band, _Band]:
        stratum, start, own, _ = whole
        cut = int(np.clip(own.searchsorted(own.mean()), 1, len(own) - 1))
        return band(stratum, start, own[:cut]), band(stratum, start + cut, own[cut:])

    starts = np.cumsum([0, *map(len, samples)]).tolist()
    first = [band(number, starts[number], own) for number, own in enumerate(samples)]
    if not (found := halved(first, halves, allowed, most)):
        return None
    sizes = [len(each.scores) for each in sorted(found, key=lambda each: each.start)]
    numbers = np.empty_like(order)
    numbers[order] = np.arange(len(sizes)).repeat(sizes)
    return numbers


class _Banded(Labelling):
    """An outcome is (labels, made-up rows)."""

    approximates = True

    def __init__(self, bands: Ints, scores: Floats, labels: Ints, label_count: int) -> None:
        self._bands, self._sizes = bands, np.bincount(bands)
        deviations = scores - self._means(scores)[bands]
        deviations -= self._means(deviations)[bands]  # what rounding left
        deviations /= magnitude(deviations)
        spreads = np.sqrt(self._means(deviations**2))
        self._standard = deviations / np.where(spreads > 0, spreads, 1)[bands]
        shape, cells = (1, label_count, len(spreads)), labels * len(spreads) + bands
        counts, totals = (np.bincount(cells, x, np.prod(shape)) for x in (None, self._standard))
        self.actual = _as_copies(counts.reshape(shape), totals.reshape(shape))
        self.copies, self.cost = np.tile(self._sizes / 2, 2), 20 * self.actual.size

    def _means(self, values: Floats) -> Floats:
        return np.bincount(self._bands, values) / self._sizes

    def of_rows(self, column: Array) -> Array:
        means = self._means(column)
        spreads = self._means((column - means[self._bands]) * self._standard)
        return np.concatenate([means - spreads, means + spreads])

    def _with_totals(self, rng: np.random.Generator, counts: Array) -> Floats:
        """For (outcomes, labels, bands). The labels' totals in a band add up to its own."""
        totals = np.sqrt(counts) * rng.standard_normal(counts.shape)
        totals -= counts * (totals.sum(axis=1, keepdims=True) / self._sizes)
        return _as_copies(counts, totals * np.sqrt(self._sizes / np.maximum(self._sizes - 1, 1)))


def _as_copies(counts: Array, totals: Array) -> Floats:
    """From totals that are in SDs from the band's mean."""
    return np.asarray(np.concatenate([counts - totals, counts + totals], axis=-1) / 2)


class ShuffledBands(_Banded):
    """Labels change places within strata."""

    def __init__(self, bands: Ints, scores: Floats, labels: Ints, strata: Ints) -> None:
        super().__init__(bands, scores, labels, int(labels.max()) + 1)
        self._table = ShuffledTable(labels, strata, bands, np.ones(len(bands)))

    def random(self, rng: np.random.Generator, count: int) -> Array:
        return self._with_totals(rng, self._table.random(rng, count))

    def members(self, outcomes: Array, label: int) -> Array:
        return outcomes[:, label]


class FlippedBands(_Banded):
    """As `Flips`, with each pair's difference as its score. A pair is kept (0) or flipped (1)."""

    def __init__(self, bands: Ints, differences: Floats) -> None:
        super().__init__(bands, differences, np.zeros_like(bands), 2)
        self.copies = np.tile(self.copies, 2)

    def of_rows(self, column: Array) -> Array:
        return np.concatenate(list(map(super().of_rows, np.split(column, 2))))

    def random(self, rng: np.random.Generator, count: int) -> Array:
        flipped = rng.binomial(self._sizes, 0.5, (count, len(self._sizes)))
        return self._with_totals(rng, np.stack([self._sizes - flipped, flipped], axis=1))

    def members(self, outcomes: Array, label: int) -> Array:
        return np.hstack([outcomes[:, 1 - label], outcomes[:, label]])

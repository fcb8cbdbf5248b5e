"""The sums of any features over resamples of any size, by bands where that is accurate."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from bootwidget.basics.arrays import Floats, Ints
from bootwidget.basics.lazy import lazy
from bootwidget.data.layout import Layout
from bootwidget.engine import compiled
from bootwidget.engine.one_pass import bands as banding
from bootwidget.engine.one_pass.bands import Band, Totals
from bootwidget.engine.one_pass.copies import with_copies
from bootwidget.engine.one_pass.error import real_draws
from bootwidget.engine.one_pass.strata import Stratum

FEWEST_UNITS = 4_096
"""With fewer, drawing every unit is as quick."""
_SMALLEST_STRATUM = 256
_MANY_DRAWS = 50
_MOST_DRAWS = 64
"""For each counted row. A binomial costs no more."""
_WORTH_ANOTHER_PASS = 800
_FINEST_LATTICE = 10_000
_ROUNDING = 1e-11

_Banded: TypeAlias = list[tuple[Band, int]]
"""A stratum's bands, each with its number of real draws."""


class _Lattice(NamedTuple):
    """The features that take evenly spaced values, as counts do, so that their sums must too."""

    features: Ints
    origins: Floats
    steps: Floats

    @classmethod
    def of(cls, some: Floats) -> "_Lattice":
        values = np.sort(some, axis=1)
        gaps, widths = np.diff(values, axis=1), values[:, -1:] - values[:, :1]
        steps = gaps.min(axis=1, keepdims=True, where=gaps > _ROUNDING * widths, initial=np.inf)
        multiples = gaps / steps
        even = np.abs(multiples - multiples.round()).max(axis=1) < 1e-6
        found = np.flatnonzero(even & ((widths > 0) & (widths < _FINEST_LATTICE * steps))[:, 0])
        return cls(found, values[found, :1], steps[found])

    def round(self, sums: Floats, draws: Ints) -> None:
        least = self.origins * draws
        sums[self.features] = (
            least + self.steps * ((sums[self.features] - least) / self.steps).round()
        )


class OnePass:
    """Draws sums of `totals` within the strata of `layout`."""

    def __init__(self, totals: Totals, layout: Layout, terms: Floats, *, exact: bool) -> None:
        """`terms` is (terms, features): the direction of each one's influence."""
        self._terms = terms
        self._lattice: _Lattice | None = None
        self._banded: list[_Banded] = [[] for _ in layout.strata]
        self.cost: float = np.inf if layout.counted else layout.units
        """Work per resample, counted in real draws. Counted rows can be drawn only by bands."""
        if not exact and layout.sizes.sum() >= FEWEST_UNITS:
            self._find_bands(totals, layout)
        strata = zip(layout.stratum_stretches(), self._banded, layout.omitting, strict=True)
        self._strata = [
            Stratum(totals, units, terms, own, omits=omit) for units, own, omit in strata
        ]
        self.real_units = sum(stratum.real_units for stratum in self._strata)
        self.approximates = any(few for stratum in self._strata for _, few in stratum.bands)

    def _find_bands(self, totals: Totals, layout: Layout) -> None:
        some = banding.probe(totals, slice(0, layout.units))
        centred = some - banding.middle(some)
        directions = _directions(self._terms, centred)
        noise = _ROUNDING * np.abs(directions) @ np.abs(some).mean(axis=1)

        def consider(bands: list[list[Band]]) -> list[_Banded]:
            draws = real_draws(bands, directions, noise * np.sqrt(layout.sizes.sum()))
            pairs = zip(bands, draws, strict=True)
            banded = [list(zip(own, few.tolist(), strict=True)) for own, few in pairs]
            if (cost := _cost(banded, len(some))) < min(self.cost, _MOST_DRAWS * layout.units):
                self._banded, self.cost = banded, cost
            return banded

        def finer(band: Band, draws: int) -> list[Band]:
            costly = draws > _MANY_DRAWS and band.size >= _SMALLEST_STRATUM
            return banding.refined(totals, band, directions, noise) if costly else [band]

        def of_stratum(units: slice) -> list[Band]:
            if units.stop - units.start >= _SMALLEST_STRATUM:
                bands = banding.bands_of(totals, units, directions)
            else:
                bands = [banding.summarize(totals, np.r_[units], directions)]
            if layout.copies is None or not layout.counted:
                return bands
            return with_copies(totals, bands, units, layout.copies, directions)

        first = consider([of_stratum(units) for units in layout.stratum_stretches()])
        if self.cost > _WORTH_ANOTHER_PASS + layout.units / 500:
            consider([[band for pair in own for band in finer(*pair)] for own in first])
        # Rounding features one by one would break any exact relation between them.
        lattice = _Lattice.of(some)
        if len(lattice.features) and _are_independent(centred):
            self._lattice = lattice

    @lazy
    def root(self) -> Floats:
        """A square root of the features' scatter within strata."""
        rows = []
        for bands in ([band for band, _ in own] for own in self._banded):
            mean = np.average([b.mean for b in bands], axis=0, weights=[b.size for b in bands])
            rows += [np.sqrt(b.size) * np.vstack([b.root, b.mean - mean]) for b in bands]
        return banding.root_of(np.vstack(rows))

    def draw(
        self, rng: np.random.Generator, draws: Sequence[int | Ints], count: int, *, squares: bool
    ) -> tuple[Floats, Floats]:
        """With so many `draws` from each stratum: the sums (features, resamples) and, with
        `squares`, each term's squared influence about its stratum's mean."""
        features = self._terms.shape[1]
        real, banded = np.zeros((2, features, count))
        scatter, from_bands = np.zeros((len(self._terms), count)), np.zeros(count, np.int64)
        for stratum, own in zip(self._strata, draws, strict=True):
            of_real, of_bands, banded_draws = stratum.draw(rng, own, count, squares)
            real += of_real[:features]
            banded += of_bands[:features]
            from_bands += banded_draws
            if squares:
                sums = of_real + of_bands
                influence = self._terms @ (sums[:features] - own * stratum.centre)
                scatter += sums[features:] - influence**2 / own
        if self._lattice and self.approximates:
            self._lattice.round(banded, from_bands)
        return real + banded, scatter

    def expect(self, count: int, squares: bool, wait: bool) -> None:
        width = self._terms.shape[1] + squares * len(self._terms)
        compiled.expect(count * self.real_units, width, wait=wait)


def _cost(strata: list[_Banded], features: int) -> float:
    gathering = (4 + 2 * features) / (1 + features / 16)
    return sum(
        draws if draws == band.size else (draws + 4) * gathering
        for stratum in strata
        for band, draws in stratum
    )


def _directions(terms: Floats, centred: Floats) -> Floats:
    """Those along which the error is judged: the terms', then those in which terms cancel."""
    if not terms.any(axis=1).all():  # a term that does not move to first order
        return np.vstack([terms, _unit_rows(banding.whitener(centred))])
    if len(terms) == 1:
        return terms
    return np.vstack([terms, _unit_rows(banding.whitener(terms @ centred) @ terms)])


def _unit_rows(rows: Floats) -> Floats:
    return np.asarray(rows / np.maximum(np.abs(rows).max(axis=1, keepdims=True), 1e-300))


def _are_independent(centred: Floats) -> bool:
    varying = _unit_rows(centred[centred.any(axis=1)])
    varying -= varying.mean(axis=1, keepdims=True)
    return bool(np.linalg.matrix_rank(varying, rtol=1e-9) == len(varying))

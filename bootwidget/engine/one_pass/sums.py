"""The sums of any features over resamples of any size, by bands where that is accurate."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bootwidget.basics.arrays import Floats, Ints
from bootwidget.basics.lazy import lazy
from bootwidget.cells.sums import WIDEST_VECTOR, padded
from bootwidget.data.layout import Layout
from bootwidget.engine import compiled
from bootwidget.engine.one_pass import bands as banding
from bootwidget.engine.one_pass.bands import Band, Totals
from bootwidget.engine.one_pass.error import real_draws
from bootwidget.engine.one_pass.strata import Stratum

FEWEST_UNITS = 4_096
"""With fewer, drawing every unit is as quick."""
_SMALLEST_STRATUM = 256
_FINEST_LATTICE = 10_000
_ROUNDING = 1e-11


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
        self._totals, self._terms = totals, terms
        stretches = layout.stratum_stretches()
        self._bands: list[list[Band]] = []
        banded: Sequence[Sequence[tuple[Band, int]]] = [()] * len(stretches)
        self._lattice: _Lattice | None = None
        if not exact and layout.units >= FEWEST_UNITS:
            banded = self._banded(layout, stretches)
        self._strata = [
            Stratum(totals, units, terms, bands, omits=omits)
            for units, bands, omits in zip(stretches, banded, layout.omitting, strict=True)
        ]
        self.real_units = sum(stratum.real_units for stratum in self._strata)
        drawn = [few for stratum in self._strata for _, few in stratum.bands]
        self.approximates = any(drawn)
        features = terms.shape[1]
        self.cost = self.real_units + (sum(drawn) + 4 * len(drawn)) * (4 + 2 * features)
        """Work per resample, counted in real draws."""

    def _banded(self, layout: Layout, stretches: list[slice]) -> list[list[tuple[Band, int]]]:
        some = banding.probe(self._totals, slice(0, layout.units))
        centred = some - banding.middle(some)
        directions = _directions(self._terms, centred)
        self._bands = [
            banding.bands_of(self._totals, units, directions)
            if units.stop - units.start >= _SMALLEST_STRATUM
            else [banding.summarize(self._totals, np.r_[units], directions)]
            for units in stretches
        ]
        noise = _ROUNDING * np.sqrt(layout.units) * np.abs(directions) @ np.abs(some).mean(axis=1)
        draws = real_draws(self._bands, directions, noise)
        # Rounding features one by one would break any exact relation between them.
        lattice = _Lattice.of(some)
        if len(lattice.features) and _are_independent(centred):
            self._lattice = lattice
        pairs = zip(self._bands, draws, strict=True)
        return [list(zip(bands, own.tolist(), strict=True)) for bands, own in pairs]

    @lazy
    def root(self) -> Floats:
        """A square root of the features' scatter within strata."""
        rows = []
        for bands in self._bands:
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
        scatter, from_bands = np.zeros((len(self._terms), count)), np.zeros(count, dtype=np.intp)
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
        width = padded(self._terms.shape[1] + squares * len(self._terms))
        if width <= WIDEST_VECTOR:
            compiled.expect(count * self.real_units, width, wait=wait)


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

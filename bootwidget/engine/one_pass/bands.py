"""Sorting units into bands by how far out they lie, and the moments of each band."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from bootwidget.basics.arrays import Floats, Ints, magnitude, stretches
from bootwidget.basics.seeds import Purpose, stream

Totals: TypeAlias = Callable[[slice | Ints], Floats]
"""Gives the features of some units: (features, units)."""

SMALLEST_BAND = 64
"""Fewer units are quicker to draw for real."""
_WORTH_DIVIDING, _DEPTH = 1_000, 2
_PROBED = 1024
_VALUES_AT_ONCE = 1 << 16
_TRIMMED = 0.05
_BULK_REACH = 1.5
"""The innermost band reaches this many times as far as the probe does once it is trimmed."""
_REFINED_REACH = 2.0
"""In standard deviations."""
_ROUNDING = 1e-11
_WELL_CONDITIONED = 1e-4


def probe(totals: Totals, units: slice) -> Floats:
    """Some units, the same for every seed. Random ones, since data may repeat in a cycle."""
    if units.stop - units.start <= _PROBED:
        return totals(units)
    return totals(stream(0, Purpose.PROBE).integers(units.start, units.stop, _PROBED))


def middle(values: Floats) -> Floats:
    """(features, 1): each feature's median, taken so that it is one of its values."""
    half = values.shape[1] // 2
    return np.partition(values, half, axis=1)[:, half : half + 1]


def whitener(centred: Floats) -> Floats:
    """Turns features into uncorrelated ones of one size. What these units lack becomes huge."""
    scale = magnitude(centred)
    padding = np.zeros((len(centred), max(0, len(centred) - centred.shape[1])))
    axes, sizes, _ = np.linalg.svd(np.hstack([centred / scale, padding]), full_matrices=False)
    return np.asarray((axes / np.maximum(sizes, _ROUNDING * max(1, sizes[0]))).T / scale.T)


def _squared_radii(whiten: Floats, centred: Floats) -> Floats:
    if len(whiten) == 1:
        return np.asarray(np.square(centred[0] * whiten[0, 0]))
    white = whiten @ centred
    return np.asarray(np.einsum("ij,ij->j", white, white))


def _ruler(centred: Floats) -> tuple[Floats, float]:
    """A whitener that outliers do not sway, and the squared radius of the innermost band."""
    kept = centred.shape[1] - int(_TRIMMED * centred.shape[1])
    nearest = np.argsort(_squared_radii(whitener(centred), centred), kind="stable")[:kept]
    whiten = whitener(centred[:, nearest])
    return whiten, _BULK_REACH**2 * float(_squared_radii(whiten, centred[:, nearest]).max())


@dataclass(frozen=True, eq=False)
class Band:
    """Units of like size. The last three arrays have one value for each direction of interest."""

    size: int
    members: Ints | None
    """None if they are all the same."""
    mean: Floats
    root: Floats
    """Its covariance is `root.T @ root`."""
    variance: Floats
    fourth_moment: Floats
    reach: Floats
    """The farthest that a member lies from the mean."""

    @property
    def copies(self) -> int:
        """The units that each member stands for."""
        return self.size // (1 if self.members is None else len(self.members))


def pieces(members: Ints, features: int) -> Iterator[Ints]:
    step = max(4 * features, _VALUES_AT_ONCE // features)
    return (members[piece] for piece in stretches(len(members), step))


def root_of(rows: Floats) -> Floats:
    """A square root of their scatter."""
    scatter = rows.T @ rows
    if len(scatter) == 1:
        return np.asarray(np.sqrt(scatter))
    sizes = np.sqrt(scatter.diagonal())
    in_range = 1e-100 < sizes.min() <= sizes.max() < 1e100
    if in_range and np.linalg.eigvalsh(scatter / sizes / sizes[:, None])[0] > _WELL_CONDITIONED:
        return np.asarray(np.linalg.cholesky(scatter).T)
    # The root of a singular scatter would turn rounding of 1e-16 into noise of 1e-8.
    return np.asarray(np.linalg.qr(rows, mode="r"))


def summarize(totals: Totals, members: Ints, directions: Floats) -> Band:
    # Fourth powers are taken about a rough mean, which spares a second pass.
    near = totals(members[:: len(members) // 256 + 1]).mean(axis=1, keepdims=True)
    roots: list[Floats] = []
    means, sizes = [], []
    fourths, farthest = np.zeros((2, len(directions)))
    for units in pieces(members, len(near)):
        centred = totals(units) - near
        along = directions @ centred if len(near) > 1 else directions * centred
        along *= along
        fourths += np.vecdot(along, along)
        farthest = np.maximum(farthest, along.max(axis=1))
        means.append(centred.mean(axis=1))
        sizes.append(len(units))
        centred -= means[-1][:, None]
        roots.append(root_of(centred.T))
    size, mean = len(members), np.average(means, axis=0, weights=sizes)
    root = root_of(np.vstack([*roots, np.sqrt(sizes)[:, None] * (means - mean)])) / np.sqrt(size)
    variance = np.square(root @ directions.T).sum(axis=0)
    return Band(size, members, near[:, 0] + mean, root, variance, fourths / size, np.sqrt(farthest))


def bands_of(totals: Totals, units: slice, directions: Floats) -> list[Band]:
    """The bulk, then one band for each doubling of the radius. The small ones are pooled."""
    some = probe(totals, units)
    centre, bands = middle(some), []
    if (some == centre).all(axis=0).mean() < 0.5:
        groups = _by_radius(totals, units, some, _DEPTH)
    else:
        differs = [(totals(piece) != centre).any(axis=0) for piece in _slices(units, len(centre))]
        unusual = units.start + np.flatnonzero(np.concatenate(differs))
        size, still = units.stop - units.start - len(unusual), np.zeros(len(directions))
        bands.append(Band(size, None, centre[:, 0], 0 * centre.T, still, still, still))
        groups = _divided(totals, unusual, _DEPTH)
    return bands + _summarized(totals, groups, directions)


def refined(totals: Totals, band: Band, directions: Floats, noise: Floats) -> list[Band]:
    """A band that needs many real draws, divided by how far its units move any term."""
    assert band.members is not None
    standard = directions / np.maximum(np.sqrt(band.variance), noise + 1e-150)[:, None]
    parts = pieces(band.members, len(band.mean))
    reach = [np.abs(standard @ (totals(units) - band.mean[:, None])).max(axis=0) for units in parts]
    levels = np.maximum(0, np.frexp(np.concatenate(reach) / _REFINED_REACH)[1])
    groups = [band.members[levels == level] for level in np.flatnonzero(np.bincount(levels))]
    return [replace(b, size=b.size * band.copies) for b in _summarized(totals, groups, directions)]


def _summarized(totals: Totals, groups: list[Ints], directions: Floats) -> list[Band]:
    small = np.concatenate([g[: len(g) * (len(g) < SMALLEST_BAND)] for g in groups])
    groups = [*(group for group in groups if len(group) >= SMALLEST_BAND), small]
    return [summarize(totals, group, directions) for group in groups if len(group)]


def _slices(units: slice, features: int) -> Iterator[slice]:
    for piece in stretches(units.stop - units.start, _VALUES_AT_ONCE // features):
        yield slice(units.start + piece.start, units.start + piece.stop)


def _by_radius(totals: Totals, units: slice, some: Floats, depth: int) -> list[Ints]:
    centre = middle(some)
    whiten, inner = _ruler(some - centre)
    inside, radii = [], []
    for piece in _slices(units, len(centre)):
        squared = _squared_radii(whiten, totals(piece) - centre)
        inside.append(squared <= inner)
        radii.append(squared[~inside[-1]])
    is_inside = np.concatenate(inside)
    bulk, outside = np.flatnonzero(is_inside), units.start + np.flatnonzero(~is_inside)
    bulk += units.start
    levels = (np.frexp(np.concatenate(radii) / (inner or 1))[1] + 1) // 2
    rings = (outside[levels == level] for level in np.unique(levels))
    return [bulk, *(group for ring in rings for group in _divided(totals, ring, depth - 1))]


def _divided(totals: Totals, members: Ints, depth: int) -> list[Ints]:
    """Units that are far out in one way, as a rare category is, may have a tail in another."""
    if not depth or len(members) < _WORTH_DIVIDING:
        return [members]

    def own(units: slice | Ints) -> Floats:
        return totals(members[units])

    every = slice(0, len(members))
    return [members[group] for group in _by_radius(own, every, probe(own, every), depth)]

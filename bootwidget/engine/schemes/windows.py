"""The few sorted rows that can be a resample's quantile: with weights, and in each arm."""

from typing import NamedTuple

import numpy as np

from bootwidget.basics.arrays import Floats, Ints
from bootwidget.cells.across_arms import SharedArms
from bootwidget.cells.cell import Cell
from bootwidget.cells.paired import PairedArms
from bootwidget.data.layout import Layout
from bootwidget.statistics.models import Model
from bootwidget.statistics.order import Quantiles
from bootwidget.statistics.weighted import Weighted

_WINDOW_SDS, _WINDOW_UNITS = 6.5, 25
"""A resample's quantile lies outside its window less than once in a billion times."""


class Window(NamedTuple):
    """A quantile's rows: the few that can be the answer, and the stretches that only count."""

    model: Quantiles
    """Of one value for each stretch, and then the watched rows."""
    units: Ints
    """Of the watched rows."""
    counts: Floats
    """(stretches, the urn's units): their rows in each. With weights, their weight in each and,
    last, all their rows, to whose number a resample's weights are scaled."""
    directions: Floats
    weights: Floats | None
    """Of the model's rows, once they are sorted."""

    def at_weighted(self, drawn: Floats, rows: Ints) -> Floats:
        """For (resamples, the model's sorted rows) and each resample's number of rows."""
        assert self.weights is not None
        cumulative = (drawn * self.weights).cumsum(axis=1)
        cumulative *= (rows / np.where(cumulative[:, -1] > 0, cumulative[:, -1], np.inf))[:, None]
        return self.model.at_cumulative(cumulative)


def _unweighted(model: Model) -> Model:
    return model.inner if isinstance(model, Weighted) else model


def has_windows(model: Model) -> bool:
    if isinstance(model, PairedArms):
        model = model.models[0]
    elif type(model) is SharedArms:
        model = model.inner
    return type(_unweighted(model)) is Quantiles


def windows_of(cell: Cell, urn: Layout) -> list[Window]:
    """One for each arm, the baseline first, or one for the whole cell."""
    model, units, every = cell.model, cell.layout.to_rows(cell.urn_units), slice(None)
    if isinstance(model, PairedArms):
        arms = zip(model.models, model.rows_of_arm, strict=True)
        return [_window(own, every, units[rows], urn) for own, rows in arms]
    if isinstance(model, SharedArms):
        return [_window(model.inner, r, units[r], urn) for r in map(np.flatnonzero, model.members)]
    return [_window(model, every, units, urn)]


def combined(model: Model, by_window: list[Floats]) -> Floats:
    """The model's values, from those of its windows."""
    if isinstance(model, PairedArms | SharedArms):
        return model.contrast.with_arms(by_window)
    return by_window[0]


def _window(model: Model, rows: slice | Ints, units: Ints, urn: Layout) -> Window:
    """Of some of the model's rows, which lie in these units."""
    quantiles = _unweighted(model)
    assert isinstance(quantiles, Quantiles)
    mix, values, weights = quantiles.mix, quantiles.columns[0][rows], None
    if isinstance(model, Weighted):
        order = np.argsort(values)
        values, units = values[order], units[order]
        weights = model.carried(np.ones((1, model.rows)))[0, rows][order]
    watched, places = np.zeros(len(values), dtype=bool), []
    for first, place, last in _reaches(list(mix), units, weights, urn.fraction):
        watched[first : last + 1] = True
        places.append(place)
    edges = np.flatnonzero(np.diff(watched, prepend=True, append=True)).reshape(-1, 2)
    nearest = [start or stop - 1 for start, stop in edges]
    if weights is None:  # which rows lie in a stretch matters, but not their order
        order = np.argpartition(values, np.minimum([0, *nearest, *edges.ravel()], len(values) - 1))
        values, units = values[order], units[order]
    own = [(units[a:b], None if weights is None else weights[a:b]) for a, b in edges]
    directions = np.array([(edges[:, 0] < at) - q for q, at in zip(mix, places, strict=True)])
    coarse = Quantiles(mix, [np.concatenate([values[nearest], values[watched]])])
    if weights is not None:
        own.append((units, None))
        directions = np.pad(directions, [(0, 0), (0, 1)])
        weights = np.concatenate([np.ones(len(edges)), weights[watched]])[coarse.ranking]
    counts = np.array([np.bincount(*part, minlength=urn.units) for part in own], dtype=float)
    moving = directions[directions.any(axis=1)]
    return Window(coarse, units[watched], counts.reshape(-1, urn.units), moving, weights)


def _reaches(
    shares: list[float], units: Ints, weights: Floats | None, fraction: float
) -> list[tuple[int, int, int]]:
    """For each quantile its first possible rank, its own and its last. Weights come sorted."""
    sizes = np.bincount(units, weights)
    clustered = np.count_nonzero(np.bincount(units)) < len(units)
    cumulative = np.arange(1, len(units) + 1) if weights is None else weights.cumsum()
    found = []
    for q in shares:
        middle = q * cumulative[-1]
        variance = (0.25 if clustered else q * (1 - q)) * np.square(sizes, dtype=float).sum()
        if weights is not None:  # the heavy rows may all lie on one side
            pulls = np.bincount(units, weights * ((cumulative <= middle) - q))
            variance = max(variance, pulls @ pulls)
        reach = _WINDOW_SDS * np.sqrt(variance / fraction) + _WINDOW_UNITS * sizes.max() / fraction
        first, own, last = np.searchsorted(cumulative, [middle - reach, middle, middle + reach])
        found.append((int(first), int(own), int(last)))
    return found

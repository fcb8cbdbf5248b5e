"""The ordinary bootstrap of a ROC curve, at the cost of its points and not of its rows."""

from typing import Literal

import numpy as np

from bootwidget.basics.arrays import Array, Floats, Ints
from bootwidget.cells.cell import Cell, Replicates
from bootwidget.engine.schemes.base import Sampler, batch_size
from bootwidget.engine.schemes.classes import are_apart, class_draws
from bootwidget.statistics.roc import RATE_ROUNDING, TruePositiveRates

_ROWS_PER_POINT = 20
"""A point of the curve costs about as much as drawing this many rows."""
_SIDES: tuple[Literal["left", "right"], ...] = ("left", "right")


def thresholds_sampler(cell: Cell) -> Sampler | None:
    model = cell.model
    if not isinstance(model, TruePositiveRates) or cell.rows < _ROWS_PER_POINT * len(model.rates):
        return None
    return Thresholds(cell, model) if are_apart(cell.layout, cell.columns[0]) else None


class _Class:
    """One class's draws in each resample, as uniform points on its rows, best scores first."""

    def __init__(self, rng: np.random.Generator, rows: int, draws: Ints) -> None:
        self._rng, self._rows, self.draws = rng, rows, draws
        self.place: Floats = np.zeros(len(draws))
        self.passed: Ints = np.zeros_like(draws)
        """The draws before `place`. The others are uniform on the rest."""

    def advance(self, moving: Ints, places: Array) -> Ints:
        """Go on to some places. Returns the number of draws before them."""
        start = self.place[moving]
        share = np.clip((places - start) / np.maximum(self._rows - start, 1e-300), 0, 1)
        self.passed[moving] += self._rng.binomial(self.draws[moving] - self.passed[moving], share)
        self.place[moving] = places
        return self.passed[moving]

    def seek(self, moving: Ints, ranks: Ints) -> tuple[Floats, Floats, Ints]:
        """Go on to just past the draws of these ranks. Returns their places, and where it was."""
        start, passed = self.place[moving], self.passed[moving]
        along = self._rng.beta(ranks - passed + 1, self.draws[moving] - ranks)
        self.place[moving] = places = start + along * (self._rows - start)
        self.passed[moving] = ranks + 1
        return places, start, passed


class Thresholds(Sampler):
    """Each false positive rate falls at an order statistic of the negatives, which is a beta
    variable. The rows of each class above that score, and tied with it, are binomial."""

    def __init__(self, cell: Cell, model: TruePositiveRates) -> None:
        super().__init__(cell)
        label, score = cell.columns
        negatives, positives = (np.sort(-score[label == each]) for each in (0, 1))
        self._rates, self._sizes = model.rates, (len(negatives), len(positives))
        self._ties = np.array(
            [own.searchsorted(negatives, side) for own in (negatives, positives) for side in _SIDES]
        )
        """For each negative: where its score starts and ends in each of the two classes."""
        self.cost = _ROWS_PER_POINT * len(self._rates)
        self.batch = batch_size(self.cost, 1 << 23)

    def draw(self, rng: np.random.Generator, count: int, with_se: bool) -> Replicates:
        draws = class_draws(rng, self.cell.layout, self.cell.columns[0], self._sizes[0], count)
        negatives, positives = (_Class(rng, *own) for own in zip(self._sizes, draws, strict=True))
        false, true = np.zeros((2, count))  # the draws above the score that was last reached
        values = np.empty((len(self._rates), count))
        for found, rate in zip(values, self._rates, strict=True):
            ranks = np.floor((rate + RATE_ROUNDING) * negatives.draws).astype(np.intp)
            beyond = ranks >= negatives.draws
            moving = np.flatnonzero((ranks >= negatives.passed) & ~beyond)
            places, start, passed = negatives.seek(moving, ranks[moving])
            first, last, above, through = self._ties.take(places.astype(np.intp), 1, mode="clip")
            share = np.clip((first - start) / np.maximum(places - start, 1e-300), 0, 1)
            false[moving] = passed + rng.binomial(ranks[moving] - passed, share)
            negatives.advance(moving, last)
            true[moving] = positives.advance(moving, above)
            positives.advance(moving, through)
            along = np.maximum(rate * negatives.draws - false, 0) / (negatives.passed - false)
            hits = true + along * (positives.passed - true)
            found[:] = np.where(beyond, 1, hits / positives.draws)
        values[:, (negatives.draws == 0) | (positives.draws == 0)] = np.nan
        return Replicates(values)

"""An orthonormal basis for a design matrix, in which every resample is well conditioned."""

from typing import Any

import numpy as np

from bootwidget.basics.arrays import (
    WORKSPACE,
    Floats,
    Ints,
    Mask,
    at,
    magnitude,
    stretches,
    typical,
)

_RIDGE = 1e-13
"""Makes a singular resample solvable. Its effect on the others is then refined away."""
_COLLINEAR = (1e-13, 1e-10)
"""Relative singular values below the first count as zero, and above the second never do."""
_UNIDENTIFIED = 1e-6
"""The share of a coefficient's direction in the null space past which it is undefined."""
NARROW = 24
"""Up to this many coefficients, tabulating the products of each row's entries pays."""


class Basis:
    """An orthonormal basis for a model matrix, and the way back to its coefficients."""

    def __init__(self, design: Floats, predicted: Floats | None = None) -> None:
        """With `predicted`, other rows of the model matrix, its terms are their fitted values."""
        self._design = design
        terms, self._rows = design.shape
        low, high = design.min(axis=1), design.max(axis=1)
        intercepts = np.flatnonzero((low == high) & (low != 0))
        self._centre = np.zeros((terms, 1))
        uncentre = np.eye(terms)
        if len(intercepts):
            self._centre = np.where(low == high, 0, typical(design)[:, 0])[:, None]
            uncentre[intercepts[0]] -= self._centre[:, 0] / low[intercepts[0]]
        scale = magnitude(np.stack([low, high], axis=1) - self._centre)

        triangle: Any = np.empty((0, terms))
        for rows in self.stretches():
            standard = (design[:, rows] - self._centre) / scale
            triangle = np.linalg.qr(np.vstack([triangle, standard.T]), mode="r")
        _, singular, directions = np.linalg.svd(triangle)
        # A direction is real if the rounding of the predictors themselves cannot explain it. The
        # powers of a year differ by very little, but by more than that.
        rounding = np.abs(directions) @ (np.spacing(np.maximum(high, -low)) / scale[:, 0])
        least = np.clip(16 * rounding, *_COLLINEAR) * singular[0]
        real = singular > least[: len(singular)]
        self.rank = max(1, int(np.logical_and.accumulate(real).sum()))
        self._transform = directions[: self.rank] / singular[: self.rank, None] / scale.T

        if predicted is not None:
            uncentre = predicted @ uncentre
        self.to_terms: Floats = uncentre @ self._transform.T
        """(coefficients, rank): from coordinates in this basis to the formula's coefficients."""
        self._directions = _unit_rows(self.to_terms)
        in_null_space = _unit_rows(uncentre / scale.T) @ directions[self.rank :].T
        self._aliased = (in_null_space**2).sum(axis=1) > 1e-16
        self.pairs = np.triu_indices(self.rank)

    def stretches(self) -> list[slice]:
        return list(stretches(self._rows, WORKSPACE // len(self._design)))

    def coordinates(self, rows: slice | Ints) -> Floats:
        """(rank, rows)"""
        return np.asarray(self._transform @ (at(self._design, rows) - self._centre))

    def all_coordinates(self) -> Floats:
        whole = np.empty((self.rank, self._rows))
        for rows in self.stretches():
            whole[:, rows] = self.coordinates(rows)
        return whole

    def products(self, coordinates: Floats) -> Floats:
        return coordinates[self.pairs[0]] * coordinates[self.pairs[1]]

    def unpack(self, product_sums: Floats) -> Floats:
        """Gram matrices (resamples, rank, rank) from sums of `products` (pairs, resamples)."""
        place = np.empty((self.rank, self.rank), dtype=np.intp)
        place[self.pairs] = place.T[self.pairs] = np.arange(len(product_sums))
        return product_sums.T.take(place, axis=1)

    def invert(self, grams: Floats) -> Floats:
        return np.asarray(np.linalg.inv(grams + _RIDGE * np.eye(self.rank)))

    def solve(self, inverses: Floats, right: Floats) -> Floats:
        """(resamples, rank): the shortest solution of each system."""
        first = np.einsum("bij,bj->bi", inverses, right)
        return np.asarray(first + _RIDGE * np.einsum("bij,bj->bi", inverses, first))

    def coefficients(self, solutions: Floats) -> Floats:
        """(coefficients, resamples), from (rank, resamples). NaN where the data do not fix one."""
        values: Floats = self.to_terms @ solutions
        values[self._aliased] = np.nan
        return values

    def undetermined(self, inverses: Floats) -> Mask:
        """(coefficients, resamples): those that a resample does not fix."""
        # The ridge times the inverse projects onto the directions that the resample lacks.
        lacking = _RIDGE * inverses.reshape(-1, self.rank) @ self._directions.T
        lacking = lacking.reshape(len(inverses), self.rank, -1)
        return np.asarray(np.einsum("bik,bik->kb", lacking, lacking) > _UNIDENTIFIED)

    def moved_by(self, steps: Floats) -> Mask:
        """(coefficients, resamples): those that change along each (resamples, rank) step."""
        return np.asarray((self._directions @ _unit_rows(steps).T) ** 2 > _UNIDENTIFIED)

    def standard_errors(self, covariance: Floats) -> Floats:
        """The coefficients' standard errors, given a covariance matrix in this basis."""
        scale = magnitude(self.to_terms)
        rows = self.to_terms / scale
        return np.asarray(np.sqrt(np.vecdot(rows @ covariance, rows)) * scale[:, 0])


def _unit_rows(matrix: Floats) -> Floats:
    matrix = matrix / magnitude(matrix)
    return np.asarray(matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-300))


def grams(coordinates: Floats, weights: Floats) -> Floats:
    """(resamples, rank, rank), for a basis too wide to tabulate products."""
    return np.array([(coordinates * weight) @ coordinates.T for weight in weights])

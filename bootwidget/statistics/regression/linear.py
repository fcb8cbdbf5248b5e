"""Ordinary least squares. A resample's fit is a correction to the fit on all rows."""

import numpy as np

from bootwidget.basics.arrays import Columns, Floats, Ints, magnitude, typical
from bootwidget.basics.lazy import lazy
from bootwidget.statistics.base import Statistic
from bootwidget.statistics.linearization import Linearization
from bootwidget.statistics.models import Model, SumsModel
from bootwidget.statistics.regression.basis import NARROW, Basis, grams
from bootwidget.statistics.regression.formula import Regression
from bootwidget.statistics.regression.systems import solve_together

_REFINEMENTS = 3
"""The inverse of a singular fit is right to only three digits, and each pass adds three more."""


class LeastSquares(Model):
    """The coefficients of an ordinary least squares fit, or its values at the `predicted` rows."""

    def __init__(self, columns: Columns, predicted: Floats | None = None) -> None:
        super().__init__(columns)
        design, y = columns
        self.basis = basis = Basis(design, predicted)
        self.effort = basis.rank
        self._solution = np.zeros(basis.rank)
        self.residuals: Floats = y.copy()
        for _ in range(2):  # the second pass recovers what a large mean of y rounds away
            step = sum(basis.coordinates(rows) @ self.residuals[rows] for rows in basis.stretches())
            self._solution += step
            for rows in basis.stretches():
                self.residuals[rows] -= step @ basis.coordinates(rows)
        rounding = 1e-13 * magnitude(y - typical(y))[0] + 4 * np.spacing(magnitude(y)[0])
        self.residuals[np.abs(self.residuals) < rounding] = 0
        self.residual_scale = float(magnitude(self.residuals)[0])
        self.residuals /= self.residual_scale

    @lazy
    def estimate(self) -> Floats:
        return self.basis.coefficients(self._solution[:, None])[:, 0]

    def refit(self, gram: Floats, scores: Floats) -> Floats:
        """For (resamples, rank, rank) and (resamples, rank), which may be singular."""
        # The basis tells a singular fit from others only at the scale of its own rows.
        scale = self.basis.rank / np.maximum(np.einsum("bii->b", gram), 1e-9)[:, None]
        gram, scores = gram * scale[..., None], scores * scale
        inverses = self.basis.invert(gram)
        shifts = self.basis.solve(inverses, scores)
        for _ in range(_REFINEMENTS):
            shifts += self.basis.solve(inverses, scores - np.einsum("bij,bj->bi", gram, shifts))
        return np.where(self.basis.undetermined(inverses), np.nan, self._shifted(shifts.T))

    def _shifted(self, shifts: Floats) -> Floats:
        """The coefficients after moving by (rank, resamples) in units of the residuals."""
        return self.basis.coefficients(self._solution[:, None] + self.residual_scale * shifts)

    def at_weights(self, weights: Floats) -> Floats:
        rank = self.basis.rank
        gram, scores = np.zeros((len(weights), rank, rank)), np.zeros((len(weights), rank))
        for rows in self.basis.stretches():
            coordinates = self.basis.coordinates(rows)
            gram += grams(coordinates, weights[:, rows])
            scores += (weights[:, rows] * self.residuals[rows]) @ coordinates.T
        return self.refit(gram, scores)

    def linearization(self, weights: Floats | None = None) -> Linearization:
        to_terms = self.residual_scale * self.basis.to_terms
        fit = Linearization(self.basis.coordinates, self.residuals, to_terms)
        if weights is None:
            return fit
        roots = np.sqrt(weights)
        fit = fit.scaled(roots, self.residuals * roots)
        shift = sum(coordinates @ fit.residuals[rows] for rows, coordinates in fit.pieces())
        for rows, coordinates in fit.pieces():
            fit.residuals[rows] -= shift @ coordinates
        return fit

    def series(self, rows: slice) -> Columns:
        return list(self.basis.coordinates(rows) * self.residuals[rows])

    @lazy
    def classical_se(self) -> tuple[Floats, float]:
        df = self.rows - self.basis.rank
        deviation = self.residual_scale * np.sqrt(self.residuals @ self.residuals / df)
        return deviation * self.basis.standard_errors(np.eye(self.basis.rank)), df


class NarrowLeastSquares(LeastSquares, SumsModel):
    """With few coefficients, the normal equations are sums of tabulated products."""

    cheap = False
    at_weights = SumsModel.at_weights

    def features(self, rows: slice | Ints) -> Floats:
        coordinates = self.basis.coordinates(rows)
        scores = coordinates * self.residuals[rows]
        return np.concatenate([scores, self.basis.products(coordinates)])[:, None]

    def _system(self, sums: Floats) -> tuple[Floats, Floats]:
        rank = self.basis.rank
        return self.basis.unpack(sums[rank:, 0]), sums[:rank, 0].T

    def from_sums(self, sums: Floats, count: Floats) -> Floats:
        rank = self.basis.rank
        shifts, sound = solve_together(sums[rank:, 0], sums[:rank, 0])
        values = self._shifted(shifts)
        if not sound.all():
            values[:, ~sound] = self.refit(*self._system(sums[..., ~sound]))
        return values

    def gradient(self, sums: Floats, count: Floats) -> Floats:
        gram, scores = self._system(sums)
        inverses = self.basis.invert(gram)
        shift = self.basis.solve(inverses, scores).T[:, None, :]
        by_score = (self.residual_scale * self.basis.to_terms @ inverses).transpose(2, 1, 0)
        i, j = self.basis.pairs
        by_product = -(by_score[i] * shift[j] + by_score[j] * shift[i])
        by_product[i == j] /= 2
        return np.concatenate([by_score, by_product])


def _fit(columns: Columns, predicted: Floats | None = None) -> Model:
    return (NarrowLeastSquares if len(columns[0]) <= NARROW else LeastSquares)(columns, predicted)


def least_squares(formula: str) -> Statistic:
    return Regression(
        name="ols",
        label="coefficients",
        spelling=repr(formula),
        formula=formula,
        fit=_fit,
        reads="formula",
        family="coefficient",
    )

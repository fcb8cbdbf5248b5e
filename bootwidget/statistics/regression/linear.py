"""Ordinary least squares. A resample's fit is a correction to the fit on all rows."""

import numpy as np

from bootwidget.basics.arrays import Columns, Floats, Ints, magnitude, typical
from bootwidget.basics.lazy import lazy
from bootwidget.statistics.base import Statistic
from bootwidget.statistics.models import Linearization, Model, SumsModel, whitening
from bootwidget.statistics.regression.basis import NARROW, Basis, grams
from bootwidget.statistics.regression.formula import Regression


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

    def shifted(self, shifts: Floats, inverses: Floats) -> Floats:
        """The coefficients after moving by (resamples, rank) in units of the residuals."""
        return self.basis.coefficients(self._solution + self.residual_scale * shifts, inverses)

    @lazy
    def estimate(self) -> Floats:
        return self.shifted(np.zeros((1, self.basis.rank)), np.eye(self.basis.rank)[None])[:, 0]

    def refit(self, gram: Floats, scores: Floats) -> Floats:
        # The basis tells a singular fit from others only at the scale of its own rows.
        scale = self.basis.rank / np.maximum(np.einsum("bii->b", gram), 1e-9)[:, None]
        inverses = self.basis.invert(gram * scale[..., None])
        return self.shifted(self.basis.solve(inverses, scores * scale), inverses)

    def at_weights(self, weights: Floats) -> Floats:
        coordinates = self.basis.all_coordinates()
        return self.refit(grams(coordinates, weights), (weights * self.residuals) @ coordinates.T)

    def linearization(self, weights: Floats | None = None) -> Linearization:
        to_terms = self.residual_scale * self.basis.to_terms
        coordinates = self.basis.all_coordinates()
        if weights is None:
            return Linearization(coordinates, self.residuals, to_terms)
        coordinates, residuals = coordinates * np.sqrt(weights), self.residuals * np.sqrt(weights)
        turn = whitening(coordinates)
        coordinates = turn.T @ coordinates
        residuals -= coordinates @ residuals @ coordinates
        return Linearization(coordinates, residuals, to_terms @ turn)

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
        return self.refit(*self._system(sums))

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

"""Logistic regression, by Newton's method on a batch of resamples at once."""

import numpy as np
from scipy.special import expit

from bootwidget.basics.arrays import Columns, Floats
from bootwidget.basics.keywords import explains_keywords
from bootwidget.basics.lazy import lazy
from bootwidget.statistics.base import Statistic
from bootwidget.statistics.linearization import Linearization
from bootwidget.statistics.models import Model
from bootwidget.statistics.regression.basis import NARROW, Basis, grams
from bootwidget.statistics.regression.formula import Regression

_MOST_STEPS = 80
_SETTLED = 1e-4
"""A step this small, in standard errors, leaves an error of about its square."""
_TABULATED_PRODUCTS = 1 << 22


class Logistic(Model):
    """A coefficient that separation sends to infinity is undefined; the others are kept."""

    effort = 3

    def __init__(self, columns: Columns, predicted: Floats | None = None) -> None:
        super().__init__(columns)
        self._basis = basis = Basis(columns[0], predicted)
        # With the sign of each outcome folded in, every row looks like a success.
        self._signed = basis.all_coordinates()
        np.negative(self._signed, out=self._signed, where=columns[1] == 0)
        narrow = basis.rank <= NARROW and len(basis.pairs[0]) * self.rows < _TABULATED_PRODUCTS
        self._products = basis.products(self._signed) if narrow else None
        self._start = np.zeros(basis.rank)
        values, solutions, self._inverses = self._maximize(np.ones((1, self.rows)))
        self._estimate = values[:, 0]
        if not np.isnan(self._estimate).any():
            self._start = solutions[0]

    @lazy
    def estimate(self) -> Floats:
        return self._estimate

    def _misses(self, solutions: Floats, rows: slice) -> Floats:
        """The fitted chance of the outcome that did not happen."""
        odds = solutions @ self._signed[:, rows]
        np.exp(odds, out=odds)
        odds += 1
        return np.asarray(np.reciprocal(odds, out=odds))

    def _derivatives(self, solutions: Floats, weights: Floats) -> tuple[Floats, Floats]:
        """The score and the inverse of the information."""
        score = np.zeros((len(weights), self._basis.rank))
        information = np.zeros((*score.shape, self._basis.rank))
        for rows in self._basis.stretches():
            signed, misses = self._signed[:, rows], self._misses(solutions, rows)
            weighted = weights[:, rows] * misses
            score += weighted @ signed.T
            weighted *= np.subtract(1, misses, out=misses)
            if self._products is None:
                information += grams(signed, weighted)
            else:
                information += self._basis.unpack(self._products[:, rows] @ weighted.T)
        return score, self._basis.invert(information)

    def _maximize(self, weights: Floats) -> tuple[Floats, Floats, Floats]:
        """The coefficients, the same in the basis, and the inverses of the information."""
        solutions = np.tile(self._start, (len(weights), 1))
        inverses = np.empty((len(weights), self._basis.rank, self._basis.rank))
        moving = np.arange(len(weights))
        taken, rise = np.zeros_like(solutions), np.zeros(len(solutions))
        for turn in range(_MOST_STEPS):
            points = solutions[moving] if turn else self._start[None]
            score, inverses[moving] = self._derivatives(points, weights)
            step = self._basis.solve(inverses[moving], score)
            length = np.linalg.norm(step, axis=1)
            # Newton can overshoot. So the log odds may at most double and add 2, on average, and
            # a step that ends falling faster than it began rising is halved.
            longest = 2 * np.sqrt(self.rows) + np.linalg.norm(points, axis=1)
            step *= (longest / np.maximum(length, longest))[:, None]
            overshot = np.vecdot(score, taken) < -rise
            step[overshot] = -taken[overshot] / 2
            solutions[moving] += step
            taken = np.where(overshot[:, None], -step, step)
            rise = np.where(overshot, rise / 2, np.vecdot(score, step))
            if not (unsettled := overshot | (length > _SETTLED)).all():
                moving, weights, taken, rise = (
                    x[unsettled] for x in (moving, weights, taken, rise)
                )
            if not len(moving):
                break
        values = self._basis.coefficients(solutions.T)
        values[self._basis.undetermined(inverses)] = np.nan
        if len(moving):  # separated: these would drift for ever
            drifting = self._basis.moved_by(taken)
            values[:, moving] = np.where(drifting, np.nan, values[:, moving])
        return values, solutions, inverses

    def at_weights(self, weights: Floats) -> Floats:
        return self._maximize(self._scaled(weights))[0]

    def _scaled(self, weights: Floats) -> Floats:
        """To the size of the rows themselves, for which the tolerances are set."""
        return np.asarray(weights * (self.rows / np.maximum(weights.sum(1, keepdims=True), 1e-9)))

    def linearization(self, weights: Floats | None = None) -> Linearization | None:
        values, solution = self._estimate, self._start[None]
        if weights is not None:
            values, solution, _ = self._maximize(self._scaled(weights[None]))
        if np.isnan(values).any():
            return None
        factors, residuals = np.empty((2, self.rows))
        for rows in self._basis.stretches():
            signs, misses = 2 * self.columns[1][rows] - 1, self._misses(solution, rows)[0]
            spread = np.maximum(np.sqrt(misses * (1 - misses)), 1e-150)
            signs = signs if weights is None else signs * np.sqrt(weights[rows])
            factors[rows], residuals[rows] = signs * spread, signs * misses / spread
        signed = Linearization(lambda rows: self._signed[:, rows], residuals, self._basis.to_terms)
        return signed.scaled(factors, residuals)

    def series(self, rows: slice) -> Columns:
        return list(self._signed[:, rows] * self._misses(self._start[None], rows))

    @lazy
    def classical_se(self) -> tuple[Floats, float]:
        return self._basis.standard_errors(self._inverses[0]), np.inf


class FittedProbabilities(Model):
    """At the `predicted` rows of the model matrix."""

    effort = Logistic.effort

    def __init__(self, columns: Columns, predicted: Floats) -> None:
        super().__init__(columns)
        self._log_odds = Logistic(columns, predicted)

    def at_weights(self, weights: Floats) -> Floats:
        return np.asarray(expit(self._log_odds.at_weights(weights)))

    def series(self, rows: slice) -> Columns:
        return self._log_odds.series(rows)


def _fit(columns: Columns, predicted: Floats | None = None) -> Model:
    return Logistic(columns) if predicted is None else FittedProbabilities(columns, predicted)


@explains_keywords()
def logistic(formula: str) -> Statistic:
    """The coefficients, in log odds, of a logistic regression such as "bought ~ price + region".

    Returns:
        A statistic, to pass to `bootstrap` or `explore`.

    Example:
        >>> data = {"x": range(60), "won": [0, 1, 1] * 20}
        >>> bw.bootstrap(data, bw.logistic("won ~ x"), B=500, seed=1).terms
        ('Intercept', 'x')
    """
    if not isinstance(formula, str):
        raise TypeError(f'formula must be text such as "y ~ x"; got {formula!r}.')
    return Regression(
        name="logistic",
        label="logistic coefficients",
        spelling=f"bw.logistic({formula!r})",
        formula=formula,
        binary_response=True,
        fit=_fit,
        reads="formula",
        family="coefficient",
    )

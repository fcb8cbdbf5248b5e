"""The ROC curve: the true positive rate at each of some false positive rates."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from bootwidget.basics.arrays import Columns, Floats
from bootwidget.basics.checks import check_share
from bootwidget.basics.keywords import explains_keywords
from bootwidget.data.grid import Grid
from bootwidget.data.table import Table
from bootwidget.data.values import check_binary, label_of
from bootwidget.statistics.base import PreparedData, Statistic
from bootwidget.statistics.ecdf import listed_points
from bootwidget.statistics.models import Model
from bootwidget.statistics.ranks import AucStatistic, arranged, unless_identity

RATE_ROUNDING = 1e-12
"""A false positive rate this little above another is the same."""


class TruePositiveRates(Model):
    """Where a score is tied between the classes, the curve runs straight across the tie."""

    effort = 3

    def __init__(self, rates: Floats, columns: Columns) -> None:
        super().__init__(columns)
        self.rates = rates
        label, score = columns
        ranking = np.argsort(-score, kind="stable")
        self.order = unless_identity(ranking)
        self._positive, ordered = label[ranking], score[ranking]
        self._ends = np.flatnonzero(np.append(ordered[1:] != ordered[:-1], True))

    def corners(self, weights: Floats) -> tuple[Floats, Floats]:
        """(resamples, thresholds): the false and the true positive rates, from 0 to 1."""
        ordered = arranged(weights, self.order)
        rates = np.zeros((2, len(weights), len(self._ends) + 1))
        for own, members in zip(rates, (1 - self._positive, self._positive), strict=True):
            running = np.cumsum(ordered * members, axis=1)
            own[:, 1:] = running if len(self._ends) == self.rows else running[:, self._ends]
        rates /= rates[..., -1:].copy()
        return rates[0], rates[1]

    def at_weights(self, weights: Floats) -> Floats:
        pairs = zip(*self.corners(weights), strict=True)
        return np.array([read_curve(self.rates, *pair) for pair in pairs]).T


def read_curve(rates: Floats, false: Floats, true: Floats) -> Floats:
    """The curve through these corners: its top, where it rises straight up. NaN without a class."""
    if np.isnan(false[-1] + true[-1]):
        return np.full(rates.shape, np.nan)
    last = np.maximum(np.searchsorted(false, rates + RATE_ROUNDING) - 1, 0)
    following = np.minimum(last + 1, len(false) - 1)
    along = np.maximum(rates - false[last], 0) / np.maximum(false[following] - false[last], 1e-300)
    return np.asarray(true[last] + along * (true[following] - true[last]))


@dataclass(frozen=True, kw_only=True, repr=False)
class Roc(AucStatistic):
    """It reads a binary label and then a score, as the AUC does."""

    at: tuple[float, ...]

    def read(self, table: Table) -> PreparedData:
        check_binary(table, "A ROC curve reads the label and then the score, and the label needs")
        columns, names = Statistic.read(self, table).columns, tuple(map(label_of, self.at))
        grid = Grid("False positive rate", self.at)
        return PreparedData(self, columns, names, self.subject(table), grid=grid, nulls=self.at)

    def subject(self, table: Table) -> str:
        if table.form == "matrix":
            return "ROC curve"
        return "ROC curve of {1} for {0}".format(*table.names)


@explains_keywords()
def roc(at: Any = None) -> Statistic:
    """A curve: the true positive rate at each false positive rate in `at`, in rising order.

    It reads a True/False label, and then a score that is higher for the positives. By default
    the rates run from 0 to 1 in steps of 0.01.

    Returns:
        A statistic, to pass to `bootstrap` or `explore`.

    Example:
        >>> data = {"ill": [0] * 20 + [1] * 20, "score": [*range(20), *range(10, 30)]}
        >>> bw.bootstrap(data, bw.roc(at=[0.25, 0.5]), seed=1).estimate.tolist()
        [0.75, 1.0]
    """
    given = np.arange(101) / 100 if at is None else listed_points(at)
    rates = tuple(sorted({check_share("at", x, "0.1", inclusive=(0, 1)) for x in given}))
    return Roc(
        name="roc",
        label="true positive rate",
        spelling="bw.roc()" if at is None else f"bw.roc(at={list(rates)})",
        fit=partial(TruePositiveRates, np.array(rates)),
        at=rates,
        family="roc",
        bounds=(0, 1),
        failure_advice="A resample can lack a class: pass the label, and any by=, as strata=.",
    )

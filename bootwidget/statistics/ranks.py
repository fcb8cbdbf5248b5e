"""Rank statistics. The data are sorted once; a resample's ranks are running sums of its weights."""

from collections.abc import Sequence

import numpy as np
from scipy.special import betaln

from bootwidget.basics.arrays import Columns, Floats, Ints
from bootwidget.data.table import Name, Table
from bootwidget.data.values import Kind, check_binary, kind_of
from bootwidget.statistics.base import STATISTICS, PreparedData, Statistic
from bootwidget.statistics.models import Model
from bootwidget.statistics.scores import Score


def unless_identity(order: Ints) -> Ints | None:
    return None if (order[1:] > order[:-1]).all() else order


def arranged(weights: Floats, order: Ints | None) -> Floats:
    return weights if order is None else weights.take(order, axis=1)


class Midranks:
    """For each of `values`, the weight of the `pool` below it plus half of that tied with it."""

    def __init__(self, values: Floats, sorted_pool: Floats) -> None:
        self._below = np.searchsorted(sorted_pool, values, side="left")
        self._through = np.searchsorted(sorted_pool, values, side="right")
        if np.array_equal(self._below, self._through):
            self._through = self._below

    @property
    def unweighted(self) -> Floats:
        return np.asarray((self._below + self._through) / 2)

    @property
    def ties(self) -> Ints:
        return self._through - self._below

    def doubled(self, pool_weights: Floats) -> Floats:
        running = np.zeros((len(pool_weights), pool_weights.shape[1] + 1))
        np.cumsum(pool_weights, axis=1, out=running[:, 1:])
        ranks = running.take(self._below, axis=1)
        ranks += ranks if self._through is self._below else running.take(self._through, axis=1)
        return ranks


class Ranking:
    """Twice the midranks of a column's own rows."""

    def __init__(self, values: Floats) -> None:
        order = np.argsort(values, kind="stable")
        self.order = unless_identity(order)
        ordered = values[order]
        first_of_ties = np.append(True, ordered[1:] != ordered[:-1])
        self._starts = None if first_of_ties.all() else np.flatnonzero(first_of_ties)
        place = np.empty_like(order)
        place[order] = np.cumsum(first_of_ties) - 1
        self._place = unless_identity(place)

    def doubled(self, weights: Floats) -> Floats:
        tied = arranged(weights, self.order)
        if self._starts is not None:
            tied = np.add.reduceat(tied, self._starts, axis=1)
        ranks = np.cumsum(tied, axis=1)
        ranks *= 2
        ranks -= tied
        return arranged(ranks, self._place)


class Spearman(Model):
    """Pearson's correlation of the midranks."""

    effort = 2

    def __init__(self, columns: Columns) -> None:
        super().__init__(columns)
        self._rankings = [Ranking(column) for column in columns]
        self.order = self._rankings[0].order

    def at_weights(self, weights: Floats) -> Floats:
        count = weights.sum(axis=1, keepdims=True)
        x, y = (ranking.doubled(weights) for ranking in self._rankings)
        x -= count
        y -= count
        weighted = weights * x
        across, spread = np.vecdot(weighted, y), np.vecdot(weighted, x)
        spread *= np.vecdot(np.multiply(weights, y, out=weighted), y)
        r = across / np.sqrt(np.where(spread > 1e-12, spread, np.nan))
        return np.atleast_2d(np.clip(r, -1, 1))


class AreaUnderCurve(Model):
    """The chance that a positive outscores a negative, ties counting half."""

    def __init__(self, columns: Columns) -> None:
        super().__init__(columns)
        label, score = columns
        order = np.lexsort((score, label))
        self.order = unless_identity(order)
        self._negatives = self.rows - np.count_nonzero(label)
        self.scores = np.split(score[order], [self._negatives])
        """The negatives' and the positives', each in rising order."""
        self.beaten = Midranks(self.scores[1], self.scores[0])
        # A perfect score is as rare as Mann and Whitney say under no effect. But it cannot show
        # more than that few of the smaller class are scored no better than by chance.
        smaller = min(map(len, self.scores))
        log_orders = -np.log(self.rows + 1) - betaln(smaller + 1, self.rows - smaller + 1)
        self.trials = min(2 * smaller, log_orders / np.log(2))

    def from_share(self, won: Floats) -> Floats:
        """Its value, from the share of the pairs that the positives win."""
        return won

    def at_weights(self, weights: Floats) -> Floats:
        negatives, positives = np.split(arranged(weights, self.order), [self._negatives], axis=1)
        pairs = negatives.sum(axis=1) * positives.sum(axis=1)
        won = np.vecdot(positives, self.beaten.doubled(negatives)) / (2 * pairs)
        return np.atleast_2d(self.from_share(won))

    def below(self) -> tuple[Floats, Floats]:
        """For each of the `scores`, the rows of the other class below it. A tie counts half."""
        return Midranks(*self.scores).unweighted, self.beaten.unweighted

    def leave_one_out(self) -> Floats:
        (negatives, positives), (ahead, won) = map(len, self.scores), self.below()
        without_negative = (won.sum() - (positives - ahead)) / ((negatives - 1) * positives)
        without_positive = (won.sum() - won) / (negatives * (positives - 1))
        values = np.empty(self.rows)
        rows = slice(None) if self.order is None else self.order
        values[rows] = np.concatenate([without_negative, without_positive])
        return self.from_share(values[None])


def _is_label(table: Table, name: Name) -> bool:
    return kind_of(table.select([name]).snapshot().columns[name]) == "binary"


class AucStatistic(Score):
    """The AUC, which reads a binary label and then a score."""

    def suits(self, kinds: Sequence[Kind]) -> bool:
        return super().suits(kinds) and kinds[0] == "binary"

    def inputs(self, table: Table, columns: list[Name] | None, design: list[Name]) -> list[Name]:
        """With one column to spare, the label is the design's only binary one."""
        rest = [name for name in table.names if name not in design]
        if not columns and len(table.names) > 2 and len(rest) == 1:
            labels = [n for n in design if n in table.columns and _is_label(table, n)]
            columns = [*labels, *rest] if len(labels) == 1 else None
        return super().inputs(table, columns, design)

    def read(self, table: Table) -> PreparedData:
        check_binary(table, "The AUC reads the label and then the score, and the label needs")
        return super().read(table)


STATISTICS.add(
    Statistic(
        name="spearman",
        label="Spearman correlation",
        fit=Spearman,
        family="correlation",
        reads=2,
        bounds=(-1, 1),
    ),
    8,
)
STATISTICS.add(
    AucStatistic(name="auc", label="AUC", fit=AreaUnderCurve, bounds=(0, 1), null=0.5), 13
)

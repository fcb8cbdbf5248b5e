"""Scores of predicted classes: functions of each class's hits, false alarms and misses."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np

from bootwidget.basics.arrays import Columns, Floats, Ints
from bootwidget.basics.scales import LOGIT
from bootwidget.data.classes import Classes, listed, read_classes
from bootwidget.data.table import Table
from bootwidget.data.values import Kind
from bootwidget.statistics.base import STATISTICS, PreparedData
from bootwidget.statistics.models import ShareOfRows, SumsModel
from bootwidget.statistics.moments import Share
from bootwidget.statistics.scores import Score


class Confusion(SumsModel):
    """The columns hold classes by number. The first `classes` are each set against the rest."""

    reads_labels = True

    def __init__(self, columns: Columns, classes: int) -> None:
        super().__init__(columns)
        self.classes = classes

    def features(self, rows: slice | Ints) -> Floats:
        """Each class's true positives; then false positives, false negatives, true negatives."""
        numbers = np.arange(self.classes)[:, None]
        actual, predicted = (column[rows] == numbers for column in self.columns)
        cells = [
            actual & predicted,
            predicted & ~actual,
            actual & ~predicted,
            ~(actual | predicted),
        ]
        return np.concatenate(cells, dtype=np.float64)[:, None]

    def cells(self, sums: Floats) -> Floats:
        """(4, classes, resamples)"""
        return sums.reshape(4, self.classes, -1)

    def series(self, rows: slice) -> Columns:
        truth, prediction = self.columns
        return [(truth[rows] == prediction[rows]).astype(np.float64)]


class Rate(NamedTuple):
    """How often each cell (TP, FP, FN, TN) counts as a success, and as a failure."""

    successes: tuple[int, int, int, int]
    failures: tuple[int, int, int, int]


class MeanRate(Confusion):
    """The successes' share, averaged over the classes that the truth or the prediction holds.

    A class with neither successes nor failures counts as `undefined`, or not at all if that is NaN.
    """

    def __init__(self, columns: Columns, classes: int, rate: Rate, undefined: float) -> None:
        super().__init__(columns, classes)
        self._rate, self._undefined = np.array(rate, dtype=np.float64), undefined

    def _by_class(self, sums: Floats) -> tuple[Floats, Floats, Floats]:
        """Each class's share, its denominator and its weight in the average."""
        cells = self.cells(sums)
        successes, failures = np.tensordot(self._rate, cells, 1)
        whole = successes + failures
        shares = np.where(whole > 0, successes / np.where(whole > 0, whole, 1), self._undefined)
        counted = ~np.isnan(shares) & (cells[:3].any(axis=0) | (self.classes == 1))
        return np.where(counted, shares, 0), whole, counted.astype(np.float64)

    def from_sums(self, sums: Floats, count: Floats) -> Floats:
        shares, _, counted = self._by_class(sums)
        return np.asarray(shares.sum(axis=0) / counted.sum(axis=0))[None]

    def gradient(self, sums: Floats, count: Floats) -> Floats:
        shares, whole, counted = self._by_class(sums)
        successes, failures = self._rate[..., None, None]
        slopes = (successes * (1 - shares) - failures * shares) / np.where(whole > 0, whole, np.inf)
        return np.asarray(slopes / counted.sum(axis=0)).reshape(sums.shape)

    def share(self, total: Floats) -> ShareOfRows:
        observed = self.cells(total)[..., 0]
        successes, failures = self._rate @ observed
        weight = float(self._rate.max())
        present = observed[:3].any(axis=0) | (self.classes == 1)
        fewest = float(np.minimum(successes / weight, failures)[present].min())
        if self.classes == 1:
            trials = float(successes[0] / weight + failures[0])
            return ShareOfRows(trials, fewest, binomial=True, weight=weight)
        # Kish's effective number: a small class weighs as much in the average as a large one.
        sizes = np.maximum((successes + failures)[present] / weight, 1)
        return ShareOfRows(float(len(sizes) ** 2 / (1 / sizes).sum()), fewest)


class Kappa(Confusion):
    """Cohen's kappa: 1 less the disagreements over those that chance would give."""

    def _parts(self, sums: Floats, count: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        hits, false_alarms, misses, _ = self.cells(sums)
        actual, predicted = hits + misses, hits + false_alarms
        expected = (actual * (predicted.sum(axis=0) - predicted)).sum(axis=0) / count
        return misses.sum(axis=0), np.where(expected > 0, expected, np.nan), actual, predicted

    def from_sums(self, sums: Floats, count: Floats) -> Floats:
        errors, expected, _, _ = self._parts(sums, count)
        return (1 - errors / expected)[None]

    def gradient(self, sums: Floats, count: Floats) -> Floats:
        errors, expected, actual, predicted = self._parts(sums, count)
        pull = errors / expected**2
        of_actual, of_predicted = pull * (1 - predicted / count), pull * (1 - actual / count)
        slopes = [of_actual + of_predicted, of_predicted, of_actual - 1 / expected, 0 * actual]
        return np.concatenate(slopes)[:, None]

    def share(self, total: Floats) -> ShareOfRows:
        """Kappa is the F1 of all classes but the commonest, rescaled so that chance gives 0."""
        observed = self.cells(total)
        count = observed[:, 0].sum(axis=0)
        errors, expected, _, _ = self._parts(total, count)
        trials, wrong = float(count[0] - observed[0].max()), float(errors[0])
        span = float((2 * trials - wrong) / expected[0])
        return ShareOfRows(trials, min(wrong, trials - wrong), weight=2, span=span)


class Classifier(Score):
    """A score of labels, which may be text, categories, Booleans or whole numbers."""

    def suits(self, kinds: Sequence[Kind]) -> bool:
        return list(kinds) in (["binary"] * 2, ["category"] * 2)


class Accuracy(Classifier):
    """The proportion of rows that are predicted rightly."""

    def read(self, table: Table) -> PreparedData:
        classes = read_classes(table)
        right = (classes.truth == classes.prediction).astype(np.float64)
        return PreparedData(self, [right], (self.name,), self.subject(table))


class KappaStatistic(Classifier):
    """Cohen's kappa, which treats all classes alike."""

    def read(self, table: Table) -> PreparedData:
        classes = read_classes(table)
        fitted = replace(self, fit=partial(Kappa, classes=len(classes.labels)))
        columns = [classes.truth.astype(np.float64), classes.prediction.astype(np.float64)]
        return PreparedData(fitted, columns, (self.name,), self.subject(table))


@dataclass(frozen=True, kw_only=True, repr=False)
class RateStatistic(Classifier):
    """The rate of the positive class or, past two classes, the mean of each class's."""

    rate: Rate
    average: Literal["auto", "binary", "macro"] = "auto"
    positive: Any = None
    """The positive label. Unless it is given, it must be plain from the labels."""
    undefined: float | None = None
    """The rate of a class with no denominator. By default NaN, or 0 within an average."""

    def read(self, table: Table) -> PreparedData:
        classes = read_classes(table)
        count, subject = len(classes.labels), self.subject(table)
        codes: list[Any] = [classes.truth, classes.prediction]
        undefined = 0.0 if self.undefined is None else self.undefined
        if self.average == "macro" or (self.average == "auto" and count > 2):
            subject = f"macro-averaged {subject}"
        else:
            positive = self._positive(classes, table)
            codes, count = [column != positive for column in codes], 1
            undefined = np.nan if self.undefined is None else undefined
        fit = partial(MeanRate, classes=count, rate=self.rate, undefined=undefined)
        columns = [column.astype(np.float64) for column in codes]
        return PreparedData(replace(self, fit=fit), columns, (self.name,), subject)

    def _positive(self, classes: Classes, table: Table) -> int:
        """The positive class's number, or -1 if no row has it."""
        labels, (truth, prediction) = classes.labels, table.names
        if len(labels) > 2:
            raise ValueError(
                f'{self!r} has average="binary", but the classes are {listed(labels)}. Pass '
                f'"{self.name}", or functools.partial({self!r}, average="macro").'
            )
        positive = 1 if self.positive is None else self.positive
        if self.positive is None:
            plain = set(labels) <= {0, 1} or set(labels) <= {-1, 1}
        else:
            plain = positive in labels or len(labels) == 1
        if not plain:
            option = f", or pos_label={labels[-1]!r}" if self.positive is not None else ""
            raise ValueError(
                f"The {self.label} needs to know which of {listed(labels)} is the positive class. "
                f"Pass True/False columns, as in df[[{truth!r}, {prediction!r}]] == "
                f"{labels[-1]!r}{option}."
            )
        return labels.index(positive) if positive in labels else -1


def _add_rate(name: str, label: str, rate: Rate, needs: str) -> None:
    statistic = RateStatistic(
        name=name,
        label=label,
        fit=partial(MeanRate, classes=1, rate=rate, undefined=np.nan),
        rate=rate,
        is_rate=name != "f1",
        bounds=(0, 1),
        scale=LOGIT,
        failure_advice=f"A resample can lack any {needs}: more data would help.",
    )
    STATISTICS.add(statistic, 21)


STATISTICS.add(
    Accuracy(
        name="accuracy",
        label="accuracy",
        fit=Share,
        stacks=True,
        family="proportion",
        bounds=(0, 1),
        scale=LOGIT,
    ),
    20,
)
_add_rate("precision", "precision", Rate((1, 0, 0, 0), (0, 1, 0, 0)), "predicted positive")
_add_rate("recall", "recall", Rate((1, 0, 0, 0), (0, 0, 1, 0)), "positive")
_add_rate("specificity", "specificity", Rate((0, 0, 0, 1), (0, 1, 0, 0)), "negative")
_add_rate("f1", "F1 score", Rate((2, 0, 0, 0), (0, 1, 1, 0)), "positive")
STATISTICS.add(
    KappaStatistic(
        name="kappa", label="Cohen's kappa", fit=partial(Kappa, classes=2), bounds=(-1, 1)
    ),
    22,
)

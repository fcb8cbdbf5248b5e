"""scikit-learn's metrics as named statistics, with its own defaults and options."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from bootwidget.data.classes import listed, read_labels
from bootwidget.data.table import Table
from bootwidget.data.values import describe
from bootwidget.statistics.base import STATISTICS, PreparedData, Statistic
from bootwidget.statistics.classification import RateStatistic
from bootwidget.statistics.prediction_errors import (
    MEAN_SQUARED_ERROR,
    BrierScore,
    FiniteDetermination,
)
from bootwidget.statistics.ranks import AucStatistic


def _spelled(function: str, **changed: Any) -> str:
    """The code for a metric with the options that differ from its defaults."""
    options = "".join(f", {name}={value!r}" for name, value in changed.items() if value is not None)
    return f"partial({function}{options.replace('=nan', '=np.nan')})" if options else function


def _rate(name: str) -> Callable[..., Statistic | None]:
    def make(average: Any = "binary", pos_label: Any = 1, zero_division: Any = "warn") -> Any:
        usual, undefined = STATISTICS[name], 0 if zero_division == "warn" else zero_division
        assert isinstance(usual, RateStatistic)
        if average == "micro":  # each error is one false positive and one false negative
            spelling = _spelled(f"{name}_score", average=average)
            label = f"micro-averaged {usual.label}"
            return replace(STATISTICS["accuracy"], name=name, label=label, spelling=spelling)
        if average not in ("binary", "macro") or pos_label is None:
            return None
        if undefined not in (0, 1) and not np.isnan(undefined):
            return None
        spelling = _spelled(
            f"{name}_score",
            average=None if average == "binary" else average,
            pos_label=None if pos_label == 1 else pos_label,
            zero_division=undefined or None,
        )
        return replace(
            usual, average=average, positive=pos_label, undefined=undefined, spelling=spelling
        )

    return make


def _with_binary_truth(table: Table, positive: Any, *, text: bool) -> Table:
    """The truth as True and False. The greater label is the positive one unless that is given."""
    name = table.names[0]
    codes, labels = read_labels(table, name)
    if len(labels) > 2:
        raise ValueError(
            f"{describe(name)} has the classes {listed(labels)}, but this score is for two. For "
            f"one against the rest, pass col == {labels[-1]!r}."
        )
    if positive is None and isinstance(labels[-1], str) and not text:
        raise ValueError(
            f"{describe(name)} has the classes {listed(labels)}. Name the positive one, as in "
            f"functools.partial(brier_score_loss, pos_label={labels[-1]!r})."
        )
    if positive is None:
        positive = 1 if set(labels) <= {-1, 0, 1} and len(labels) == 1 else labels[-1]
    truth = np.array([label == positive for label in labels])[codes]
    return replace(table, columns=table.columns | {name: truth})


class _Auc(AucStatistic):
    """`roc_auc_score`, which takes any two labels."""

    def read(self, table: Table) -> PreparedData:
        return super().read(_with_binary_truth(table, None, text=True))


@dataclass(frozen=True, kw_only=True, repr=False)
class _Brier(BrierScore):
    """`brier_score_loss`, which takes any two labels."""

    positive: Any = None

    def read(self, table: Table) -> PreparedData:
        return super().read(_with_binary_truth(table, self.positive, text=False))


def _auc() -> Statistic:
    return replace(_Auc(**vars(STATISTICS["auc"])), spelling="roc_auc_score")


def _brier(pos_label: Any = None) -> Statistic:
    spelling = _spelled("brier_score_loss", pos_label=pos_label)
    return replace(_Brier(**vars(STATISTICS["brier"]), positive=pos_label), spelling=spelling)


def _r2(force_finite: bool = True) -> Statistic | None:
    finite = replace(STATISTICS["r2"], fit=FiniteDetermination, spelling="r2_score")
    return finite if force_finite else None


METRICS: dict[str, Callable[..., Statistic | None]] = {
    "accuracy_score": partial(STATISTICS.__getitem__, "accuracy"),
    **{f"{name}_score": _rate(name) for name in ("precision", "recall", "f1")},
    "cohen_kappa_score": partial(STATISTICS.__getitem__, "kappa"),
    "roc_auc_score": _auc,
    "brier_score_loss": _brier,
    "mean_absolute_error": partial(STATISTICS.__getitem__, "mae"),
    "mean_squared_error": lambda: replace(MEAN_SQUARED_ERROR, spelling="mean_squared_error"),
    "root_mean_squared_error": partial(STATISTICS.__getitem__, "rmse"),
    "r2_score": _r2,
}
"""Each takes the function's options. It gives None, or rejects them, if we lack what they ask."""

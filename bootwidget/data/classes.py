"""Reading a truth and a prediction as classes that the two columns share."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bootwidget.basics.arrays import Ints
from bootwidget.data.table import Name, Table
from bootwidget.data.values import check_finite, describe, is_binary, plain

_TELLING_ROWS = 5
"""A label of each column that this many rows have, and the other column lacks, is no accident."""


@dataclass(frozen=True, eq=False)
class Classes:
    """Each row's true and predicted class, as places in `labels`."""

    truth: Ints
    prediction: Ints
    labels: list[Any]


def listed(labels: list[Any]) -> str:
    return ", ".join(map(repr, labels[:6])) + (", ..." if len(labels) > 6 else "")


def read_labels(table: Table, name: Name) -> tuple[Ints, list[Any]]:
    """A complete column as places in its sorted labels."""
    values = plain(table.columns[name])
    if values.ndim > 1:
        raise ValueError(
            f"Column {name!r} holds several columns. Pass one label for each row, such as "
            "probabilities.argmax(axis=1)."
        )
    if values.dtype.kind in "biuf" and is_binary(values) and values.min() < values.max():
        return values.astype(np.intp), [False, True] if values.dtype == bool else [0, 1]
    check_finite(table, name, values)
    codes, found = pd.factorize(values, sort=True)
    labels: list[Any] = pd.Index(found).tolist()
    return codes, [int(x) if isinstance(x, float) and x.is_integer() else x for x in labels]


def read_classes(table: Table) -> Classes:
    """The first column is the truth. True and 1 are the same class."""
    (truth, known), (prediction, predicted) = (read_labels(table, name) for name in table.names)
    places = {label: place for place, label in enumerate(dict.fromkeys([*known, *predicted]))}
    prediction = np.array([places[label] for label in predicted])[prediction]
    classes = Classes(truth, prediction, list(places))
    if set(known) != set(predicted):
        _refuse_scores(table, classes, set(known) & set(predicted))
        _refuse_mismatch(table, classes, known, predicted)
    return classes


def _refuse_scores(table: Table, classes: Classes, shared: set[Any]) -> None:
    """A fraction that only one column has is a probability or a measurement."""
    fractions = np.array([isinstance(x, float) and x not in shared for x in classes.labels])
    for name, codes in zip(table.names, (classes.truth, classes.prediction), strict=True):
        if (rows := fractions[codes]).any():
            row = int(rows.argmax())
            raise ValueError(
                f"{describe(name)}: row {table.label(row)} is {classes.labels[codes[row]]}, which "
                "is not a class. Pass a comparison, such as col >= 0.5; or use a score of "
                'probabilities ("brier", "auc") or of measurements ("mae", "rmse", "r2").'
            )


def _refuse_mismatch(
    table: Table, classes: Classes, known: list[Any], predicted: list[Any]
) -> None:
    count = len(classes.labels)
    true_rows = np.bincount(classes.truth, minlength=count)
    predicted_rows = np.bincount(classes.prediction, minlength=count)
    own = [np.flatnonzero(rows == 0) for rows in (predicted_rows, true_rows)]
    only_true, only_predicted = ([classes.labels[place] for place in places] for places in own)
    # Text against numbers, or the same label in another spelling.
    kinds = [{isinstance(label, str) for label in labels} for labels in (known, predicted)]
    spellings = {str(label).strip().casefold() for label in known}
    respelled = any(str(label).strip().casefold() in spellings for label in only_predicted)
    # A model may miss a class, or name one that these rows lack, but hardly both, and often.
    often = min(true_rows[own[0]].max(initial=0), predicted_rows[own[1]].max(initial=0))
    disjoint = len(only_true) == len(known)
    if (
        not kinds[1] <= kinds[0]
        or respelled
        or (count > 2 and (disjoint or often >= _TELLING_ROWS))
    ):
        first, second = table.names
        raise ValueError(
            f"The truth and the prediction do not share their labels: {first!r} has "
            f"{listed(only_true or known)} where {second!r} has {listed(only_predicted)}. Recode "
            f"one, as in col.map({{{only_predicted[0]!r}: {(only_true or known)[0]!r}, ...}})."
        )

"""A regression's fitted mean at some rows, as a statistic of its own."""

import itertools
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from bootwidget.basics.arrays import Floats
from bootwidget.basics.scales import LOGIT
from bootwidget.basics.wording import listed
from bootwidget.data.amounts import amounts_of
from bootwidget.data.grid import Grid, grid_of, rounded_up
from bootwidget.data.intake import read_table
from bootwidget.data.sample import Sample
from bootwidget.data.table import UNNAMED, Table
from bootwidget.data.values import check_finite, is_missing, label_of, numbers, plain
from bootwidget.statistics.base import PreparedData, Statistic
from bootwidget.statistics.regression.formula import Regression, one_thread_at_a_time
from bootwidget.statistics.regression.spelling import columns_in, marks_categorical, sides

_POINTS = 50
_MOST_LINES = 12
_PASS_ROWS = "Pass the rows to predict, as in predict({example})."


def how_to_pass_rows(columns: Mapping[str, Any]) -> str:
    """For the keywords of `predict(bmi=30)`."""
    if not set(columns).isdisjoint({"level", "method", "alpha"}):
        return "For another level or method write predict(rows).interval(level=0.9)."
    short = {n: repr(x) if len(repr(x)) <= 30 else "[...]" for n, x in columns.items()}
    pairs = ", ".join(f"{name!r}: {text}" for name, text in short.items())
    return _PASS_ROWS.format(example=f"{{{pairs}}}")


@dataclass(frozen=True, kw_only=True, repr=False)
class Prediction(Regression):
    """It has the regression's columns and resamples, and other values."""

    rows: pd.DataFrame = field(compare=False)
    """The predictors' values. Its index names the terms."""
    grid: Grid | None = field(compare=False)

    def read(self, table: Table) -> PreparedData:
        prepared, spec = self.read_with_spec(table)
        columns = self._columns(table)
        fitted = pd.DataFrame({x: columns[x] for x in self.rows.columns}, range(len(table)))
        matrix = self._matrix(spec, fitted[:0])
        if re.search(r"[({]", sides(self.formula)[1]):
            apart = np.vstack([prepared.columns[0].T, matrix])
            self._check_row_by_row(prepared.terms, apart, self._matrix(spec, fitted))
        if (undefined := ~np.isfinite(matrix).all(axis=1)).any():
            raise ValueError(
                f"The formula {self.formula!r} is undefined at the row "
                f"{self.rows.index[int(undefined.argmax())]!r} of newdata. Drop that row."
            )
        return PreparedData(
            replace(self, fit=partial(self.fit, predicted=matrix)),  # type: ignore[call-arg]
            prepared.columns,
            tuple(self.rows.index),
            f"{self.label} from {self.formula}",
            grid=self.grid,
        )

    def _matrix(self, spec: Any, first: pd.DataFrame) -> Floats:
        """Of the `first` rows and then its own, which take the types of those."""
        from bootwidget.statistics.regression.model_matrix import matrix_at

        try:
            with one_thread_at_a_time(), np.errstate(all="ignore"):
                rows = pd.concat([first, self.rows.astype(first.dtypes)], ignore_index=True)
                return matrix_at(spec, rows)
        except Exception as error:
            raise ValueError(f"Cannot evaluate {self.formula!r} on newdata: {error}") from error

    def _check_row_by_row(self, terms: Sequence[str], apart: Floats, together: Floats) -> None:
        """A term such as I(x - x.mean()) would take the mean of newdata, and not of the data."""
        if not (same := np.isclose(apart, together, 1e-9, 1e-12, equal_nan=True).all(axis=0)).all():
            raise ValueError(
                f"The term {terms[int(same.argmin())]!r} depends on the other rows, so it would "
                "mean something else in newdata. Use center(x) or scale(x), which remember the "
                "data, or put the number in the formula, or add the term as a column."
            )


def _predictors(regression: Regression, table: Table) -> dict[str, Any]:
    """The columns right of the tilde, as floats or as categories."""
    (left, right), names = sides(regression.formula), set(map(str, table.names))
    used = columns_in(right, names)
    if "." in right.replace("+", " ").replace("-", " ").split():
        used |= names - columns_in(left, names)
    columns = {str(x): regression.column(table, x) for x in table.names if str(x) in used}
    return {
        name: values
        if values.dtype.kind == "f" and not marks_categorical(regression.formula, name)
        else pd.Categorical(values)
        for name, values in columns.items()
    }


def _evenly(low: float, high: float) -> Floats:
    """The values name the terms, so an end with many more digits than the others moves inwards."""
    precision = (high - low) / _POINTS / 2
    ends = [rounded_up(np.array([end]), precision / 100) for end in (low, -high)]
    inner = rounded_up(np.linspace(low, high, _POINTS)[1:-1], precision)
    return np.concatenate([ends[0], inner, 0 - ends[1]])


def _default_rows(predictors: dict[str, Any]) -> pd.DataFrame:
    """A grid of the one numeric predictor, for each combination of any categories."""
    levels: dict[str, Any] = {}
    numeric = []
    for name, values in predictors.items():
        if isinstance(values, pd.Categorical):
            levels[name] = values.remove_unused_categories().categories
        elif len(distinct := np.unique(values)) <= 2:
            levels[name] = distinct
        else:
            numeric.append(name)
            levels[name] = _evenly(*distinct[[0, -1]])
    lines = np.prod([float(len(x)) for name, x in levels.items() if name not in numeric])
    if len(numeric) > 1 or lines > _MOST_LINES * (1 if numeric else _POINTS):
        example = ", ".join(f"{name!r}: [...]" for name in list(levels)[:4])
        cause = f"{len(numeric)} numeric predictors" if numeric[1:] else "too many categories"
        raise ValueError(
            f"With {cause} there is no one grid to predict on. "
            + _PASS_ROWS.format(example=f"{{{example}}}")
        )
    order = sorted(levels, key=numeric.__contains__)
    return pd.DataFrame(itertools.product(*(levels[name] for name in order)), columns=order)


def _given_rows(newdata: object, predictors: dict[str, Any]) -> pd.DataFrame:
    if isinstance(newdata, pd.Series) and set(predictors) <= set(map(str, newdata.index)):
        newdata = newdata.to_dict()  # one row of a table
    if isinstance(newdata, dict):  # one value stands for that value in every row
        scalars = not any(map(pd.api.types.is_list_like, newdata.values()))
        newdata = pd.DataFrame(newdata, index=[0] if scalars else None)
    table = read_table(newdata).snapshot()
    by_text = {str(name): name for name in table.names}
    if len(predictors) == len(by_text) == 1 and (UNNAMED in table.names or table.form == "matrix"):
        by_text = dict(zip(predictors, table.names, strict=True))
    if absent := [name for name in predictors if name not in by_text]:
        raise ValueError(
            f"newdata has no column {absent[0]!r}, which the formula needs. Give a value of each "
            f"of {listed(list(map(repr, predictors)))}."
        )
    if not len(table):
        raise ValueError("newdata has no rows. Pass one or more.")
    columns: dict[str, Any] = {}
    for name, fitted in predictors.items():
        values = table.columns[by_text[name]]
        if (missing := is_missing(values)).any():
            raise ValueError(
                f"newdata has a missing {name!r} in row {table.label(int(missing.argmax()))}. "
                "Fill it in, or drop that row."
            )
        if not isinstance(fitted, pd.Categorical):
            if numbers(table, by_text[name])[1].kind != "number":
                raise TypeError(f"newdata has times in {name!r}, where the data had numbers.")
            check_finite(table, name, columns.setdefault(name, plain(values).astype(np.float64)))
        elif unknown := [x for x in pd.unique(values).tolist() if x not in fitted.categories]:
            raise ValueError(
                f"newdata has the category {unknown[0]!r} in {name!r}, which the data do not. "
                f"Use one of {listed(list(map(repr, fitted.categories.tolist())))}."
            )
        else:
            columns[name] = np.asarray(values)
    labels = newdata.index if isinstance(newdata, pd.DataFrame) else None
    return pd.DataFrame(columns, index=range(len(table)) if labels is None else labels)


def _names_and_grid(rows: pd.DataFrame) -> tuple[list[str], Grid | None]:
    """Rows along one number are named by their values, and any others by their index."""
    varying = rows.loc[:, rows.nunique() > 1]
    amounts = [x for x, own in varying.items() if own.dtype.kind == "f" and own.nunique() > 2]
    if varying.empty or len(amounts) > 1 or varying.duplicated().any():
        labels = rows.index if rows.index.is_unique else range(len(rows))
        return list(map(label_of, labels)), None
    index = pd.MultiIndex.from_frame(varying)
    grid = grid_of(index)
    if grid and grid.lines:
        others = varying.drop(columns=grid.title)
        # A bare 0 or 1 would not say what it is a value of.
        prefixes = [f"{x} = " * (own.dtype.kind == "f") for x, own in others.items()]
        lines = (map(str.__add__, prefixes, map(label_of, row)) for row in others.to_numpy(object))
        grid = replace(grid, lines=tuple(map(", ".join, lines)))
    return list(map(label_of, index)), grid and replace(grid, like_codes=not amounts)


def prediction(statistic: Statistic, sample: Sample, newdata: object) -> Prediction:
    """`sample` holds the rows to which the regression was fitted."""
    assert isinstance(statistic, Regression)
    predictors = _predictors(statistic, sample.table)
    if newdata is None:
        weights = amounts_of(sample, "weights")
        counting = slice(None) if weights is None else weights > 0
        rows = _default_rows({name: values[counting] for name, values in predictors.items()})
    else:
        rows = _given_rows(newdata, predictors)
    for name, fitted in predictors.items():
        if isinstance(fitted, pd.Categorical):
            rows[name] = pd.Categorical(rows[name], dtype=fitted.dtype)
    names, grid = _names_and_grid(rows)
    response = statistic.response
    own: dict[str, Any] = {"name": "prediction", "label": f"fitted {response}", "null": np.nan}
    if statistic.binary_response:
        label = f"fitted probability of {response}"
        own |= {"label": label, "family": "other", "bounds": (0, 1), "scale": LOGIT}
    shared = {each.name: getattr(statistic, each.name) for each in fields(Regression)}
    return Prediction(**shared | own, rows=rows.set_axis(names), grid=grid)

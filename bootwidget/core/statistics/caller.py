"""Calling a function of the user's on rows, in the form that it expects."""

import inspect
import warnings
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from bootwidget.core.arrays import Columns, Floats, Ints, take
from bootwidget.core.data.table import Table
from bootwidget.core.data.units import Unit
from bootwidget.core.data.values import plain
from bootwidget.core.statistics.returned import as_floats, read_terms


def parameters_of(function: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    try:
        return inspect.signature(function).parameters
    except ValueError:  # some built-ins, such as max, have no signature
        return {}


def required_by(function: Callable[..., Any]) -> list[str]:
    """The parameters that need a positional argument, `axis` aside."""
    return [
        name
        for name, parameter in parameters_of(function).items()
        if parameter.kind in (parameter.POSITIONAL_ONLY, parameter.POSITIONAL_OR_KEYWORD)
        and parameter.default is parameter.empty
        and name != "axis"
    ]


class Caller:
    """Hands the function a copy of some rows, in the form that the user passed.

    Its columns are the values themselves if the function takes arrays, and otherwise row numbers.
    """

    def __init__(self, function: Callable[..., Any], table: Table) -> None:
        self._function = function
        self.table = table
        parameters, required = parameters_of(function), required_by(function)
        by_name = len(required) > 1 and set(required) == set(table.names)
        self.takes_weights = "weights" in parameters and not (by_name and "weights" in required)
        self._needs_weights = self.takes_weights and "weights" in required
        arrays = len(required) - self._needs_weights
        self._separate = arrays == len(table.columns) > 1 or table.form == "column"
        self.takes_frames = table.form == "frame" and not self._separate
        self._has_axis = "axis" in parameters and not self.takes_frames
        self.takes_batches = False
        self._terms_first = False
        self._keeps_labels = table.index is not None
        self._relabelled: dict[Any, Ints] = {}
        self.terms: tuple[str, ...] | None = None
        self.unit = Unit()
        self._width = 1
        if self.takes_frames:
            self._frame = _frame(table)
            self.columns: Columns = [np.arange(len(table))]
        else:
            names = required if by_name else table.names
            self.columns = [np.asarray(plain(table.columns[name])) for name in names]

    def _call(self, sample: Columns, **options: Any) -> Any:
        if self._has_axis:
            options["axis"] = -1 if self._separate else sample[0].ndim - 1
        if self._needs_weights:
            options.setdefault("weights", np.ones(sample[0].shape))
        if self._separate:
            return self._function(*sample, **options)
        if not self.takes_frames:
            return self._function(np.stack(sample, axis=-1), **options)
        return self._function(self._rows(sample[0]), **options)

    def _rows(self, rows: Ints) -> Any:
        fresh = {name: _fresh_labels(codes, rows) for name, codes in self._relabelled.items()}
        if not isinstance(self._frame, pd.DataFrame):
            frame = self._frame[rows]
            if fresh:
                frame = frame.with_columns(**fresh)
            return frame.to_native()
        frame = self._frame.take(rows)
        if not self._keeps_labels:
            frame.index = pd.RangeIndex(len(frame))
        for name, labels in fresh.items():
            frame[name] = labels
        return frame

    def on_all_rows(self) -> Floats:
        value = self._call([column.copy() for column in self.columns])
        self.terms, self.unit, estimate = read_terms(value)
        self._width = len(estimate)
        return estimate

    def probe(self) -> Floats:
        """Learn how the function is best called, and return its value on all rows."""
        estimate = self.on_all_rows()

        def unaffected() -> bool:
            return _agrees(lambda: self.evaluate([self.columns[0][None]]), estimate[:, None])

        # Repeated labels upset pandas' alignment, and merge the copies of a cluster in a groupby.
        # So the user's labels stay only if the function turns out to read them.
        if self.takes_frames and self._keeps_labels:
            self._keeps_labels = False
            self._keeps_labels = not unaffected()
        if self.takes_frames and (name := self.table.cluster) in self.table.columns:
            self._relabelled = {name: pd.factorize(self.table.columns[name], sort=True)[0]}
            self._relabelled = self._relabelled if unaffected() else {}
        if self._has_axis:
            self._probe_batches()
        return estimate

    def _probe_batches(self) -> None:
        """An `axis` parameter is only a promise: x.sum(axis) / len(x) breaks it silently."""
        rows = len(self.table)
        count = next(k for k in (2, 3, 4) if k not in (self._width, rows))
        # Each comes from its own stretch of the sorted rows, so that mixing them shows.
        first = self.columns[0][:10_000]
        order = np.argsort(first) if first.dtype != object else np.arange(len(first))
        reach = (
            np.arange(count)[:, None] + 1.5 * np.random.default_rng(0).random((count, rows))
        ) / (count + 0.5)
        picks = order[(reach * len(order)).astype(np.intp)]
        singly = self.evaluate(take(self.columns, picks))
        # np.quantile puts its terms before the batch, and np.mean after.
        for terms_first in (False, True) if self._width > 1 else (False,):
            self._terms_first = terms_first
            if _agrees(lambda: self._batch(take(self.columns, picks)), singly):
                self.takes_batches = True
                return

    def _batch(self, samples: Columns) -> Floats:
        values, count = as_floats(self._call(samples), self.terms, self.unit), len(samples[0])
        if self._terms_first:
            return values.reshape(self._width, count)
        return values.reshape(count, self._width).T

    def evaluate(self, samples: Columns, weights: Floats | None = None) -> Floats:
        """(terms, samples), for columns of the shape (samples, rows) that it may overwrite."""
        if self.takes_batches and weights is None:
            return self._batch(samples)
        values = np.full((self._width, len(samples[0])), np.nan)
        for i, sample in enumerate(zip(*samples, strict=True)):
            options = {} if weights is None else {"weights": weights[i]}
            try:
                value = self._call(list(sample), **options)
            except ZeroDivisionError:
                continue
            if isinstance(value, float) and self._width == 1:
                values[0, i] = value
                continue
            found = as_floats(value, self.terms, self.unit).ravel()
            if len(found) != self._width:
                raise ValueError(
                    f"The function returned {self._width} values for the data but {len(found)} for "
                    "a resample. Return a dict or a Series, whose missing keys count as failed."
                )
            values[:, i] = found
        return values


def _fresh_labels(codes: Ints, rows: Ints) -> Ints:
    """A number for each copy of each cluster, unlike any label that the user would have."""
    order = np.argsort(rows, kind="stable")
    counts = np.bincount(rows)
    copy = np.empty_like(order)
    copy[order] = np.arange(len(rows)) - np.repeat(np.cumsum(counts) - counts, counts)
    return np.asarray(1_000_003 + 7 * (codes[rows] + copy * len(codes)))


def _agrees(attempt: Callable[[], Floats], expected: Floats) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            slack = 1e-12 * np.abs(np.nan_to_num(expected, posinf=0, neginf=0)).max()
            return np.allclose(attempt(), expected, rtol=1e-9, atol=slack, equal_nan=True)
    except Exception:
        return False


def _frame(table: Table) -> Any:
    if table.foreign is not None:
        return table.foreign.select(table.names)
    return pd.DataFrame(table.columns, index=table.index)

"""The user's own function as a statistic."""

import inspect
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from bootwidget.core.arrays import Array, Columns, Floats, Ints, take
from bootwidget.core.data.table import Name, Table
from bootwidget.core.data.units import Unit
from bootwidget.core.data.values import Kind, check_finite, gaps, plain, refuse_text
from bootwidget.core.lazy import lazy
from bootwidget.core.models import Model
from bootwidget.core.statistics.base import Reading, Statistic
from bootwidget.core.statistics.returned import as_floats, read_terms


class Caller:
    """Calls the function on rows of a table, handing it a copy in the form the user passed.

    Its columns are the values themselves if the function takes arrays, and otherwise row numbers.
    """

    def __init__(self, function: Callable[..., Any], table: Table) -> None:
        self._function = function
        self.table = table
        parameters = _parameters(function)
        required = [p for p in parameters.values() if _is_required(p)]
        self.takes_weights = "weights" in parameters
        self._needs_weights = (
            self.takes_weights and parameters["weights"].default is inspect.Parameter.empty
        )
        self._separate = len(required) == len(table.columns) > 1 or table.form == "column"
        self.takes_frames = table.form == "frame" and not self._separate
        self._axis = -1 if self._separate else -2
        self._has_axis = "axis" in parameters and not self.takes_frames
        self._terms_first = False
        self.terms: tuple[str, ...] | None = None
        self.unit = Unit()
        self._width = 1
        if self.takes_frames:
            self._frame = _frame(table)
            self.columns: Columns = [np.arange(len(table))]
        else:
            self.columns = [np.asarray(plain(values)) for values in table.columns.values()]

    @property
    def takes_batches(self) -> bool:
        return self._has_axis

    def call(self, sample: Columns, **options: Any) -> Any:
        if self._has_axis:
            options["axis"] = self._axis
        if self._needs_weights:
            options.setdefault("weights", np.ones(sample[0].shape))
        if self._separate:
            return self._function(*sample, **options)
        if not self.takes_frames:
            return self._function(np.stack(sample, axis=-1), **options)
        if isinstance(self._frame, pd.DataFrame):
            rows = self._frame.take(sample[0])
            if self.table.index is None:
                rows.index = pd.RangeIndex(len(rows))
            return self._function(rows, **options)
        return self._function(self._frame[sample[0]].to_native(), **options)

    def probe(self) -> Floats:
        """Call the function on all rows to learn what it returns, and return that."""
        value = self.call([column.copy() for column in self.columns])
        self.terms, self.unit, estimate = read_terms(value)
        self._width = len(estimate)
        if self._has_axis and self._width > 1:
            # np.quantile puts its terms before the batch and np.mean after: one resample tells.
            batch = self.call([column[None].copy() for column in self.columns])
            self._terms_first = isinstance(batch, Mapping | tuple | list) or len(batch) > 1
        return estimate

    def evaluate(self, samples: Columns, weights: Floats | None = None) -> Floats:
        """(terms, samples), for columns of the shape (samples, rows) that it may overwrite."""
        count = len(samples[0])
        if self._has_axis and weights is None:
            values = as_floats(self.call(samples), self.terms, self.unit)
            if values.size != self._width * count:
                raise ValueError(
                    f"The function has an axis parameter, so it was given {count:,} resamples at "
                    f"once, but it returned the shape {values.shape}. Reduce along axis, or remove "
                    "that parameter."
                )
            return values.reshape(-1, count) if self._terms_first else values.reshape(count, -1).T
        values = np.full((self._width, count), np.nan)
        for i in range(count):
            options = {} if weights is None else {"weights": weights[i]}
            try:
                value = self.call([column[i] for column in samples], **options)
            except ZeroDivisionError:
                continue
            found = as_floats(value, self.terms, self.unit).ravel()
            if len(found) != self._width:
                raise ValueError(
                    f"The function returned {self._width} values for the data but {len(found)} for "
                    "a resample. Return a dict or a Series, whose missing keys count as failed."
                )
            values[:, i] = found
        return values


def _parameters(function: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    try:
        return inspect.signature(function).parameters
    except ValueError:  # some built-ins, such as max, have no signature
        return {}


def _is_required(parameter: inspect.Parameter) -> bool:
    positional = parameter.kind in (parameter.POSITIONAL_ONLY, parameter.POSITIONAL_OR_KEYWORD)
    return (
        positional
        and parameter.default is parameter.empty
        and parameter.name not in ("axis", "weights")
    )


def _frame(table: Table) -> Any:
    if table.foreign is not None:
        return table.foreign.select(table.names)
    return pd.DataFrame(table.columns, index=table.index)


class Opaque(Model):
    opaque = True

    def __init__(self, caller: Caller, whole: Floats, columns: Columns) -> None:
        super().__init__(columns)
        self._caller = caller
        self._known = whole if columns[0] is caller.columns[0] else None
        self.takes_weights = caller.takes_weights
        self.batch = None if caller.takes_batches else 10

    @lazy
    def estimate(self) -> Floats:  # type: ignore[override]
        return (
            self.at_rows(np.arange(self.rows)[None])[:, 0] if self._known is None else self._known
        )

    def at_rows(self, rows: Ints) -> Floats:
        return self._caller.evaluate(take(self.columns, rows))

    def at_weights(self, weights: Floats) -> Floats:
        return self._caller.evaluate([np.tile(x, (len(weights), 1)) for x in self.columns], weights)

    def series(self, rows: slice) -> Columns:
        if not self._caller.takes_frames:
            return super().series(rows)
        whole = (values for values in self._caller.table.columns.values() if not gaps(values).any())
        return [x[self.columns[0][rows]] for x in map(plain, whole) if x.dtype.kind in "if"]


@dataclass(frozen=True, kw_only=True, repr=False)
class Function(Statistic):
    function: Callable[..., Any]
    caller: Caller | None = field(default=None, compare=False)

    def suits(self, kinds: Sequence[Kind]) -> bool:
        return False

    def inputs(self, table: Table, columns: list[Name] | None, design: list[Name]) -> list[Name]:
        return columns or table.names

    def needs_whole(self, table: Table) -> Table:
        """Only the columns that the function reads, found by trying it without the others."""
        doubtful = [name for name, values in table.columns.items() if _has_holes(values)]
        if not doubtful or table.form != "frame" or len(table.columns) == 1:
            return table
        outcome = self._outcome(table)
        idle = [
            name
            for name in doubtful
            if self._outcome(table.select([n for n in table.names if n != name])) == outcome
        ]
        # A result of NaN, or an error, can be the same for two reasons: then no column is cleared.
        if isinstance(outcome, type) or "nan" in outcome:
            idle = [name for name in idle if len(idle) < len(doubtful)]
        return table.select([name for name in table.names if name not in idle])

    def _outcome(self, table: Table) -> str | type:
        try:
            with warnings.catch_warnings(action="ignore"):
                return repr(Caller(self.function, table).probe().tolist())
        except Exception as error:
            return type(error)

    def read(self, table: Table) -> Reading:
        for name, values in self.needs_whole(table).columns.items():
            if not gaps(values).any():
                check_finite(table, name, plain(values))
        caller = Caller(self.function, table)
        try:
            whole = caller.probe()
        except TypeError:
            if table.form == "column" and _is_text(caller.columns[0]):
                refuse_text(table, table.names[0], caller.columns[0])
            raise
        bound = replace(self, fit=partial(Opaque, caller, whole), caller=caller)
        subject = self.subject(table) if table.form == "column" else self.label
        return Reading(bound, caller.columns, caller.terms or (self.name,), subject, caller.unit)

    def on_samples(self, samples: Columns) -> Floats:
        assert self.caller is not None
        return self.caller.evaluate(samples)


def _has_holes(values: Any) -> bool:
    return bool(gaps(values).any() or (values.dtype.kind == "f" and np.isinf(plain(values)).any()))


def _is_text(values: Array) -> bool:
    return isinstance(values[0], str)


def _unread(columns: Columns) -> Model:
    raise RuntimeError("A function is fitted through the Reading that read() returns.")


def function(given: Callable[..., Any]) -> Statistic:
    name = getattr(getattr(given, "func", given), "__name__", "")
    named = name.isidentifier()
    return Function(
        name=name if named else "statistic",
        label=name if named else "statistic",
        spelling=name if named else "statistic",
        function=given,
        fit=_unread,
        reads="anything",
    )

"""Calling a function of the user's on some rows, in one of the forms that it could be given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any, Literal, NamedTuple

import numpy as np

from bootwidget.basics.arrays import WORKSPACE, Columns, Floats, Ints, stretches, take
from bootwidget.basics.progress import checkpoint
from bootwidget.data.grid import Grid
from bootwidget.data.value_type import ValueType
from bootwidget.statistics.functions.arguments import Arguments
from bootwidget.statistics.functions.binding import Signature
from bootwidget.statistics.functions.returned import as_floats, grid_in, read_terms


class Outcome(NamedTuple):
    """What one call returned."""

    terms: tuple[str, ...] | None
    value_type: ValueType
    values: Floats
    grid: Grid | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Caller(Arguments):
    """Hands the function its arguments, and reads what it returns."""

    function: Callable[..., Any]
    signature: Signature
    batches: Literal["terms first", "terms last"] | None = None
    """How the function lays out its values, if it takes many resamples at once."""
    fallback: "Caller | None" = None
    """For a resample on which this quicker form raises an error or gives no finite value."""
    expected: Outcome | None = None
    """The value on the data, which fixes the terms and their unit."""

    @property
    def takes_weights(self) -> bool:
        signature = self.signature
        return signature.has_weights and signature.weights_name not in signature.named(self.table)

    def _bound(self, dimensions: int) -> Callable[..., Any]:
        """The function, taking all the binding's sources by position."""
        function, keywords = self.function, self.binding.keywords
        if self.signature.has_axis:
            function = partial(function, axis=dimensions - 1)
        if not keywords:
            return function

        def by_position(*arguments: Any, **options: Any) -> Any:
            named = dict(zip(keywords, arguments[-len(keywords) :], strict=True))
            return function(*arguments[: -len(keywords)], **named, **options)

        return by_position

    def _equal_weights(self, shape: tuple[int, ...]) -> Floats | None:
        """For a function that cannot do without."""
        return np.ones(shape) if self.signature.needs_weights and self.takes_weights else None

    def _call(self, arguments: Sequence[Any], shape: tuple[int, ...]) -> Any:
        """`shape` is that of one of the sample's columns."""
        weights = self._equal_weights(shape)
        options = {} if weights is None else {self.signature.weights_name: weights}
        checkpoint()
        return self._bound(len(shape))(*arguments, **options)

    def _on(self, samples: Sequence[Columns]) -> Any:
        each = (next(self.of_samples([x[None] for x in columns])) for columns in samples)
        return self._call(list(chain.from_iterable(each)), samples[0][0].shape)

    def outcome(self, parts: Sequence[Ints]) -> Outcome:
        """The function on some rows of the table: one set for each sample that it takes."""
        value = self._on([take(self.columns, rows) if self.by_value else [rows] for rows in parts])
        return Outcome(*read_terms(value), grid_in(value))

    def expecting(self, outcome: Outcome) -> "Caller":
        return replace(self, expected=outcome)

    def between(self, columns: Columns, arm: Ints, baseline: Ints) -> Floats:
        """(terms, 1), for two sets of the rows of `columns`."""
        samples = [take(columns, rows) for rows in (arm, baseline)]
        try:
            value = self._on(samples) if len(arm) and len(baseline) else None
        except Exception as error:
            value = self._forgive(error)
        values = self._floats(value)[:, None]
        if self.fallback and not np.isfinite(values).all():
            return self.fallback.between(columns, arm, baseline)
        return values

    def _forgive(self, error: Exception) -> Any:
        """No value, if the error only means that it is undefined, or `fallback` will try again."""
        if self.fallback is None and not isinstance(error, ZeroDivisionError):
            raise error

    def _floats(self, value: Any) -> Floats:
        assert self.expected is not None
        terms, value_type, estimate, _ = self.expected
        if value is None:
            return np.full(len(estimate), np.nan)
        found = as_floats(value, terms, value_type).ravel()
        if len(found) != len(estimate):
            raise ValueError(
                f"The function returned {len(estimate)} values for the data but {len(found)} for "
                "a resample. Return a dict or a Series, whose missing keys count as failed."
            )
        return found

    def at_rows(self, columns: Columns, rows: Ints, weights: Floats | None = None) -> Floats:
        """(terms, samples), for (samples, rows) of `columns`."""
        are_numbers = not self.by_value and columns[0] is self.columns[0]  # of all rows, in order
        samples = [rows] if are_numbers else take(columns, rows)
        values = self._evaluate(samples, None if weights is None else weights.copy())
        if self.fallback and (failed := ~np.isfinite(values).all(axis=0)).any():
            own = None if weights is None else weights[failed]
            values = values.copy()  # a batch's may be the function's own, and read-only
            values[:, failed] = self.fallback.at_rows(columns, rows[failed], own)
        return values

    def on_samples(self, samples: Columns) -> Floats:
        """(terms, samples), for columns of the shape (samples, rows) that it may overwrite."""
        if self.fallback is None:
            return self._evaluate(samples, None)
        rows = np.arange(samples[0].size).reshape(samples[0].shape)
        return self.at_rows([x.ravel() for x in samples], rows)

    def _evaluate(self, samples: Columns, weights: Floats | None) -> Floats:
        """The function may overwrite both."""
        assert self.expected is not None
        terms, value_type, estimate, _ = self.expected
        width, count = len(estimate), len(samples[0])
        if not self.batches or weights is not None:
            return self._one_by_one(samples, weights, width)
        whole = [np.stack(samples, axis=-1)] if self.binding.takes_table else samples
        batch = as_floats(self._call(whole, samples[0].shape), terms, value_type)
        if self.batches == "terms first":
            return batch.reshape(width, count)
        return batch.reshape(count, width).T

    def _one_by_one(self, samples: Columns, weights: Floats | None, width: int) -> Floats:
        count, size = samples[0].shape
        weights = self._equal_weights((count, size)) if weights is None else weights
        call, values = self._bound(1), np.empty((count, width))
        for part in stretches(count, WORKSPACE // (len(self.names) * size)):
            for i, arguments in enumerate(self.of_samples([x[part] for x in samples]), part.start):
                options = {} if weights is None else {self.signature.weights_name: weights[i]}
                checkpoint()
                try:
                    value = call(*arguments, **options)
                except Exception as error:
                    value = self._forgive(error)
                if isinstance(value, float) and width == 1:
                    values[i, 0] = value
                else:
                    values[i] = self._floats(value)
        return values.T

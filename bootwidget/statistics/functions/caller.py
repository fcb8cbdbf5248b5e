"""Calling a function of the user's on some rows, in one of the forms that it could be given."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from bootwidget.basics.arrays import Array, Columns, Floats, Ints, take
from bootwidget.basics.lazy import lazy
from bootwidget.basics.progress import checkpoint
from bootwidget.data.grid import Grid
from bootwidget.data.table import UNNAMED, Name, Table
from bootwidget.data.value_type import ValueType
from bootwidget.data.values import as_array, is_missing
from bootwidget.statistics.functions.binding import Binding, Signature, Whole
from bootwidget.statistics.functions.returned import as_floats, grid_in, read_terms

_CELLS_AT_ONCE = 1 << 20


@dataclass(frozen=True)
class IndexLevel:
    """Stands for a level of the row labels, where a column's name would stand."""

    number: int


class Outcome(NamedTuple):
    """What one call returned."""

    terms: tuple[str, ...] | None
    value_type: ValueType
    values: Floats
    grid: Grid | None = None


@dataclass(frozen=True, eq=False)
class Caller:
    """Hands the function a copy of some rows. By default they have the form that was passed."""

    function: Callable[..., Any]
    signature: Signature
    binding: Binding
    table: Table
    arrays: bool = False
    """Whether single columns are NumPy arrays, whatever they came as."""
    row_labels: bool = True
    """Whether pandas objects keep their index, or are numbered afresh."""
    relabelled: dict[Name, Ints] = field(default_factory=dict)
    """Codes of the cluster labels, of which each copy in a resample gets a new one."""
    crossed: bool = False
    """Whether clusters are crossed, so that a row repeats for each of several labels."""
    batches: Literal["terms first", "terms last"] | None = None
    """How the function lays out its values, if it takes many resamples at once."""
    fallback: "Caller | None" = None
    """For a resample on which this quicker form raises an error."""
    expected: Outcome | None = None
    """The value on the data, which fixes the terms and their unit."""

    @lazy
    def names(self) -> list[Name]:
        return self.table.names if self.binding.takes_table else self.binding.sources

    @property
    def takes_weights(self) -> bool:
        signature = self.signature
        return signature.has_weights and signature.weights_name not in signature.named(self.table)

    @lazy
    def takes_frame(self) -> bool:
        return self.binding.takes_table and self.table.form == "frame"

    @lazy
    def takes_series(self) -> bool:
        return any(map(self._is_series, self.binding.sources))

    @property
    def takes_index(self) -> bool:
        labelled = self.takes_series and not self.table.labelled.isdisjoint(self.binding.sources)
        return labelled or (self.takes_frame and not self.table.foreign_frame)

    def _is_series(self, name: Name) -> bool:
        return not self.arrays and (name in self.table.labelled or name in self.table.foreign)

    @lazy
    def by_value(self) -> bool:
        """Whether `columns` are the values themselves, and not the numbers of the rows."""
        if self.takes_frame or self.relabelled or (self.takes_index and self.row_labels):
            return False
        return all(map(self._is_rebuilt_by_value, self.names))

    def _is_rebuilt_by_value(self, name: Name) -> bool:
        values = self.table.columns[name]
        if not self._is_series(name):
            return bool(values.ndim == 1)
        numeric = isinstance(values, np.ndarray) and values.dtype.kind in "biuf"
        return numeric and values.ndim == 1 and not is_missing(values).any()

    @lazy
    def columns(self) -> Columns:
        """What the engine resamples."""
        if self.by_value:
            return [self._arrays[name] for name in self.names]
        return [np.arange(len(self.table))]

    @lazy
    def _arrays(self) -> dict[Name, Array]:
        return {name: as_array(self.table.columns[name]) for name in self.names}

    @lazy
    def index(self) -> "pd.Index[Any]":
        return pd.RangeIndex(len(self.table)) if self.table.index is None else self.table.index

    @lazy
    def _frame(self) -> Any:
        """None if the columns do not fit a DataFrame."""
        table = self.table
        if table.foreign_frame:
            import narwhals.stable.v2 as nw

            backend = next(iter(table.foreign.values())).implementation
            columns: Any = table.columns | {n: x.to_native() for n, x in table.foreign.items()}
            return nw.from_dict(columns, backend=backend)
        if any(values.ndim > 1 for values in table.columns.values()):
            return None
        return pd.DataFrame(table.columns)

    def _copies(self, name: Name, rows: Ints) -> Ints:
        """A number for each copy of each cluster, unlike any label that the user would have."""
        codes, counts = self.relabelled[name], np.bincount(rows, minlength=len(self.table))
        copy = np.empty_like(rows)
        starts = np.repeat(np.cumsum(counts) - counts, counts)
        copy[np.argsort(rows, kind="stable")] = np.arange(len(rows)) - starts
        if self.crossed:
            # A row's count is the product of its labels' draws, so a label's own is what all its
            # rows' counts share. The first label cycles through its copies; the others go in runs.
            draws = np.zeros(codes.max() + 1, dtype=counts.dtype)
            np.gcd.at(draws, codes, counts)
            own = draws[codes[rows]]
            first = name == next(iter(self.relabelled))
            copy = copy % own if first else copy // (counts[rows] // own)
        return np.asarray(1_000_003 + 7 * (codes[rows] + copy * len(codes)))

    def _index_of(self, rows: Ints) -> "pd.Index[Any]":
        if not self.row_labels:
            return pd.RangeIndex(len(rows))
        index = self.index.take(rows)
        for level in self.relabelled:
            if isinstance(level, IndexLevel):
                levels: list[Any] = [index.get_level_values(i) for i in range(index.nlevels)]
                levels[level.number] = pd.Index(
                    self._copies(level, rows), name=levels[level.number].name
                )
                index = pd.MultiIndex.from_arrays(levels) if len(levels) > 1 else levels[0]
        return index

    def _wrapped(self, name: Name, values: Any, index: "pd.Index[Any] | None" = None) -> Any:
        """New values for a column, as the kind of object that it came as."""
        if not self._is_series(name):
            return values
        if name in self.table.labelled:
            return pd.Series(values, index, name=None if name == UNNAMED else name, copy=False)
        import narwhals.stable.v2 as nw

        like = self.table.foreign[name]
        return nw.new_series(like.name, values, backend=like.implementation).to_native()

    def _column_of(self, name: Name, rows: Ints) -> Any:
        if name in self.relabelled:
            values = self._copies(name, rows)
        elif not self._is_series(name):
            return self._arrays[name][rows]
        elif name in self.table.foreign:
            return self.table.foreign[name][rows].to_native()
        else:
            values = self.table.columns[name][rows]
        return self._wrapped(name, values, self._index_of(rows))

    def _table_of(self, rows: Ints, taken: Any = None) -> Any:
        if not self.takes_frame:
            return np.stack([self._column_of(name, rows) for name in self.names], axis=-1)
        if self._frame is None:
            return {name: self._column_of(name, rows) for name in self.names}
        fresh: Any = {n: self._copies(n, rows) for n in self.relabelled if n in self.table.columns}
        if self.table.foreign_frame:
            frame = self._frame[rows]
            return (frame.with_columns(**fresh) if fresh else frame).to_native()
        frame = self._frame.take(rows) if taken is None else taken
        frame.index = self._index_of(rows)
        for name, values in fresh.items():
            frame[name] = values
        return frame

    def _taken_together(self, rows: Ints) -> Iterator[Any]:
        """Each resample's rows of a pandas frame. One `take` for all costs less than one each."""
        pandas = self.takes_frame and isinstance(self._frame, pd.DataFrame)
        if not pandas or len(rows) == 1 or rows.size * len(self.names) > _CELLS_AT_ONCE:
            return iter([None] * len(rows))
        together, size = self._frame.take(rows.ravel()), rows.shape[1]
        # The shallow copy keeps pandas 2 from warning when the function assigns a column.
        return (together.iloc[at : at + size].copy(deep=False) for at in range(0, rows.size, size))

    def _arguments(self, sample: Sequence[Array], taken: Any = None) -> list[Any]:
        """One for each of the binding's sources."""
        if not self.by_value:
            return [
                self._table_of(sample[0], taken)
                if source is Whole.TABLE
                else self._column_of(source, sample[0])
                for source in self.binding.sources
            ]
        if self.binding.takes_table:
            return [np.stack(sample, axis=-1)]
        if self.takes_series:
            return [self._wrapped(*pair) for pair in zip(self.names, sample, strict=True)]
        return list(sample)

    def _call(self, arguments: list[Any], rows: Array, weights: Floats | None = None) -> Any:
        """`rows` is one of the sample's columns, for its shape."""
        options: dict[str, Any] = {}
        if keywords := self.binding.keywords:
            options = dict(zip(keywords, arguments[-len(keywords) :], strict=True))
            arguments = arguments[: -len(keywords)]
        if self.signature.has_axis:
            options["axis"] = rows.ndim - 1
        if weights is not None:
            options[self.signature.weights_name] = weights
        elif self.signature.needs_weights and self.takes_weights:
            options[self.signature.weights_name] = np.ones(rows.shape)
        checkpoint()
        return self.function(*arguments, **options)

    def _on(self, parts: Sequence[Ints], columns: Columns) -> Any:
        samples = [take(columns, rows) for rows in parts]
        return self._call([one for each in samples for one in self._arguments(each)], parts[0])

    def outcome(self, parts: Sequence[Ints]) -> Outcome:
        """The function on some rows of the table: one set for each sample that it takes."""
        value = self._on(parts, self.columns)
        return Outcome(*read_terms(value), grid_in(value))

    def expecting(self, outcome: Outcome) -> "Caller":
        return replace(self, expected=outcome)

    def between(self, columns: Columns, arm: Ints, baseline: Ints) -> Floats:
        """(terms, 1), for two sets of the rows of `columns`."""
        try:
            value = self._on((arm, baseline), columns) if len(arm) and len(baseline) else None
        except ZeroDivisionError:
            value = None
        except Exception:
            if self.fallback is None:
                raise
            return self.fallback.between(columns, arm, baseline)
        return self._floats(value)[:, None]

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

    def evaluate(self, samples: Columns, weights: Floats | None = None) -> Floats:
        """(terms, samples), for columns of the shape (samples, rows) that it may overwrite."""
        assert self.expected is not None
        terms, value_type, estimate, _ = self.expected
        width, count = len(estimate), len(samples[0])
        if self.batches and weights is None:
            batch = as_floats(self._call(self._arguments(samples), samples[0]), terms, value_type)
            if self.batches == "terms first":
                return batch.reshape(width, count)
            return batch.reshape(count, width).T
        values = np.full((width, count), np.nan)
        frames = self._taken_together(samples[0])
        for i, sample in enumerate(zip(*samples, strict=True)):
            own = None if weights is None else weights[i]
            try:
                value = self._call(self._arguments(sample, next(frames)), sample[0], own)
            except ZeroDivisionError:
                continue
            except Exception:
                if self.fallback is None:
                    raise
                again = None if own is None else own[None]
                values[:, [i]] = self.fallback.evaluate([sample[0][None]], again)
                continue
            if isinstance(value, float) and width == 1:
                values[0, i] = value
            else:
                values[:, i] = self._floats(value)
        return values

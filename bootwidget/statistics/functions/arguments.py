"""Some rows of a table as the arguments of a function of the user's."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from bootwidget.basics.arrays import Array, Columns, Ints
from bootwidget.basics.lazy import lazy
from bootwidget.data.table import UNNAMED, Name, Table
from bootwidget.data.values import as_array, is_missing
from bootwidget.statistics.functions.binding import Binding, Whole
from bootwidget.statistics.functions.containers import (
    BareColumns,
    PandasRows,
    cut,
    indexed,
    picked,
)


@dataclass(frozen=True)
class IndexLevel:
    """Stands for a level of the row labels, where a column's name would stand."""

    number: int


def is_plain_numbers(values: Any) -> bool:
    """Whether a NumPy array holds all that a Series of these values does."""
    numeric = isinstance(values, np.ndarray) and values.dtype.kind in "biuf"
    return numeric and values.ndim == 1 and not is_missing(values).any()


@dataclass(frozen=True, eq=False, kw_only=True)
class Arguments:
    """Each is a copy. By default it has the form that was passed."""

    binding: Binding
    table: Table
    arrays: bool = False
    """Whether single columns are NumPy arrays, whatever they came as."""
    bare_columns: bool = False
    """Whether a frame is only a holder of such single columns."""
    row_labels: bool = True
    """Whether pandas objects keep their index, or are numbered afresh."""
    relabelled: dict[Name, Ints] = field(default_factory=dict)
    """Codes of the cluster labels, of which each copy in a resample gets a new one."""
    crossed: bool = False
    """Whether clusters are crossed, so that a row repeats for each of several labels."""

    @lazy
    def names(self) -> list[Name]:
        return self.table.names if self.binding.takes_table else self.binding.sources

    @lazy
    def takes_frame(self) -> bool:
        return self.binding.takes_table and self.table.form == "frame"

    @lazy
    def takes_series(self) -> bool:
        return any(map(self.is_series, self.binding.sources))

    @property
    def takes_index(self) -> bool:
        labelled = self.takes_series and not self.table.labelled.isdisjoint(self.binding.sources)
        return labelled or (self.takes_frame and not self.table.foreign_frame)

    def is_series(self, name: Name) -> bool:
        return not self.arrays and (name in self.table.labelled or name in self.table.foreign)

    @lazy
    def by_value(self) -> bool:
        """Whether `columns` are the values themselves, and not the numbers of the rows."""
        if self.takes_frame or self.relabelled or (self.takes_index and self.row_labels):
            return False
        return all(map(self._is_rebuilt_by_value, self.names))

    def _is_rebuilt_by_value(self, name: Name) -> bool:
        values = self.table.columns[name]
        return is_plain_numbers(values) if self.is_series(name) else bool(values.ndim == 1)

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
        return PandasRows(pd.DataFrame(table.columns, copy=False))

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
        if self.by_value or not self.row_labels:
            return pd.RangeIndex.from_range(range(len(rows)))
        index = self.index.take(rows)
        for level in self.relabelled:
            if isinstance(level, IndexLevel):
                levels: list[Any] = [index.get_level_values(i) for i in range(index.nlevels)]
                levels[level.number] = pd.Index(
                    self._copies(level, rows), name=levels[level.number].name
                )
                index = pd.MultiIndex.from_arrays(levels) if len(levels) > 1 else levels[0]
        return index

    def _wrapped(self, name: Name, values: Any, rows: Array) -> Iterable[Any]:
        """A column's values for all the (samples, rows), as the kind of object that it came as."""
        if not self.is_series(name):
            return np.reshape(values, rows.shape)
        if name in self.table.labelled:
            whole = pd.Series(values, name=None if name == UNNAMED else name, copy=False)
            return indexed(cut(whole, rows.shape[1]), map(self._index_of, rows))
        import narwhals.stable.v2 as nw

        like = self.table.foreign[name]
        series = nw.new_series(like.name, values, backend=like.implementation)
        return cut(series.to_native(), rows.shape[1])

    def _columns_of(self, name: Name, rows: Ints) -> Iterable[Any]:
        if name in self.relabelled:
            copies = np.concatenate([self._copies(name, own) for own in rows])
            return self._wrapped(name, copies, rows)
        if not self.is_series(name):
            return self._arrays[name].take(rows, axis=0)
        if name in self.table.foreign:
            return picked(self.table.foreign[name], rows)
        return self._wrapped(name, self.table.columns[name].take(rows.ravel()), rows)

    def _tables_of(self, rows: Ints) -> Iterable[Any]:
        if self.takes_frame and not self.bare_columns and self._frame is not None:
            if self.table.foreign_frame:
                frames = picked(self._frame, rows)
            else:
                frames = self._frame.frames(rows, map(self._index_of, rows))
            return map(self._with_copies, frames, rows) if self.relabelled else frames
        samples = zip(*(self._columns_of(name, rows) for name in self.names), strict=True)
        if not self.takes_frame:
            return (np.stack(columns, axis=-1) for columns in samples)
        tables = (dict(zip(self.names, columns, strict=True)) for columns in samples)
        return map(BareColumns, tables) if self.bare_columns else tables

    def _with_copies(self, frame: Any, rows: Ints) -> Any:
        fresh: Any = {n: self._copies(n, rows) for n in self.relabelled if n in self.table.columns}
        if self.table.foreign_frame:
            import narwhals.stable.v2 as nw

            return nw.from_native(frame).with_columns(**fresh).to_native()
        for name, values in fresh.items():
            frame[name] = values
        return frame

    def of_samples(self, samples: Columns) -> Iterator[tuple[Any, ...]]:
        """For each of the (samples, rows), one for each of the binding's sources."""
        first = samples[0]
        if not self.by_value:
            by_source = [
                self._tables_of(first) if source is Whole.TABLE else self._columns_of(source, first)
                for source in self.binding.sources
            ]
        elif self.binding.takes_table:
            by_source = [np.stack(samples, axis=-1)]
        else:
            pairs = zip(self.names, samples, strict=True)
            by_source = [self._wrapped(name, values.ravel(), first) for name, values in pairs]
        return zip(*by_source, strict=True)

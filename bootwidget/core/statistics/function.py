"""The user's own function as a statistic."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from bootwidget.core.arrays import Columns, Floats, Ints, take
from bootwidget.core.data.table import Name, Table
from bootwidget.core.data.values import Kind, check_finite, gaps, plain, refuse_text
from bootwidget.core.lazy import lazy
from bootwidget.core.models import Model
from bootwidget.core.statistics.base import Reading, Statistic
from bootwidget.core.statistics.caller import Caller, parameters_of, required_by


class Opaque(Model):
    opaque = True

    def __init__(self, caller: Caller, whole: Floats, columns: Columns) -> None:
        super().__init__(columns)
        self._caller = caller
        self._known = whole if columns[0] is caller.columns[0] else None
        self.takes_weights = caller.takes_weights
        self.batch = None if caller.takes_batches else 10

    @lazy
    def estimate(self) -> Floats:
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
        if columns:
            return columns
        required = required_by(self.function)
        if len(required) > 1 and set(required) <= set(table.names):
            return list(required)
        rest = [name for name in table.names if name not in design]
        if len(rest) == len(required) > 1:
            return rest
        # np.median, given a frame, would pool the one column of values with that of the groups.
        lone = len(rest) == 1 < len(table.names)
        if lone and not isinstance(self._outcome(table.select(rest).snapshot()), type):
            return rest
        return table.names

    def takes_lone_column(self, *, named: bool) -> bool:
        return named or "axis" in parameters_of(self.function)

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
                return repr(Caller(self.function, table).on_all_rows().tolist())
        except Exception as error:
            return type(error)

    def read(self, table: Table) -> Reading:
        for name, values in self.needs_whole(table).columns.items():
            if not gaps(values).any():
                check_finite(table, name, plain(values))
        caller = Caller(self.function, table)
        try:
            whole = caller.probe()
        except (TypeError, AttributeError) as error:
            if table.form == "column" and isinstance(error, AttributeError):
                error.add_note("A function of one column receives a NumPy array, not a Series.")
            elif table.form == "column" and isinstance(caller.columns[0][0], str):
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

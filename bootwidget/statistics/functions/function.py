"""The user's own function as a statistic.

The estimate is what the function returns on the data as they were passed, and a replicate is what
it returns on that resample. `binding` says which columns go where, `arguments` makes them,
`caller` makes the calls, `forms` looks for a quicker way, and `incomplete` decides on missing
values.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from bootwidget.basics.arrays import Columns, Floats, Ints
from bootwidget.basics.lazy import lazy
from bootwidget.data.design import Design, read_design
from bootwidget.data.missing import Incomplete, drop_missing, missing_in
from bootwidget.data.sample import Sample
from bootwidget.data.table import UNNAMED, Name, Table
from bootwidget.data.values import Kind, as_array, check_finite, is_missing, plain, refuse_text
from bootwidget.statistics.base import PreparedData, Statistic
from bootwidget.statistics.functions.binding import Signature
from bootwidget.statistics.functions.caller import Caller, Outcome
from bootwidget.statistics.functions.forms import settle, with_copies_apart
from bootwidget.statistics.functions.incomplete import filled, incomplete_rows
from bootwidget.statistics.functions.trials import Parts, Trials, attempt, beside_totals, is_finite
from bootwidget.statistics.models import Model, TwoSampleModel

_ENOUGH_ROWS = 8


class FunctionModel(Model):
    """The user's function, bound to the rows of one cell."""

    needs_rows = True

    def __init__(self, caller: Caller, columns: Columns) -> None:
        super().__init__(columns)
        self._caller = caller
        self.takes_weights = caller.takes_weights
        self.batch = None if caller.batches else 10

    @lazy
    def estimate(self) -> Floats:
        return self.at_rows(np.arange(self.rows)[None])[:, 0]

    def at_rows(self, rows: Ints, weights: Floats | None = None) -> Floats:
        try:
            return self._caller.at_rows(self.columns, rows, weights)
        except Exception:
            # A function may refuse one or two rows, as pearsonr does, though the data have more.
            if rows.shape[1] >= min(_ENOUGH_ROWS, self.rows):
                raise
            return np.full((len(self.estimate), len(rows)), np.nan)

    def at_weights(self, weights: Floats) -> Floats:
        return self.at_rows(np.broadcast_to(np.arange(self.rows), weights.shape), weights)

    def series(self, rows: slice) -> Columns:
        if self._caller.by_value:
            found = super().series(rows)
        else:
            table, chosen = self._caller.table, self.columns[0][rows]
            found = [as_array(table.columns[name][chosen]) for name in self._caller.names]
        numeric = (x for x in found if x.ndim == 1 and x.dtype.kind in "biuf")
        return [plain(x) for x in numeric if np.isfinite(x).all()]


class TwoSampleFunction(TwoSampleModel, FunctionModel):
    """A function of two samples."""

    def __init__(self, caller: Caller, columns: Columns) -> None:
        super().__init__(caller, columns)
        self.takes_weights = False

    def between(self, arm: Floats, baseline: Floats) -> Floats:
        raise NotImplementedError("A function of two samples takes rows, not weights.")

    def between_rows(self, arm: Ints, baseline: Ints) -> Floats:
        return self._caller.between(self.columns, arm, baseline)


class Call(NamedTuple):
    """A way in which the function runs, the rows on which it did, and what it gave."""

    caller: Caller
    trials: Trials
    parts: Parts
    outcome: Outcome


@dataclass(frozen=True, kw_only=True, repr=False)
class Function(Statistic):
    """A statistic that the user gave as a function."""

    function: Callable[..., Any]
    signature: Signature = field(compare=False)
    compared: bool = field(default=False, compare=False)
    caller: Caller | None = field(default=None, compare=False)

    def suits(self, kinds: Sequence[Kind]) -> bool:
        return False

    def in_comparison(self) -> "Function":
        return replace(self, compared=True)

    def inputs(self, table: Table, columns: list[Name] | None, design: list[Name]) -> list[Name]:
        if columns:
            self._check_order(table.select(columns))
            return columns
        two = self.compared and self.signature.may_take_two_samples(table)
        named: list[Name] = [] if two else [*self.signature.named(table)]
        unnamed = self.signature.unnamed(table)
        rest = [name for name in table.names if name not in design and name not in named]
        if named and not unnamed:
            narrow = named
        elif len(rest) in (1, 2 if two else len(unnamed)) or self.signature.variadic:
            narrow = [name for name in table.names if name in named or name in rest]
        else:
            return table.names
        certain = len(self.signature.required) > 1 and not two and len(unnamed) != 1
        # np.ptp, given the whole table, would pool the column of values with that of the groups.
        if len(narrow) == len(table.names) or certain or self._runs_on(table.select(narrow)):
            return narrow
        return table.names

    def _check_order(self, table: Table) -> None:
        required, named = self.signature.required, self.signature.named(table)
        if len(required) == len(table.names) and self.signature.unnamed(table):
            for parameter, column in zip(required, table.names, strict=True):
                if parameter in named and parameter != column:
                    raise ValueError(
                        f"The parameter {parameter!r} is named for one column, but in columns= it "
                        f"stands where {column!r} does. Reorder columns=, or rename the parameter."
                    )

    def _runs_on(self, table: Table) -> bool:
        table = table.snapshot()
        table = filled(table, missing_in(table))
        callers = (caller for forms in self._callers(table) for caller in forms)
        every = np.arange(len(table))
        return any(attempt(each, (every,) * each.binding.samples) for each in callers)

    def _callers(self, table: Table) -> Iterator[list[Caller]]:
        """For each binding: the data as they were passed, and then as arrays."""
        for binding in self.signature.bindings(table, compared=self.compared):
            caller = Caller(
                function=self.function, signature=self.signature, binding=binding, table=table
            )
            yield [caller, replace(caller, arrays=True)] if caller.takes_series else [caller]

    def _first_call(self, table: Table, design: Design) -> Call:
        """The most literal way in which the function runs. If none does, the first one's error."""
        calls: dict[int, Call] = {}
        errors: list[Exception] = []
        for forms in self._callers(table):
            samples = forms[0].binding.samples
            trials = Trials(len(table), design, samples)
            for caller in forms:
                try:
                    if samples not in calls:
                        calls[samples] = _call(caller, trials)
                except Exception as error:
                    errors.append(error)
        if len(calls) > 1:
            raise ValueError(self._either(table))
        if calls:
            return calls.popitem()[1]
        if errors:
            raise errors[0]
        raise TypeError(
            f"The function needs {', '.join(self.signature.required)}, but the data have "
            f"{len(table.names)} column(s). Name its parameters for columns, or choose as many "
            "with columns=. For two samples pass versus= or compare=."
        )

    def _either(self, table: Table) -> str:
        a, b = self.signature.required
        x, y = (f"d[:, {n}]" if table.form == "matrix" else f"d[{n!r}]" for n in table.names)
        return (
            f"The function's {a} and {b} could be the two samples, or the two columns of each. "
            "For the samples write lambda arm, baseline: f(arm, baseline); for the columns write "
            f"lambda d: f({x}, {y})."
        )

    def _filled_call(self, sample: Sample, design: Design) -> Call | None:
        """With other values in place of the missing ones. None if the function fails even so."""
        try:
            return self._first_call(filled(sample.table, missing_in(sample.table)), design)
        except Exception:
            return None

    def tried_on(self, sample: Sample, baseline: object) -> "Function":
        own = drop_missing(sample, Incomplete({}), refuse=False)
        design, others = read_design(own, baseline), None
        if call := self._filled_call(own, design):
            # Twice the rows are twice the clusters, which leaves a mean per cluster as it is.
            caller, _ = with_copies_apart(call.caller, call.trials, own, design)
            others = beside_totals(caller, call.parts)
        return replace(self, adds_up=others is not None, not_totals=others or ())

    def rows_to_drop(self, sample: Sample, missing: str, baseline: object) -> Incomplete:
        if missing == "keep" or not (found := missing_in(sample.table)):
            return Incomplete({})
        own = drop_missing(sample, Incomplete({}), refuse=missing == "raise")
        if (call := self._filled_call(own, read_design(own, baseline))) is None:
            # Reading the complete rows raises the function's own error, if that was the cause.
            complete = ~np.logical_or.reduce(list(found.values()))
            return Incomplete(found if complete.sum() > 1 or len(sample.table.names) == 1 else {})
        caller, absent_here = replace(call.caller, table=own.table), missing_in(own.table)
        if not (read := {name: absent_here[name] for name in caller.names if name in absent_here}):
            return Incomplete({})
        costly = incomplete_rows(caller, read, call.trials, call.parts, may_keep=missing == "auto")
        return Incomplete({name: found[name] for name in costly.columns}, costly.notes)

    def read_sample(self, sample: Sample, design: Design) -> PreparedData:
        table = sample.table
        try:
            call = self._first_call(table, design)
        except TypeError:
            values = table.columns[table.names[0]]
            if len(table.names) == 1 and isinstance(values[0], str):
                refuse_text(table, table.names[0], as_array(values))
            raise
        if not np.isfinite(call.outcome.values).any():
            for name in call.caller.names:
                if not is_missing(values := table.columns[name]).any():
                    check_finite(table, name, plain(values))
        caller, notes = settle(call.caller, call.outcome, call.trials, sample, design)
        samples = caller.binding.samples
        if samples == 2 and "pair" not in sample.roles:
            _check_takes_unequal_samples(caller.fallback or caller, *call.parts)
        model = TwoSampleFunction if samples == 2 else FunctionModel
        terms, value_type, _, grid = call.outcome
        bound = replace(
            self, fit=partial(model, caller), caller=caller, samples=samples, outputs=terms or ()
        )
        if samples == 2:
            bound = replace(bound, null=_between_equals(call))
        subject = self._subject(call.caller)
        return PreparedData(
            bound,
            caller.columns,
            terms or (self.name,),
            subject,
            value_type,
            tuple(notes),
            grid=grid,
        )

    def _subject(self, caller: Caller) -> str:
        if caller.binding.shown:
            return f"{self.label} of {caller.binding.shown}"
        if caller.binding.takes_table or caller.names == [UNNAMED]:
            return self.label
        return self.subject(caller.table.select(caller.names))

    def on_samples(self, samples: Columns) -> Floats:
        assert self.caller is not None
        return self.caller.on_samples(samples)


def _call(caller: Caller, trials: Trials) -> Call:
    """On all rows or, for a function that makes sense only within a group, on each group."""
    try:
        return Call(caller, trials, trials.whole, caller.outcome(trials.whole))
    except Exception:
        if len(trials.cells) == 1:
            raise
    outcomes = [caller.outcome(parts) for parts in trials.cells]
    outcome = outcomes[0]
    if terms := tuple(dict.fromkeys(term for each in outcomes for term in each.terms or ())):
        grid = outcome.grid if terms == outcome.terms else None
        outcome = Outcome(terms, outcome.value_type, np.resize(outcome.values, len(terms)), grid)
    return Call(caller, trials, trials.cells[0], outcome)


def _check_takes_unequal_samples(caller: Caller, arm: Ints, baseline: Ints) -> None:
    """A function that needs two samples of one size matches their rows, which drawing unmatches."""
    if len(arm) != len(baseline) or is_finite(attempt(caller, (arm[:-1], baseline))):
        return
    if is_finite(attempt(caller, (arm[:-1], baseline[:-1]))):  # so the size was the cause
        raise ValueError(
            "The function needs two samples of the same size, as for paired rows, but these are "
            "resampled independently. For paired rows pass one table, as in "
            'bootstrap({"x": x, "y": y}, function), or add pair="id" to compare=.'
        )


def _between_equals(call: Call) -> float:
    """What a function of two samples gives if they are the same, where that can be tested.

    NaN unless it is one number, and for a distance, whose resamples all lie beyond it.
    """
    samples = (*call.parts, np.concatenate(call.parts))
    outcomes = [attempt(call.caller, (rows, rows)) for rows in samples]
    values = np.concatenate([[np.nan] if each is None else each.values for each in outcomes])
    if not np.allclose(values, values[0], 1e-9, 1e-9):
        return np.nan
    swapped = attempt(call.caller, call.parts[::-1])
    if swapped and ((call.outcome.values - values[0]) * (swapped.values - values[0]) > 0).all():
        return np.nan
    return round(float(values[0]), 9)


def _unread(columns: Columns) -> Model:
    raise RuntimeError("A function is fitted through the PreparedData that read_sample() returns.")


def function(given: Callable[..., Any]) -> Statistic:
    name = getattr(getattr(given, "func", given), "__name__", "")
    name = name if name.isidentifier() else "statistic"
    return Function(
        name=name,
        label=name,
        spelling=name,
        function=given,
        signature=Signature(given),
        fit=_unread,
        reads="anything",
        black_box=True,
        failure_advice=(
            "Look for what makes the function fail or return NaN, such as an absent category."
        ),
        bias_advice=(
            "A function does this if it reacts to repeated rows (a count of distinct values), "
            "picks the best of many, or depends on their order (a drawdown, which needs long "
            "blocks, such as scheme=bw.blocks(20))."
        ),
    )

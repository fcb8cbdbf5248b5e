"""Missing values under a function of the user's: which it reads, and whether it handles them."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from bootwidget.basics.arrays import Ints, Mask
from bootwidget.basics.note import Note
from bootwidget.data.missing import Incomplete
from bootwidget.data.table import Name, Table
from bootwidget.data.values import as_array
from bootwidget.statistics.functions.caller import Caller, Outcome
from bootwidget.statistics.functions.trials import (
    FEW,
    Parts,
    Trials,
    attempt,
    first_difference,
    is_finite,
    same,
)

_MOST_CALLS = 100
"""Each call handles every column, so a call for each would take quadratic time."""


def _rearranged(table: Table, rows: dict[Name, Ints]) -> Table:
    """With some columns' values taken from other rows."""
    return replace(
        table,
        columns={n: x[rows[n]] if n in rows else x for n, x in table.columns.items()},
        foreign={n: x[rows[n]] if n in rows else x for n, x in table.foreign.items()},
    )


def filled(table: Table, missing: dict[Name, Mask]) -> Table:
    """With values from elsewhere in each column in place of the missing ones."""
    sources = {}
    for name, absent in missing.items():
        sources[name] = rows = np.arange(len(table))
        if not absent.all():
            rows[absent] = np.resize(rows[~absent], absent.sum())
    return _rearranged(table, sources)


def _blanked(table: Table, missing: dict[Name, Mask], end: int) -> Table:
    """With each column missing but for its least (`end=0`) or greatest (-1) value, a few times.

    A column with no values at all would make NumPy warn.
    """
    sources = {}
    for name, absent in missing.items():
        sources[name] = rows = np.full(len(table), absent.argmax())
        if len(present := np.flatnonzero(~absent)):
            values = as_array(table.columns[name][present])
            ordered = values.ndim == 1 and values.dtype != object
            rows[: min(FEW, len(table) - 1)] = present[np.argsort(values)[end] if ordered else end]
    return _rearranged(table, sources)


def _search(missing: dict[Name, Mask], reads_any: Callable[[list[Name]], bool]) -> list[Name]:
    """The columns that are read, by halving. Past the limit on calls, the rest count as read."""
    found: list[Name] = []
    pending, calls = [list(missing)], 0
    lost = np.zeros_like(next(iter(missing.values())))
    while pending:
        # A column does not matter if its incomplete rows are lost already.
        names = [name for name in pending.pop() if not lost[missing[name]].all()]
        calls += bool(names)
        if not names or (calls <= _MOST_CALLS and not reads_any(names)):
            continue
        if len(names) == 1 or calls > _MOST_CALLS:
            found += names
            lost |= np.logical_or.reduce([missing[name] for name in names])
        else:
            pending += [names[len(names) // 2 :], names[: len(names) // 2]]
    return found


def _columns_read(caller: Caller, missing: dict[Name, Mask], parts: Parts) -> dict[Name, Mask]:
    """A column is read if blanking it changes the value. Removing it would upset `iloc`."""
    complete = filled(caller.table, missing)
    blanks = [_blanked(caller.table, missing, end) for end in (0, -1)]

    def without(names: list[Name], blank: Table = complete) -> Outcome | None:
        part = blank.select(names)
        columns, foreign = complete.columns | part.columns, complete.foreign | part.foreign
        table = replace(complete, columns=columns, foreign=foreign)
        return attempt(replace(caller, table=table), parts)

    usual = without([])
    if usual is None or np.isnan(usual.values).all():
        return missing
    random = not same(usual, without([]))

    def reads_any(names: list[Name]) -> bool:
        outcomes = (without(names, blank) for blank in blanks)
        if random:
            return any(is_finite(outcome) != is_finite(usual) for outcome in outcomes)
        return not all(same(usual, outcome) for outcome in outcomes)

    return {name: missing[name] for name in _search(missing, reads_any)}


def _complete(parts: Parts, lost: Mask) -> Parts:
    return tuple(rows[~lost[rows]] for rows in parts)


def incomplete_rows(
    caller: Caller, missing: dict[Name, Mask], trials: Trials, parts: Parts, *, may_keep: bool
) -> Incomplete:
    """The rows to drop. With `may_keep` there are none if the function makes use of them."""
    read = _columns_read(caller, missing, parts) if caller.takes_frame else missing
    if not read or not may_keep:
        return Incomplete(read)
    lost = np.logical_or.reduce(list(read.values()))
    kept = attempt(caller, parts)
    if kept is None or not is_finite(kept):
        return Incomplete(read)
    if not same(kept, attempt(caller, parts)):
        return Incomplete({})  # a random function gives another value every time
    for trial in (parts, *trials.cells[:FEW], *trials.resamples(FEW)):
        rest = _complete(trial, lost)
        if min(map(len, rest)) > 1 and not same(attempt(caller, trial), attempt(caller, rest)):
            return Incomplete({}, (_kept(kept, attempt(caller, _complete(parts, lost)), lost),))
    return Incomplete(read if (~lost).sum() > 1 else {})


def _kept(kept: Outcome, dropped: Outcome | None, lost: Mask) -> Note:
    text = (
        f"Kept {lost.sum():,} of {len(lost):,} rows with a missing value, which the function uses"
    )
    if dropped is not None and not same(kept, dropped):
        text += ": it gives {} with them and {} without".format(*first_difference(kept, dropped))
    return Note("kept_missing", f'{text}. To drop them, pass missing="drop".')

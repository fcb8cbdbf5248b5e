"""Choosing how to call a function: as the data were passed, or in a form that gives the same."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain
from types import CodeType
from typing import Any

import numpy as np
import pandas as pd

from bootwidget.basics.arrays import Ints
from bootwidget.basics.note import Note
from bootwidget.data.design import Design
from bootwidget.data.sample import Sample
from bootwidget.data.table import Name
from bootwidget.statistics.functions.arguments import IndexLevel, is_plain_numbers
from bootwidget.statistics.functions.caller import Caller, Outcome
from bootwidget.statistics.functions.trials import (
    FEW,
    MANY,
    Trials,
    agree,
    attempt,
    close,
    first_difference,
    is_finite,
    leaves_ddof_unsaid,
    same,
)

_SLOW_CALL = 0.005
"""Seconds. A quicker form would save such a function less than its trials cost."""
_PICKING = 5e-8
"""Seconds to pick one value of a table, at most. That is no sign of a slow function."""
_LEAVING_OUT = frozenset({"drop", "pop", "difference", "exclude"})
"""A function that calls these names the columns that it does not want. Without the others, a
fitted model would warn."""
_MOST_LABEL_COLUMNS = 8
_MOST_ROWS_APART = 20_000
"""With more, a frame's columns are picked sooner together than as a Series each."""


def settle(
    caller: Caller, expected: Outcome, trials: Trials, sample: Sample, design: Design
) -> tuple[Caller, list[Note]]:
    """The quickest form that gives what the faithful `caller` gives, and what to tell the user."""
    cell = trials.cells[0]
    first = attempt(caller, cell)
    started = time.perf_counter()
    random = not same(first, attempt(caller, cell))
    picking = _PICKING * len(caller.names) * sum(map(len, cell))
    slow = time.perf_counter() - started > _SLOW_CALL + picking and not caller.signature.has_axis
    notes: list[Note] = []
    if caller.takes_series and not random:
        notes += _differs_as_array(caller, first, trials)
    if caller.takes_index:
        caller = _with_or_without_index(caller, trials, random=random)
    caller, merged = with_copies_apart(caller, trials, sample, design, random=random)
    notes += merged
    caller = caller.expecting(expected)
    if not random and not slow:
        caller = _with_fewer_columns(_with_arrays(caller, trials), trials)
    if caller.signature.has_axis and caller.by_value and not caller.takes_series:
        caller = _with_batches(caller, trials)
    return caller, notes


def _differs_as_array(caller: Caller, as_series: Outcome | None, trials: Trials) -> Iterator[Note]:
    as_array = attempt(replace(caller, arrays=True), trials.cells[0])
    if as_series is None or as_array is None or not is_finite(as_array):
        return
    ours, theirs = as_series.values, as_array.values
    # The two libraries round differently, above all in single precision.
    if ours.shape == theirs.shape and not np.allclose(ours, theirs, 1e-6, 1e-12):
        where = " in the first group" if len(trials.cells) > 1 else ""
        text = (
            "The function gives {} on the Series, as it was passed, and {} on a NumPy array"
            f"{where}. The first is used; for the second, pass .to_numpy()."
        )
        yield Note("series_or_array", text.format(*first_difference(as_series, as_array)))


def _with_or_without_index(caller: Caller, trials: Trials, *, random: bool) -> Caller:
    """Repeated labels multiply rows when pandas aligns, so they stay only if they are read."""
    fresh = replace(caller, row_labels=False)
    if not random and agree(caller, fresh, trials.without_repeats()):
        return fresh
    # x[0] means the first row, though on a default index it is also a label.
    if random or agree(caller, fresh, trials.cells[:FEW]):
        fails = any(attempt(caller, parts) is None for parts in trials.resamples(MANY))
        if fails and all(attempt(fresh, parts) for parts in trials.resamples(FEW)):
            return fresh
    return caller


def _label_columns(caller: Caller, sample: Sample, design: Design) -> list[tuple[bool, Name, Ints]]:
    """Whatever could label clusters or their parts: whether it is `cluster` itself, and codes."""
    assert design.cluster is not None
    clusters = design.cluster.codes
    drawn = "pair" if design.draws_pairs else "cluster"
    others = {name for role, t in sample.roles.items() if role != drawn for name in t.names}
    given = [v for name, v in sample.roles[drawn].columns.items() if name not in others]
    columns = {name: caller.table.columns[name] for name in caller.names if name not in others}
    if caller.takes_index and caller.row_labels:
        levels = range(caller.index.nlevels)
        columns |= {IndexLevel(i): caller.index.get_level_values(i) for i in levels}
    found = []
    for name, values in columns.items():
        if values.ndim > 1 or not all(map(pd.api.types.is_hashable, values[:20])):
            continue
        codes, distinct = pd.factorize(values)
        is_cluster = any(pd.Index(values).equals(pd.Index(labels)) for labels in given)
        cluster_of = np.empty(len(distinct) + 1, dtype=np.intp)
        cluster_of[codes] = clusters
        nested = (cluster_of[codes] == clusters).all() and len(distinct) < len(codes)
        if is_cluster or (nested and codes.min() >= 0):
            # Scrambled, so that a function of the values' order shows itself.
            scrambled = np.random.default_rng(0).permutation(len(distinct))[codes]
            found.append((is_cluster, name, scrambled))
    return sorted(found, key=lambda each: not each[0])[:_MOST_LABEL_COLUMNS]


def with_copies_apart(
    caller: Caller, trials: Trials, sample: Sample, design: Design, *, random: bool = False
) -> tuple[Caller, list[Note]]:
    """A cluster drawn twice must be two clusters, or a groupby would merge them."""
    if not design.cluster or (sample.wide and design.draws_pairs):
        return caller, []
    notes = []
    caller = replace(caller, crossed=bool(design.crossed))
    for is_cluster, name, codes in _label_columns(caller, sample, design):
        apart = replace(caller, relabelled=caller.relabelled | {name: codes})
        if random:
            harmless = is_cluster and is_finite(attempt(apart, trials.cells[0]))
        else:
            harmless = agree(caller, apart, trials.without_repeats())
        if harmless:
            caller = apart
        elif is_cluster:
            where = "the index" if isinstance(name, IndexLevel) else repr(name)
            text = (
                f"The function reads the values of the cluster labels in {where}, so a cluster "
                "drawn twice keeps one label. If the function groups by it, the copies merge and "
                "the interval is too narrow. Put what it looks up by label in a column of its own."
            )
            notes.append(Note("merged_clusters", text, serious=True))
    return caller, notes


def _changes_nothing(caller: Caller, quicker: Caller, trials: Trials) -> bool:
    if quicker.arrays and leaves_ddof_unsaid(quicker, trials):
        return False
    return agree(caller, quicker, chain(trials.cells[:MANY], trials.resamples(MANY)))


def _with_arrays(caller: Caller, trials: Trials) -> Caller:
    quicker = replace(caller, arrays=True)
    # pandas skips a NaN that the function itself makes, and allows a maximum of no rows.
    if quicker.by_value == caller.by_value:
        quicker = replace(quicker, fallback=caller)
    return quicker if caller.takes_series and _changes_nothing(caller, quicker, trials) else caller


def _words(code: CodeType) -> Iterator[object]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _words(constant)
        else:
            yield from constant if isinstance(constant, tuple) else [constant]


def _mentioned(function: Callable[..., Any]) -> set[object]:
    """Names and constants in the function's code: a guess at its columns, for trials to check."""
    code = getattr(getattr(function, "func", function), "__code__", None)
    return set(_words(code)) if code else set()


def _with_fewer_columns(caller: Caller, trials: Trials) -> Caller:
    """Only those that it mentions, and without the frame: as arrays, or else as Series."""
    if not caller.takes_frame:
        return caller
    wanted = _mentioned(caller.function) | set(caller.binding.sources)
    names = [name for name in caller.names if name in wanted]
    if not names or not wanted.isdisjoint(_LEAVING_OUT):
        return caller
    fewer = replace(caller, table=caller.table.select(names), fallback=caller.fallback or caller)
    forms = [fewer] if len(names) < len(caller.names) else []
    if all(map(fewer.is_series, names)) and len(trials.cells[0][0]) <= _MOST_ROWS_APART:
        forms.insert(0, replace(fewer, bare_columns=True))
    if all(is_plain_numbers(caller.table.columns[name]) for name in names):
        forms.insert(0, replace(fewer, arrays=True, bare_columns=True))
    return next((form for form in forms if _changes_nothing(caller, form, trials)), caller)


def _with_batches(caller: Caller, trials: Trials) -> Caller:
    """An `axis` parameter is only a promise: x.sum(axis) / len(x) breaks it silently."""
    assert caller.expected is not None
    if caller.binding.samples == 2:
        return caller
    (rows,), width = trials.cells[0], len(caller.expected.values)
    count = next(k for k in (2, 3, 4) if k not in (width, len(rows)))
    rng = np.random.default_rng(0)
    # Some come each from its own stretch of the sorted rows, so that mixing them shows.
    first = caller.columns[0][rows[:10_000]]
    order = np.argsort(first) if first.dtype != object else np.arange(len(first))
    reach = (np.arange(count)[:, None] + 1.5 * rng.random((count, len(rows)))) / (count + 0.5)
    stretches = order[(reach * len(order)).astype(np.intp)]
    picks = [rows[stretches], rows[rng.integers(len(rows), size=stretches.shape)]]

    def values(form: Caller) -> Any:
        return np.hstack([form.at_rows(caller.columns, each) for each in picks])

    # np.quantile puts its terms before the batch, and np.mean after.
    for quicker in (replace(caller, batches="terms last"), replace(caller, batches="terms first")):
        try:
            if close(values(caller), values(quicker)):
                return quicker
        except Exception:
            continue
    return caller

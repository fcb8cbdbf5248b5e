"""The statistics. Each module registers its own."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

import pandas as pd

from bootwidget.basics.registry import import_modules
from bootwidget.data.snapshots import own_copy
from bootwidget.statistics.base import STATISTICS, Statistic
from bootwidget.statistics.functions.function import function
from bootwidget.statistics.functions.known import as_named
from bootwidget.statistics.regression.linear import least_squares
from bootwidget.statistics.several import Entry, Several, joined, several

import_modules(__name__, __path__)

StatisticLike: TypeAlias = str | Statistic | Callable[..., Any] | Sequence[Any] | Mapping[Any, Any]

_PANDAS_NAMES = {"std": "sd", "var": "variance", "corr": "correlation"}

__all__ = ["STATISTICS", "Statistic", "StatisticLike", "as_statistic"]


def as_statistic(given: object) -> Statistic:
    if isinstance(given, Statistic):
        return given
    if isinstance(given, Mapping):
        return _named_metrics(given)
    if isinstance(given, list | tuple):
        items = [as_statistic(item) for item in given]
        return several([entry for item in items for entry in _entries(item)], repr(items))
    if isinstance(given, str):
        return least_squares(given) if "~" in given else STATISTICS[_PANDAS_NAMES.get(given, given)]
    if inspect.isfunction(given) and str(given.__module__).startswith(f"{__name__}."):
        raise TypeError(f"bw.{given.__name__} makes a statistic: call it, with its argument.")
    if callable(given):
        return as_named(given) or function(given)
    raise TypeError(
        'statistic must be a name such as "median", a formula such as "y ~ x", a function, or a '
        f"list or dict of those; got {given!r:.40}. To compare with a second sample, pass it as "
        "versus=."
    )


def _entries(statistic: Statistic) -> tuple[Entry, ...]:
    return statistic.entries if isinstance(statistic, Several) else (Entry(statistic),)


def _named_metrics(given: Mapping[Any, Any]) -> Several:
    """As pandas' `agg`: `{name: (columns, statistic)}`, or `{name or column: statistic}`."""
    entries, spelled = [], []
    for name, value in given.items():
        if isinstance(value, pd.NamedAgg) and value == pd.NamedAgg(value.column, value.aggfunc):
            value = (value.column, value.aggfunc)
        paired = isinstance(value, tuple) and len(value) == 2
        columns, wanted = value if paired else (None, value)
        try:
            statistic = as_statistic(wanted)
        except (TypeError, ValueError) as error:
            advice = 'Write each metric as name: (columns, statistic), such as ("tip", "mean").'
            raise type(error)(f"Metric {name!r}: {error} {advice}") from None
        own = _entries(statistic)
        for entry in own:
            label = joined(str(name), (entry.name or entry.statistic.name) * (len(own) > 1))
            entries.append(
                Entry(entry.statistic, label, entry.columns or own_copy(columns), key=name)
            )
        spelled.append(f"{name!r}: {(columns, statistic) if paired else statistic!r}")
    return several(entries, f"{{{', '.join(spelled)}}}")

"""The statistics. Each module registers its own."""

import inspect
from collections.abc import Callable
from typing import Any, TypeAlias

from bootwidget.basics.registry import import_modules
from bootwidget.statistics.base import STATISTICS, Statistic
from bootwidget.statistics.functions.function import function
from bootwidget.statistics.functions.known import as_named
from bootwidget.statistics.regression.linear import least_squares

import_modules(__name__, __path__)

StatisticLike: TypeAlias = str | Statistic | Callable[..., Any]

_PANDAS_NAMES = {"std": "sd", "var": "variance"}

__all__ = ["STATISTICS", "Statistic", "StatisticLike", "as_statistic"]


def as_statistic(given: object) -> Statistic:
    if isinstance(given, Statistic):
        return given
    if isinstance(given, str):
        return least_squares(given) if "~" in given else STATISTICS[_PANDAS_NAMES.get(given, given)]
    if inspect.isfunction(given) and str(given.__module__).startswith(f"{__name__}."):
        raise TypeError(f"bw.{given.__name__} makes a statistic: call it, with its argument.")
    if callable(given):
        return as_named(given) or function(given)
    raise TypeError(
        'statistic must be a name such as "median", a formula such as "y ~ x", or a function; '
        f"got {given!r:.40}. To compare with a second sample, pass it as versus=."
    )

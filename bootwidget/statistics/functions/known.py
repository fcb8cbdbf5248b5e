"""Well-known functions that are named statistics, and so get their intervals and their speed."""

import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from numbers import Real
from typing import Any, cast

from bootwidget.statistics.base import STATISTICS, Statistic
from bootwidget.statistics.functions.function import function as as_function
from bootwidget.statistics.functions.scikit_learn import METRICS
from bootwidget.statistics.moments import PlugInDeviation, PlugInVariance
from bootwidget.statistics.order import quantile, trimmed_mean
from bootwidget.statistics.scores import Score

Maker = Callable[..., Statistic | None]
"""Takes the function's options. It gives None, or rejects them, if they change the definition."""


def _named(name: str) -> Maker:
    return lambda: STATISTICS[name]


def _spread(name: str, ddof: int = 1) -> Maker:
    def make(ddof: int = ddof) -> Statistic | None:
        if ddof != 0:
            return STATISTICS[name] if ddof == 1 else None
        short, fit = ("std", PlugInDeviation) if name == "sd" else ("var", PlugInVariance)
        usual = STATISTICS[name]
        label = f"{usual.label} (ddof 0)"
        return replace(usual, name=short, label=label, spelling=f"np.{short}", fit=fit)

    return make


def _quantile(whole: float, default: float | None = None) -> Maker:
    def make(q: Any = default, method: str = "linear", interpolation: str = "linear") -> Any:
        usable = isinstance(q, Real) and 0 <= float(q) <= whole
        return quantile(q / whole) if usable and method == interpolation == "linear" else None

    return make


def _correlation(method: str = "pearson") -> Statistic | None:
    name = {"pearson": "correlation", "spearman": "spearman"}.get(method)
    return STATISTICS[name] if name else None


def _skewness(bias: bool = True) -> Statistic | None:
    return STATISTICS["skewness"] if bias else None


def _trimmed(proportiontocut: float) -> Statistic:
    return trimmed_mean(proportiontocut)


def _score(per: Any) -> Statistic | None:
    return _quantile(100)(per)


_SPELT_ALIKE = ("mean", "median", "min", "max", "sum")
_MAKERS: dict[str, dict[str, Maker]] = {
    "builtins": {name: _named(name) for name in ("min", "max", "sum")},
    "math": {"fsum": _named("sum")},
    "numpy": {
        f"{prefix}{name}": maker
        for prefix in ("", "nan")
        for name, maker in {
            **{name: _named(name) for name in _SPELT_ALIKE},
            "std": _spread("sd", 0),
            "var": _spread("variance", 0),
            "quantile": _quantile(1),
            "percentile": _quantile(100),
        }.items()
    }
    | {"average": _named("mean"), "amin": _named("min"), "amax": _named("max")},
    "statistics": {
        "mean": _named("mean"),
        "fmean": _named("mean"),
        "median": _named("median"),
        "stdev": _named("sd"),
        "variance": _named("variance"),
        "pstdev": _spread("sd", 0),
        "pvariance": _spread("variance", 0),
        "correlation": _named("correlation"),
    },
    "pandas": {
        **{f"Series.{name}": _named(name) for name in _SPELT_ALIKE},
        "Series.std": _spread("sd"),
        "Series.var": _spread("variance"),
        "Series.quantile": _quantile(1, 0.5),
        "Series.corr": _correlation,
    },
    "scipy.stats": {
        "tmean": _named("mean"),
        "tstd": _spread("sd"),
        "tvar": _spread("variance"),
        "tmin": _named("min"),
        "tmax": _named("max"),
        "iqr": _named("iqr"),
        "skew": _skewness,
        "trim_mean": _trimmed,
        "scoreatpercentile": _score,
    },
    "sklearn.metrics": METRICS,
}


def as_named(function: Callable[..., Any]) -> Statistic | None:
    """The named statistic with the same definition as `function`, if there is one."""
    given = function
    options: dict[str, Any] = {}
    while isinstance(function, partial) and not function.args:
        options, function = function.keywords | options, function.func
    own_name = getattr(function, "__name__", None)
    for module, makers in _MAKERS.items():
        # A function cannot come from a module that was never imported.
        for path, make in makers.items() if module in sys.modules else ():
            parts, root = path.split("."), cast(Any, sys.modules[module])
            if parts[-1] == own_name and reduce(getattr, parts, root) is function:
                try:
                    found = make(**options)
                except TypeError:
                    return None
                if isinstance(found, Score):
                    return replace(found, stands_for=as_function(given))
                return found
    return None

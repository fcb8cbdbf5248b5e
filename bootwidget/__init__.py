"""The bootstrap, live in Jupyter: `explore` shows it, and `bootstrap` returns it."""

from typing import TYPE_CHECKING, Any

from bootwidget.api import bootstrap, calibrate, coverage, explore
from bootwidget.core.populations import Population, population
from bootwidget.core.schemes.blocks import blocks
from bootwidget.core.schemes.synthetic import parametric
from bootwidget.core.statistics.logistic import logistic
from bootwidget.core.statistics.order import quantile, trimmed_mean
from bootwidget.inference.calibration import Calibration
from bootwidget.inference.interval import Interval, Test
from bootwidget.inference.notes import BootstrapWarning, Note
from bootwidget.ui.coverage import Coverage
from bootwidget.ui.result import Result

if TYPE_CHECKING:
    from bootwidget.ui.widget import Card

__version__ = "0.1.0"

__all__ = [
    "BootstrapWarning",
    "Calibration",
    "Card",
    "Coverage",
    "Interval",
    "Note",
    "Population",
    "Result",
    "Test",
    "blocks",
    "bootstrap",
    "calibrate",
    "coverage",
    "explore",
    "logistic",
    "parametric",
    "population",
    "quantile",
    "trimmed_mean",
]


def __getattr__(name: str) -> Any:
    """The widget's libraries load only when it is first needed."""
    if name != "Card":
        raise AttributeError(f"module 'bootwidget' has no attribute {name!r}")
    from bootwidget.ui.widget import Card

    return Card


def load_ipython_extension(ipython: Any) -> None:
    """`%load_ext bootwidget` adds the `%bootstrap` magic and the pandas accessor `.boot`."""
    from bootwidget.ui.extension import register

    register(ipython, explore, bootstrap)

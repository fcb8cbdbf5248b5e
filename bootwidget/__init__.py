"""The bootstrap, live in Jupyter: `explore` shows it, and `bootstrap` returns it."""

from typing import TYPE_CHECKING, Any

from bootwidget.api import bootstrap, calibrate, coverage, explore, from_replicates
from bootwidget.engine.schemes.blocks import blocks
from bootwidget.engine.schemes.synthetic import parametric
from bootwidget.intervals.interval import Interval, Test
from bootwidget.intervals.notes import BootstrapWarning, Note
from bootwidget.populations import Population, population
from bootwidget.results.coverage import Coverage
from bootwidget.results.result import Result
from bootwidget.statistics.ecdf import ecdf
from bootwidget.statistics.order import quantile, trimmed_mean
from bootwidget.statistics.regression.logistic import logistic
from bootwidget.statistics.roc import roc
from bootwidget.studies.calibration import Calibration

if TYPE_CHECKING:
    from bootwidget.card.widget import Card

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
    "ecdf",
    "explore",
    "from_replicates",
    "logistic",
    "parametric",
    "population",
    "quantile",
    "roc",
    "trimmed_mean",
]


def __getattr__(name: str) -> Any:
    """The widget's libraries load only when it is first needed."""
    if name != "Card":
        raise AttributeError(f"module 'bootwidget' has no attribute {name!r}")
    from bootwidget.card.widget import Card

    return Card


def load_ipython_extension(ipython: Any) -> None:
    """`%load_ext bootwidget` adds the `%bootstrap` magic and the pandas accessor `.boot`."""
    from bootwidget.ipython import register

    register(ipython)

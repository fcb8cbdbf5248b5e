"""The bootstrap, live in Jupyter: `explore` shows it, and `bootstrap` returns it."""

from bootwidget.api import bootstrap, calibrate, coverage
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

__version__ = "0.1.0"

__all__ = [
    "BootstrapWarning",
    "Calibration",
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
    "logistic",
    "parametric",
    "population",
    "quantile",
    "trimmed_mean",
]

"""Populations to draw samples from."""

from bootwidget.core.populations.base import POPULATIONS, Population, population
from bootwidget.core.registry import import_modules

import_modules(__name__, __path__)

__all__ = ["POPULATIONS", "Population", "population"]

"""Populations to draw samples from."""

from bootwidget.basics.registry import import_modules
from bootwidget.populations.base import POPULATIONS, Population, population

import_modules(__name__, __path__)

__all__ = ["POPULATIONS", "Population", "population"]

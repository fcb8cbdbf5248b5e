"""The ways to draw a resample. Each module registers its own."""

from bootwidget.basics.registry import import_modules
from bootwidget.engine.schemes.base import SCHEMES, Scheme

import_modules(__name__, __path__)

__all__ = ["SCHEMES", "Scheme", "as_scheme"]


def as_scheme(given: object) -> Scheme:
    if isinstance(given, Scheme):
        return given
    if isinstance(given, str):
        return SCHEMES[given]
    raise TypeError(
        'scheme must be a name such as "wild", or bw.blocks() or bw.parametric(family) with its '
        f"parentheses; got {given!r}."
    )

"""The interval methods. Each module registers its own."""

from bootwidget.core.checks import check_choice
from bootwidget.core.methods.base import METHODS, Method
from bootwidget.core.registry import import_modules

import_modules(__name__, __path__)

__all__ = ["METHODS", "Method", "check_method"]


def check_method(name: object) -> str:
    if isinstance(name, float):
        raise TypeError(f"method takes a name; got {name!r}. Did you mean level={name!r}?")
    if isinstance(name, str):
        name = name.lower().replace("-", "_")
    return check_choice("method", name, ["auto", *(method.name for method in METHODS)])

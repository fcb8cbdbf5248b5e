"""The interval methods. Each module registers its own."""

from bootwidget.basics.checks import check_choice
from bootwidget.basics.registry import import_modules
from bootwidget.intervals.methods.base import METHODS, Method, Rule, offered_for

import_modules(__name__, __path__)

__all__ = ["METHODS", "Method", "Rule", "check_method", "offered_for"]


def check_method(name: object) -> str:
    if isinstance(name, int | float):
        level = name / 100 if name > 1 else name
        raise TypeError(f"method takes a name; got {name!r}. Did you mean level={level:g}?")
    if name == "permutation":
        raise ValueError("A permutation test is not a method of interval. Call permutation_test().")
    if isinstance(name, str):
        name = name.lower().replace("-", "_")
    return check_choice("method", name, [rule.name for rule in METHODS])

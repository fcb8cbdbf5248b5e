"""The `show` argument: which controls, methods and tabs a card has."""

from collections.abc import Iterable
from dataclasses import dataclass

from bootwidget.analysis.request import Request
from bootwidget.basics.checks import check_choice
from bootwidget.card import stops
from bootwidget.intervals.methods import METHODS, offered_for
from bootwidget.intervals.term import Estimand
from bootwidget.plots.figure import Json
from bootwidget.statistics.regression.prediction import Prediction

TABS = ("estimation", "test", "coverage", "convergence", "diagnostics", "data")
SORTS = ("original", "name", "estimate")
_FIRST_METHODS = ("auto", "percentile", "basic", "normal")
_CONTROLS = ("level", "B", "n", "play", "step", "seed", "menus", "null", "pivot", "code")
_NEED_DATA = (
    "estimation",
    "n",
    "step",
    "seed",
    "menus",
    "code",
    "fits",
    "test",
    "coverage",
    "data",
)
_PARTS = ("methods", "notes", "forest", "fits", "overlays")


@dataclass(frozen=True)
class Show:
    """The names of all that a card shows."""

    names: tuple[str, ...]
    chosen: bool
    """Whether the user listed them."""

    @classmethod
    def read(cls, given: Iterable[str] | str | None, *, code: bool = False) -> "Show":
        known = (*_CONTROLS, *_PARTS, *TABS)
        if given is None:
            return cls(tuple(name for name in known if code or name != "code"), False)
        if not isinstance(given, Iterable):
            raise TypeError(f'show must be a list such as ["B", "percentile"]; got {given!r}.')
        choices = [*known, *(rule.name for rule in METHODS)]
        listed = [given] if isinstance(given, str) else given
        return cls(tuple(check_choice("name in show", name, choices) for name in listed), True)

    def __contains__(self, name: str) -> bool:
        return name in self.names

    def without(self, *names: str) -> "Show":
        return Show(tuple(name for name in self.names if name not in names), self.chosen)

    def suited_to(self, request: Request) -> "Show":
        """Without what needs the data or the whole statistic, where the request lacks them."""
        made = bool(request.views) or isinstance(request.statistic, Prediction)
        return self.without(*_NEED_DATA * bool(request.stored), *["menus", "code"] * made)

    def methods(self, estimand: Estimand, present: str) -> list[str]:
        """Those that get a row, and always the `present` one."""
        names = [name for name in self.names if name in METHODS]
        if "methods" in self:
            names = [*(rule.name for rule in offered_for(estimand)), *names]
        return list(dict.fromkeys([*names, present]))

    def folds(self, method: str) -> bool:
        """Whether the method's row waits behind "More methods"."""
        return method not in _FIRST_METHODS and method not in self

    @property
    def first_method(self) -> str:
        """The method to start with, so that a lesson on one method does not show another."""
        named = [name for name in self.names if name in METHODS]
        return named[0] if named and not {"auto", "methods"} & set(self.names) else "auto"

    def to_json(self, **offered: object) -> Json:
        """What the browser needs to lay out the controls."""
        rows = any(name == "methods" or name in METHODS for name in self.names)
        return {
            "show": self.names,
            "listed": self.chosen,
            "tabs": ["distribution", *TABS],
            "rows": rows,
            "levels": stops.levels().tolist(),
            **offered,
        }

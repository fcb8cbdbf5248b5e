"""The `show` argument: which controls, methods and tabs a card has."""

from collections.abc import Iterable
from dataclasses import dataclass

from bootwidget.core.checks import check_choice
from bootwidget.core.engine.plan import Plan
from bootwidget.core.methods import METHODS
from bootwidget.ui import stops
from bootwidget.ui.figure import Json

TABS = ("coverage", "convergence", "diagnostics", "data")
_CONTROLS = ("level", "B", "n", "play", "step", "seed", "menus", "null", "pivot", "code")
_PARTS = ("methods", "notes", "forest", "fits", "overlays")


@dataclass(frozen=True)
class Show:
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
        choices = [*known, "auto", *(method.name for method in METHODS)]
        listed = [given] if isinstance(given, str) else given
        return cls(tuple(check_choice("name in show", name, choices) for name in listed), True)

    def __contains__(self, name: str) -> bool:
        return name in self.names

    def without(self, *names: str) -> "Show":
        return Show(tuple(name for name in self.names if name not in names), self.chosen)

    def methods(self, plan: Plan, present: str) -> list[str]:
        """Those that get a row, and always the `present` one."""
        names = [name for name in self.names if name == "auto" or name in METHODS]
        if "methods" in self:
            family = plan.statistic.family
            usual = [m.name for m in METHODS if m.families is None or family in m.families]
            names = ["auto", *usual, *names]
        return list(dict.fromkeys([*names, present]))

    @property
    def first_method(self) -> str:
        """The method to start with, so that a lesson on one method does not show another."""
        named = [name for name in self.names if name in METHODS]
        return named[0] if named and not {"auto", "methods"} & set(self.names) else "auto"

    def wire(self, **offered: object) -> Json:
        """What the browser needs to lay out the controls."""
        rows = any(name in ("auto", "methods") or name in METHODS for name in self.names)
        return {"show": self.names, "rows": rows, "levels": stops.levels().tolist(), **offered}

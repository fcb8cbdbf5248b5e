"""All that the user has asked of a card, as one value that any thread may read."""

from dataclasses import dataclass
from typing import Any, Literal

from bootwidget.analysis.request import Request
from bootwidget.basics.checks import Alternative
from bootwidget.basics.lazy import lazy
from bootwidget.card.call import Call
from bootwidget.card.show import Show
from bootwidget.intervals.simultaneous import Adjust
from bootwidget.plots.figure import Json

CONTROLS = (
    *("B", "n", "level", "method", "seed"),
    *("term", "null", "tab", "pivot", "sort", "adjust", "alternative", "overall"),
)
"""The settings that are traits of the card."""
_IN_CODE = ("level", "method", "seed", "term", "null", "adjust")


def for_browser(name: str, value: Any) -> Any:
    """A control's value as JSON can carry it."""
    if name == "seed" and value >= 2**53:
        return str(value)
    if name == "null" and not (value is None or isinstance(value, float)):
        return str(value)
    return value


@dataclass(frozen=True, eq=False, kw_only=True)
class Settings:
    """The analysis of a card, and where its controls stand."""

    analysis: Request
    """The data, the statistic and the design. The settings below override its own."""
    show: Show
    B: int | Literal["auto"]
    n: int | None
    level: float
    method: str
    seed: int
    term: str | None = None
    null: Any = None
    tab: str = "distribution"
    pivot: bool = False
    sort: str = "original"
    """The order of the forest."""
    adjust: Adjust = None
    alternative: Alternative = "two-sided"
    overall: bool = False
    """With `alternative`, the Test tab's arguments to `permutation_test`."""
    paused_at: int | None = None
    """The number of resamples at which the card is paused."""
    halted: bool = False
    """Whether Pause was pressed. That also stops simulations and the methods' further work."""
    stepping: bool = False
    """Whether the last of those is to be animated."""
    replays: int = 0
    problem: Exception | None = None
    """Why the choices in the menus make no analysis."""

    call: Call | None = None
    """What the menus say."""
    menu_changes: int = 0
    all_rows: int | None = None
    """The `n` that takes all of the data."""

    @lazy
    def request(self) -> Request:
        return self.analysis.replace(
            B=self.B, n=self.n, level=self.level, method=self.method, seed=self.seed
        )

    @property
    def slow(self) -> bool:
        """Whether the statistic is the user's own function, of which one step may take minutes."""
        return self.analysis.statistic.black_box

    @property
    def run_key(self) -> tuple[object, ...]:
        """What the replicates depend on."""
        return self.analysis, self.n, self.seed

    @property
    def work_key(self) -> tuple[object, ...]:
        """When this changes, whatever is being computed may no longer be wanted."""
        if self.slow:
            return (self,)  # any change is to be answered at once
        return *self.run_key, self.B, self.paused_at, self.halted, self.tab, self.problem

    def to_json(self) -> Json:
        controls = {name: for_browser(name, getattr(self, name)) for name in CONTROLS}
        return controls | {"playing": self.paused_at is None, "menuChanges": self.menu_changes}

    def code(self) -> str:
        """The line of code that gives the numbers that are showing."""
        if self.call is None:
            return ""
        return self.call.code(
            B=self.paused_at if self.paused_at and self.paused_at > 1 else self.B,
            n=None if self.n == self.all_rows else self.n,
            **{name: getattr(self, name) for name in _IN_CODE},
        )

"""All that the user has asked of a card, as one value that any thread may read."""

from dataclasses import dataclass
from typing import Any, Literal

from bootwidget.analysis.request import Request
from bootwidget.basics.lazy import lazy
from bootwidget.card.show import Show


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
    paused_at: int | None = None
    """The number of resamples at which the card is paused."""
    stepping: bool = False
    """Whether the last of those is to be animated."""
    replays: int = 0
    problem: Exception | None = None
    """Why the choices in the menus make no analysis."""

    @lazy
    def request(self) -> Request:
        return self.analysis.replace(
            B=self.B, n=self.n, level=self.level, method=self.method, seed=self.seed
        )

    @property
    def run_key(self) -> tuple[object, ...]:
        """What the replicates depend on."""
        return self.analysis, self.n, self.seed

    @property
    def work_key(self) -> tuple[object, ...]:
        """When this changes, whatever is being computed may no longer be wanted."""
        return *self.run_key, self.B, self.paused_at, self.tab, self.problem

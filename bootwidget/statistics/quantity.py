"""What is known of a kind of number before any data are seen."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from bootwidget.basics.scales import LINEAR, Scale

Family = Literal[
    "mean",
    "ratio",
    "correlation",
    "proportion",
    "quantile",
    "coefficient",
    "total",
    "ecdf",
    "roc",
    "other",
]


@dataclass(frozen=True, kw_only=True)
class Quantity:
    """All that intervals and notes know of a statistic, or of a function of its terms."""

    name: str
    label: str
    """For a sentence: "standard deviation"."""
    dimension: Literal["location", "spread", "squared", "none"] = "none"
    """How the value follows the data's unit: with its origin, without it, squared, not at all."""
    family: Family = "other"
    """Which textbook formulas apply."""
    q: float | None = None
    """The probability, for a quantile."""
    bounds: tuple[float, float] = (-np.inf, np.inf)
    is_rate: bool = False
    """Whether it is a share of some of the rows, as recall is, though not a plain proportion."""
    scale: Scale = LINEAR
    null: float = 0.0
    """The value that means no effect."""
    black_box: bool = False
    """Whether this is the user's own code, of which nothing can be assumed."""
    adds_up: bool = False
    """Whether any value of that code was seen to double with the rows."""
    not_totals: tuple[str, ...] = ()
    """If so, the names of its other values, such as a mean beside a sum."""
    dominant_share: float = 0.6
    """The share of the variance from one row that is rare in normal data, and worth a note."""
    steadier: str = ""
    """What to consider in its place when outliers sway it."""
    failure_advice: str = ""
    """Why it can be undefined in a resample, and what to do."""
    bias_advice: str = "The statistic is biased in samples of this size: more data would help."

    @property
    def is_total(self) -> bool:
        """Whether it grows with the number of rows, which must then be free to vary in a group."""
        return self.family == "total" or self.adds_up

    def is_total_in(self, part: str | None) -> bool:
        """Whether the value of this name does."""
        return self.is_total and part not in self.not_totals

"""A figure, described once. The card, Plotly and the still picture each draw this description."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from bootwidget.basics.arrays import Floats, Ints
from bootwidget.data.value_type import ValueType
from bootwidget.plots.digits import ticks
from bootwidget.plots.notation import Notation

Json = dict[str, Any]
Tone = Literal["accent", "inside", "tail", "ink", "muted", "truth", "other", "miss", "violet"]
"""Bars are `inside` the interval or in a `tail`. The card clips the first to its interval."""

COLOURS: dict[Tone, str] = {
    "accent": "#3b76d8",
    "inside": "#79a3ea",
    "tail": "#c2c9d4",
    "ink": "#6b7585",
    "muted": "#8b95a5",
    "truth": "#12946f",
    "other": "#d9730d",
    "miss": "#dc4446",
    "violet": "#9566d9",
}
"""For pictures that cannot follow the page's theme: these read on both white and black."""

SIZE = 10_000
"""The browser gets whole numbers from 0 to SIZE along each axis, and never the data's values."""


@dataclass(frozen=True)
class Axis:
    """A range of values, with its ticks."""

    low: float
    high: float
    ticks: list[tuple[float, str]] = field(default_factory=list)
    title: str = ""
    plain: bool = False
    """Whether the ticks show the coordinates as they are, so that Plotly may choose its own."""

    @classmethod
    def over(
        cls, value_type: ValueType, low: float, high: float, title: str = "", most: int = 7
    ) -> "Axis":
        plain = Notation.of(value_type).is_plain
        return cls(low, high, ticks(value_type, low, high, most), title, plain)

    @classmethod
    def around(
        cls, value_type: ValueType, values: ArrayLike, title: str = "", most: int = 5
    ) -> "Axis":
        """With a margin around the finite `values`."""
        every = np.ravel(values)
        finite = every[np.isfinite(every)]
        low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 0.0)
        margin = 0.05 * (high - low) if high - low > 1e-14 * abs(high) else 0.1 * abs(high) or 1
        return cls.over(value_type, low - margin, high + margin, title, most)

    def share(self, values: ArrayLike) -> Floats:
        """How far along the axis each value lies, from 0 to 1."""
        return (np.asarray(values, dtype=np.float64) - self.low) / (self.high - self.low)

    def place(self, values: ArrayLike, beyond: int = 1) -> Ints:
        """Positions from 0 to SIZE. A value off the axis is put at most `beyond` past its end."""
        places = np.clip(SIZE * np.nan_to_num(self.share(values)), -beyond, SIZE + beyond)
        return np.asarray(places.round(), dtype=np.intp)

    def to_json(self) -> Json:
        return {"title": self.title, "ticks": [[int(self.place(v)), t] for v, t in self.ticks]}


@dataclass(frozen=True, eq=False)
class Mark:
    """Lines, dots, an area or bars, all in one style."""

    kind: Literal["line", "dots", "area", "bars"]
    x: Floats
    y: Floats
    """NaN breaks a line."""
    tone: Tone = "accent"
    width: float = 1.5
    """In pixels; for bars, along the x axis."""
    opacity: float = 1.0
    dashed: bool = False
    name: str = ""
    """For the legend."""
    texts: tuple[str, ...] = ()
    """What Plotly shows on hovering over each point, or over an area."""

    def path(self, x_axis: Axis, y_axis: Axis) -> str:
        x, y = x_axis.place(self.x, 2 * SIZE), SIZE - y_axis.place(self.y, 2 * SIZE)
        known = ~(np.isnan(self.x) | np.isnan(self.y))
        points = zip(x[known].tolist(), y[known].tolist(), strict=True)
        if self.kind == "bars":
            width = max(1, round(SIZE * self.width / (x_axis.high - x_axis.low)))
            return "".join(f"M{a - width // 2} {SIZE}V{b}h{width}V{SIZE}" for a, b in points)
        if self.kind == "dots":
            return "".join(f"M{a} {b}h.1" for a, b in dict.fromkeys(points))
        follows = np.concatenate([[False], known[:-1]])[known].tolist()
        return "".join(f"{'ML'[on]}{a} {b}" for on, (a, b) in zip(follows, points, strict=True))

    def to_json(self, x_axis: Axis, y_axis: Axis) -> Json:
        return {
            "kind": self.kind,
            "path": self.path(x_axis, y_axis),
            "tone": self.tone,
            "stroke": self.width if self.kind in ("line", "dots") else 0,
            "opacity": self.opacity,
            "dashed": self.dashed,
            "name": self.name,
        }


def lines(x: ArrayLike, y: ArrayLike, tone: Tone = "accent", **style: Any) -> Mark:
    """One line for each row of `x` and `y`."""
    rows = np.broadcast_arrays(np.atleast_2d(x), np.atleast_2d(y))
    xs, ys = (np.column_stack([a, np.full(len(a), np.nan)]).ravel() for a in rows)
    return Mark("line", xs, ys, tone, **style)


def dots(x: ArrayLike, y: ArrayLike, tone: Tone = "accent", width: float = 5, **style: Any) -> Mark:
    xs, ys = (np.ravel(a).astype(np.float64) for a in np.broadcast_arrays(x, y))
    return Mark("dots", xs, ys, tone, width, **style)


@dataclass(frozen=True)
class Label:
    """Text along the top of a figure."""

    x: float
    text: str
    tone: Tone = "muted"


@dataclass(frozen=True, eq=False)
class Figure:
    """Marks on two axes."""

    title: str
    x: Axis
    y: Axis
    marks: list[Mark]
    labels: list[Label] = field(default_factory=list)
    height: int = 220
    """In pixels, outside the card."""
    beside: float = 0
    """If it stands to the right of the figure before it, its share of their width."""

    def to_json(self) -> Json:
        return {
            "title": self.title,
            "x": self.x.to_json(),
            "y": self.y.to_json(),
            "marks": [mark.to_json(self.x, self.y) for mark in self.marks],
            "labels": [
                {"x": int(self.x.place(label.x, 0)), "text": label.text, "tone": label.tone}
                for label in self.labels
            ],
        } | ({"beside": self.beside} if self.beside else {})

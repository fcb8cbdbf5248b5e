"""Where the values of a curve lie: along a number, a duration or a date."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bootwidget.basics.arrays import Floats
from bootwidget.data.values import label_of

_MOST_CODES, _WIDEST_CODES = 6, 10
"""So few whole numbers, so close together, are more likely to be labels than amounts."""


@dataclass(frozen=True)
class Grid:
    """The place of each of some values along one variable."""

    title: str
    x: tuple[Hashable, ...]
    lines: tuple[str, ...] = ()
    """If the values make several curves, the name of each one's."""
    steps: bool = False
    """Whether the curve stays level from one point to the next."""
    like_codes: bool = False
    """Whether the points are too few to be drawn as a curve unasked."""

    def line(self, place: int) -> str:
        return self.lines[place] if self.lines else ""


def _is_ordered(values: "pd.Index[Any]") -> bool:
    if isinstance(values, pd.CategoricalIndex) or values.hasnans:
        return False
    kind = values.dtype.kind
    return kind in "iumM" or (kind == "f" and bool(np.isfinite(values.to_numpy(float)).all()))


def _like_codes(values: "pd.Index[Any]") -> bool:
    distinct = values.unique()
    if len(distinct) < 3 or len(distinct) > _MOST_CODES or values.dtype.kind in "mM":
        return len(distinct) < 3
    numbers = distinct.to_numpy(float)
    return bool((numbers % 1 == 0).all() and np.ptp(numbers) < _WIDEST_CODES)


def _typed(values: "pd.Index[Any]") -> "pd.Index[Any]":
    if values.dtype != object:
        return values
    values = values.infer_objects()
    return pd.DatetimeIndex(values) if values.inferred_type == "date" else values


def grid_of(index: "pd.Index[Any]", titles: list[Any] | None = None) -> Grid | None:
    """None unless the index is of numbers or times. Any other levels tell its curves apart."""
    if not index.is_unique:
        return None
    levels = [_typed(index.get_level_values(level)) for level in range(index.nlevels)]
    ordered = [place for place, values in enumerate(levels) if _is_ordered(values)]
    if not ordered:
        return None
    place = max(ordered, key=lambda at: (levels[at].dtype.kind == "M", levels[at].nunique()))
    values, title = levels.pop(place), (titles or index.names)[place]
    lines = tuple(map(label_of, zip(*levels, strict=True)))
    name = "" if title is None else str(title)
    return Grid(name, tuple(values.tolist()), lines, like_codes=_like_codes(values))


def rounded_up(values: Floats, precision: float) -> Floats:
    """The distinct values, without the digits finer than `precision`, so that names are short."""
    digits = -int(np.floor(np.log10(precision)))
    return np.unique(np.round(np.ceil(np.round(values * 10.0**digits, 6)) / 10.0**digits, digits))

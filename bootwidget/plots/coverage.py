"""Pictures of a coverage study."""

from dataclasses import replace

import numpy as np

from bootwidget.data.value_type import ValueType
from bootwidget.intervals.methods import METHODS
from bootwidget.plots.digits import Digits
from bootwidget.plots.figure import Axis, Figure, Label, lines
from bootwidget.studies.simulation import Tally

STACKED = 100
"""The number of samples whose intervals are drawn."""


def empty_stack(tally: Tally, value_type: ValueType, level: int, digits: Digits) -> Figure:
    """The truth, on an axis that suits every method's intervals at one level."""
    endpoints = np.array([tally.low[:, :STACKED, level], tally.high[:, :STACKED, level]])
    finite = endpoints[np.isfinite(endpoints)]
    limits = np.quantile(finite, [0.005, 0.98]) if len(finite) else np.array([tally.truth])
    margin = 0.1 * np.ptp(limits)
    x = Axis.around(value_type, [*limits, tally.truth - margin, tally.truth + margin], most=7)
    marks = [lines([tally.truth] * 2, [-STACKED, 1], "truth")]
    labels = [Label(tally.truth, f"truth {digits(tally.truth)}", "truth")]
    return Figure("Intervals on fresh samples", x, Axis(-STACKED, 1), marks, labels, 260)


def stack_figure(
    tally: Tally, value_type: ValueType, method: int, level: int, digits: Digits
) -> Figure:
    """The first samples' intervals against the truth."""
    empty, first = empty_stack(tally, value_type, level, digits), (method, slice(STACKED), level)
    spans = np.column_stack([tally.low[first], tally.high[first]]).clip(empty.x.low, empty.x.high)
    rows, covers = -np.arange(len(spans), dtype=np.float64)[:, None], tally.covers[first]
    marks = [
        lines(spans[covers], rows[covers], opacity=0.6, name="Covers"),
        lines(spans[~covers], rows[~covers], "miss", width=2, name="Misses"),
    ]
    title = f"{METHODS[tally.methods[method]].label} intervals on {len(rows)} samples"
    return replace(empty, title=title, marks=marks + empty.marks)

"""Pictures of a coverage study."""

import numpy as np

from bootwidget.data.value_type import ValueType
from bootwidget.intervals.methods import METHODS
from bootwidget.plots.digits import Digits
from bootwidget.plots.figure import Axis, Figure, Label, Mark, lines
from bootwidget.studies.simulation import Tally

STACKED = 100
"""The number of samples whose intervals are drawn."""


def stack_figure(
    tally: Tally,
    value_type: ValueType,
    method: int,
    level: int,
    digits: Digits,
    *,
    empty: bool = False,
) -> Figure:
    """The first samples' intervals against the truth. The card fills an `empty` one itself."""
    endpoints = np.stack([tally.low[:, :STACKED, level], tally.high[:, :STACKED, level]], axis=-1)
    finite = endpoints[np.isfinite(endpoints)]
    limits = np.quantile(finite, [0.005, 0.98]) if len(finite) else np.array([tally.truth])
    margin = 0.1 * np.ptp(limits)
    x = Axis.around(value_type, [*limits, tally.truth - margin, tally.truth + margin], most=7)
    rows = -np.arange(endpoints.shape[1], dtype=np.float64)[:, None]
    marks: list[Mark] = [lines([tally.truth] * 2, [-STACKED, 1], "truth")]
    if not empty:
        covers = tally.covers[method, :STACKED, level]
        own = np.clip(endpoints[method], x.low, x.high)
        marks = [
            lines(own[covers], rows[covers], opacity=0.6, name="Covers"),
            lines(own[~covers], rows[~covers], "miss", width=2, name="Misses"),
            *marks,
        ]
    title = f"{METHODS[tally.methods[method]].label} intervals on {len(rows)} samples"
    labels = [Label(tally.truth, f"truth {digits(tally.truth)}", "truth")]
    return Figure(
        "Intervals on fresh samples" if empty else title, x, Axis(-STACKED, 1), marks, labels, 260
    )

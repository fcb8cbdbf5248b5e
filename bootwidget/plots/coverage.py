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
    spell: Digits,
    *,
    bare: bool = False,
) -> Figure:
    """The first samples' intervals against the truth. The card draws its own on a `bare` one."""
    ends = np.stack([tally.low[:, :STACKED, level], tally.high[:, :STACKED, level]], axis=-1)
    finite = ends[np.isfinite(ends)]
    reach = np.quantile(finite, [0.005, 0.98]) if len(finite) else np.array([tally.truth])
    room = 0.1 * np.ptp(reach)
    x = Axis.around(value_type, [*reach, tally.truth - room, tally.truth + room], most=7)
    rows = -np.arange(ends.shape[1], dtype=np.float64)[:, None]
    marks: list[Mark] = [lines([tally.truth] * 2, [-STACKED, 1], "truth")]
    if not bare:
        covers = tally.covers[method, :STACKED, level]
        own = np.clip(ends[method], x.low, x.high)
        marks = [
            lines(own[covers], rows[covers], opacity=0.6, name="Covers"),
            lines(own[~covers], rows[~covers], "miss", width=2, name="Misses"),
            *marks,
        ]
    title = f"{METHODS[tally.methods[method]].label} intervals on {len(rows)} samples"
    labels = [Label(tally.truth, f"truth {spell(tally.truth)}", "truth")]
    return Figure(
        "Intervals on fresh samples" if bare else title, x, Axis(-STACKED, 1), marks, labels, 260
    )

"""What Step and the +1 to +1,000 buttons need in an exported file. js/timeline.ts reads it."""

from collections.abc import Callable

import numpy as np

from bootwidget.basics.arrays import Floats
from bootwidget.plots.figure import SIZE, Json
from bootwidget.plots.histogram import Bins

_ALWAYS_FIRST = 40
"""So many steps in a row from an empty histogram come before any others."""


def _presses(count: int) -> int:
    """How many presses of +1 to +1,000 add up to `count`."""
    return count // 1_000 + sum(map(int, str(count % 1_000)))


def likely_counts(start: int, end: int, most: int) -> list[int]:
    """The `most` counts below `end` that take the fewest presses, from Clear or from `start`."""

    def presses(count: int) -> int:
        if count < min(_ALWAYS_FIRST, most // 2):
            return 0
        return min(_presses(count - origin) for origin in (0, start) if origin <= count)

    return sorted(sorted(range(end), key=presses)[:most])


def round_counts(end: int) -> list[int]:
    """Each count up to 20, and then those with one figure: 30, 40, ... 100, 200, ..."""
    figures = {figure * 10**power for figure in range(1, 10) for power in range(len(str(end)))}
    return sorted(count for count in {*range(21), *figures} if count <= end)


def tally(bins: Bins, values: Floats) -> Json:
    """The bar of each value, so that the page can draw any number of them by counting.

    Bars are numbered from 1. Number 0 is below them, the next number above, and -1 is undefined.
    """
    numbers = np.where(np.isnan(values), -1, np.searchsorted(bins.edges, values, side="right"))
    bars = bins.count(values)
    medians = bins.centres.copy()
    medians[bars.counts > 0] = bars.medians
    places = bins.axis.place([bins.edges[:-1], medians, bins.edges[1:]], SIZE)
    return {
        "falls": numbers.tolist(),
        "bars": places.T.tolist(),
        "width": round(SIZE * bins.bar_width / (bins.axis.high - bins.axis.low)),
    }


def steps(step: Callable[[int], Json], counts: list[int]) -> Json:
    """The step that follows each count. What they have in common, such as the rows, comes once."""
    each = {count + 1: step(count + 1) for count in counts}
    first = next(iter(each.values()))
    return {
        "first": first,
        "changes": {
            number: {key: value for key, value in own.items() if value != first.get(key)}
            for number, own in each.items()
        },
    }

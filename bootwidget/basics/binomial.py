"""Many draws from one binomial law, by looking them up in a table (Marsaglia 1963)."""

import math

import numpy as np

from bootwidget.basics.arrays import Floats, Ints

_CELLS = 8192
_REACH_SDS, _REACH_COUNTS = 8.5, 20
"""The counts further from the mean have less chance together than a float can hold beside 1."""


def relative_chances(counts: Ints, trials: int, chance: float) -> Floats:
    """Of consecutive counts, from the ratios of neighbours: far quicker than each on its own."""
    logs, above = np.zeros(len(counts)), counts[1:]
    np.log((trials + 1 - above) / above * (chance / (1 - chance))).cumsum(out=logs[1:])
    return np.asarray(np.exp(logs - logs.max()))


class Binomial:
    """Each count gets whole cells of the table, and the cells left over hold the remainders."""

    def __init__(self, trials: int, chance: float) -> None:
        """`chance` lies strictly between 0 and 1."""
        mean = trials * chance
        reach = _REACH_SDS * math.sqrt(mean * (1 - chance)) + _REACH_COUNTS
        least, most = max(0, int(mean - reach)), min(trials, int(mean + reach))
        self.counts: Ints = np.arange(least, most + 1)
        """Those that can be drawn."""
        cells = relative_chances(self.counts, trials, chance)
        cells *= _CELLS / cells.sum()
        whole = cells.astype(np.intp)
        self._table = np.arange(len(cells)).repeat(whole)
        self._remainders = (cells - whole).cumsum()[:-1] + len(self._table)

    def places(self, rng: np.random.Generator, size: int) -> Ints:
        """Draws, as positions in `counts`."""
        points = rng.random(size)
        points *= _CELLS
        places = self._table.take(points.astype(np.intp), mode="clip")
        (beyond,) = (points >= len(self._table)).nonzero()
        places[beyond] = self._remainders.searchsorted(points[beyond], "right")
        return places

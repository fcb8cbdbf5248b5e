"""How much of a series' dependence its blocks break, and the widening that makes up for it."""

import numpy as np

from bootwidget.basics.arrays import Floats, centred
from bootwidget.cells.cell import Cell
from bootwidget.intervals.distribution import Distribution, remembered

_MOST_WIDENING = 1.25
"""Past this, a short series says too little about how long it stays alike."""
_FEWEST_ROWS, _PROBED_ROWS, _PROBED_COLUMNS = 20, 20_000, 8


def series_of(cell: Cell) -> list[Floats]:
    if cell.rows < _FEWEST_ROWS or not cell.layout.plain:
        return []
    return [centred(x) for x in cell.model.series(slice(_PROBED_ROWS))[:_PROBED_COLUMNS]]


def autocorrelation(centred: Floats) -> float:
    """At lag 1."""
    total = centred @ centred
    return float(centred[1:] @ centred[:-1] / total) if total > 0 else 0.0


def _shortfall(cell: Cell, length: float) -> float:
    series = series_of(cell)
    if cell.statistic.dimension in ("spread", "squared"):
        series = [centred(x * x) for x in series]
    rho = max(map(autocorrelation, series), default=-1.0)
    rho = np.clip(rho + (1 + 4 * rho) / cell.rows, 0, 1 - 1 / cell.rows)  # less its bias
    # Two neighbours stay together unless a block ends between them.
    kept = rho * (1 - 1 / length)
    return float(np.sqrt((1 + rho) / (1 - rho) * (1 - kept) / (1 + kept)))


@remembered
def shortfalls(d: Distribution) -> Floats:
    """For each term, the true SE over that from blocks, were the series an AR(1)."""
    lengths = {cell: term.block_length for term in d.terms for cell in term.cells}
    by_cell = {cell: _shortfall(cell, length) for cell, length in lengths.items()}
    return np.array([max(by_cell[cell] for cell in term.cells) for term in d.terms])


def block_widening(d: Distribution) -> Floats | float:
    if not d.estimand.resampling.serial:
        return 1.0
    return np.minimum(shortfalls(d), _MOST_WIDENING)[:, None]


def widened_for_blocks(d: Distribution, endpoints: Floats) -> Floats:
    if not d.estimand.resampling.serial:
        return endpoints
    estimate = d.estimate[:, None]
    return np.clip(estimate + block_widening(d) * (endpoints - estimate), *d.bounds)

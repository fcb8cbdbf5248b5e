"""Notes for dependence between rows that the resampling does not respect."""

from collections.abc import Iterator

import numpy as np
from scipy.special import ndtr, ndtri

from bootwidget.basics.arrays import Floats
from bootwidget.basics.note import Note
from bootwidget.cells.cell import Cell
from bootwidget.intervals.notes.case import Case, centred
from bootwidget.intervals.notes.row_order import autocorrelation, follows_neighbours

_FEWEST_ROWS, _PROBED_ROWS, _PROBED_COLUMNS = 20, 20_000, 8
_LEAST_COVERAGE = 0.9


def _series(cell: Cell) -> list[Floats]:
    if cell.rows < _FEWEST_ROWS or not cell.layout.plain:
        return []
    return [centred(x) for x in cell.model.series(slice(_PROBED_ROWS))[:_PROBED_COLUMNS]]


def _serial_dependence(case: Case) -> Iterator[Note]:
    if not case.estimand.resampling.serial and case.estimand.design.counts is None:
        text = (
            "Neighbouring rows are alike, so this interval may be too narrow. For a time series "
            "use scheme=bw.blocks(); if they share a user or site, pass cluster=. If independent "
            "rows were merely put in order, all is well."
        )
        terms = case.terms_of(lambda cell: any(map(follows_neighbours, _series(cell))))
        yield from case.note("serial_dependence", terms, text, serious=True)


def _coverage_under_blocks(cell: Cell, length: float) -> float:
    """Roughly what a 95% interval would cover, were the series an AR(1)."""
    series = _series(cell)
    if cell.statistic.dimension in ("spread", "squared"):
        series = [centred(x * x) for x in series]
    rho = max([0.0, *map(autocorrelation, series)])
    if rho < 2 / np.sqrt(cell.rows):  # no more than chance
        return 0.95
    rho = min(rho + (1 + 4 * rho) / cell.rows, 1 - 1 / cell.rows)  # less its small-sample bias
    # Two neighbours stay together unless a block ends between them.
    kept = rho * (1 - 1 / length)
    variance_kept = (1 + kept) / (1 - kept) * (1 - rho) / (1 + rho)
    return float(2 * ndtr(ndtri(0.975) * np.sqrt(variance_kept)) - 1)


def _persistent_series(case: Case) -> Iterator[Note]:
    if not case.estimand.resampling.serial:
        return
    text = (
        "The series stays alike for longer than its blocks last, so the interval is too narrow. "
        "If you set the blocks' length, raise it. Otherwise it takes a longer series or, if this "
        "one trends or wanders, an analysis of its changes."
    )
    lengths = {cell: term.block_length for term in case.distribution.terms for cell in term.cells}
    terms = case.terms_of(lambda c: _coverage_under_blocks(c, lengths[c]) < _LEAST_COVERAGE)
    yield from case.note("persistent_series", terms, text, serious=True)


def _shared_by_groups(case: Case) -> Iterator[Note]:
    design = case.estimand.design
    d = case.distribution
    urns = {cell.urn or cell.layout for cell in d.cells}
    across_groups = not d.sides and len(urns) > 1 + bool(design.compare)
    if across_groups and design.by and design.cluster:
        pairs = np.unique(design.cluster.codes * np.int64(len(design.by.levels)) + design.by.codes)
        if len(pairs) > len(design.cluster.levels):
            text = (
                "Clusters span the groups, but some groups have too few to be drawn with the "
                "rest, so this term ignores their dependence. Merge the small groups."
            )
            yield Note("shared_clusters", text, serious=True)


CHECKS = (_shared_by_groups, _serial_dependence, _persistent_series)

"""Notes for dependence between rows that the resampling does not respect."""

from collections.abc import Iterator

import numpy as np

from bootwidget.basics.note import Note
from bootwidget.intervals.notes.case import Case
from bootwidget.intervals.notes.row_order import follows_neighbours
from bootwidget.intervals.serial import series_of, shortfalls

_MOST_SHORTFALL = 1.19
"""An SE too small by this factor leaves a 95% interval covering 90%."""
_MOST_SHORTFALL_IF_WIDENED = 1.33


def _serial_dependence(case: Case) -> Iterator[Note]:
    if not case.estimand.resampling.serial and case.estimand.design.counts is None:
        text = (
            "Neighbouring rows are alike, so this interval may be too narrow. For a time series "
            "use scheme=bw.blocks(); if they share a user or site, pass cluster=. If independent "
            "rows were merely put in order, all is well."
        )
        terms = case.terms_of(lambda cell: any(map(follows_neighbours, series_of(cell))))
        yield from case.note("serial_dependence", terms, text, serious=True)


def _persistent_series(case: Case) -> Iterator[Note]:
    if not case.estimand.resampling.serial:
        return
    text = (
        "The series stays alike for longer than its blocks last, so the interval is too narrow. "
        "If you set the blocks' length, raise it. Otherwise it takes a longer series or, if this "
        "one trends or wanders, an analysis of its changes."
    )
    widened = [method.name in ("guarded", "expanded") for method in case.methods]
    most = np.where(widened, _MOST_SHORTFALL_IF_WIDENED, _MOST_SHORTFALL)
    terms = shortfalls(case.distribution) > most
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

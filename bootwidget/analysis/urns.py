"""Which cells are drawn together: those of several metrics, and groups that are not independent."""

from dataclasses import replace

import numpy as np

from bootwidget.basics.arrays import Ints
from bootwidget.cells.cell import Cell
from bootwidget.data.design import Design, spans
from bootwidget.data.division import Division, Part
from bootwidget.engine.plan import Plan

_FEWEST_UNITS = 8
"""A cell with fewer is drawn on its own, since too many resamples of an urn would miss it."""


def are_domains(design: Design, *, sizes_vary: bool) -> bool:
    """Whether the groups and arms are parts of one sample, to be drawn as that sample was.

    `sizes_vary` says that their sizes are themselves estimates, as in a survey or for a total.
    """
    if design.cluster and design.strata and spans(design.cluster, design.strata):
        return False  # labels that start again in each group
    if sizes_vary and (design.by or (design.compare and not design.shared_clusters)):
        return True
    if design.by and design.strata and spans(design.strata, design.by):
        return True  # only the strata's sizes were fixed, not how they divide among the groups
    if not design.by or not design.cluster:
        return False
    return any(spans(factor, design.by) for factor in design.crossed or (design.cluster,))


class Urns:
    """Finds each cell's urn: the units of all metrics, from which its resamples are drawn."""

    def __init__(
        self, division: Division, *, domains: bool, two_samples: bool, sizes_vary: bool
    ) -> None:
        design = division.design
        self._division, self._domains = division, domains
        shared = design.shared_clusters
        if domains and design.compare and design.cluster:
            shared = any(spans(f, design.compare) for f in design.crossed or (design.cluster,))
        shared |= domains and sizes_vary
        self._arms_together = shared or two_samples
        self._arms_apart = bool(design.compare) and two_samples and not shared
        self._unit_of_row = np.empty(division.count, dtype=np.intp)
        self._numbered: set[Part] = set()

    def link(self, plan: Plan) -> Plan:
        return replace(plan, cells=[self._linked(cell, plan) for cell in plan.cells])

    def _linked(self, cell: Cell, plan: Plan) -> Cell:
        design, positions = self._division.design, plan.sample.positions

        def shared_rows(units: Ints) -> Ints:
            rows = cell.source_rows(cell.layout.first_rows(units))
            return rows if positions is None else positions[rows]

        row = shared_rows(np.zeros(1, dtype=np.intp))[0]
        part = Part(
            int(design.by.codes[row]) if design.by and not self._domains else None,
            int(design.compare.codes[row]) if design.compare and not self._arms_together else None,
            self._arms_apart,
        )
        rows, urn = self._division.arranged(part)
        # A total that a resample misses is 0, which is no failure.
        fewest = 0 if cell.statistic.is_total else min(_FEWEST_UNITS, urn.independent_units)
        if urn is cell.layout or cell.layout.independent_units < fewest:
            return replace(cell, urn=cell.layout)
        if part not in self._numbered:
            self._numbered.add(part)
            every = slice(None) if rows is None else rows
            self._unit_of_row[every] = urn.unit_of_row
        places = self._unit_of_row[shared_rows(np.arange(cell.layout.units))]
        return replace(cell, urn=urn, places=places)

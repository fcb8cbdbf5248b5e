"""Dividing one metric's rows into cells, and naming its terms."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bootwidget.analysis.request import Request
from bootwidget.basics import checks
from bootwidget.basics.arrays import take
from bootwidget.cells.across_arms import across_arms
from bootwidget.cells.cell import Cell
from bootwidget.data.division import Division, Part
from bootwidget.data.pairs import with_own_arms
from bootwidget.data.sample import Sample
from bootwidget.engine.plan import Plan
from bootwidget.intervals.term import Keys
from bootwidget.statistics.base import PreparedData
from bootwidget.statistics.several import joined


class _PlannedTerm(NamedTuple):
    """One column of a plan's tables."""

    name: str
    keys: Keys
    outputs: tuple[int, ...]
    arm_outputs: tuple[int, ...]
    arm_codes: tuple[int, ...]


class Planner:
    """Divides the rows into cells, and names the terms."""

    def __init__(
        self,
        request: Request,
        sample: Sample,
        division: Division,
        prepared: PreparedData,
        domains: bool,
    ) -> None:
        self._request, self._sample, self._prepared = request, sample, prepared
        self._division, self._design, self._domains = (
            division,
            with_own_arms(division.design, sample),
            domains,
        )
        self._cells: list[Cell] = []
        self._outputs = 0
        self._terms: list[_PlannedTerm] = []
        self._two_samples = prepared.statistic.samples == 2
        self._left_out: dict[str, list[str]] = {}
        for label in sample.emptied:
            self._leave_out(label, "a missing value in every row")

    def plan(self) -> Plan:
        design = self._design
        sizes = [len(factor.levels) for factor in (design.by, design.compare) if factor]
        checks.check_terms(int(np.prod(sizes)) * len(self._prepared.terms))
        for group in self._division.groups:
            self._add_group(group)
        if not self._terms or (self._left_out and not design.by):
            raise checks.TooFewRowsError(self._why_no_terms())
        names, keys, outputs, arm_outputs, arm_codes = zip(*self._terms, strict=True)
        return Plan(
            self._sample,
            design,
            self._prepared,
            self._request.scheme,
            self._request.contrast if design.compare and not self._two_samples else None,
            self._cells,
            names,
            keys,
            np.array(outputs).T,
            np.array(arm_outputs).T,
            np.array(arm_codes).T if arm_codes[0] else None,
            self._left_out,
            self._request.metric,
            self._domains,
        )

    @property
    def _two_units(self) -> str:
        return f"2 {self._design.unit_noun}s{' within a stratum' if self._design.strata else ''}"

    def _leave_out(self, label: str, reason: str) -> None:
        self._left_out.setdefault(reason, []).append(label)

    def _why_no_terms(self) -> str:
        found = "; ".join(
            f"{', '.join(repr(label) for label in labels[:5] if label) or 'the data'}, with {why}"
            for why, labels in self._left_out.items()
        )
        arms = " in each of two arms" if self._design.compare else ""
        return (
            f"The bootstrap needs at least {self._two_units} to choose from{arms}. That rules out "
            f"{found}. Add data, or merge or drop such groups."
        )

    def _cell(self, label: str, group: int | None, arm: int | None = None) -> Cell | None:
        """None if there is nothing to choose from."""
        design = self._design
        apart = self._two_samples and not design.shared_clusters
        # A domain has a random share of each stratum, so its strata are those of its urn.
        rows, layout = self._division.arranged(Part(group, arm, apart, not self._domains))
        lone_arm = apart and not design.strata and layout.sizes.min() < 2
        if lone_arm or min(layout.sizes.max(), layout.independent_units) < 2:
            self._leave_out(label, f"fewer than {self._two_units}")
            return None
        columns = self._prepared.columns if rows is None else take(self._prepared.columns, rows)
        return Cell(self._prepared.statistic, columns, layout, rows, label)

    def _add_cell(self, cell: Cell, repeats: int = 1) -> int:
        """Returns the number of its first output."""
        self._cells.append(cell)
        first = self._outputs
        self._outputs += repeats * len(self._prepared.terms)
        return first

    def _add_terms(
        self,
        label: str,
        keys: Keys,
        outputs: tuple[int, ...],
        arm_outputs: tuple[int, ...] = (),
        arm_codes: tuple[int, ...] = (),
    ) -> None:
        """One for each value of the statistic. The outputs are those of the first."""
        parts, metric = self._prepared.terms, self._request.metric
        if metric:
            label, keys = joined(metric.name, label), keys._replace(metric=metric.name)
        for place, part in enumerate(parts):
            term = _PlannedTerm(
                joined(label, part if len(parts) > 1 or not label else ""),
                keys._replace(part=part) if len(parts) > 1 else keys,
                tuple(first + place for first in outputs),
                tuple(first + place for first in arm_outputs or outputs),
                arm_codes,
            )
            self._terms.append(term)

    def _add_group(self, code: int | None) -> None:
        by, compare, baseline = self._design.by, self._design.compare, self._design.baseline
        group, level = (by.label(code), by.levels[code]) if by and code is not None else ("", None)
        if compare is None:
            if cell := self._cell(group, code):
                self._add_terms(group, Keys(group=level), (self._add_cell(cell),))
            return
        arms = self._division.arms(code)
        contrast = self._request.contrast

        def term(arm: int) -> tuple[str, Keys]:
            pattern = "{} vs {}" if self._two_samples else contrast.term
            name = joined(group, pattern.format(compare.label(arm), compare.label(baseline)))
            return name, Keys(
                group=level, arm=compare.levels[arm], baseline=compare.levels[baseline]
            )

        others = [arm for arm in arms if arm != baseline]
        if baseline not in arms:
            self._leave_out(group, f"no rows of the baseline {compare.label(baseline)!r}")
        elif not others:
            self._leave_out(group, f"no arm but the baseline {compare.label(baseline)!r}")
        elif not self._design.shared_clusters and not self._two_samples:
            cells = {arm: self._cell(joined(group, compare.label(arm)), code, arm) for arm in arms}
            usable = {arm: cell for arm in others if (cell := cells[arm])}
            if usable and (base := cells[baseline]):
                first = self._add_cell(base)
                for arm, cell in usable.items():
                    self._add_terms(*term(arm), (self._add_cell(cell), first))
        elif cell := self._cell(group, code):
            statistic = across_arms(
                cell.statistic, contrast, [baseline, *others], paired=self._design.pair is not None
            )
            columns = [*cell.columns, compare.codes[cell.source]]
            repeats = len(others) if self._two_samples else 2 * len(others) + 1
            first = self._add_cell(replace(cell, statistic=statistic, columns=columns), repeats)
            starts = range(first, self._outputs, len(self._prepared.terms))
            for place, arm in enumerate(others):
                own = (
                    (place, place) if self._two_samples else (len(others) + 1 + place, len(others))
                )
                arm_outputs = tuple(starts[each] for each in own)
                self._add_terms(*term(arm), (starts[place],), arm_outputs, (arm, baseline))

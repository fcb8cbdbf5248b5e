"""From a request to a plan."""

from dataclasses import replace

import numpy as np
import pandas as pd

from bootwidget.core import checks
from bootwidget.core.arrays import Ints, take
from bootwidget.core.data.design import Design, read_design, split
from bootwidget.core.data.missing import drop_missing
from bootwidget.core.data.sample import Sample
from bootwidget.core.data.subset import Subsets
from bootwidget.core.data.units import Unit
from bootwidget.core.engine.cell import Cell
from bootwidget.core.engine.layout import Layout
from bootwidget.core.engine.plan import Plan
from bootwidget.core.engine.shared import across_arms
from bootwidget.core.request import Request
from bootwidget.core.schemes.pigeonhole import PIGEONHOLE
from bootwidget.core.seeds import Purpose, stream
from bootwidget.core.statistics.base import Reading


def make_plan(request: Request, sample: Sample | None = None) -> Plan:
    """The plan for the request's data, or for another `sample` from its population."""
    sample = sample or request.sample()
    incomplete = request.statistic.rows_to_drop(sample, request.missing, request.baseline)
    sample = drop_missing(sample, incomplete, refuse=request.missing == "raise")
    if len(sample.table) < 2:
        raise ValueError("The data have only one row: the bootstrap needs at least 2 rows.")
    design = read_design(sample, request.baseline)
    _check_scheme(request, design)
    if design.crossed and request.scheme.draws_units:
        request = replace(request, scheme=PIGEONHOLE)
    with np.errstate(all="ignore"):
        reading = request.statistic.read_sample(sample, design)
    if sample.notes:
        reading = replace(reading, notes=reading.notes + sample.notes)
    if reading.statistic.samples == 2:
        _check_two_samples(request, reading)
    if design.compare and request.contrast.relative:
        reading = _from_true_zero(reading, request.contrast.name)
    return _Planner(request, sample, design, reading).plan()


def check_defined(plan: Plan) -> None:
    """Refuse an analysis that has no estimate, or that its scheme cannot serve."""
    if np.isnan(plan.estimate).all():
        zero_baseline = (
            plan.contrast and plan.contrast.relative and not np.isnan(plan.outputs).any()
        )
        cause = (
            'the baseline\'s value is 0. Use contrast="difference"'
            if zero_baseline
            else "look for a constant column, a zero denominator, a missing class, outcomes that "
            "the predictors separate perfectly, or a function that returns NaN"
        )
        raise ValueError(f"These data leave the {plan.reading.subject} undefined: {cause}.")
    with np.errstate(all="ignore"):
        for cell in plan.cells:
            _ = cell.sampler


def _check_scheme(request: Request, design: Design) -> None:
    asked = {
        "cluster": design.cluster is not None,
        "strata": design.strata is not None,
        "fraction": request.fraction < 1,
        "shared clusters": design.shared_clusters,
        "crossed clusters": bool(design.crossed),
    }
    for feature, wanted in asked.items():
        if wanted and feature not in request.scheme.allows:
            what = feature.replace("shared clusters", "clusters that span the arms")
            what += "=" * (" " not in what)
            raise ValueError(
                f'scheme={request.scheme!r} cannot respect {what}. Use scheme="iid", or drop it.'
            )
    if design.crossed and request.fraction < 1:
        raise ValueError("fraction= cannot be used with crossed clusters. Drop it.")


def _check_two_samples(request: Request, reading: Reading) -> None:
    what = f"The {reading.statistic.label} takes both samples"
    if request.contrast.relative:
        raise ValueError(f"{what} and compares them itself. Drop contrast=.")
    if "strata" not in request.scheme.allows and request.scheme is not PIGEONHOLE:
        raise ValueError(
            f'{what}, which scheme={request.scheme!r} cannot draw. Use scheme="iid", or compare a '
            "statistic of one sample."
        )


def _from_true_zero(reading: Reading, contrast: str) -> Reading:
    if reading.unit.kind == "date":
        raise ValueError(f'contrast={contrast!r} makes no sense for dates. Use "difference".')
    if not reading.unit.origin:
        return reading
    return replace(reading, columns=[reading.columns[0] + reading.unit.origin], unit=Unit())


class _Planner:
    def __init__(self, request: Request, sample: Sample, design: Design, reading: Reading) -> None:
        self._request, self._sample, self._design, self._reading = request, sample, design, reading
        self._cells: list[Cell] = []
        self._outputs = 0
        self._terms: list[str] = []
        self._arm: list[int] = []
        self._baseline: list[int] = []
        self._two_samples = reading.statistic.samples == 2
        self._left_out: dict[str, list[str]] = {}
        for label in sample.emptied:
            self._leave_out(label, "a missing value in every row")

    def plan(self) -> Plan:
        design = self._design
        sizes = [len(factor.levels) for factor in (design.by, design.compare) if factor]
        if (most := int(np.prod(sizes)) * len(self._reading.terms)) > checks.MAX_TERMS:
            raise ValueError(
                f"This analysis has about {most:,} terms; the limit is {checks.MAX_TERMS:,}. "
                "Use fewer groups, arms or values."
            )
        chosen = self._chosen_rows()
        if chosen is None and not any((design.by, design.compare, design.cluster, design.strata)):
            layout = Layout(np.array([len(self._sample.table)]), fraction=self._request.fraction)
            cell = Cell(
                self._reading.statistic, self._reading.columns, layout, self._request.scheme
            )
            self._add_terms("", self._add_cell(cell))
        else:
            rows = np.arange(len(self._sample.table)) if chosen is None else chosen
            for code, members in split(rows, design.by).items():
                self._add_group(design.by.label(code) if design.by else "", members)
        if not self._terms or (self._left_out and not design.by):
            raise checks.TooFewRowsError(self._why_no_terms())
        return Plan(
            self._sample,
            design,
            self._reading,
            self._cells,
            tuple(self._terms),
            np.array([self._arm, self._baseline] if self._baseline else [self._arm]),
            self._request.contrast if design.compare and not self._two_samples else None,
            self._left_out,
        )

    @property
    def _two_units(self) -> str:
        unit = "clusters" if self._design.cluster else "rows"
        return f"2 {unit}{' within a stratum' if self._design.strata else ''}"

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

    def _chosen_rows(self) -> Ints | None:
        request, available = self._request, len(self._sample.table)
        if request.populations or request.n in (None, available):
            return None
        assert request.n is not None
        if request.n > available:
            raise ValueError(
                f"n={request.n:,} is more than the {available:,} usable rows. Use n={available} or "
                "less; to draw larger samples from these rows, pass bw.population(data)."
            )
        rng = stream(request.seed, Purpose.SUBSET)
        return Subsets(self._design, available).take(
            request.n, rng, contiguous=request.scheme.serial
        )

    def _cell(self, label: str, rows: Ints) -> Cell | None:
        """The rows, arranged by stratum and cluster; or None if there is nothing to choose from."""
        design = self._design
        apart = design.compare if self._two_samples and not design.shared_clusters else None
        arms = split(rows, apart).values()
        strata = [members for arm in arms for members in split(arm, design.strata).values()]
        counts = np.array([len(members) for members in strata])
        rows = np.concatenate(strata)
        clusters = crossing = None
        if design.cluster:
            # Numbered by first appearance, so clusters keep the order of their strata.
            codes = pd.factorize(design.cluster.codes[rows])[0]
            for factor in design.crossed[1:]:
                codes = pd.factorize(codes * len(factor.levels) + factor.codes[rows])[0]
            counts = np.diff(np.maximum.accumulate(codes)[np.cumsum(counts) - 1], prepend=-1)
            rows, clusters = rows[np.argsort(codes, kind="stable")], np.bincount(codes)
            if design.crossed:
                first_rows = rows[np.cumsum(clusters) - clusters]
                crossing = np.array([pd.factorize(f.codes[first_rows])[0] for f in design.crossed])
        bootknife = design.strata is not None and len(counts) > 1
        layout = Layout(counts, clusters, self._request.fraction, bootknife, crossing)
        lone_arm = apart and not design.strata and counts.min() < 2
        if lone_arm or min(counts.max(), layout.independent_units) < 2:
            self._leave_out(label, f"fewer than {self._two_units}")
            return None
        columns = take(self._reading.columns, rows)
        return Cell(self._reading.statistic, columns, layout, self._request.scheme, rows, label)

    def _add_cell(self, cell: Cell, repeats: int = 1) -> int:
        """Returns the number of its first output."""
        self._cells.append(cell)
        first = self._outputs
        self._outputs += repeats * len(self._reading.terms)
        return first

    def _add_terms(self, label: str, arm: int, baseline: int | None = None) -> None:
        parts = self._reading.terms
        for place, part in enumerate(parts):
            self._terms.append(_joined(label, part if len(parts) > 1 or not label else ""))
            self._arm.append(arm + place)
            if baseline is not None:
                self._baseline.append(baseline + place)

    def _add_group(self, group: str, rows: Ints) -> None:
        compare, baseline = self._design.compare, self._design.baseline
        if compare is None:
            if cell := self._cell(group, rows):
                self._add_terms(group, self._add_cell(cell))
            return
        arms = split(rows, compare)
        contrast = self._request.contrast

        def term(arm: int) -> str:
            pattern = "{} vs {}" if self._two_samples else contrast.term
            return _joined(group, pattern.format(compare.label(arm), compare.label(baseline)))

        others = [arm for arm in arms if arm != baseline]
        if baseline not in arms:
            self._leave_out(group, f"no rows of the baseline {compare.label(baseline)!r}")
        elif not others:
            self._leave_out(group, f"no arm but the baseline {compare.label(baseline)!r}")
        elif not self._design.shared_clusters and not self._two_samples:
            cells = {arm: self._cell(_joined(group, compare.label(arm)), arms[arm]) for arm in arms}
            usable = {arm: cell for arm in others if (cell := cells[arm])}
            if usable and (base := cells[baseline]):
                first = self._add_cell(base)
                for arm, cell in usable.items():
                    self._add_terms(term(arm), self._add_cell(cell), first)
        elif cell := self._cell(group, rows):
            statistic = across_arms(cell.statistic, contrast, [baseline, *others])
            columns = [*cell.columns, compare.codes[cell.source]]
            first = self._add_cell(replace(cell, statistic=statistic, columns=columns), len(others))
            for place, arm in enumerate(others):
                self._add_terms(term(arm), first + place * len(self._reading.terms))


def _joined(*parts: str) -> str:
    return ": ".join(filter(None, parts))

"""From a request to a plan."""

from collections.abc import Hashable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from bootwidget.analysis.request import Request
from bootwidget.basics import checks
from bootwidget.basics.arrays import Ints, take
from bootwidget.basics.seeds import Purpose, stream
from bootwidget.cells.across_arms import across_arms
from bootwidget.cells.cell import Cell
from bootwidget.data.design import Design, read_design, split
from bootwidget.data.layout import Layout
from bootwidget.data.missing import drop_missing
from bootwidget.data.sample import Sample
from bootwidget.data.subset import Subsets
from bootwidget.data.value_type import ValueType
from bootwidget.engine.plan import Plan
from bootwidget.engine.schemes.pigeonhole import PIGEONHOLE
from bootwidget.intervals.term import Keys
from bootwidget.statistics.base import PreparedData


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
        prepared = request.statistic.read_sample(sample, design)
    if sample.notes:
        prepared = replace(prepared, notes=prepared.notes + sample.notes)
    if prepared.statistic.samples == 2:
        _check_two_samples(request, prepared)
    if design.compare and request.contrast.relative:
        prepared = _from_true_zero(prepared, request.contrast.name)
    return _Planner(request, sample, design, prepared).plan()


def check_defined(plan: Plan) -> None:
    """Refuse an analysis that has no estimate, or that its scheme cannot serve."""
    if len(plan.outputs) != 1 + max(plan.term_outputs.max(), plan.arm_outputs.max()):
        raise TypeError(
            f"The {plan.statistic.label} does not give one value for each of its terms "
            f"{plan.prepared.terms}. Name its values in Statistic(outputs=...)."
        )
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
        raise ValueError(f"These data leave the {plan.prepared.subject} undefined: {cause}.")
    _ = plan.samplers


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


def _check_two_samples(request: Request, prepared: PreparedData) -> None:
    what = f"The {prepared.statistic.label} takes both samples"
    if request.contrast.relative:
        raise ValueError(f"{what} and compares them itself. Drop contrast=.")
    if "strata" not in request.scheme.allows and request.scheme is not PIGEONHOLE:
        raise ValueError(
            f'{what}, which scheme={request.scheme!r} cannot draw. Use scheme="iid", or compare a '
            "statistic of one sample."
        )


def _from_true_zero(prepared: PreparedData, contrast: str) -> PreparedData:
    if prepared.value_type.kind == "date":
        raise ValueError(f'contrast={contrast!r} makes no sense for dates. Use "difference".')
    if not prepared.value_type.origin:
        return prepared
    return replace(
        prepared, columns=[prepared.columns[0] + prepared.value_type.origin], value_type=ValueType()
    )


class _PlannedTerm(NamedTuple):
    """One column of a plan's tables."""

    name: str
    keys: Keys
    outputs: tuple[int, ...]
    arm_outputs: tuple[int, ...]
    arm_codes: tuple[int, ...]


class _Planner:
    """Divides the rows into cells, and names the terms."""

    def __init__(
        self, request: Request, sample: Sample, design: Design, prepared: PreparedData
    ) -> None:
        self._request, self._sample, self._design, self._prepared = (
            request,
            sample,
            design,
            prepared,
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
        if (most := int(np.prod(sizes)) * len(self._prepared.terms)) > checks.MAX_TERMS:
            raise ValueError(
                f"This analysis has about {most:,} terms; the limit is {checks.MAX_TERMS:,}. "
                "Use fewer groups, arms or values."
            )
        chosen = self._chosen_rows()
        if chosen is None and not any((design.by, design.compare, design.cluster, design.strata)):
            layout = Layout(np.array([len(self._sample.table)]), fraction=self._request.fraction)
            cell = Cell(self._prepared.statistic, self._prepared.columns, layout)
            self._add_terms("", Keys(), (self._add_cell(cell),))
        else:
            rows = np.arange(len(self._sample.table)) if chosen is None else chosen
            for code, members in split(rows, design.by).items():
                by = design.by
                self._add_group(by.label(code) if by else "", by and by.levels[code], members)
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
        columns = take(self._prepared.columns, rows)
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
        parts = self._prepared.terms
        for place, part in enumerate(parts):
            term = _PlannedTerm(
                _joined(label, part if len(parts) > 1 or not label else ""),
                keys._replace(part=part) if len(parts) > 1 else keys,
                tuple(first + place for first in outputs),
                tuple(first + place for first in arm_outputs or outputs),
                arm_codes,
            )
            self._terms.append(term)

    def _add_group(self, group: str, level: Hashable, rows: Ints) -> None:
        compare, baseline = self._design.compare, self._design.baseline
        if compare is None:
            if cell := self._cell(group, rows):
                self._add_terms(group, Keys(group=level), (self._add_cell(cell),))
            return
        arms = split(rows, compare)
        contrast = self._request.contrast

        def term(arm: int) -> tuple[str, Keys]:
            pattern = "{} vs {}" if self._two_samples else contrast.term
            name = _joined(group, pattern.format(compare.label(arm), compare.label(baseline)))
            return name, Keys(
                group=level, arm=compare.levels[arm], baseline=compare.levels[baseline]
            )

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
                    self._add_terms(*term(arm), (self._add_cell(cell), first))
        elif cell := self._cell(group, rows):
            statistic = across_arms(cell.statistic, contrast, [baseline, *others])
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


def _joined(*parts: str) -> str:
    return ": ".join(filter(None, parts))

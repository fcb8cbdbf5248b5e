"""From a request to a plan."""

import hashlib
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bootwidget.analysis.designs import without_equal_weights
from bootwidget.analysis.request import Request
from bootwidget.analysis.urns import Urns, are_domains
from bootwidget.basics import checks
from bootwidget.basics.arrays import Ints, take
from bootwidget.basics.seeds import Purpose, stream
from bootwidget.cells.across_arms import across_arms
from bootwidget.cells.cell import Cell
from bootwidget.data.design import Design, read_design
from bootwidget.data.division import Division, Part
from bootwidget.data.missing import Incomplete, drop_missing
from bootwidget.data.pairs import complete_pairs, with_own_arms
from bootwidget.data.sample import Sample
from bootwidget.data.subset import Subsets
from bootwidget.data.value_type import ValueType
from bootwidget.engine.plan import Plan
from bootwidget.engine.schemes.pigeonhole import PIGEONHOLE
from bootwidget.intervals.term import Keys
from bootwidget.statistics.base import PreparedData
from bootwidget.statistics.several import Metric, joined
from bootwidget.statistics.weighted import with_weights

MAKE_NEW_DATA = ("residual", "wild", "smoothed", "parametric")
"""The schemes that do so for one statistic, and thus cannot serve several."""


def make_plans(request: Request, sample: Sample | None = None) -> list[Plan]:
    """One for each metric: of the request's data, or of another `sample` from its population."""
    sample = sample or request.sample()
    metrics = request.metrics(sample)
    if metrics:
        sample = shared_rows(request, sample)
        if request.scheme.name in MAKE_NEW_DATA and len(metrics) > 1:
            raise ValueError(
                f"scheme={request.scheme!r} makes new data for one statistic, so it cannot give "
                'several the same resamples. Call for each in turn, or use scheme="iid".'
            )
    else:
        sample = complete_pairs(_complete(request, sample))
    shared = _Shared(request, replace(sample, positions=None), metrics)
    plans = [shared.plan(metric) for metric in metrics] or [
        _plan(request, shared.sample, shared.whole, shared.domains)
    ]
    checks.check_terms(sum(len(plan.names) for plan in plans))
    if len(plans) == 1 and not shared.domains:
        return plans
    two_samples = any(plan.statistic.samples == 2 for plan in plans)
    urns = Urns(
        shared.whole, domains=shared.domains, two_samples=two_samples, sizes_vary=shared.sizes_vary
    )
    return [urns.link(plan) for plan in plans]


def shared_rows(request: Request, sample: Sample) -> Sample:
    """Those that several metrics start from, before each drops its own missing values."""
    return complete_pairs(drop_missing(sample, Incomplete({}), refuse=request.missing == "raise"))


def make_plan(request: Request, sample: Sample | None = None) -> Plan:
    """The plan of a request that has one metric."""
    (plan,) = make_plans(request, sample)
    return plan


def _complete(request: Request, sample: Sample) -> Sample:
    incomplete = request.statistic.rows_to_drop(sample, request.missing, request.baseline)
    return drop_missing(sample, incomplete, refuse=request.missing == "raise")


class _Shared:
    """What the metrics of a call have in common: the design, and the subset that `n` takes."""

    def __init__(self, request: Request, sample: Sample, metrics: list[Metric]) -> None:
        if len(sample.table) < 2:
            raise ValueError("The data have only one row: the bootstrap needs at least 2 rows.")
        statistics = [metric.statistic for metric in metrics] or [request.statistic]
        sample = without_equal_weights(sample, statistics)
        self._request, self.sample = request, sample
        design = read_design(sample, request.baseline)
        estimated = design.weights is not None or any(each.is_total for each in statistics)
        self.sizes_vary = estimated and (sample.wide or not sample.versus)
        self.domains = "shared clusters" in request.scheme.allows and are_domains(
            design, sizes_vary=self.sizes_vary
        )
        chosen, linked = _chosen_rows(request, design, sample), self.domains or len(metrics) > 1
        self.whole = Division(design, len(sample.table), chosen, request.fraction, linked=linked)
        self._divisions: dict[bytes, Division] = {}

    def plan(self, metric: Metric) -> Plan:
        request = self._request.alone(metric, self.sample)
        assert request.data is not None
        try:
            sample = _complete(request, request.data)
            sample = sample if sample.positions is None else complete_pairs(sample)
            return _plan(request, sample, self._division(sample), self.domains)
        except ValueError as error:
            error.add_note(f"This concerns the metric {metric.name!r}.")
            raise

    def _division(self, sample: Sample) -> Division:
        if (rows := sample.positions) is None:
            return self.whole
        if (key := hashlib.sha1(rows.tobytes()).digest()) not in self._divisions:
            chosen = self.whole.chosen
            if chosen is not None:
                chosen = np.flatnonzero(np.isin(rows, chosen))
            design = read_design(sample, self._request.baseline)
            self._divisions[key] = Division(
                design, len(rows), chosen, self._request.fraction, linked=self.whole.linked
            )
        return self._divisions[key]


def _chosen_rows(request: Request, design: Design, sample: Sample) -> Ints | None:
    available, rows = sample.given_rows, len(sample.table)
    if request.populations or request.n in (None, available):
        return None
    assert request.n is not None
    if design.counts is not None and design.counts.max() > 1:
        raise ValueError("n= cannot take a subset of counts as large as these. Drop it.")
    if request.n > available:
        raise ValueError(
            f"n={request.n:,} is more than the {available:,} usable rows. Use n={available} or "
            "less; to draw larger samples from these rows, pass bw.population(data)."
        )
    rng = stream(request.seed, Purpose.SUBSET)
    return Subsets(design, rows).take(
        request.n * rows // available, rng, contiguous=request.scheme.serial
    )


def _plan(request: Request, sample: Sample, division: Division, domains: bool) -> Plan:
    design = division.design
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
    if design.weights is not None:
        prepared = with_weights(prepared, design.weights)
    return _Planner(request, sample, division, prepared, domains).plan()


def check_defined(*plans: Plan) -> None:
    """Refuse an analysis that has no estimate, or that its scheme cannot serve."""
    for plan in plans:
        if len(plan.outputs) != 1 + max(plan.term_outputs.max(), plan.arm_outputs.max()):
            raise TypeError(
                f"The {plan.statistic.label} does not give one value for each of its terms "
                f"{plan.prepared.terms}. Name its values in Statistic(outputs=...)."
            )
    if all(np.isnan(plan.estimate).all() for plan in plans):
        plan = plans[0]
        zero_baseline = (
            plan.contrast and plan.contrast.relative and not np.isnan(plan.outputs).any()
        )
        cause = (
            'the baseline\'s value is 0. Use contrast="difference"'
            if zero_baseline
            else "look for a constant column, a zero denominator, a missing class, outcomes that "
            "the predictors separate perfectly, or a function that returns NaN or infinity"
        )
        raise ValueError(f"These data leave the {plan.prepared.subject} undefined: {cause}.")
    _ = [plan.samplers for plan in plans]


def _check_scheme(request: Request, design: Design) -> None:
    asked = {
        "cluster": design.cluster is not None,
        "strata": design.strata is not None,
        "fraction": request.fraction < 1,
        "weights": design.weights is not None,
        "shared clusters": design.shared_clusters,
        "crossed clusters": bool(design.crossed),
    }
    for feature, wanted in asked.items():
        if wanted and feature not in request.scheme.allows:
            what = feature.replace("shared clusters", "clusters that span the arms")
            what = "paired rows" if design.draws_pairs and "cluster" in feature else what
            what += "=" * (" " not in what)
            raise ValueError(
                f'scheme={request.scheme!r} cannot respect {what}. Use scheme="iid", or drop it.'
            )
    if request.scheme.serial and design.counts is not None:
        raise ValueError("Counted rows form no series. Drop counts= or scheme=.")
    if request.statistic.is_total and request.fraction < 1:
        raise ValueError("With fraction=, a sum would count only some of the rows. Drop it.")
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

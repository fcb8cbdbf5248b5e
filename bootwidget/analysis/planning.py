"""From a request to a plan."""

import hashlib
from dataclasses import replace

import numpy as np

from bootwidget.analysis.designs import without_equal_weights
from bootwidget.analysis.planner import Planner
from bootwidget.analysis.refusals import check_scheme, check_two_samples
from bootwidget.analysis.request import Request
from bootwidget.analysis.urns import Urns, are_domains
from bootwidget.basics import checks
from bootwidget.basics.arrays import Ints
from bootwidget.basics.seeds import Purpose, stream
from bootwidget.data.design import Design, read_design
from bootwidget.data.division import Division
from bootwidget.data.missing import Incomplete, drop_missing
from bootwidget.data.pairs import complete_pairs
from bootwidget.data.sample import Sample
from bootwidget.data.subset import Subsets
from bootwidget.data.value_type import ValueType
from bootwidget.engine.plan import Plan
from bootwidget.engine.schemes.pigeonhole import PIGEONHOLE
from bootwidget.statistics.base import PreparedData
from bootwidget.statistics.several import Metric
from bootwidget.statistics.weighted import with_weights

MAKE_NEW_DATA = ("residual", "wild", "smoothed", "parametric")
"""The schemes that do so for one statistic, and thus cannot serve several."""


def make_plans(request: Request, sample: Sample | None = None) -> list[Plan]:
    """One for each metric: of the request's data, or of another `sample` from its population."""
    sample = sample or request.sample()
    metrics = request.metrics(sample)
    if request.scheme.name in MAKE_NEW_DATA and len(metrics) > 1:
        raise ValueError(
            f"scheme={request.scheme!r} makes new data for one statistic, so it cannot give "
            'several the same resamples. Call for each in turn, or use scheme="iid".'
        )
    request, metrics = _tried(request, metrics, sample)
    from_every_row = bool(metrics) or _is_total_with_gaps(request, sample, metrics)
    if from_every_row:
        sample = shared_rows(request, sample)
    else:
        sample = complete_pairs(_complete(request, sample))
    shared = _Shared(request, replace(sample, positions=None), metrics)
    plans = [shared.plan(metric) for metric in metrics] or [
        shared.plan_of_complete(request, shared.sample)
        if from_every_row
        else _plan(request, shared.sample, shared.whole, shared.domains)
    ]
    checks.check_terms(sum(len(plan.names) for plan in plans))
    if not shared.whole.linked:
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


def _tried(request: Request, metrics: list[Metric], sample: Sample) -> tuple[Request, list[Metric]]:
    """Whether a function is a total decides how the rows are drawn, so that comes first."""
    if not request.statistic.black_box:
        return request, metrics
    if not metrics:
        return replace(request, statistic=request.statistic.tried_on(sample, request.baseline)), []

    def tried(metric: Metric) -> Metric:
        own = request.alone(metric, sample).data
        assert own is not None
        return replace(metric, statistic=metric.statistic.tried_on(own, request.baseline))

    return request, list(map(tried, metrics))


def _is_total_with_gaps(request: Request, sample: Sample, metrics: list[Metric]) -> bool:
    """How many rows have a value is part of a total's error, so the others are drawn too."""
    statistic = metrics[0].statistic if metrics else request.statistic
    return (
        statistic.is_total and request.scheme.name not in MAKE_NEW_DATA and sample.table.has_missing
    )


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
        linked = self.domains or len(metrics) > 1 or _is_total_with_gaps(request, sample, metrics)
        chosen = _chosen_rows(request, design, sample)
        self.whole = Division(design, len(sample.table), chosen, request.fraction, linked=linked)
        self._divisions: dict[bytes, Division] = {}

    def plan(self, metric: Metric) -> Plan:
        request = self._request.alone(metric, self.sample)
        assert request.data is not None
        try:
            return self.plan_of_complete(request, request.data)
        except ValueError as error:
            error.add_note(f"This concerns the metric {metric.name!r}.")
            raise

    def plan_of_complete(self, request: Request, own: Sample) -> Plan:
        """Of those rows of its own columns that a statistic can use."""
        sample = _complete(request, own)
        sample = sample if sample.positions is None else complete_pairs(sample)
        return _plan(request, sample, self._division(sample), self.domains)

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
    check_scheme(request, design)
    if design.crossed and request.scheme.draws_units:
        request = replace(request, scheme=PIGEONHOLE)
    with np.errstate(all="ignore"):
        prepared = request.statistic.read_sample(sample, design)
    if sample.notes:
        prepared = replace(prepared, notes=prepared.notes + sample.notes)
    if prepared.statistic.samples == 2:
        check_two_samples(request, prepared)
    if design.compare and request.contrast.relative:
        prepared = _from_true_zero(prepared, request.contrast.name)
    if design.weights is not None:
        prepared = with_weights(prepared, design.weights)
    return Planner(request, sample, division, prepared, domains).plan()


def _from_true_zero(prepared: PreparedData, contrast: str) -> PreparedData:
    if prepared.value_type.kind == "date":
        raise ValueError(f'contrast={contrast!r} makes no sense for dates. Use "difference".')
    if not prepared.value_type.origin:
        return prepared
    return replace(
        prepared, columns=[prepared.columns[0] + prepared.value_type.origin], value_type=ValueType()
    )

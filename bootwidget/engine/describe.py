"""A plan's terms as the records that intervals, notes and plots read."""

from collections.abc import Sequence

import numpy as np

from bootwidget.basics.scales import LINEAR
from bootwidget.cells.cell import Cell
from bootwidget.cells.ties import two_values
from bootwidget.data.design import spans
from bootwidget.engine.along import places_along
from bootwidget.engine.plan import Plan
from bootwidget.engine.schemes.base import Sampler
from bootwidget.intervals.term import Arm, Estimand, Need, Resampling, Term

SMALL = 500
"""Up to this many rows or clusters in a cell, intervals need small-sample care."""
_AFFORDABLE_SE_COST = 100_000
_ONE_PASS = (
    "a one-pass approximation to the resampled sums, with an estimated error under 0.00001 in any "
    "probability"
)


def _title(plan: Plan, subject: str) -> str:
    text = subject if plan.design.weights is None else f"weighted {subject}"
    if plan.contrast and plan.design.compare:
        heading = plan.contrast.heading
        text = f"Paired {heading.lower()} {text}" if plan.design.pair else f"{heading} {text}"
        if not plan.sample.versus:
            text += f" by {plan.design.compare.name}"
    elif plan.design.compare and not plan.sample.versus:
        text += f" between values of {plan.design.compare.name}"
    if plan.design.by:
        text += f", for each {plan.design.by.name}"
    own_name = plan.statistic.black_box and not plan.contrast and plan.statistic.name != "statistic"
    return text if own_name else text[0].upper() + text[1:]


def _only_strata_join_groups(plan: Plan) -> bool:
    """Whether they would be drawn apart if they were strata too."""
    design = plan.design
    if not design.by or not design.strata or design.weights is not None or plan.statistic.is_total:
        return False
    shared = design.cluster is not None and spans(design.cluster, design.by)
    return spans(design.strata, design.by) and not shared


def _unavailable(plan: Plan) -> dict[Need, str]:
    scheme, found = plan.scheme, dict[Need, str]()
    if plan.fraction < 1:
        found["ranks"] = "Calibration would undo the widening by fraction=. Use one or the other."
    elif not scheme.draws_units:
        found["ranks"] = (
            "Calibration assumes that rows or clusters are drawn independently, and this analysis "
            f'uses {scheme.label}. Use method="auto" or "percentile".'
        )
    if plan.domains and (plan.design.strata or plan.statistic.is_total):
        reason = (
            "These groups are parts of one sample, and their sizes vary between resamples. Use "
            'method="auto" or "bca".'
        )
        if _only_strata_join_groups(plan):
            reason += " If the design fixed their sizes, add by= to strata=."
        found |= {"pivots": reason, "ranks": reason}
    elif plan.statistic.is_total and any(cell.places is not None for cell in plan.cells):
        reason = (
            "The number of rows that have a value varies between resamples, and this method would "
            'hold it fixed. Use method="auto", or fill the missing values with 0.'
        )
        found |= {"pivots": reason, "ranks": reason}
    if not plan.gives_se and not scheme.draws_units:
        found["pivots"] = (
            f"With {scheme.label}, the {plan.statistic.label} has no SE within each resample. "
            'Use method="auto" or "percentile".'
        )
    return found


def _is_positive(plan: Plan) -> bool:
    statistic = plan.statistic
    follows_data = statistic.dimension == "location" or statistic.family in ("ratio", "total")
    return statistic.bounds[0] == 0 or (
        follows_data and all(x.min() >= 0 for x in plan.prepared.columns)
    )


def _estimand(plan: Plan, approximated: bool) -> Estimand:
    scheme, samplers = plan.scheme, plan.samplers
    quick = plan.gives_se and max(sampler.se_cost for sampler in samplers) <= _AFFORDABLE_SE_COST
    # Resamples of tiny strata keep too few distinct units to measure their own SE.
    steady = not plan.design.strata or all(
        cell.layout.se_factor < 1.1 and cell.layout.sizes.max() > 2 for cell in plan.cells
    )
    unavailable = _unavailable(plan)
    quick &= "pivots" not in unavailable
    pair = None
    if plan.design.by and plan.statistic.family == "mean":
        pair = two_values(plan.prepared.columns[0])[0]
    divides = plan.contrast.relative if plan.contrast else plan.statistic.family == "ratio"
    return Estimand(
        # Side by side, the arms read different columns, which the terms name.
        title=_title(plan, plan.statistic.label if plan.sample.wide else plan.prepared.subject),
        overall_title=_title(plan, plan.metric.topic) if plan.metric else "",
        quantity=plan.statistic,
        resampling=Resampling(
            scheme.label,
            scheme.draws_units,
            scheme.serial,
            scheme.pools_residuals,
            plan.fraction,
            _ONE_PASS * approximated,
        ),
        contrast=plan.contrast,
        sample=plan.sample,
        design=plan.design,
        cells=tuple(plan.cells),
        parts=len(plan.prepared.terms),
        part_labels=plan.prepared.labels,
        arm_value_type=plan.prepared.value_type,
        positive=divides and _is_positive(plan),
        two_values=None if pair is None or np.isnan(pair[0]) else pair,
        pivots_are_quick=quick,
        studentizes=quick and steady and min(sampler.df() for sampler in samplers) < SMALL,
        unavailable=unavailable,
        left_out=plan.left_out,
        notes=plan.prepared.notes,
    )


def _bounds(estimand: Estimand) -> tuple[float, float]:
    (low, high), contrast = estimand.quantity.bounds, estimand.contrast
    if contrast is None:
        return low, high
    if not contrast.relative:
        return low - high, high - low
    return (contrast.null - 1 if estimand.positive else -np.inf), np.inf


def _units_in_smallest_arm(plan: Plan, cell: Cell) -> int:
    if plan.arm_codes is None or plan.design.shared_clusters:
        return cell.layout.independent_units
    arms, layout = cell.columns[-1], cell.layout
    if layout.counted:
        sizes = np.bincount(arms, layout.copies)
        return int(sizes[sizes > 0].min())
    if layout.clusters is not None:
        arms = arms[np.cumsum(layout.clusters) - 1]
    return int(np.unique_counts(arms).counts.min())


def _arm(plan: Plan, side: int, term: int) -> Arm:
    output = plan.arm_outputs[side, term]
    cell, place = plan.cells[plan.cell_of_output[output]], int(plan.place_of_output[output])
    if plan.arm_codes is None or plan.design.compare is None:
        return Arm(cell.label, float(plan.outputs[output]), cell, place)
    code = int(plan.arm_codes[side, term])
    estimate = float(plan.outputs[output]) if plan.contrast else np.nan
    return Arm(plan.design.compare.label(code), estimate, cell, place, code)


def terms_of(plan: Plan, drawn_by: Sequence[Sampler]) -> tuple[Term, ...]:
    """`drawn_by` has the sampler of each cell or, where it shares one, of its urn."""
    estimand = _estimand(plan, any(sampler.approximates for sampler in drawn_by))
    contrast, value_type = plan.contrast, plan.value_type
    bounds, scale = _bounds(estimand), plan.statistic.scale
    if contrast:
        scale = contrast.scale if estimand.positive else LINEAR
    null = (contrast or plan.statistic).null - value_type.origin
    units = [_units_in_smallest_arm(plan, cell) for cell in plan.cells]
    terms, along = [], places_along(plan)
    for place, numbers in enumerate(plan.cell_of_output[plan.term_outputs].T.tolist()):
        if plan.prepared.nulls and not contrast:
            null = plan.prepared.nulls[place % len(plan.prepared.nulls)]
        term = Term(
            name=plan.names[place],
            estimand=estimand,
            keys=plan.keys[place],
            value_type=value_type,
            bounds=bounds,
            scale=scale,
            null=np.nan if value_type.kind == "date" else null,
            arms=tuple(_arm(plan, side, place) for side in range(len(plan.arm_outputs))),
            cells=tuple(plan.cells[number] for number in numbers),
            units=min(units[number] for number in numbers),
            df=min(plan.samplers[number].df() for number in numbers),
            block_length=drawn_by[numbers[0]].length,
            x=along[place][0],
            along=along[place][1],
        )
        terms.append(term)
    return tuple(terms)

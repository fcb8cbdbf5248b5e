"""The combinations of statistic, scheme and design that cannot be planned, and why."""

import numpy as np

from bootwidget.analysis.request import Request
from bootwidget.data.design import Design
from bootwidget.engine.plan import Plan
from bootwidget.engine.schemes.pigeonhole import PIGEONHOLE
from bootwidget.statistics.base import PreparedData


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


def check_scheme(request: Request, design: Design) -> None:
    asked = {
        "cluster": design.cluster is not None,
        "strata": design.strata is not None,
        "fraction": request.fraction < 1,
        "weights": design.weights is not None,
        "shared clusters": design.shared_clusters,
        "crossed clusters": bool(design.crossed),
    }
    if request.scheme.serial and design.draws_pairs:
        raise ValueError(
            f"scheme={request.scheme!r} cannot respect paired rows. With a column for each series, "
            "pass their difference, or a function such as lambda d: d.a.std() - d.b.std()."
        )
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


def check_two_samples(request: Request, prepared: PreparedData) -> None:
    what = f"The {prepared.statistic.label} takes both samples"
    if request.contrast.relative:
        raise ValueError(f"{what} and compares them itself. Drop contrast=.")
    if "strata" not in request.scheme.allows and request.scheme is not PIGEONHOLE:
        raise ValueError(
            f'{what}, which scheme={request.scheme!r} cannot draw. Use scheme="iid", or compare a '
            "statistic of one sample."
        )

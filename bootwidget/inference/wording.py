"""Plain descriptions of an analysis, shared by every display."""

from collections.abc import Sequence

from bootwidget.core.engine.plan import Plan
from bootwidget.core.request import Request


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str], most: int = 3) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def main_term(names: Sequence[str]) -> str:
    """The term to show unless told: the first that is not an intercept."""
    return next((name for name in names if not name.endswith("Intercept")), names[0])


def title(plan: Plan) -> str:
    """What is estimated: "Difference in mean of tip between values of sex, by day"."""
    text = plan.reading.subject
    if plan.contrast and plan.design.compare:
        text = f"{plan.contrast.heading} {text}"
        if not plan.sample.versus:
            text += f" by {plan.design.compare.name}"
    elif plan.design.compare and not plan.sample.versus:
        text += f" between values of {plan.design.compare.name}"
    if plan.design.by:
        text += f", for each {plan.design.by.name}"
    opaque = plan.cells[0].model.opaque and not plan.contrast and plan.statistic.name != "statistic"
    return text if opaque else text[0].upper() + text[1:]


def sample_text(plan: Plan, request: Request) -> str:
    """What it is estimated from: "200 of 1,000 rows in 14 clusters"."""
    available = len(plan.sample.table)
    text = counted(available, "row")
    if plan.rows < available:
        text = f"{plan.rows:,} of {text}"
    if request.populations:
        names = dict.fromkeys(population.label for population in request.populations)
        text += f" from the {' and '.join(names)} population{'s' * (len(names) > 1)}"
    if plan.design.crossed:
        sizes = (f"{len(factor.levels):,} of {factor.name}" for factor in plan.design.crossed)
        text += f" in crossed clusters ({', '.join(sizes)})"
    elif plan.design.cluster:
        text += f" in {counted(sum(cell.layout.units for cell in plan.cells), 'cluster')}"
    if plan.design.strata:
        text += f", within strata of {plan.design.strata.name}"
    if not plan.scheme.draws_units:
        text += f", by {plan.scheme.label}"
    if plan.scheme.serial:
        least, most = (f"{end(c.sampler.length for c in plan.cells):.3g}" for end in (min, max))
        text += f" of {least}" if least == most else f" of {least} to {most}"
    if plan.fraction < 1:
        text += f", drawing {100 * plan.fraction:.3g}% at a time"
    return text

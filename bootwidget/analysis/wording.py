"""What an analysis was estimated from, in words, for every display."""

from collections.abc import Sequence

from bootwidget.analysis.request import Request
from bootwidget.basics.wording import counted
from bootwidget.intervals.term import Term


def sample_text(terms: Sequence[Term], request: Request) -> str:
    """Such as "200 of 1,000 rows in 14 clusters"."""
    estimands = dict.fromkeys(term.estimand for term in terms)
    estimand = max(estimands, key=lambda each: len(each.sample.table) if each.sample else 0)
    design, resampling = estimand.design, estimand.resampling
    if estimand.sample is None:
        return resampling.label
    available, rows = estimand.sample.given_rows, estimand.rows_in(estimand.cells)
    if design.counts is not None and not estimand.sample.wide:
        available = round(design.counts.sum())
    plain_pairs = estimand.sample.wide and design.draws_pairs
    text = counted(available, "pair" if estimand.sample.wide else "row")
    if rows < available:
        text = f"{rows:,} of {text}"
    if request.populations:
        names = dict.fromkeys(population.label for population in request.populations)
        text += f" from the {' and '.join(names)} population{'s' * (len(names) > 1)}"
    if design.crossed:
        sizes = (f"{len(factor.levels):,} of {factor.name}" for factor in design.crossed)
        text += f" in crossed clusters ({', '.join(sizes)})"
    elif design.cluster and not plain_pairs:
        urns = {cell.urn or cell.layout for cell in estimand.cells}
        text += f" in {counted(sum(urn.units for urn in urns), design.unit_noun)}"
    if design.strata:
        text += f", within strata of {design.strata.name}"
    if not resampling.draws_units:
        text += f", by {resampling.label}"
    if resampling.serial:
        least, most = (f"{pick(term.block_length for term in terms):.3g}" for pick in (min, max))
        text += f" of {least}" if least == most else f" of {least} to {most}"
    if resampling.fraction < 1:
        text += f", drawing {100 * resampling.fraction:.3g}% at a time"
    return text

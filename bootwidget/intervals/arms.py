"""What the arms' own rows say of each term: ties, rare events and leverage."""

import numpy as np

from bootwidget.basics.arrays import Floats, Mask
from bootwidget.cells import ties
from bootwidget.cells.cell import Cell
from bootwidget.intervals.distribution import TINY, Distribution, remembered
from bootwidget.intervals.term import Term

_MANY_EVENTS = 100


def _family(d: Distribution) -> str:
    """The statistic's, where each arm has a cell of its own that a formula can read."""
    design = d.estimand.design
    return "other" if design.shared_clusters or design.crossed else d.estimand.quantity.family


@remembered
def two_values(d: Distribution) -> Floats:
    """(terms, 2): for a mean of only two values, such as 0 and 100, those; otherwise NaN."""
    if d.estimand.quantity.family == "proportion":
        return np.full((len(d), 2), [0.0, 1.0])
    if _family(d) != "mean":
        return np.full((len(d), 2), np.nan)
    pairs = ties.two_values(np.hstack([side.each(lambda c: c.two_values) for side in d.sides]))
    if d.estimand.two_values is not None:  # the other groups show the value that one lacks
        pairs[:] = d.estimand.two_values
    pairs[(pairs[:, 0] == pairs[:, 1]) | (d.rows < TINY)] = np.nan
    return pairs


def _sparse_differences(term: Term) -> list[ties.SparseSample]:
    """The differences within pairs as one sample, if most are 0 and few are not."""
    cell = term.arms[0].cell
    x, (ours, theirs) = cell.columns[0], (arm.members() for arm in term.arms)
    if np.mean(x[ours] == x[theirs]) < ties.USUAL_SHARE:
        return []
    differences, exposure = np.zeros((2, cell.rows))
    differences[ours], exposure[ours] = x[ours] - x[theirs], 1
    found = ties.sparse_sample([differences, exposure], cell.layout, 0.0, cell.weights)
    return [found] if found.events < _MANY_EVENTS and found.exposure > 0 else []


@remembered
def sparse_arms(d: Distribution) -> dict[int, list[ties.SparseSample]]:
    """The arms of each mean or ratio in which some arm has one usual value and few events.

    For a paired difference in means, the differences are the one arm.
    """
    contrast, design = d.estimand.contrast, d.estimand.design
    if design.pair and d.estimand.quantity.family == "mean" and contrast and not contrast.relative:
        by_term = enumerate(map(_sparse_differences, d.terms if not design.crossed else ()))
        return {term: arms for term, arms in by_term if arms}
    if _family(d) not in ("mean", "proportion", "ratio", "total") or d.estimand.resampling.serial:
        return {}
    usual = np.array([side.each(lambda cell: cell.usual_value) for side in d.sides])
    if d.estimand.quantity.is_total:  # around any other value, the number of rows would matter too
        usual[usual != 0] = np.nan
    found = {}
    for term in np.flatnonzero(np.isfinite(usual).any(axis=0)).tolist():
        own = usual[np.isfinite(usual[:, term]), term]
        value = float(own[np.abs(own).argmin()])
        arms = [arm.cell.sparse_sample(arm.place, value) for arm in d.terms[term].arms]
        if min(arm.events for arm in arms) < _MANY_EVENTS and all(a.exposure > 0 for a in arms):
            found[term] = arms
    return found


@remembered
def effective_units(d: Distribution) -> Floats:
    """For a coefficient, the equally weighty units that would inform it as well."""
    if _family(d) != "coefficient" or d.estimand.resampling.pools_residuals:
        return np.full(len(d), np.inf)
    return np.asarray(np.min([side.each(lambda c: c.effective_units) for side in d.sides], axis=0))


@remembered
def rests_on_one_unit(d: Distribution) -> Mask:
    """The coefficients that rest on a single row or cluster."""
    if not (effective_units(d) < 2 * TINY).any():
        return np.zeros(len(d), dtype=bool)

    def of_cell(cell: Cell) -> Mask:
        error = cell.small_sample_error
        return error.alone if error else np.zeros(len(cell.estimate), dtype=bool)

    return np.asarray(np.any([side.each(of_cell) for side in d.sides], axis=0))


@remembered
def default_null(d: Distribution) -> Floats:
    """The value to test unless told. NaN where 0 is the edge of what the data could give."""
    null = np.array([term.null for term in d.terms], dtype=np.float64)
    for places, part in d.parts():
        if part.estimand.contrast is None:
            edge = (null[places, None] == np.hstack(part.bounds)).any(axis=1)
            edge |= (two_values(part) == 0).any(axis=1)
            for term, (own,) in sparse_arms(part).items():
                edge[term] |= own.usual == 0 and not (own.rises.number and own.falls.number)
            null[places[edge]] = np.nan
    return null

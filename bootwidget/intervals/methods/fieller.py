"""Fieller's (1954) interval, for a quotient whose denominator may be zero."""

import numpy as np
from scipy.special import stdtr, stdtrit

from bootwidget.basics.arrays import Floats, Mask, magnitude
from bootwidget.cells.cell import Cell
from bootwidget.intervals.distribution import Distribution, remembered
from bootwidget.intervals.methods.base import METHODS, Method
from bootwidget.intervals.methods.formulas import Quotient
from bootwidget.intervals.term import Estimand

_CLEAR_OF_ZERO = 5
"""Standard errors from zero past which a denominator is safe."""


def _refusal(estimand: Estimand) -> str | None:
    if estimand.contrast:
        fits = estimand.contrast.relative
    else:
        fits = estimand.quantity.family == "ratio" and estimand.resampling.draws_units
    if fits:
        return None
    return 'Fieller\'s interval is for a ratio or a lift. Use method="auto".'


def _totals(cell: Cell) -> Floats:
    """(samples, 5): a ratio's two totals, their variances and their covariance."""
    layout = cell.layout
    values = np.array([np.atleast_2d(column) for column in cell.values])
    values = values if cell.weights is None else values * cell.weights
    values = values / magnitude(values[1])
    totals = values if layout.copies is None else values * layout.copies
    a, b = layout.deviations(values) / np.sqrt(layout.fraction)
    spreads = [np.vecdot(a, a), np.vecdot(b, b), np.vecdot(a, b)]
    return np.column_stack([*totals.sum(axis=-1), *spreads])


@remembered
def _quotient(d: Distribution) -> Quotient:
    if d.estimand.contrast is None:
        return Quotient(*np.hsplit(d.sides[0].each(_totals), 5))
    a, b = (arm.estimate[:, None] for arm in d.sides)
    size = np.abs(b) * np.sqrt(1 - 1 / d.units[:, None])
    above, below = (
        np.nan_to_num((own - np.nanmean(own, axis=1, keepdims=True)) / size)
        for own in map(d.replicates_of, d.sides)
    )
    pairs = ((above, above), (below, below), (above, below))
    spreads = [np.vecdot(*pair)[:, None] / (d.B - 1) for pair in pairs]
    return Quotient(a / np.abs(b), np.sign(b), *spreads)


def weak_denominator(d: Distribution) -> Mask:
    """The terms whose denominator could take either sign, and lies near zero."""
    estimand = d.estimand
    weak = np.zeros(len(d), dtype=bool)
    if _refusal(d.estimand) or estimand.positive:
        return weak
    if estimand.contrast is None:
        weak |= any(cell.columns[1].min() < 0 < cell.columns[1].max() for cell in d.cells)
    elif estimand.quantity.black_box:  # only the replicates can tell what a function may return
        baselines = d.replicates_of(d.sides[1])
        weak |= (baselines < 0).any(axis=1) & (baselines > 0).any(axis=1)
    else:
        weak |= True
    if weak.any():
        quotient = _quotient(d)
        weak &= (quotient.below**2 < _CLEAR_OF_ZERO**2 * quotient.below_variance)[:, 0]
    return weak


def _endpoints(d: Distribution, p: Floats) -> Floats:
    t = stdtrit(d.df[:, None], p)
    return _quotient(d).limit(t, d.estimand.contrast)


def _mc_se(d: Distribution, p: Floats) -> Floats:
    """Only a comparison takes its standard errors from the replicates."""
    contrast, quotient = d.estimand.contrast, _quotient(d)
    t = stdtrit(d.df[:, None], p)
    shorter = t * (1 - bool(contrast) / np.sqrt(2 * d.B))
    shift = quotient.limit(t, contrast) - quotient.limit(shorter, contrast)
    return np.nan_to_num(np.abs(shift), posinf=0)


def _two_sided_p(d: Distribution, null: Floats) -> Floats:
    contrast = d.estimand.contrast
    if contrast and contrast.name == "lift":
        return np.ones_like(null)  # its endpoints show all that its confidence set leaves out
    t = _quotient(d).t_statistic(null)
    return np.asarray(2 * stdtr(d.df[:, None], -np.abs(t)))


METHODS.add(
    Method(
        name="fieller",
        label="Fieller",
        summary="For a ratio or a lift. It is unbounded if the denominator could be zero.",
        citation="Fieller's (1954) interval for a ratio",
        endpoints=_endpoints,
        mc_se=_mc_se,
        two_sided_p=_two_sided_p,
        objection=_refusal,
        families=(),
    ),
    39,
)

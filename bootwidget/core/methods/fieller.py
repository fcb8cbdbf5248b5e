"""Fieller's (1954) interval, for a quotient whose denominator may be zero."""

import numpy as np
from scipy.special import stdtr, stdtrit

from bootwidget.core.arrays import Floats, Mask, magnitude
from bootwidget.core.engine.cell import Cell
from bootwidget.core.methods.base import METHODS, Method
from bootwidget.core.methods.distribution import Distribution
from bootwidget.core.methods.formulas import Quotient

_CLEAR_OF_ZERO = 5
"""Standard errors from zero past which a denominator is safe."""


def _refusal(distribution: Distribution) -> str | None:
    plan = distribution.plan
    if plan.contrast:
        fits = plan.contrast.relative and len(plan.sides) == 2
    else:
        fits = plan.statistic.family == "ratio" and plan.scheme.draws_units
    if fits and not distribution.derived:
        return None
    return 'Fieller\'s interval is for a ratio or a lift of independent units. Use method="auto".'


def _totals(cell: Cell) -> Floats:
    """(samples, 5): a ratio's two totals, their variances and their covariance."""
    layout = cell.layout
    totals = layout.to_units(np.array([np.atleast_2d(column) for column in cell.columns]))
    totals = totals / magnitude(totals[1])
    means = np.repeat(layout.to_strata(totals) / layout.strata, layout.strata, axis=-1)
    unbiased = np.repeat(layout.strata / np.maximum(layout.strata - 1, 1), layout.strata)
    a, b = (totals - means) * np.sqrt(unbiased / layout.fraction)
    spreads = [np.vecdot(a, a), np.vecdot(b, b), np.vecdot(a, b)]
    return np.column_stack([*totals.sum(axis=-1), *spreads])


def _quotient(distribution: Distribution) -> Quotient:
    if distribution.plan.contrast is None:
        return Quotient(*np.hsplit(distribution.arms[0].each(_totals), 5))
    a, b = (arm.estimate[:, None] for arm in distribution.arms)
    size = np.abs(b) / distribution.shape.narrowness[:, None]
    above, below = (
        np.nan_to_num((own - np.nanmean(own, axis=1, keepdims=True)) / size)
        for own in distribution.arm_replicates
    )
    pairs = ((above, above), (below, below), (above, below))
    spreads = [np.vecdot(*pair)[:, None] / (distribution.B - 1) for pair in pairs]
    return Quotient(a / np.abs(b), np.sign(b), *spreads)


def weak_denominator(distribution: Distribution) -> Mask:
    """The terms whose denominator could take either sign, and lies near zero."""
    plan = distribution.plan
    weak = np.zeros(len(distribution.names), dtype=bool)
    if _refusal(distribution) or plan.positive:
        return weak
    if plan.contrast is None:
        weak |= plan.reading.columns[1].min() < 0 < plan.reading.columns[1].max()
    elif plan.cells[0].model.opaque:  # only the replicates can tell what a function may return
        baselines = distribution.arm_replicates[1]
        weak |= (baselines < 0).any(axis=1) & (baselines > 0).any(axis=1)
    else:
        weak |= True
    if weak.any():
        quotient = _quotient(distribution)
        weak &= (quotient.below**2 < _CLEAR_OF_ZERO**2 * quotient.below_variance)[:, 0]
    return weak


def _bound(distribution: Distribution, p: Floats) -> Floats:
    t = stdtrit(distribution.shape.freedom[:, None], p)
    return _quotient(distribution).limit(t, distribution.plan.contrast)


def _noise(distribution: Distribution, p: Floats) -> Floats:
    """Only a comparison takes its standard errors from the replicates."""
    contrast, quotient = distribution.plan.contrast, _quotient(distribution)
    t = stdtrit(distribution.shape.freedom[:, None], p)
    shorter = t * (1 - bool(contrast) / np.sqrt(2 * distribution.B))
    shift = quotient.limit(t, contrast) - quotient.limit(shorter, contrast)
    return np.nan_to_num(np.abs(shift), posinf=0)


def _two_sided_p(distribution: Distribution, null: Floats) -> Floats:
    contrast = distribution.plan.contrast
    if contrast and contrast.name == "lift":
        return np.ones_like(null)  # its endpoints show all that its confidence set leaves out
    t = _quotient(distribution).t_statistic(null)
    return np.asarray(2 * stdtr(distribution.shape.freedom[:, None], -np.abs(t)))


METHODS.add(
    Method(
        name="fieller",
        label="Fieller",
        summary="For a ratio or a lift. It is unbounded if the denominator could be zero.",
        bound=_bound,
        noise=_noise,
        two_sided_p=_two_sided_p,
        refusal=_refusal,
        needs="jackknife",
        families=(),
    ),
    39,
)

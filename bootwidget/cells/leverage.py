"""How many rows or clusters really inform each coefficient (Bell and McCaffrey 2002).

With 2 treated clusters of 30, the treatment's effect rests on 2 clusters, not on 30.
"""

from dataclasses import dataclass

import numpy as np

from bootwidget.basics.arrays import Floats, Mask, magnitude
from bootwidget.data.layout import Layout
from bootwidget.statistics.linearization import Linearization

_NEGLIGIBLE_LEVERAGE = 1e-3
_FITTED_EXACTLY = 1e-8


@dataclass(frozen=True, eq=False)
class SmallSampleError:
    """For each term, the CR2 standard error (HC2 for rows) and its degrees of freedom."""

    se: Floats
    df: Floats
    alone: Mask
    """Whether the term rests on one unit, whose own noise then cannot be measured."""


def _directions(fit: Linearization) -> tuple[Floats, Floats]:
    """Each term's unit direction in the fit's coordinates, and its length."""
    scale = magnitude(fit.to_terms)
    length = np.maximum(np.linalg.norm(fit.to_terms / scale, axis=1, keepdims=True), 1e-300)
    return fit.to_terms / scale / length, (scale * length)[:, 0]


def effective_units(fit: Linearization, layout: Layout) -> Floats:
    """For each term, the number of equally weighty units that would inform it as well."""
    directions, _ = _directions(fit)
    concentration, unfinished = np.zeros((2, len(directions)))
    for rows, coordinates in fit.pieces():
        shares = np.square(directions @ coordinates)
        if layout.clusters is not None:
            # The first total finishes the last stretch's last cluster, and the last may go on.
            first, last = np.searchsorted(layout.cluster_starts, [rows.start, rows.stop])
            starts = layout.cluster_starts[first:last] - rows.start + 1
            totals = np.add.reduceat(
                np.column_stack([unfinished, shares]), np.r_[0, starts], axis=1
            )
            shares, unfinished = totals[:, :-1], totals[:, -1]
        concentration += np.vecdot(shares, shares)
    return 1 / (concentration + unfinished**2)


def _adjusted(fit: Linearization, layout: Layout) -> tuple[Floats, Floats]:
    """The coordinates times (I - H)^-1/2 within each unit, and the directions fitted exactly."""
    adjusted = fit.coordinates.copy()
    exact = np.zeros((len(adjusted), len(adjusted)))
    leverage = layout.to_units(np.einsum("ij,ij->j", adjusted, adjusted))
    units = np.flatnonzero(leverage > _NEGLIGIBLE_LEVERAGE)
    sizes = np.ones_like(units) if layout.clusters is None else layout.clusters[units]
    for size in np.unique(sizes):
        rows = layout.rows_of(units[sizes == size]).reshape(-1, size)
        left, singular, right = np.linalg.svd(
            adjusted[:, rows].transpose(1, 0, 2), full_matrices=False
        )
        room = 1 - singular**2
        spare = room > _FITTED_EXACTLY
        factors = spare * singular / np.sqrt(np.where(spare, room, 1))
        adjusted[:, rows] = (left * factors[:, None] @ right).transpose(1, 0, 2)
        lost = left.transpose(0, 2, 1)[~spare]
        exact += lost.T @ lost
    return adjusted, exact


def _intraclass_correlation(residuals: Floats, layout: Layout) -> float:
    if layout.clusters is None or not (pairs := layout.clusters @ (layout.clusters - 1.0)):
        return 0.0
    totals, squares = layout.to_units(residuals), residuals @ residuals
    covariance = (totals @ totals - squares) / pairs
    return float(np.clip(covariance * len(residuals) / (squares or 1), 0, 1))


def _satterthwaite(diagonal: Floats, factors: Floats, core: Floats) -> float:
    """trace(M)² / trace(M²) for M = diag(diagonal) + factors.T @ core @ factors."""
    mixed = core @ factors
    extra = np.einsum("ij,ij->j", factors, mixed)
    small = mixed @ factors.T if len(factors) < factors.shape[1] else factors.T @ mixed
    square = diagonal @ (diagonal + 2 * extra) + np.sum(small * small.T)
    return float((diagonal + extra).sum() ** 2 / square) if square > 0 else 1.0


def small_sample_error(fit: Linearization, layout: Layout) -> SmallSampleError:
    """The degrees of freedom allow for a random effect of each cluster (Imbens and Kolesár)."""
    directions, lengths = _directions(fit)
    adjusted, exact = _adjusted(fit, layout)
    alone = np.vecdot(directions @ exact, directions) > 1e-6
    rho = _intraclass_correlation(fit.residuals, layout)
    totals, identity = layout.to_units(fit.coordinates), np.eye(len(adjusted))
    shared = rho * totals @ totals.T - (1 - rho) * identity
    core = np.block([[shared, -rho * identity], [-rho * identity, 0 * identity]])
    se, df = np.full((2, len(directions)), np.nan)
    for term in np.flatnonzero(~alone):
        pull = directions[term] @ adjusted
        se[term] = lengths[term] * np.linalg.norm(layout.to_units(pull * fit.residuals))
        net = layout.to_units(pull)
        diagonal = (1 - rho) * layout.to_units(pull * pull) + rho * net * net
        factors = np.vstack([layout.to_units(fit.coordinates * pull), totals * net])
        df[term] = max(1.0, _satterthwaite(diagonal, factors, core))
    return SmallSampleError(se, df, alone)

"""The score interval for paired proportions, with a continuity correction.

Tango's (1998) for a difference, and Tang, Tang and Chan's (2003) for a ratio. Where the arms are
equal, the test of either is McNemar's.
"""

import numpy as np
from scipy.special import ndtri

from bootwidget.basics.arrays import Floats, Mask
from bootwidget.intervals.distribution import Distribution, remembered
from bootwidget.intervals.methods.base import METHODS, Method
from bootwidget.intervals.term import Estimand, Term

_HALVINGS = 56
_FEW_DISCORDANT_CLUSTERS = 15


def _refusal(estimand: Estimand) -> str | None:
    if estimand.design.pair and estimand.quantity.family == "proportion":
        return None
    return 'Tango\'s interval is for paired proportions. Use method="auto".'


def _table(term: Term) -> list[float]:
    """The shares of wins, losses and joint successes; the pairs; and the discordant units.

    Weights and clusters reduce the pairs to the number of independent ones that say as much.
    """
    cell = term.arms[0].cell
    ours, theirs = (arm.members() for arm in term.arms)
    a, b = cell.columns[0][ours], cell.columns[0][theirs]
    weights = np.ones(len(a)) if cell.weights is None else cell.weights[ours]
    weights = weights / weights.sum()
    by_row = np.zeros(cell.rows)
    by_row[ours] = weights * (a - b)
    net = cell.layout.to_units(by_row)
    wins, losses = weights @ (a > b), weights @ (a < b)
    pairs = 1 / (weights @ weights)
    if net.any():
        pairs = min(pairs, (wins + losses) / (net @ net))
    elif not wins + losses:
        pairs = min(pairs, cell.layout.independent_units)
    return [wins, losses, weights @ (a * b), pairs, float(np.count_nonzero(net))]


@remembered
def _tables(d: Distribution) -> Floats:
    return np.array([_table(term) for term in d.terms]).T[..., None]


def suits_tango(d: Distribution) -> Mask:
    """Paired proportions. With clusters or weights, only those that few discordant ones inform."""
    design = d.estimand.design
    if _refusal(d.estimand):
        return np.zeros(len(d), dtype=bool)
    if design.draws_pairs and design.weights is None:
        return np.ones(len(d), dtype=bool)
    return np.asarray(_tables(d)[4, :, 0] < _FEW_DISCORDANT_CLUSTERS)


def _difference_score(table: Floats, value: Floats, side: Floats) -> Floats:
    wins, losses, _, n, _ = table
    linear = (2 - wins + losses) * value - wins - losses
    fitted = (np.sqrt(np.maximum(linear**2 + 8 * losses * value * (1 - value), 0)) - linear) / 4
    variance = np.maximum(2 * fitted + value * (1 - value), 1e-300) / n
    return np.asarray((wins - losses - value + side / n) / np.sqrt(variance))


def _ratio_score(table: Floats, value: Floats, side: Floats) -> Floats:
    wins, losses, both, n, _ = table
    either = wins + losses + both
    linear = (both + losses) * value**2 - either - losses
    root = np.sqrt(np.maximum(linear**2 - 4 * (1 - value**2) * losses * either, 0))
    variance = np.maximum((root - linear) / 2 + either * (value - 1), 1e-300) / n
    excess = both + wins - value * (both + losses) + side * (1 + value) / (2 * n)
    return np.asarray(excess / np.sqrt(variance))


def _endpoints(d: Distribution, p: Floats) -> Floats:
    contrast, table = d.estimand.contrast, _tables(d)
    assert contrast is not None
    z, side = -ndtri(p), np.where(p < 0.5, -1.0, 1.0)
    # The score falls as the value rises. A ratio is sought by its logarithm.
    reach = 15.0 if contrast.relative else 1.0
    place = np.zeros(np.broadcast_shapes(p.shape, (len(d), 1)))
    for halving in range(1, _HALVINGS):
        if contrast.relative:
            score = _ratio_score(table, np.exp(place), side)
        else:
            score = _difference_score(table, place, side)
        place += np.where(score > z, reach, -reach) / 2**halving
    if not contrast.relative:
        return place
    ratio = np.exp(np.where(np.abs(place) > reach - 1e-6, place * np.inf, place))
    return np.asarray(ratio + contrast.null - 1)


def _citation(estimand: Estimand) -> str:
    relative = estimand.contrast and estimand.contrast.relative
    source = "Tang, Tang and Chan 2003" if relative else "Tango 1998"
    return f"the score interval for paired proportions ({source}), with a continuity correction"


METHODS.add(
    Method(
        name="tango",
        label="Tango",
        summary="For paired proportions: the values that McNemar's score test would not reject.",
        citation=_citation,
        endpoints=_endpoints,
        objection=_refusal,
        families=(),
    ),
    40,
)

"""How many real draws each band needs, for the error in any probability to stay in bounds."""

from collections.abc import Sequence

import numpy as np

from bootwidget.basics.arrays import Floats, Ints, Mask
from bootwidget.engine.one_pass.bands import SMALLEST_BAND, Band

MOST_ERROR = 1e-5
"""A fifth of the Monte Carlo error of a tail probability at the largest B."""
ALLOWED_ERROR = 0.7 * MOST_ERROR
"""For the terms that an estimate counts, which leaves room for the others."""
PER_THIRD_CUMULANT, PER_FOURTH_CUMULANT = 0.0665, 0.023
"""The most that a unit of each, standardized, moves a probability (Edgeworth's expansion)."""
_LEAST_STRETCH = 2.5
"""Below this the few draws of a band cost more than drawing it for real."""


def real_draws(strata: Sequence[Sequence[Band]], directions: Floats, noise: Floats) -> list[Ints]:
    """For each band of each stratum, its real draws; its whole size if it cannot be approximated.

    m draws stand for N when stretched by c = (N / m)^(1/3). That adds N (c - 1) times the band's
    fourth cumulant to that of the sum. `noise` is each direction's rounding error in the sum.
    """
    bands = [band for stratum in strata for band in stratum]
    sizes = np.array([band.size for band in bands], dtype=np.float64)
    offsets, varying = _offsets(strata, directions)
    variance, fourth, reach = (
        np.array([getattr(band, name) for band in bands])
        for name in ("variance", "fourth_moment", "reach")
    )
    # Where the fourth cumulant happens to vanish, the next ones do not.
    kurtosis = sizes[:, None] * np.maximum(np.abs(fourth - 3 * variance**2), 0.3 * fourth)
    # The real draws do not grow in number with the band's count, as its skew should.
    skew = 2 * varying[:, None] * np.abs(offsets) * np.sqrt(variance * fourth)
    within, between = sizes[:, None] * variance, sizes[:, None] * offsets**2

    draws = sizes.copy()
    approximated = (sizes >= SMALLEST_BAND) & [band.members is not None for band in bands]
    while approximated.any():
        smooth = within[approximated].sum(axis=0)
        # Other variance helps only if its steps are small enough for that to smooth them over.
        helps = (np.abs(offsets) + reach * ~approximated[:, None]) ** 2 <= smooth
        spread = smooth + ((between + within * ~approximated[:, None]) * helps).sum(axis=0)
        unit = PER_FOURTH_CUMULANT / (spread + noise**2 + 1e-150) ** 2
        rates = np.maximum((kurtosis * unit).max(axis=1), 1e-30)
        fixed = (skew * unit).max(axis=1)
        stretch = _stretches(sizes, rates, fixed, approximated)
        if stretch[approximated].min() >= _LEAST_STRETCH:
            draws[approximated] = np.ceil(sizes / stretch**3)[approximated]
            break
        worst = np.where(approximated, (rates * (_LEAST_STRETCH - 1) + fixed) / sizes, -1)
        approximated[worst.argmax()] = False
    draws[[band.members is None for band in bands]] = 0
    return np.split(draws.astype(np.intp), np.cumsum([len(stratum) for stratum in strata])[:-1])


def _offsets(strata: Sequence[Sequence[Band]], directions: Floats) -> tuple[Floats, Floats]:
    """Each band's mean less its stratum's, along each direction, and the variance of its count."""
    offsets, varying = [], []
    for bands in strata:
        sizes, means = np.array([b.size for b in bands]), np.array([b.mean for b in bands])
        offsets.append((means - np.average(means, axis=0, weights=sizes)) @ directions.T)
        varying.append(sizes * (1 - sizes / sizes.sum()))
    return np.concatenate(offsets), np.concatenate(varying)


def _stretches(sizes: Floats, rates: Floats, fixed: Floats, chosen: Mask) -> Floats:
    """Those that spend the allowed error, the sum of rate * (c - 1) + fixed, on fewest draws."""
    shape = (sizes / rates) ** 0.25
    allowed = ALLOWED_ERROR + (rates - fixed)[chosen].sum()
    return np.asarray(shape * (allowed / (rates * shape)[chosen].sum()))

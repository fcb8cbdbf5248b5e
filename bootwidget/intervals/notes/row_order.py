"""Tells rows that depend on their neighbours from independent rows that are stored in order.

Both have a high autocorrelation. But stored order is explained by a few shifts of level or by
sorting, and dependence is not.
"""

import numpy as np

from bootwidget.basics.arrays import Floats
from bootwidget.intervals.serial import autocorrelation

_MOST_GROUPS, _MOST_RUNS = 12, 20
_FEWEST_IN_GROUP = 8


def follows_neighbours(centred: Floats) -> bool:
    n, rho = len(centred), autocorrelation(centred)
    if rho <= max(0.25, 3.5 / np.sqrt(n)) or _sorted_in_groups(centred):
        return False
    within, shifts = _within_groups(centred)
    if shifts >= _MOST_GROUPS - 1:
        return True
    unexplained = within @ within / (centred @ centred)
    # Schwarz's criterion: does an AR(1) describe the rows better than the shifts do?
    series_fits_better = n * np.log(unexplained / (1 - rho**2)) + (shifts - 1) * _price(n) > 0
    return bool(series_fits_better or autocorrelation(within) > max(0.1, 2.5 / np.sqrt(n)))


def _price(n: int) -> float:
    """What a shift must add to twice the log likelihood. It has a place and a size."""
    return float(2 * np.log(n))


def _sorted_in_groups(values: Floats) -> bool:
    """Whether the values seldom change, or go one way but for a few long jumps back."""
    steps = np.diff(values)
    back, onward = sorted((steps[steps > 0], -steps[steps < 0]), key=len)
    if not len(back) or len(back) + len(onward) < min(_MOST_RUNS, len(values) / _FEWEST_IN_GROUP):
        return True
    few = len(back) < min(_MOST_GROUPS, len(values) / _FEWEST_IN_GROUP, len(onward) / 2)
    return bool(few and np.median(back) > 3 * onward.mean())


def _best_shift(sums: Floats, start: int, stop: int) -> tuple[float, int]:
    """The most that one shift in these rows takes off the sum of squares, and where it is."""
    size = stop - start
    before = np.arange(_FEWEST_IN_GROUP, size - _FEWEST_IN_GROUP + 1, dtype=np.intp)
    if not len(before):
        return 0.0, start
    share = before / size
    excess = sums[start + before] - sums[start] - share * (sums[stop] - sums[start])
    gains = excess**2 / (before * (1 - share))
    return float(gains.max()), start + int(before[gains.argmax()])


def _within_groups(centred: Floats) -> tuple[Floats, int]:
    """The values less their groups' means, and the number of shifts, by binary segmentation."""
    n, sums = len(centred), np.concatenate([[0], np.cumsum(centred)])
    candidates = {(0, n): _best_shift(sums, 0, n)}
    cuts, left = [], [centred @ centred]
    while len(candidates) < _MOST_GROUPS:
        start, stop = max(candidates, key=candidates.__getitem__)
        gain, cut = candidates.pop((start, stop))
        if gain <= 0:
            break
        cuts.append(cut)
        left.append(max(left[-1] - gain, 1e-13 * left[0]))
        candidates |= {part: _best_shift(sums, *part) for part in ((start, cut), (cut, stop))}
    shifts = int(np.argmin(n * np.log(left) + _price(n) * np.arange(len(left))))
    edges = np.array([0, *sorted(cuts[:shifts]), n], dtype=np.intp)
    sizes = np.diff(edges)
    return centred - np.repeat(np.diff(sums[edges]) / sizes, sizes), shifts

"""Halving bands of sorted rows until a normal variable can stand for the spread within them."""

import heapq
from collections.abc import Callable, Sequence
from itertools import count
from typing import Protocol, TypeVar

import numpy as np

from bootwidget.basics.arrays import Floats
from bootwidget.engine.one_pass.error import ALLOWED_ERROR

_HALF_ATOM = 0.2
"""Times a step in SDs: how far a distribution on a lattice lies from a smooth one."""


class _Approximated(Protocol):
    @property
    def error(self) -> float:
        """The most that it can move a probability. With 0 it is never halved."""


Band = TypeVar("Band", bound=_Approximated)


def smooth_scatter(samples: Sequence[Floats]) -> Floats:
    """Each sorted sample's sum of squares, without rows too far out for the rest to smooth."""
    distances = [np.square(own - own[len(own) // 2]) for own in samples]
    squares = np.sort(np.concatenate(distances))
    farthest = squares[2 * squares <= squares.cumsum()].max()
    usual = (own[distance <= farthest] for own, distance in zip(samples, distances, strict=True))
    return np.array([len(own) * own.var() for own in usual])


def allowed_error(step: float, sd: float) -> float:
    """What is left for the bands, if the sum moves in such steps."""
    return max(0.0, ALLOWED_ERROR - _HALF_ATOM * step / sd) if sd else 0.0


def halved(
    bands: Sequence[Band], halves: Callable[[Band], Sequence[Band]], allowed: float, most: int
) -> list[Band] | None:
    """In no order. None if it takes more than `most` to bring their errors within `allowed`."""
    numbers = count()
    worst_first = sorted((-band.error, next(numbers), band) for band in bands)
    error = sum(band.error for band in bands)
    while worst_first[0][0] < 0 and (error > allowed or not allowed):
        if len(worst_first) >= most:
            return None
        band = heapq.heappop(worst_first)[2]
        for half in halves(band):
            heapq.heappush(worst_first, (-half.error, next(numbers), half))
            error += half.error
        # Taking away a huge error would leave its rounding behind.
        error = error - band.error if band.error < 1 else -sum(each[0] for each in worst_first)
    return [band for _, _, band in worst_first]

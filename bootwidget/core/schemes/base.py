"""What every resampling scheme provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from bootwidget.core.arrays import Floats, Ints
from bootwidget.core.engine.cell import Block, Cell
from bootwidget.core.registry import Registry

# Each divides the default B, so that none of its last block is wasted.
_BLOCK_SIZES = (5000, 2500, 1000, 500, 200, 100, 50, 20, 10, 5, 2, 1)


def block_size(cost: float, budget: int = 1 << 18) -> int:
    """The most resamples that fit the budget. It fixes the draws, so timing has no say in it."""
    return next((size for size in _BLOCK_SIZES if size * cost <= budget), 1)


class Sampler(ABC):
    """A scheme bound to a cell."""

    gives_errors = False
    """Whether `draw` can give each resample's standard error, which studentizing needs."""
    measures_estimate = True
    """Whether `error` applies. If not, the bootstrap SE takes its place."""
    length: float = 1.0
    """The mean number of neighbouring rows that are drawn together."""
    error_cost = 0.0
    """What each resample's standard error adds to `cost`."""

    def __init__(self, cell: Cell) -> None:
        self.cell = cell
        self.cost: float = cell.rows * cell.model.effort
        """Work per resample, in values handled."""
        self.block = min(block_size(self.cost), cell.model.batch or _BLOCK_SIZES[0])

    @property
    def workspace(self) -> float:
        """Bytes of temporary arrays in one `draw`, roughly."""
        return 48 * self.block * self.cost

    @abstractmethod
    def draw(self, rng: np.random.Generator, count: int, errors: bool) -> Block: ...

    def picks(self, rng: np.random.Generator, count: int, which: int) -> Ints | None:
        """The units behind one replicate of the same `draw`, if resamples are made of units."""
        return None

    def error(self) -> Floats:
        """The estimate's SE, measured as `draw` measures a resample's."""
        assert self.cell.sums is not None
        return self.cell.sums.error

    def freedom(self) -> float:
        """Degrees of freedom of the bootstrap SE, for a scheme that has no jackknife."""
        return max(1, self.cell.layout.independent_units - len(self.cell.layout.strata))

    def expect(self, count: int, errors: bool, wait: bool) -> None:  # noqa: B027
        """Told that `count` resamples are about to be drawn."""


@dataclass(frozen=True, kw_only=True)
class Scheme:
    name: str
    label: str
    sampler: Callable[[Cell], Sampler] = field(compare=False)
    """Raises ValueError, with the reason, for a statistic that the scheme cannot serve."""
    allows: frozenset[str] = frozenset()
    """Which of "cluster", "strata", "fraction", "shared clusters" and "crossed clusters" it can
    respect."""
    draws_units: bool = False
    """Whether it draws rows or clusters independently, as the jackknife assumes."""
    serial: bool = False
    """Whether the order of the rows matters."""
    pools_errors: bool = False
    """Whether it takes every row's error to be alike, so that any row can stand for another."""
    spelling: str = ""

    def __repr__(self) -> str:
        return self.spelling or f'"{self.name}"'


SCHEMES = Registry[Scheme]("scheme", also="Or pass bw.blocks(length) or bw.parametric(family).")

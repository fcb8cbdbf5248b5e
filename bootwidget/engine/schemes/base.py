"""What every resampling scheme provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from bootwidget.basics.arrays import Floats, Ints
from bootwidget.basics.registry import Registry
from bootwidget.cells.cell import Cell, Replicates

# Each divides the default B, so that none of its last batch is wasted.
_BATCH_SIZES = (5000, 2500, 1000, 500, 200, 100, 50, 20, 10, 5, 2, 1)


def batch_size(cost: float, budget: int = 1 << 18) -> int:
    """The most resamples that fit the budget. It fixes the draws, so timing has no say in it."""
    return next((size for size in _BATCH_SIZES if size * cost <= budget), 1)


def own_stream(rng: np.random.Generator, which: int) -> np.random.Generator:
    """For the details of one resample that its replicate does not depend on."""
    return np.random.default_rng([int(rng.integers(2**63)), which])


def shuffled(rng: np.random.Generator, which: int, units: Ints) -> Ints:
    return own_stream(rng, which).permutation(units)


class Sampler(ABC):
    """A scheme bound to a cell."""

    gives_se = False
    """Whether `draw` can give each resample's standard error, which studentizing needs."""
    has_estimate_se = True
    """Whether `estimate_se` applies. If not, the bootstrap SE takes its place."""
    length: float = 1.0
    """The mean number of neighbouring rows that are drawn together."""
    approximates = False
    """Whether some of each resample's sums come from the one-pass approximation."""
    se_cost = 0.0
    """What each resample's standard error adds to `cost`."""

    def __init__(self, cell: Cell) -> None:
        self.cell = cell
        self.cost: float = cell.rows * cell.model.effort
        """Work per resample, in values handled."""
        self.batch = min(batch_size(self.cost), cell.model.batch or _BATCH_SIZES[0])

    @property
    def workspace(self) -> float:
        """Bytes of temporary arrays in one `draw`, roughly."""
        return 48 * self.batch * self.cost

    def settled(self) -> "Sampler":
        """The one that will draw, which it may take a pass over the data to choose."""
        return self

    @abstractmethod
    def draw(self, rng: np.random.Generator, count: int, with_se: bool) -> Replicates: ...

    def picks(self, rng: np.random.Generator, count: int, which: int) -> Ints | None:
        """The units behind one replicate of the same `draw`, if resamples are made of units."""
        return None

    def estimate_se(self) -> Floats:
        """The estimate's SE, measured as `draw` measures a resample's."""
        assert self.cell.sums is not None
        return self.cell.sums.se

    def df(self) -> float:
        """Degrees of freedom of the bootstrap SE, for a scheme that has no jackknife."""
        return max(1, self.cell.layout.independent_units - len(self.cell.layout.strata))

    def resampled_cell(self, rng: np.random.Generator) -> Cell:
        """A full-sized resample as a cell of its own, for a bootstrap of the bootstrap."""
        layout = self.cell.layout
        if layout.crossing is None:
            return self.cell.of_units(
                np.sort(replace(layout, fraction=1.0).pick(rng, 1)[0]), layout
            )
        units, crossing = layout.crossed_resample(rng)
        crossed = replace(layout, strata=np.array([len(units)]), crossing=crossing)
        return self.cell.of_units(units, crossed)

    def expect(self, count: int, with_se: bool, wait: bool) -> None:  # noqa: B027
        """Told that `count` resamples are about to be drawn."""


@dataclass(frozen=True, kw_only=True)
class Scheme:
    """A way to draw resamples."""

    name: str
    label: str
    sampler: Callable[[Cell], Sampler] = field(compare=False)
    """Raises ValueError, with the reason, for a statistic that the scheme cannot serve."""
    allows: frozenset[str] = frozenset()
    """Which of "cluster", "strata", "weights", "fraction", "shared clusters" and "crossed clusters"
    it can respect."""
    draws_units: bool = False
    """Whether it draws rows or clusters independently, as the jackknife assumes."""
    serial: bool = False
    """Whether the order of the rows matters."""
    pools_residuals: bool = False
    """Whether it takes every row's error to be alike, so that any row can stand for another."""
    spelling: str = ""

    def __repr__(self) -> str:
        return self.spelling or f'"{self.name}"'


SCHEMES = Registry[Scheme]("scheme", also="Or pass bw.blocks(length) or bw.parametric(family).")

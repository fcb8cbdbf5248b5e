"""The permutations of two labels within strata: counted, listed in turn, or drawn at random."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from bootwidget.basics.arrays import Array, Ints, Mask
from bootwidget.basics.lazy import lazy


@dataclass(frozen=True, eq=False)
class _AlikeStrata:
    """The strata that have the same size, and the same number of units in the arm."""

    units: Ints
    """(strata, size)"""
    chosen: int

    @property
    def size(self) -> int:
        return int(self.units.shape[1])

    @property
    def rarer(self) -> int:
        """How many units have the rarer label."""
        return min(self.chosen, self.size - self.chosen)

    @lazy
    def places(self) -> Array:
        """(ways, rarer): every limits of places for the rarer label."""
        choices = itertools.combinations(range(self.size), self.rarer)
        places = np.fromiter(itertools.chain.from_iterable(choices), np.min_scalar_type(self.size))
        return places.reshape(-1, self.rarer)


class Shuffles:
    """`labels` says which units are in the arm. Each stratum keeps its number of them."""

    def __init__(self, labels: Mask, strata: Ints) -> None:
        self.labels = labels
        order = np.argsort(strata, kind="stable")
        _, starts, sizes = np.unique(strata[order], return_index=True, return_counts=True)
        chosen = np.add.reduceat(labels[order], starts, dtype=np.intp)
        alike: dict[tuple[int, int], list[int]] = {}
        for start, size, count in zip(starts, sizes.tolist(), chosen.tolist(), strict=True):
            if 0 < count < size:
                alike.setdefault((size, count), []).append(start)
        self._movable = [
            _AlikeStrata(order[np.add.outer(firsts, np.arange(size))], count)
            for (size, count), firsts in alike.items()
        ]

    def ways(self, most: int) -> int:
        """The number of distinct permutations, or `most + 1` if there are more than `most`."""
        ways = 1
        for strata in self._movable:
            ways *= math.comb(strata.size, min(strata.rarer, 64)) ** min(len(strata.units), 64)
            if ways > most:
                return most + 1
        return ways

    def every(self, which: slice) -> Mask:
        """Permutations by number. Each stratum reads one digit of that number."""
        numbers = np.arange(which.start, which.stop)
        labels = np.tile(self.labels, (len(numbers), 1))
        for strata in self._movable:
            rarer_label = strata.rarer == strata.chosen
            for units in strata.units:
                numbers, digits = np.divmod(numbers, len(strata.places))
                labels[:, units] = not rarer_label
                np.put_along_axis(labels, units[strata.places[digits]], rarer_label, axis=1)
        return labels

    def random(self, rng: np.random.Generator, count: int) -> Mask:
        labels = np.tile(self.labels, (count, 1))
        for strata in self._movable:
            subsets = _random_subsets(rng, count * len(strata.units), strata.size, strata.chosen)
            if strata.size == len(self.labels):
                return subsets
            labels[:, strata.units.ravel()] = subsets.reshape(count, -1)
        return labels


def _random_subsets(rng: np.random.Generator, count: int, size: int, chosen: int) -> Mask:
    """Those with the smallest keys. Short keys are quick, and a tie at the cut is drawn again."""
    dtype = np.uint16 if size <= 4_096 else np.uint32
    words = -(-count * size * np.dtype(dtype).itemsize // 8)
    keys = rng.bit_generator.random_raw(words).view(dtype)[: count * size].reshape(count, size)
    subsets: Mask = keys <= np.partition(keys, chosen - 1, axis=1)[:, [chosen - 1]]
    if (tied := subsets.sum(axis=1, dtype=np.uint32) != chosen).any():
        subsets[tied] = _random_subsets(rng, int(tied.sum()), size, chosen)
    return subsets

"""The permutations of labels within strata: counted, listed by number, or drawn at random."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from bootwidget.basics.arrays import Array, Ints, Mask
from bootwidget.basics.lazy import lazy


def _combinations(size: int, chosen: int) -> Ints:
    choices = itertools.chain.from_iterable(itertools.combinations(range(size), chosen))
    return np.fromiter(choices, np.intp).reshape(-1, chosen)


@dataclass(frozen=True, eq=False)
class _AlikeStrata:
    """The strata that have the same size and, in order of label, the same ties."""

    units: Ints
    """(strata, size)"""
    labels: Array
    """(strata, size), each row in rising order."""
    runs: Ints
    """How often each of a stratum's labels occurs."""

    @property
    def size(self) -> int:
        return int(self.units.shape[1])

    def ways(self, most: int) -> int:
        """For one stratum. Past `most` it is only a lower bound."""
        ways, free = 1, self.size
        for run in self.runs[:64].tolist():
            ways, free = ways * math.comb(free, min(run, free - run, 64)), free - run
        return min(ways, most + 1)

    @lazy
    def _places(self) -> Ints:
        """(ways, units that lack the commonest label): everywhere that their labels can go."""
        places = np.empty((1, 0), dtype=np.intp)
        for run in np.delete(self.runs, self.runs.argmax()).tolist():
            among_free = _combinations(self.size - places.shape[1], run)
            further = np.tile(among_free, (len(places), 1))
            places = np.repeat(places, len(among_free), axis=0)
            for taken in np.sort(places, axis=1).T:
                further += further >= taken[:, None]
            places = np.hstack([places, further])
        return places

    def write(self, numbers: Ints, labels: Array) -> Ints:
        """Each stratum reads one digit of each permutation's number. Returns what is left."""
        commonest = np.repeat(np.arange(len(self.runs)) == self.runs.argmax(), self.runs)
        for units, own in zip(self.units, self.labels, strict=True):
            numbers, digits = np.divmod(numbers, len(self._places))
            labels[:, units] = own[commonest][0]
            np.put_along_axis(labels, units[self._places[digits]], own[~commonest], axis=1)
        return numbers

    def random(self, rng: np.random.Generator, count: int) -> Array:
        """(count, strata * size)"""
        rows = count * len(self.units)
        if self.labels.dtype == bool:
            return _random_subsets(rng, rows, self.size, int(self.runs[1])).reshape(count, -1)
        return _shuffled(rng, np.tile(self.labels, (count, 1))).reshape(count, -1)


class Shuffles:
    """Each stratum keeps its own `labels`, which are True and False, or codes from 0."""

    def __init__(self, labels: Array, strata: Ints) -> None:
        self.labels = labels
        order = np.argsort(strata, kind="stable")
        _, starts, sizes = np.unique(strata[order], return_index=True, return_counts=True)
        self._movable: list[_AlikeStrata] = []
        for size in np.unique(sizes[sizes > 1]).tolist():
            units = order[np.add.outer(starts[sizes == size], np.arange(size))]
            ordered = np.sort(labels[units], axis=1)
            alike: dict[bytes, list[int]] = {}
            for stratum, rises in enumerate(ordered[:, 1:] != ordered[:, :-1]):
                alike.setdefault(rises.tobytes(), []).append(stratum)
            for pattern, own in alike.items():
                ends = np.flatnonzero(np.frombuffer(pattern, dtype=bool)) + 1
                if len(ends):
                    runs = np.diff(ends, prepend=0, append=size)
                    self._movable.append(_AlikeStrata(units[own], ordered[own], runs))

    def ways(self, most: int) -> int:
        """The number of distinct permutations, or `most + 1` if there are more than `most`."""
        ways = 1
        for strata in self._movable:
            ways *= strata.ways(most) ** min(len(strata.units), 64)
            if ways > most:
                return most + 1
        return ways

    def listed(self, numbers: Ints) -> Array:
        labels = np.tile(self.labels, (len(numbers), 1))
        for strata in self._movable:
            numbers = strata.write(numbers, labels)
        return labels

    def random(self, rng: np.random.Generator, count: int) -> Array:
        if self._movable and self._movable[0].size == len(self.labels):
            return self._movable[0].random(rng, count)
        labels = np.tile(self.labels, (count, 1))
        for strata in self._movable:
            labels[:, strata.units.ravel()] = strata.random(rng, count)
        return labels


def random_keys(rng: np.random.Generator, count: int, size: int, dtype: type) -> Array:
    words = -(-count * size * np.dtype(dtype).itemsize // 8)
    return rng.bit_generator.random_raw(words).view(dtype)[: count * size].reshape(count, size)


def _random_subsets(rng: np.random.Generator, count: int, size: int, chosen: int) -> Mask:
    """Those with the smallest keys. Short keys are quick, and a tie at the cut is drawn again."""
    keys = random_keys(rng, count, size, np.uint16 if size <= 4_096 else np.uint32)
    subsets: Mask = keys <= np.partition(keys, chosen - 1, axis=1)[:, [chosen - 1]]
    if (tied := subsets.sum(axis=1, dtype=np.uint32) != chosen).any():
        subsets[tied] = _random_subsets(rng, int(tied.sum()), size, chosen)
    return subsets


def _shuffled(rng: np.random.Generator, labels: Array) -> Array:
    """Each row in random order. Labels ride in the low bits of keys, which sort very quickly."""
    count, size = labels.shape
    mask = (1 << int(labels[:, -1].max()).bit_length()) - 1
    crowding = 4 * size * size * mask  # keys longer than this seldom tie
    if crowding >= 2**64:
        return rng.permuted(labels, axis=1)
    keys = random_keys(rng, count, size, np.uint32 if crowding < 2**32 else np.uint64)
    keys &= ~keys.dtype.type(mask)
    keys |= labels
    keys.sort(axis=1)
    tied = ((keys[:, 1:] ^ keys[:, :-1]) <= mask).any(axis=1)
    keys &= mask
    shuffled = keys.astype(labels.dtype)
    if tied.any():
        shuffled[tied] = _shuffled(rng, labels[tied])
    return shuffled

"""What chance does under a null hypothesis: it shuffles labels, flips signs or tosses coins.

An *outcome* is one result of that. Arrays of outcomes have them along the first axis.
"""

from abc import ABC, abstractmethod

import numpy as np
import pandas as pd

from bootwidget.basics.arrays import Array, Columns, Floats, Ints, first_of_each
from bootwidget.studies.randomization.shuffles import Shuffles, random_keys

ROWS_PER_COUNT = 40
"""Drawing one count costs about as much as shuffling this many rows."""
_MOST_SHUFFLED_COUNTS = 10**9
"""The limit of NumPy's hypergeometric draws."""


def kinds_of(columns: Columns) -> Ints:
    """A number for each row, the same for rows that are the same, in order of appearance."""
    kinds = np.zeros(columns[0].shape[-1], dtype=np.intp)
    for values in (row for column in columns for row in np.atleast_2d(column)):
        codes, levels = pd.factorize(values, use_na_sentinel=False)
        kinds = pd.factorize(kinds * np.int64(len(levels)) + codes)[0]
    return kinds


class Chance(ABC):
    """A source of outcomes."""

    actual: Array
    """The outcome that the data are, as an array of one."""
    cost: int
    """The values handled for each outcome."""
    approximates = False

    def ways(self, most: int) -> int:
        """The number of equally likely outcomes, or `most + 1` if they cannot be listed in that."""
        return most + 1

    def listed(self, numbers: Ints) -> Array:
        raise NotImplementedError

    @abstractmethod
    def random(self, rng: np.random.Generator, count: int) -> Array: ...


class Labelling(Chance):
    """Its outcomes say how many copies of each of some rows have each label."""

    rows: Ints
    """Places among the rows that it was given. One may stand for all that are like it."""
    copies: Floats

    def of_rows(self, column: Array) -> Array:
        """The values that the outcomes count copies of."""
        return column[..., self.rows]

    @abstractmethod
    def members(self, outcomes: Array, label: int) -> Array:
        """(outcomes, rows): the copies that have this label."""

    def scored(self, outcomes: Array, scores: Floats) -> Floats:
        """(outcomes, rows): the total over each row's copies, given a score for each label."""
        return np.asarray(sum(s * self.members(outcomes, label) for label, s in enumerate(scores)))


class ShuffledRows(Labelling):
    """Labels change places among units, which are rows or whole clusters, `within` sets."""

    def __init__(self, labels: Ints, within: Ints, units: Ints | None, copies: Floats) -> None:
        self.rows, self.copies, self.cost = np.arange(len(labels)), copies, len(labels)
        self._units, self._counted = units, bool((copies != 1).any())
        compact = labels.astype(bool if labels.max() < 2 else np.min_scalar_type(labels.max()))
        self.actual = compact[None]
        firsts = self.rows if units is None else first_of_each(units)
        self._shuffles = Shuffles(compact[firsts], within[firsts])

    def _by_row(self, labels: Array) -> Array:
        return labels if self._units is None else labels.take(self._units, axis=1)

    def ways(self, most: int) -> int:
        return self._shuffles.ways(most)

    def listed(self, numbers: Ints) -> Array:
        return self._by_row(self._shuffles.listed(numbers))

    def random(self, rng: np.random.Generator, count: int) -> Array:
        return self._by_row(self._shuffles.random(rng, count))

    def members(self, outcomes: Array, label: int) -> Array:
        members: Array = outcomes == outcomes.dtype.type(label)
        return members * self.copies if self._counted else members

    def scored(self, outcomes: Array, scores: Floats) -> Floats:
        scored: Floats = scores.take(outcomes)
        return scored * self.copies if self._counted else scored


class ShuffledTable(Labelling):
    """The same shuffle, drawn as its table of labels by kinds of row, whatever their number."""

    def __init__(self, labels: Ints, strata: Ints, kinds: Ints, copies: Floats) -> None:
        """Rows of one kind lie in one stratum."""
        if copies.sum() >= _MOST_SHUFFLED_COUNTS:
            raise ValueError("A billion rows are too many to shuffle. Use .test() instead.")
        self.rows = first_of_each(kinds)
        shape = int(labels.max()) + 1, len(self.rows)
        table = np.bincount(labels * shape[1] + kinds, copies, shape[0] * shape[1])
        self.actual = table.astype(np.int64).reshape(1, *shape)
        self.copies, self.cost = np.bincount(kinds, copies).astype(np.float64), table.size
        self._strata = list(pd.Series(self.rows).groupby(strata[self.rows]).indices.values())

    def random(self, rng: np.random.Generator, count: int) -> Array:
        tables = np.empty((count, *self.actual.shape[1:]), dtype=np.int64)
        for kinds in self._strata:
            own = self.actual[0][:, kinds]
            left = np.tile(own.sum(axis=0), (count, 1))
            for label, size in enumerate(own.sum(axis=1)[:-1]):
                tables[:, label, kinds] = taken = _without_replacement(rng, left, size)
                left -= taken
            tables[:, -1, kinds] = left
        return tables

    def members(self, outcomes: Array, label: int) -> Array:
        return outcomes[:, label]


def _without_replacement(rng: np.random.Generator, urns: Array, size: int) -> Array:
    """How many of each kind are among `size` drawn from each urn. Kinds are halved in turn."""
    count, kinds = urns.shape
    if kinds == 1:
        return np.full((count, 1), size)
    pairs = np.pad(urns, ((0, 0), (0, kinds % 2))).reshape(count, -1, 2)
    both = _without_replacement(rng, pairs.sum(axis=2), size)
    first = rng.hypergeometric(pairs[..., 0], pairs[..., 1], both)
    return np.stack([first, both - first], axis=2).reshape(count, -1)[:, :kinds]


class Flips(Labelling):
    """Each pair's rows change labels, or not, on a fair toss. An outcome counts those that do.

    Of the rows given, the first half have the label 1, and the second half are their partners.
    """

    def __init__(self, kinds: Ints, clusters: Ints | None, copies: Floats) -> None:
        """For each pair: its kind, unless each is to be tossed for, and its cluster."""
        self._pairs = np.bincount(kinds, copies).astype(np.int64)
        self._clusters, firsts = clusters, first_of_each(kinds)
        self._coins = len(firsts) if clusters is None else int(clusters.max()) + 1
        self._single = bool((self._pairs == 1).all())
        self.rows = np.concatenate([firsts, firsts + len(kinds)])
        self.copies, self.cost = np.tile(self._pairs, 2).astype(np.float64), len(self.rows)
        self.actual = np.zeros((1, len(firsts)), dtype=np.uint8)

    def _by_pair(self, tosses: Array) -> Array:
        flipped = tosses if self._clusters is None else tosses.take(self._clusters, axis=1)
        return flipped if self._single else flipped * self._pairs

    @property
    def _counted(self) -> bool:
        return self._clusters is None and not self._single

    def ways(self, most: int) -> int:
        return most + 1 if self._counted else min(1 << min(self._coins, 64), most + 1)

    def listed(self, numbers: Ints) -> Array:
        return self._by_pair((numbers[:, None] >> np.arange(self._coins) & 1).astype(np.uint8))

    def random(self, rng: np.random.Generator, count: int) -> Array:
        if self._counted:
            return rng.binomial(self._pairs, 0.5, (count, len(self._pairs)))
        keys = random_keys(rng, count, -(-self._coins // 8), np.uint8)
        return self._by_pair(np.unpackbits(keys, axis=1, count=self._coins))

    def members(self, outcomes: Array, label: int) -> Array:
        kept = (1 if self._single else self._pairs) - outcomes
        return np.hstack([kept, outcomes] if label else [outcomes, kept])


class Coins(Chance):
    """Each row falls in a category with a given chance. An outcome counts those in each."""

    def __init__(self, counts: Floats, chances: Floats) -> None:
        self.actual, self.chances = counts.round().astype(np.int64)[None], chances
        self.tosses, self.cost = int(self.actual.sum()), len(counts)

    def ways(self, most: int) -> int:
        fair = np.allclose(self.chances, self.chances[0], rtol=1e-12)
        return min(int(len(self.chances) ** min(self.tosses, 64)), most + 1) if fair else most + 1

    def listed(self, numbers: Ints) -> Array:
        sides = len(self.chances)
        faces = numbers[:, None] // sides ** np.arange(self.tosses) % sides
        return np.stack([(faces == side).sum(axis=1) for side in range(sides)], axis=1)

    def random(self, rng: np.random.Generator, count: int) -> Array:
        return rng.multinomial(self.tosses, self.chances, count)

"""The distribution of several metrics, each of which has only the parts that it needs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from bootwidget.basics.arrays import Ints
from bootwidget.intervals.distribution import Distribution
from bootwidget.intervals.term import Need

Piece = tuple[Ints, Distribution]
"""The places of one metric's terms, and their distribution."""


@dataclass(frozen=True, eq=False)
class Stacked(Distribution):
    """Pivots and ranks are found in its `parts` alone."""

    pieces: tuple[Piece, ...] = field(default=(), repr=False)

    def parts(self) -> Iterator[Piece]:
        return iter(self.pieces)

    def has(self, need: Need) -> bool:
        return all(part.has(need) for _, part in self.pieces)

    def with_parts_of(self, other: Distribution) -> Distribution:
        pairs = zip(self.pieces, other.parts(), strict=True)
        return stack([(places, ours.with_parts_of(new)) for (places, ours), (_, new) in pairs])

    def first(self, B: int) -> Distribution:
        return stack([(places, part.first(B)) for places, part in self.pieces])

    def select(self, places: Ints) -> Distribution:
        if np.array_equal(places, np.arange(len(self))):
            return self
        piece, within = np.empty((2, len(self)), dtype=np.intp)
        for number, (own, _) in enumerate(self.pieces):
            piece[own], within[own] = number, np.arange(len(own))
        kept = {
            n: np.flatnonzero(piece[places] == n) for n in dict.fromkeys(piece[places].tolist())
        }
        return stack([(at, self.pieces[n][1].select(within[places[at]])) for n, at in kept.items()])


def stack(pieces: Sequence[Piece]) -> Distribution:
    if len(pieces) == 1:
        return pieces[0][1]
    parts = [part for _, part in pieces]
    order = np.argsort(np.concatenate([places for places, _ in pieces]))
    terms = [term for part in parts for term in part.terms]
    replicates = np.empty((len(terms), parts[0].B))
    for places, part in pieces:
        replicates[places] = part.replicates
    influences = None
    if all(part.has("jackknife") for part in parts):
        influences = tuple(
            replace(each, terms=places[each.terms])
            for places, part in pieces
            for each in part.influences or ()
        )
    return Stacked(
        tuple(terms[place] for place in order),
        np.concatenate([part.estimate for part in parts])[order],
        replicates,
        influences=influences,
        pieces=tuple(pieces),
    )

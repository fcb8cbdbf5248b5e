"""What an analysis takes its replicates from: a run, or replicates computed elsewhere."""

import threading
from collections.abc import Collection, Sequence
from typing import Protocol

from bootwidget.basics.arrays import Ints
from bootwidget.basics.progress import Steps
from bootwidget.intervals.distribution import Distribution
from bootwidget.intervals.term import Need, Term


class Source(Protocol):
    """A supplier of distributions. `Run` explains each member."""

    terms: tuple[Term, ...]

    @property
    def by_metric(self) -> Sequence["Source"]: ...
    @property
    def count(self) -> int: ...
    def draw(self, B: int, stop: threading.Event | None = None, *, live: bool = False) -> Steps: ...
    def supply(self, need: Need, B: int, stop: threading.Event | None = None) -> Steps: ...
    def done(self, need: Need, B: int) -> float: ...
    def is_usable(self, need: Need, B: int) -> bool: ...
    def distribution(self, B: int, places: Ints, parts: Collection[Need] = ()) -> Distribution: ...


class Stored:
    """A source whose replicates are all there already, and which has nothing else to give."""

    def __init__(self, distribution: Distribution) -> None:
        self._distribution = distribution
        self.terms, self.count = distribution.terms, distribution.B

    @property
    def by_metric(self) -> list["Stored"]:
        return [self]

    def draw(self, B: int, stop: threading.Event | None = None, *, live: bool = False) -> Steps:
        if self.count < B:
            raise ValueError(f"Only {self.count:,} replicates were given, so B cannot be {B:,}.")
        yield from ()

    def supply(self, need: Need, B: int, stop: threading.Event | None = None) -> Steps:
        yield from ()

    def done(self, need: Need, B: int) -> float:
        return 1.0

    def is_usable(self, need: Need, B: int) -> bool:
        return False

    def distribution(self, B: int, places: Ints, parts: Collection[Need] = ()) -> Distribution:
        return self._distribution.select(places).first(B)

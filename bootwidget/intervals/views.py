"""What a user can make of a distribution: some of its terms, or a function of them."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from bootwidget.basics.arrays import Floats, Ints
from bootwidget.intervals.derive import Derivation
from bootwidget.intervals.distribution import Distribution


@dataclass(frozen=True)
class Selection:
    """Some terms, by name."""

    names: tuple[str, ...]

    def places(self, among: tuple[str, ...]) -> Ints:
        if absent := [name for name in self.names if name not in among]:
            raise ValueError(f"This sample has too few rows for {absent[0]!r}. Raise n.")
        return np.array([among.index(name) for name in self.names])

    def __call__(self, parent: Distribution, known: Floats | None = None) -> Distribution:
        return parent.select(self.places(parent.names))


View: TypeAlias = Selection | Derivation

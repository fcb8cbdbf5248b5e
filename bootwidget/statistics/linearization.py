"""A fit seen as least squares, which shows how much leverage each row has."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from bootwidget.basics.arrays import WORKSPACE, Floats, stretches
from bootwidget.basics.lazy import lazy


@dataclass(frozen=True, eq=False)
class Linearization:
    """The estimates move by `to_terms @ coordinates @ residuals`."""

    coordinates_of: Callable[[slice], Floats]
    """Some rows' `coordinates`, which spares holding them all."""
    residuals: Floats
    to_terms: Floats
    """(terms, rank)"""

    @property
    def rank(self) -> int:
        return int(self.to_terms.shape[1])

    def pieces(self) -> Iterator[tuple[slice, Floats]]:
        """Stretches of rows, with their coordinates."""
        for rows in stretches(len(self.residuals), WORKSPACE // max(self.to_terms.shape)):
            yield rows, self.coordinates_of(rows)

    @lazy
    def coordinates(self) -> Floats:
        """(rank, rows), orthonormal."""
        whole = np.empty((self.rank, len(self.residuals)))
        for rows, coordinates in self.pieces():
            whole[:, rows] = coordinates
        return whole

    def scaled(self, factors: Floats, residuals: Floats) -> "Linearization":
        """With each row's coordinates times a factor, and then made orthonormal again."""
        parts = (coordinates * factors[rows] for rows, coordinates in self.pieces())
        variances, axes = np.linalg.eigh(np.asarray(sum(part @ part.T for part in parts)))
        turn = axes / np.sqrt(np.maximum(variances, 1e-14 * variances[-1] + 1e-300))

        def coordinates_of(rows: slice) -> Floats:
            return np.asarray(turn.T @ (self.coordinates_of(rows) * factors[rows]))

        return Linearization(coordinates_of, residuals, self.to_terms @ turn)

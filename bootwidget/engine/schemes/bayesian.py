"""Rubin's Bayesian bootstrap: Dirichlet weights in place of counts."""

import numpy as np

from bootwidget.basics.arrays import Floats
from bootwidget.cells.cell import Cell, Replicates
from bootwidget.engine.schemes.base import SCHEMES, Sampler, Scheme


class DirichletWeights(Sampler):
    """The Bayesian bootstrap: each unit gets a weight from a flat Dirichlet distribution."""

    def __init__(self, cell: Cell) -> None:
        super().__init__(cell)
        if not cell.model.takes_weights:
            raise ValueError(
                'scheme="bayesian" weights the rows, so the function needs a `weights` parameter, '
                "as in lambda x, weights: np.average(x, weights=weights)."
            )

    def draw(self, rng: np.random.Generator, count: int, with_se: bool) -> Replicates:
        layout = self.cell.layout
        if layout.crossing is not None:
            weights = layout.crossed_weights(lambda size: rng.standard_exponential((count, size)))
        else:
            weights = rng.standard_exponential((count, layout.units))
        for size in np.unique(layout.strata[layout.omitting]):
            units = np.repeat(layout.strata == size, layout.strata)
            shape = (count, np.count_nonzero(units) // size)
            weights[:, units] = _unbiased_weights(rng, int(size), shape).reshape(count, -1)
        to_size = layout.strata / layout.to_strata(weights)
        weights *= np.repeat(to_size, layout.strata, axis=1) if layout.stratified else to_size
        return self.cell.at_weights(weights)


def _unbiased_weights(rng: np.random.Generator, size: int, shape: tuple[int, int]) -> Floats:
    """Dirichlet weights for small strata, spread enough to give a mean its unbiased variance."""
    if size == 2:  # the limit as the concentration falls to 0
        return np.asarray(np.eye(2)[rng.integers(2, size=shape)])
    return rng.dirichlet(np.full(size, 1 - 2 / size), shape)


SCHEMES.add(
    Scheme(
        name="bayesian",
        label="Bayesian weights",
        sampler=DirichletWeights,
        allows=frozenset({"cluster", "strata", "weights", "shared clusters", "crossed clusters"}),
    ),
    5,
)

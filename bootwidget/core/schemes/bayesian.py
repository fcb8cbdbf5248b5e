"""Rubin's Bayesian bootstrap: Dirichlet weights in place of counts."""

import numpy as np

from bootwidget.core.engine.cell import Block, Cell
from bootwidget.core.schemes.base import SCHEMES, Sampler, Scheme


class DirichletWeights(Sampler):
    def __init__(self, cell: Cell) -> None:
        super().__init__(cell)
        if not cell.model.takes_weights:
            raise ValueError(
                'scheme="bayesian" weights the rows, so the function needs a `weights` parameter, '
                "as in lambda x, weights: np.average(x, weights=weights)."
            )

    def draw(self, rng: np.random.Generator, count: int, errors: bool) -> Block:
        layout = self.cell.layout
        weights = rng.standard_exponential((count, layout.units))
        to_size = layout.strata / layout.to_strata(weights)
        weights *= np.repeat(to_size, layout.strata, axis=1) if layout.stratified else to_size
        return self.cell.at_weights(weights)


SCHEMES.add(
    Scheme(
        name="bayesian",
        label="Bayesian weights",
        sampler=DirichletWeights,
        allows=frozenset({"cluster", "strata", "shared clusters"}),
    ),
    5,
)

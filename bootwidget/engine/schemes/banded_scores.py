"""The ordinary bootstrap of an AUC or of Cliff's delta, in one pass over many rows."""

import numpy as np

from bootwidget.cells.across_arms import BetweenPairs
from bootwidget.cells.cell import Cell, Replicates
from bootwidget.engine.one_pass.concordance import ScoreBand, pairs_won, score_bands
from bootwidget.engine.schemes.base import Sampler, batch_size
from bootwidget.engine.schemes.classes import are_apart, class_draws
from bootwidget.statistics.ranks import AreaUnderCurve

_ROWS_PER_BAND = 40
"""A band costs about as much as drawing this many rows."""


def banded_scores(cell: Cell) -> Sampler | None:
    model, layout = cell.model, cell.layout
    if isinstance(model, BetweenPairs) and len(model.pairs) == 1:
        model = model.pairs[0][1]
    if not isinstance(model, AreaUnderCurve) or model.rows < cell.rows or layout.fraction < 1:
        return None
    if not are_apart(layout, model.columns[0]):
        return None
    bands = score_bands(model, cell.rows // _ROWS_PER_BAND)
    return BandedScores(cell, model, bands) if bands else None


class BandedScores(Sampler):
    """No row is picked, so it cannot say which made a replicate."""

    def __init__(self, cell: Cell, model: AreaUnderCurve, bands: list[ScoreBand]) -> None:
        super().__init__(cell)
        self._model, self.bands = model, bands
        self.approximates = any(band.error for band in bands)
        self.cost = _ROWS_PER_BAND * len(bands)
        self.batch = batch_size(self.cost, 1 << 23)

    def draw(self, rng: np.random.Generator, count: int, with_se: bool) -> Replicates:
        model = self._model
        draws = class_draws(rng, self.cell.layout, model.columns[0], len(model.scores[0]), count)
        share = pairs_won(rng, self.bands, draws) / draws[0] / draws[1]
        return Replicates(model.from_share(share.clip(0, 1))[None])

"""The pairs that an AUC counts, by bands of scores: exact between bands, and normal within them."""

from typing import NamedTuple

import numpy as np

from bootwidget.basics.arrays import Floats, Ints
from bootwidget.engine.one_pass.error import PER_THIRD_CUMULANT
from bootwidget.engine.one_pass.halving import allowed_error, halved, smooth_scatter
from bootwidget.statistics.ranks import AreaUnderCurve

_MOST_SKEW = 2.5
"""A band's third cumulant is at most this times its variance times the size of its larger class."""


class ScoreBand(NamedTuple):
    """Some neighbouring scores: a stretch of each class's sorted rows."""

    negatives: slice
    positives: slice
    share: float
    """Of its pairs, those that the positive wins. A tie counts half."""
    variances: tuple[float, float, float]
    """Of a negative's own share, of a positive's, and of a single pair's outcome."""
    error: float = 0.0

    @property
    def sizes(self) -> tuple[int, int]:
        return _length(self.negatives), _length(self.positives)

    def variance(self, negatives: Floats | int, positives: Floats | int) -> Floats:
        """Of the pairs won among so many draws of each class (Hoeffding 1948)."""
        of_negative, of_positive, of_pair = self.variances
        each = (positives - 1) * of_negative + (negatives - 1) * of_positive + of_pair
        return np.asarray(each * negatives * positives)


def _length(rows: slice) -> int:
    return int(rows.stop - rows.start)


class _Scores:
    """Both classes in order of score, and for each row those of the other class below it."""

    def __init__(self, model: AreaUnderCurve) -> None:
        self._scores, self._below, self._ties = model.scores, model.below(), model.beaten.ties
        self.sd = float(np.sqrt(smooth_scatter(self._below).sum()))
        """Of the pairs won."""

    def band(self, negatives: slice, positives: slice) -> ScoreBand:
        others = _length(positives), _length(negatives)
        if not all(others):
            return ScoreBand(negatives, positives, 0.0, (0.0, 0.0, 0.0))
        of_negative = self._below[0][negatives] - positives.start
        of_positive = self._below[1][positives] - negatives.start
        share = float(of_positive.mean()) / others[1]
        tied = float(self._ties[positives].mean()) / others[1]
        spreads = (
            float(of_negative.var()) / others[0] ** 2,
            float(of_positive.var()) / others[1] ** 2,
        )
        band = ScoreBand(negatives, positives, share, (*spreads, share * (1 - share) - tied / 4))
        skew = _MOST_SKEW * float(band.variance(*band.sizes)) * max(others)
        return band._replace(error=PER_THIRD_CUMULANT * skew / max(self.sd, 1) ** 3)

    def halves(self, band: ScoreBand) -> tuple[ScoreBand, ScoreBand]:
        """At the middle score of its smaller class, so that a few stray rows are soon set apart."""
        rows = band.negatives, band.positives
        own = [scores[part] for scores, part in zip(self._scores, rows, strict=True)]
        fewer = min(own, key=len)
        middle = fewer[len(fewer) // 2]
        is_lowest = middle == min(own[0][0], own[1][0])
        cuts = [
            part.start + int(scores.searchsorted(middle, "right" if is_lowest else "left"))
            for scores, part in zip(own, rows, strict=True)
        ]
        return (
            self.band(*(slice(part.start, cut) for part, cut in zip(rows, cuts, strict=True))),
            self.band(*(slice(cut, part.stop) for part, cut in zip(rows, cuts, strict=True))),
        )


def score_bands(model: AreaUnderCurve, most: int) -> list[ScoreBand] | None:
    """From the lowest scores up. None if it takes more than `most` to keep the error in bounds."""
    scores = _Scores(model)
    whole = scores.band(*(slice(0, len(own)) for own in model.scores))
    bands = halved([whole], scores.halves, allowed_error(1, scores.sd), most)
    return bands and sorted(bands, key=lambda band: band.negatives.start + band.positives.start)


def pairs_won(rng: np.random.Generator, bands: list[ScoreBand], draws: tuple[Ints, Ints]) -> Floats:
    """In resamples that have so many `draws` of the negatives and of the positives."""
    sizes = np.array([band.sizes for band in bands]).T
    by_band = (
        rng.multinomial(own, size / size.sum()).T.astype(np.float64)
        for own, size in zip(draws, sizes, strict=True)
    )
    won, variance, below = np.zeros((3, len(draws[0])))
    for band, negatives, positives in zip(bands, *by_band, strict=True):
        won += positives * (below + band.share * negatives)
        variance += band.variance(negatives, positives)
        below += negatives
    return np.asarray(won + np.sqrt(variance) * rng.standard_normal(len(won)))

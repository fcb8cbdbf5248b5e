"""The pairs that an AUC counts, by bands of scores: exact between bands, and normal within them."""

import heapq
from typing import NamedTuple

import numpy as np

from bootwidget.basics.arrays import Floats, Ints
from bootwidget.engine.one_pass.error import ALLOWED_ERROR
from bootwidget.statistics.ranks import AreaUnderCurve

_SKEW = 2.5 * 0.0665
"""A band's third cumulant is at most 2.5 times its variance times its larger class, and a unit
of standardized third cumulant moves a probability by at most 0.0665."""
_HALF_ATOM = 0.2
"""Over the SD of a count: how far its steps lie from a smooth distribution."""


class ScoreBand(NamedTuple):
    """Some neighbouring scores: a stretch of each class's sorted rows."""

    negatives: slice
    positives: slice
    share: float
    """Of its pairs, those that the positive wins. A tie counts half."""
    variances: tuple[float, float, float]
    """Of a negative's own share, of a positive's, and of a single pair's outcome."""

    @property
    def sizes(self) -> tuple[int, int]:
        return _length(self.negatives), _length(self.positives)

    def variance(self, negatives: Floats | int, positives: Floats | int) -> Floats:
        """Of the pairs won among so many draws of each class (Hoeffding 1948)."""
        of_negative, of_positive, of_pair = self.variances
        each = (positives - 1) * of_negative + (negatives - 1) * of_positive + of_pair
        return np.asarray(each * negatives * positives)

    @property
    def skew(self) -> float:
        return _SKEW * float(self.variance(*self.sizes)) * max(self.sizes)


def _length(rows: slice) -> int:
    return int(rows.stop - rows.start)


def _smooth_variance(wins: tuple[Floats, Floats]) -> float:
    """Of the pairs won, less that from rows whose steps are too large for the rest to smooth."""
    squares = np.sort(np.concatenate([np.square(own - own[len(own) // 2]) for own in wins]))
    below = squares.cumsum() - squares
    largest = squares[squares <= below].max()
    usual = (own[np.square(own - own[len(own) // 2]) <= largest] for own in wins)
    return float(sum(len(own) * own.var() for own in usual))


class _Scores:
    """Both classes in order of score, and for each row those of the other class below it."""

    def __init__(self, model: AreaUnderCurve) -> None:
        self._scores, self.below = model.scores, model.below()
        self._ties = model.beaten.ties

    def band(self, negatives: slice, positives: slice) -> ScoreBand:
        others = _length(positives), _length(negatives)
        if not all(others):
            return ScoreBand(negatives, positives, 0.0, (0.0, 0.0, 0.0))
        of_negative = self.below[0][negatives] - positives.start
        of_positive = self.below[1][positives] - negatives.start
        share = float(of_positive.mean()) / others[1]
        tied = float(self._ties[positives].mean()) / others[1]
        spreads = (
            float(of_negative.var()) / others[0] ** 2,
            float(of_positive.var()) / others[1] ** 2,
        )
        return ScoreBand(negatives, positives, share, (*spreads, share * (1 - share) - tied / 4))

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
    sd = np.sqrt(_smooth_variance(scores.below))
    allowed = max(0.0, ALLOWED_ERROR * sd - _HALF_ATOM) * sd**2
    whole = scores.band(*(slice(0, len(own)) for own in model.scores))
    worst_first, skew = [(-whole.skew, 0, whole)], whole.skew
    while worst_first[0][0] < 0 and (skew > allowed or not allowed):
        if len(worst_first) >= most:
            return None
        band = heapq.heappop(worst_first)[2]
        skew -= band.skew
        for half in scores.halves(band):
            heapq.heappush(
                worst_first, (-half.skew, half.negatives.start + half.positives.start, half)
            )
            skew += half.skew
    return [band for _, _, band in sorted(worst_first, key=lambda entry: entry[1])]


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

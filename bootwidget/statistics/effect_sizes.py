"""Effect sizes of one sample against another: Cohen's d, Hedges' g and Cliff's delta."""

from dataclasses import dataclass

import numpy as np

from bootwidget.basics.arrays import Columns, Floats, Ints, Mask, magnitude, typical
from bootwidget.data.design import Design
from bootwidget.data.sample import Sample
from bootwidget.statistics.base import STATISTICS, PreparedData, Statistic
from bootwidget.statistics.models import Model, TwoSampleModel, TwoSampleSums
from bootwidget.statistics.ranks import AreaUnderCurve, Ranking

_ROUNDING = 1e-13


class CohensD(TwoSampleSums):
    """The difference in means over the pooled standard deviation."""

    def __init__(self, columns: Columns) -> None:
        super().__init__(columns)
        values = np.atleast_2d(columns[0])
        deviations = values - typical(values)
        self._standard = deviations / magnitude(deviations)

    def features(self, rows: slice | Ints) -> Floats:
        x = self._standard[:, rows]
        return np.array([np.ones_like(x), x, x * x])

    def from_sums(self, arm: Floats, baseline: Floats) -> Floats:
        (n, x, xx), (m, y, yy) = arm, baseline
        within = xx - x * x / n + yy - y * y / m
        within = np.where(within.real > _ROUNDING * (xx + yy).real, within, np.nan)
        return np.asarray((x / n - y / m) * np.sqrt((n + m - 2) / within))


class HedgesG(CohensD):
    """Cohen's d less its bias in small samples, by the usual factor of Hedges (1981)."""

    def from_sums(self, arm: Floats, baseline: Floats) -> Floats:
        rows = arm[0] + baseline[0]
        return np.asarray(super().from_sums(arm, baseline) * (1 - 3 / (4 * rows - 9)))


class _Dominance(AreaUnderCurve):
    """The AUC, stretched to run from -1 to 1."""

    def from_share(self, won: Floats) -> Floats:
        return 2 * won - 1


class CliffsDelta(TwoSampleModel):
    """The chance that a value of the arm exceeds one of the baseline, less that of the reverse."""

    def __init__(self, columns: Columns) -> None:
        super().__init__(columns)
        self._ranking = Ranking(columns[0])

    def between(self, arm: Floats, baseline: Floats) -> Floats:
        pairs = arm.sum(axis=1) * baseline.sum(axis=1)
        return np.atleast_2d(np.vecdot(arm, self._ranking.doubled(baseline)) / pairs - 1)

    def of_pair(self, arm: Mask, baseline: Mask) -> Model:
        both = arm | baseline
        return _Dominance([arm[both].astype(np.float64), self.columns[0][both]])


@dataclass(frozen=True, kw_only=True, repr=False)
class EffectSize(Statistic):
    """A number without a unit that compares one column in two samples."""

    samples: int = 2

    def read_sample(self, sample: Sample, design: Design) -> PreparedData:
        if design.compare is None:
            raise ValueError(
                f"{self.label} compares two samples. Pass the second, as in bootstrap(x, {self!r}, "
                f'versus=y), or a column of arms: bootstrap(df, {self!r}, columns="x", '
                'compare="arm").'
            )
        return super().read_sample(sample, design)


_STEADIER = '"cliffs_delta"'
STATISTICS.add(EffectSize(name="cohens_d", label="Cohen's d", fit=CohensD, steadier=_STEADIER), 30)
STATISTICS.add(EffectSize(name="hedges_g", label="Hedges' g", fit=HedgesG, steadier=_STEADIER), 31)
STATISTICS.add(
    EffectSize(name="cliffs_delta", label="Cliff's delta", fit=CliffsDelta, bounds=(-1, 1)), 32
)

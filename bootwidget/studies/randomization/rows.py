"""The rows of one test, and how its design lets their labels move."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bootwidget.basics.arrays import Columns, Floats, Ints, first_of_each, take
from bootwidget.basics.lazy import lazy
from bootwidget.data.factor import Factor
from bootwidget.engine.plan import Plan
from bootwidget.studies.randomization.bands import FlippedBands, ShuffledBands, bands_of
from bootwidget.studies.randomization.chance import (
    ROWS_PER_COUNT,
    Flips,
    Labelling,
    ShuffledRows,
    ShuffledTable,
    kinds_of,
)

_FEW_ROWS = 1_500
"""Up to this many rows are always shuffled one by one, so small tests can be listed and shown."""
_PROBE = 1_000
_ROWS_FOR_BANDS, _FEW_KINDS = 20_000, 100
"""With fewer of either, an exact test is quick enough."""


def _shares(labels: Ints, strata: Ints) -> Floats:
    """(labels, strata)"""
    sizes = np.bincount(strata)
    counts = np.bincount(labels * len(sizes) + strata, minlength=(labels.max() + 1) * len(sizes))
    return counts.reshape(-1, len(sizes)) / sizes


@dataclass(frozen=True, eq=False)
class Rows:
    """Some of a plan's rows."""

    plan: Plan
    places: Ints
    """In the clean data."""

    @lazy
    def columns(self) -> Columns:
        return take(self.plan.prepared.columns, self.places)

    @lazy
    def copies(self) -> Floats:
        counts = self.plan.design.counts
        return np.ones(len(self.places)) if counts is None else counts[self.places]

    @property
    def counted(self) -> bool:
        return bool((self.copies != 1).any())

    @property
    def independent(self) -> bool:
        """Whether the rows, or the pairs, are a simple random sample, as textbooks assume."""
        design = self.plan.design
        return design.cluster is design.pair and not design.strata and design.weights is None

    def codes(self, factor: Factor | None) -> Ints:
        if factor is None:
            return np.zeros(len(self.places), dtype=np.intp)
        return pd.factorize(factor.codes[self.places])[0]

    def varies_within(self, factor: Factor | None, values: Floats | Ints) -> Ints:
        """For each row, how many in its cluster or stratum differ from the first."""
        codes = self.codes(factor)
        differs = values != values[first_of_each(codes)][codes]
        return np.bincount(codes, differs).astype(np.intp)[codes]

    def _kinds(self, columns: Columns, labels: int) -> Ints | None:
        """The kinds of row, if counting them is quicker than handling each row."""
        if self.counted:
            return kinds_of(columns)
        rows = columns[0].shape[-1]
        if rows <= _FEW_ROWS or self.plan.cells[0].model.needs_rows:
            return None
        if kinds_of([column[..., :_PROBE] for column in columns]).max() > 0.9 * _PROBE:
            return None
        kinds = kinds_of(columns)
        return kinds if (kinds.max() + 1) * labels * ROWS_PER_COUNT <= rows else None

    def _most_bands(self, rows: int, kinds: Ints | None) -> int:
        """Far fewer than the rows or their kinds. With 0 the test is exact."""
        exact = self.plan.scheme.name == "plain" or self.counted or rows < _ROWS_FOR_BANDS
        cost = rows // ROWS_PER_COUNT if kinds is None else int(kinds.max())
        return 0 if exact or cost < _FEW_KINDS else cost // 2

    def shuffled(self, labels: Ints, columns: Columns, scores: Floats | None = None) -> Labelling:
        """Labels move within strata, among rows of which only the `columns` matter, or only each
        label's total of `scores`.

        A cluster with one label moves whole. In a cluster with several, they move among its rows.
        """
        design = self.plan.design
        stratum = self.codes(design.strata)
        if not design.cluster:
            kinds = self._kinds([stratum, *columns], int(labels.max()))
            most = self._most_bands(len(labels), kinds)
            if scores is not None and stratum.max() < most:  # each stratum takes at least one
                bands = bands_of(scores, stratum, _shares(labels, stratum), most)
                if bands is not None:
                    return ShuffledBands(bands, scores, labels, stratum)
            if kinds is None:
                return ShuffledRows(labels, stratum, None, self.copies)
            return ShuffledTable(labels, stratum, kinds, self.copies)
        cluster, mixed = self.codes(design.cluster), self.varies_within(design.cluster, labels) > 0
        if self.counted and mixed.any():
            raise ValueError(
                "These counts stand for too many rows to shuffle within clusters. Use .test()."
            )
        units = pd.factorize(np.where(mixed, -1 - np.arange(len(labels)), cluster))[0]
        within = np.where(mixed, -1 - cluster, stratum)
        alone = units.max() == len(labels) - 1
        return ShuffledRows(labels, within, None if alone else units, self.copies)

    def flipped(self, columns: Columns, *, of_mean: bool) -> Labelling:
        """The `columns` hold each pair's first row, and then each one's second, in that order.

        `of_mean` says that only the mean of their differences matters.
        """
        design, pairs = self.plan.design, columns[0].shape[-1] // 2
        each, copies = np.arange(pairs), self.copies[:pairs]
        if design.cluster is not design.pair:
            return Flips(each, self.codes(design.cluster)[:pairs], copies)
        kinds = self._kinds([half for x in columns for half in np.split(x, 2, axis=-1)], 1)
        if of_mean and len(columns) == 1 and (most := self._most_bands(pairs, kinds)):
            differences = np.subtract(*np.split(columns[0], 2))
            bands = bands_of(differences, 0 * each, np.full((1, 1), 0.5), most)
            if bands is not None:
                return FlippedBands(bands, differences)
        return Flips(each if kinds is None else kinds, None, copies)

    def scope(self, labels: Ints) -> str:
        """To end a sentence on what is shuffled."""
        design = self.plan.design
        if not design.cluster:
            return f" within each {design.strata.name or 'stratum'}" if design.strata else ""
        name = design.cluster.name or "cluster"
        mixed = self.varies_within(design.cluster, labels) > 0
        within = f" within each {name}"
        whole = f" among whole clusters of {name}" + " in each stratum" * bool(design.strata)
        return within if mixed.all() else f"{within}, or{whole}" if mixed.any() else whole

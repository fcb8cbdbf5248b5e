"""The rows in use, divided into groups and arms and arranged by stratum and cluster."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from bootwidget.basics.arrays import Ints, stable_order
from bootwidget.basics.lazy import lazy
from bootwidget.data.amounts import is_worth_repeating, repeated
from bootwidget.data.design import Design
from bootwidget.data.factor import by_first_appearance, split
from bootwidget.data.layout import Layout


class Part(NamedTuple):
    """Some of the rows, and how they are to be drawn."""

    group: int | None = None
    """A level of `by`. None for all of them."""
    arm: int | None = None
    arms_apart: bool = False
    """Whether each arm keeps its size, as a stratum does."""
    stratified: bool = True


class Arrangement(NamedTuple):
    """A part's rows, in the order of its layout."""

    rows: Ints | None
    """None for every row, in order."""
    layout: Layout


class Division:
    """Each part is arranged once, so metrics with the same rows share the work and the layout."""

    def __init__(
        self, design: Design, count: int, chosen: Ints | None, fraction: float, *, linked: bool
    ) -> None:
        """`chosen` is the subset of the `count` rows that is in use.

        Parts that are `linked` in urns must share their units, so none repeats its counted rows.
        """
        self.linked = linked
        self.design, self.count, self.chosen = design, count, chosen
        self._fraction = fraction
        self._arms: dict[int | None, dict[int, Ints]] = {}
        self._arranged: dict[Part, Arrangement] = {}

    @lazy
    def _rows(self) -> Ints:
        return np.arange(self.count) if self.chosen is None else self.chosen

    @lazy
    def _groups(self) -> dict[int, Ints]:
        return split(self._rows, self.design.by)

    @property
    def groups(self) -> list[int | None]:
        return list(self._groups) if self.design.by else [None]

    def _rows_of(self, group: int | None) -> Ints:
        return self._rows if group is None else self._groups[group]

    def arms(self, group: int | None) -> dict[int, Ints]:
        if group not in self._arms:
            self._arms[group] = split(self._rows_of(group), self.design.compare)
        return self._arms[group]

    def arranged(self, part: Part) -> Arrangement:
        if part not in self._arranged:
            self._arranged[part] = self._arrange(part)
        return self._arranged[part]

    def _arrange(self, part: Part) -> Arrangement:
        design = self.design
        undivided = not any((design.compare, design.cluster, design.strata))
        undivided &= design.counts is None
        if undivided and part.group is None and self.chosen is None:
            return Arrangement(None, Layout(np.array([self.count]), fraction=self._fraction))
        if part.arm is not None:
            samples = [self.arms(part.group)[part.arm]]
        elif part.arms_apart:
            samples = list(self.arms(part.group).values())
        else:
            samples = [self._rows_of(part.group)]
        copies = design.counts
        if copies is not None:
            own = copies[np.concatenate(samples)]
            if own.max() == 1 or (is_worth_repeating(own) and not self.linked):
                samples, copies = [repeated(rows, copies[rows]) for rows in samples], None
        factor = design.strata if part.stratified else None
        strata = [members for sample in samples for members in split(sample, factor).values()]
        counts = np.array([len(members) for members in strata])
        rows = strata[0] if len(strata) == 1 else np.concatenate(strata)
        clusters = crossing = None
        if design.cluster:
            # Numbered by first appearance, so clusters keep the order of their strata.
            codes = by_first_appearance(design.cluster, rows)
            for crossed in design.crossed[1:]:
                codes = pd.factorize(codes * len(crossed.levels) + crossed.codes[rows])[0]
            counts = np.diff(np.maximum.accumulate(codes)[np.cumsum(counts) - 1], prepend=-1)
            rows, clusters = rows[stable_order(codes)], np.bincount(codes)
            if design.crossed:
                first_rows = rows[np.cumsum(clusters) - clusters]
                crossing = np.array([pd.factorize(f.codes[first_rows])[0] for f in design.crossed])
        bootknife = factor is not None and len(counts) > 1
        copies = None if copies is None else copies[rows]
        return Arrangement(
            rows, Layout(counts, clusters, self._fraction, bootknife, crossing, copies)
        )

"""The cells of one urn as a single cell, so that any scheme draws them together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from bootwidget.basics.arrays import Columns, Floats, Ints, tally
from bootwidget.basics.lazy import lazy
from bootwidget.cells.cell import Cell
from bootwidget.cells.sums import UnitSums
from bootwidget.data.layout import Layout
from bootwidget.statistics.models import Model, SumsModel
from bootwidget.statistics.order import OrderModel, Quantiles

_MOST_EMPTY = 8
"""Features are tabulated for the whole urn unless that makes the table this many times larger."""


@dataclass(frozen=True, eq=False)
class JointCell(Cell):
    """Its rows are the urn's units, and its values are those of the members in turn."""

    members: tuple[Cell, ...] = ()

    @lazy
    def model(self) -> Model:
        members, first = self.members, self.members[0]
        if all(member.sums for member in members):
            own = sum(member.layout.units for member in members)
            if len(members) * self.rows <= _MOST_EMPTY * own:
                return JointSums(self.columns, members)
        if all(_is_quantile_of(member, first) for member in members):
            return JointQuantiles(self.columns, members)
        return JointModel(self.columns, members)

    def with_columns(self, columns: Columns) -> Cell:
        parts = iter(columns)
        members = [cell.with_columns([next(parts) for _ in cell.columns]) for cell in self.members]
        return joint_cell(members[0].layout, members)


def joint_cell(urn: Layout, members: Sequence[Cell]) -> JointCell:
    columns = [column for member in members for column in member.columns]
    if urn.clusters is not None or any(member.places is not None for member in members):
        columns = [np.empty((0, urn.units))]
    statistic = replace(members[0].statistic, family="other")
    layout = replace(urn, clusters=None, copies=urn.copies if urn.counted else None)
    return JointCell(statistic, columns, layout, members=tuple(members))


def _is_quantile_of(cell: Cell, other: Cell) -> bool:
    by_row = cell.layout.clusters is None and not cell.layout.stratified
    whole = cell.places is None and by_row and isinstance(cell.model, Quantiles)
    return whole and np.array_equal(cell.columns[0], other.columns[0])


def own_units(cell: Cell, urn_units: int) -> Ints | None:
    """For each unit of the urn, the cell's number for it, or -1. None if they are the same."""
    if cell.places is None:
        return None
    numbers = np.full(urn_units, -1)
    numbers[cell.places] = np.arange(len(cell.places))
    return numbers


class JointModel(Model):
    """Hands each member the weights of its own units."""

    def __init__(self, columns: Columns, members: Sequence[Cell]) -> None:
        super().__init__(columns)
        self.members = members
        models = [member.model for member in members]
        self.needs_rows = any(model.needs_rows for model in models)
        self.takes_weights = all(model.takes_weights for model in models)
        self.batch = min((model.batch for model in models if model.batch), default=None)
        self.effort = max(1, max(m.rows * m.model.effort for m in members) // self.rows)

    @lazy
    def estimate(self) -> Floats:
        return np.concatenate([member.estimate for member in self.members])

    def series(self, rows: slice) -> Columns:
        return [column for member in self.members for column in member.model.series(rows)]

    def at_weights(self, weights: Floats) -> Floats:
        return np.concatenate([_weighed(member, weights) for member in self.members])

    def at_rows(self, rows: Ints) -> Floats:
        weights = tally(rows, self.rows)
        return np.concatenate(
            [
                self._picked(member, rows) if member.model.needs_rows else _weighed(member, weights)
                for member in self.members
            ]
        )

    def _picked(self, member: Cell, picks: Ints) -> Floats:
        if (numbers := own_units(member, self.rows)) is None:
            return member.at_units(picks).values
        return np.hstack([_at_own_units(member, units[units >= 0]) for units in numbers[picks]])


def _at_own_units(member: Cell, units: Ints) -> Floats:
    """(values, 1), for the member's part of one resample, which may be empty."""
    if not len(units):
        parts = member.statistic.outputs or [""] * len(member.estimate)
        return np.array([[0.0 if member.statistic.is_total_in(part) else np.nan] for part in parts])
    return member.at_units(units[None]).values


def _weighed(member: Cell, weights: Floats) -> Floats:
    own = weights if member.places is None else weights.take(member.places, axis=1)
    return member.at_weights(own).values


class _Block(NamedTuple):
    """Where a member stands among the joint features."""

    sums: UnitSums
    features: slice
    counter: int | None
    """The feature that counts its rows, unless each unit of the urn is one of them."""
    numbers: Ints | None


class JointSums(JointModel, SumsModel):
    """The members' features side by side, zero where a unit is not theirs."""

    at_weights, at_rows = SumsModel.at_weights, Model.at_rows

    def __init__(self, columns: Columns, members: Sequence[Cell]) -> None:
        super().__init__(columns, members)
        self.effort, self._width = 1, 0
        self._blocks: list[_Block] = []
        shared: dict[Layout, tuple[int | None, Ints | None]] = {}
        for member in members:
            assert member.sums is not None
            if member.layout not in shared:
                counted = member.places is not None or member.layout.clusters is not None
                shared[member.layout] = (
                    self._width if counted else None,
                    own_units(member, self.rows),
                )
                self._width += counted
            features = slice(self._width, self._width + member.sums.model.shape[0])
            self._blocks.append(_Block(member.sums, features, *shared[member.layout]))
            self._width = features.stop
        self.cheap = all(block.sums.model.cheap for block in self._blocks)

    def features(self, rows: slice | Ints) -> Floats:
        size = len(range(self.rows)[rows]) if isinstance(rows, slice) else len(rows)
        table = np.zeros((self._width, 1, size))
        for sums, features, count, numbers in self._blocks:
            present: slice | Ints = slice(None)
            own = rows
            if numbers is not None:
                present = np.flatnonzero(numbers[rows] >= 0)
                own = numbers[rows][present]
            totals = sums.totals(own)
            table[features, :, present] = totals[: features.stop - features.start]
            if count is not None:
                table[count, 0, present] = 1 if sums.layout.clusters is None else totals[-1, 0]
        return table

    def _parts(self, sums: Floats, count: Floats) -> Iterator[tuple[_Block, Floats, Floats]]:
        for block in self._blocks:
            yield (
                block,
                sums[block.features],
                count if block.counter is None else sums[block.counter, 0],
            )

    def from_sums(self, sums: Floats, count: Floats) -> Floats:
        parts = self._parts(sums, count)
        return np.concatenate([block.sums.model.from_sums(*own) for block, *own in parts])

    def gradient(self, sums: Floats, count: Floats) -> Floats:
        by_member = []
        for block, *own in self._parts(sums, count):
            gradient = block.sums.model.gradient(*own)
            wide = np.zeros((self._width, *gradient.shape[1:]))
            wide[block.features] = gradient
            if block.counter is not None:
                wide[block.counter] = block.sums.model.count_slope(gradient, *own)
            by_member.append(wide)
        return np.concatenate(by_member, axis=1)


class JointQuantiles(OrderModel):
    """Quantiles of one column, which share their order statistics."""

    def __init__(self, columns: Columns, members: Sequence[Cell]) -> None:
        super().__init__(columns)
        self._models = [m.model for m in members if isinstance(m.model, Quantiles)]

    @lazy
    def estimate(self) -> Floats:
        return np.concatenate([model.estimate for model in self._models])

    def ranks(self, draws: int) -> list[int]:
        return sorted({rank for model in self._models for rank in model.ranks(draws)})

    def from_order(self, values: dict[int, Floats], between: Floats, draws: int) -> Floats:
        return np.concatenate([model.from_order(values, between, draws) for model in self._models])

    def at_weights(self, weights: Floats) -> Floats:
        return np.concatenate([model.at_weights(weights) for model in self._models])

"""Quick ways to draw the cells of one urn together, where they are not one table of sums."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from bootwidget.basics.arrays import WORKSPACE, Floats, Ints, at, stretches
from bootwidget.cells.cell import Cell, Replicates
from bootwidget.cells.joint import JointCell, joint_cell
from bootwidget.data.layout import Layout
from bootwidget.engine import compiled
from bootwidget.engine.one_pass.sums import OnePass
from bootwidget.engine.schemes.base import Sampler, batch_size
from bootwidget.engine.schemes.windows import Window, combined, has_windows, windows_of
from bootwidget.engine.tiles import TiledDraw

_FEWEST_UNITS = 500
"""Up to here the plain path is quick, and the card can show each resample's rows."""
_MOST_PIECES, _MOST_WATCHED_STRATA = 5_000, 50


def joint_sampler(cell: JointCell, *, exact: bool) -> Sampler | None:
    urn = cell.layout
    counted = any(member.layout.copies is not None for member in cell.members)
    if urn.units <= _FEWEST_UNITS or urn.omitting.any() or counted:
        return None
    if all(member.sums for member in cell.members):
        domains = _domains(cell)
        return DomainSums(cell, domains, exact=exact) if domains else None
    served = all(m.sums or has_windows(m.model) for m in cell.members)
    if served and len(urn.strata) <= _MOST_WATCHED_STRATA:
        windows = {member: windows_of(member, urn) for member in cell.members if not member.sums}
        watched = np.unique(np.concatenate([w.units for own in windows.values() for w in own]))
        if (_per_stratum(urn, watched) < 0.75 * urn.strata).all():
            return WatchedQuantiles(cell, windows, watched, exact=exact)
    return None


def _per_stratum(urn: Layout, units: Ints) -> Ints:
    """How many of some units, in order, each stratum has."""
    return np.diff(np.searchsorted(units, urn.stratum_starts), append=len(units))


def _outputs(cell: JointCell, chosen: Sequence[Cell]) -> Ints:
    """The places of some members' values among those of all."""
    wanted = set(chosen)
    widths = [len(member.estimate) for member in cell.members]
    return np.flatnonzero(np.repeat([member in wanted for member in cell.members], widths))


class WatchedQuantiles(Sampler):
    """Only about √n sorted rows can be a resample's quantile. Their units are picked one by one.
    The rest are added up: the other members' features, and the rows below and above."""

    workspace = 16_000_000

    def __init__(
        self, cell: JointCell, by_member: dict[Cell, list[Window]], watched: Ints, *, exact: bool
    ) -> None:
        from scipy.linalg import block_diag  # slow to import

        super().__init__(cell)
        of_sums = [member for member in cell.members if member.sums]
        self._sums = joint_cell(cell.layout, of_sums).sums if of_sums else None
        outputs = [_outputs(cell, of_sums), _outputs(cell, list(by_member))]
        self._order = np.argsort(np.concatenate(outputs))
        self._members = [(member.model, len(own)) for member, own in by_member.items()]
        windows = [window for own in by_member.values() for window in own]
        self._windows, first = [], len(watched)
        for window in windows:
            lumps = np.arange(first, first + window.model.rows - len(window.units))
            columns = np.r_[lumps, np.searchsorted(watched, window.units)][window.model.ranking]
            first += len(window.counts)
            self._windows.append((window._replace(counts=np.empty(0)), columns, first - 1))
        self._counts = np.concatenate([window.counts for window in windows])
        self._rest = np.delete(np.arange(cell.layout.units), watched)
        self._table = self._totals(watched)
        own = [self._sums.directions] if self._sums else []
        directions = block_diag(*own, *(window.directions for window in windows))
        if not len(directions):  # a minimum or a maximum depends on no count
            directions = np.zeros((1, directions.shape[1]))
        self._watched = Layout(_per_stratum(cell.layout, watched))
        rest = Layout(cell.layout.strata - self._watched.strata)
        self._one_pass = OnePass(self._of_rest, rest, directions, exact=exact)
        self.approximates = self._one_pass.approximates
        singly = sum(len(window.units) for window in windows)
        self.cost = self._one_pass.cost + 8 * singly
        self._at_once = max(10, WORKSPACE // singly)
        self.batch = max(10, batch_size(singly + self._one_pass.cost / 32, 1 << 20))

    def _totals(self, units: Ints) -> Floats:
        counts = at(self._counts, units)
        return np.vstack([self._sums.features_of(units), counts]) if self._sums else counts

    def _of_rest(self, units: slice | Ints) -> Floats:
        return self._totals(self._rest[units])

    def draw(self, rng: np.random.Generator, count: int, with_se: bool) -> Replicates:
        layout, watched = self.cell.layout, self._watched
        draws = rng.binomial(
            layout.stratum_draws, watched.strata / layout.strata, (count, len(layout.strata))
        ).T
        others = list(layout.stratum_draws[:, None] - draws)
        totals = self._one_pass.draw(rng, others, count, squares=False)[0]
        parts = stretches(count, self._at_once)
        values = [np.hstack([self._add_watched(rng, draws[:, p], totals[:, p]) for p in parts])]
        if self._sums:
            values.insert(0, self._sums.value(totals[: self._sums.features, None], layout.draws))
        return Replicates(np.concatenate(values)[self._order])

    def _add_watched(self, rng: np.random.Generator, draws: Ints, totals: Floats) -> Floats:
        """Adds the watched units' draws to the `totals` of the rest. Returns the quantiles."""
        count = draws.shape[1]
        units, lumps = self._watched.units, len(self._counts)
        weights = np.empty((count, units + lumps))
        for among, own in zip(self._watched.stratum_stretches(), draws, strict=True):
            if among.stop > among.start:
                TiledDraw(rng, among, own, count).fill(weights)
        totals += self._table @ weights[:, :units].T
        weights[:, units:] = lumped = totals[len(totals) - lumps :].T
        whole = weights.astype(np.intp)  # which NumPy accumulates eight times as fast
        whole[:, units:] = lumped.round()
        values = (
            window.model.at_cumulative(whole.take(columns, axis=1).cumsum(axis=1))
            if window.weights is None
            else window.at_weighted(weights.take(columns, axis=1), whole[:, rows])
            for window, columns, rows in self._windows
        )
        return np.concatenate([combined(m, list(islice(values, k))) for m, k in self._members])

    def expect(self, count: int, with_se: bool, wait: bool) -> None:
        self._one_pass.expect(count, False, wait)
        compiled.expect(count * self._watched.units, None, wait=wait)


def _domains(cell: JointCell) -> list[tuple[Ints, list[Cell]]] | None:
    """Each group's units and members, if there are several groups and no unit is in two."""
    groups: dict[str, list[Cell]] = {}
    for member in cell.members:
        groups.setdefault(member.label, []).append(member)
    if not 1 < len(groups) <= _MOST_PIECES / len(cell.layout.strata):
        return None
    units = [
        np.unique(np.concatenate([member.urn_units for member in members]))
        for members in groups.values()
    ]
    overlap = np.bincount(np.concatenate(units)).max() > 1
    return None if overlap else list(zip(units, groups.values(), strict=True))


class DomainSums(Sampler):
    """One multinomial shares a stratum's draws among the groups, and each adds up its own."""

    workspace = 32_000_000

    def __init__(
        self, cell: JointCell, domains: list[tuple[Ints, list[Cell]]], *, exact: bool
    ) -> None:
        super().__init__(cell)
        urn = cell.layout
        self._sizes = np.zeros((len(urn.strata), len(domains) + 1), dtype=np.intp)
        self._domains = []
        for number, (units, members) in enumerate(domains):
            sizes = _per_stratum(urn, units)
            self._sizes[:, number] = sizes
            layout = Layout(sizes[sizes > 0])
            own = [replace(m, places=np.searchsorted(units, m.urn_units)) for m in members]
            sums = joint_cell(layout, own).sums
            assert sums is not None
            one_pass = OnePass(sums.features_of, layout, sums.directions, exact=exact)
            self._domains.append((sums, one_pass, np.flatnonzero(sizes)))
        self._sizes[:, -1] = urn.strata - self._sizes.sum(axis=1)
        place = {member: number for number, member in enumerate(cell.members)}
        drawn = [member for _, members in domains for member in members]
        numbers = np.repeat([place[m] for m in drawn], [len(m.estimate) for m in drawn])
        self._order = np.argsort(numbers, kind="stable")
        self.approximates = any(one_pass.approximates for _, one_pass, _ in self._domains)
        self.cost = sum(one_pass.cost for _, one_pass, _ in self._domains)
        self.batch = max(50, batch_size(self._sizes.size + len(numbers) + self.cost / 64, 1 << 22))

    def draw(self, rng: np.random.Generator, count: int, with_se: bool) -> Replicates:
        urn = self.cell.layout
        shares = self._sizes / urn.strata[:, None]
        draws = rng.multinomial(urn.stratum_draws, shares, (count, len(shares))).T
        values = []
        for (sums, one_pass, strata), own in zip(self._domains, draws, strict=False):
            totals = one_pass.draw(rng, list(own[strata]), count, squares=False)[0]
            values.append(sums.value(totals[:, None], own.sum(axis=0)))
        return Replicates(np.concatenate(values)[self._order])

    def expect(self, count: int, with_se: bool, wait: bool) -> None:
        for _, one_pass, _ in self._domains:
            one_pass.expect(count, False, wait)

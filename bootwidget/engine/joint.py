"""Plans whose cells share urns, drawn as one."""

import threading
from collections.abc import Sequence

import numpy as np

from bootwidget.basics.arrays import Floats, Ints
from bootwidget.basics.lazy import lazy
from bootwidget.basics.progress import Steps
from bootwidget.cells.joint import joint_cell, own_units
from bootwidget.data.layout import Layout
from bootwidget.engine.draws import Draws
from bootwidget.engine.plan import Plan
from bootwidget.engine.schemes.base import Sampler


class JointPlan:
    """One cell for each urn. Its outputs are those of the plans, one plan after another."""

    def __init__(self, plans: Sequence[Plan]) -> None:
        self.plans = plans
        self.names = tuple(name for plan in plans for name in plan.names)
        self.black_box = any(plan.black_box for plan in plans)
        cells = [cell for plan in plans for cell in plan.cells]
        members: dict[Layout, list[int]] = {}
        for number, cell in enumerate(cells):
            members.setdefault(cell.urn or cell.layout, []).append(number)
        self._cells = [
            cells[own[0]]
            if len(own) == 1 and cells[own[0]].places is None
            else joint_cell(urn, [cells[number] for number in own])
            for urn, own in members.items()
        ]
        widths = np.concatenate([np.bincount(plan.cell_of_output) for plan in plans])
        self.urn_of_cell, starts = np.empty((2, len(cells)), dtype=np.intp)
        for urn, own in enumerate(members.values()):
            self.urn_of_cell[own], starts[own] = urn, np.cumsum(widths[own]) - widths[own]
        self.cell_of_output = np.repeat(self.urn_of_cell, widths)
        within = np.concatenate([plan.place_of_output for plan in plans])
        self.place_of_output = np.repeat(starts, widths) + within

    @lazy
    def samplers(self) -> list[Sampler]:
        with np.errstate(all="ignore"):
            return [self.plans[0].scheme.sampler(cell) for cell in self._cells]


class SharedDraws:
    """One plan's share of the draws of a joint plan, to be read as `Draws` is."""

    with_se = False

    def __init__(self, draws: Draws, joint: JointPlan, plan: Plan) -> None:
        before = joint.plans[: joint.plans.index(plan)]
        self._draws, self._cells = draws, plan.cells
        self._first_output = sum(len(other.outputs) for other in before)
        first_cell = sum(len(other.cells) for other in before)
        self._urns = joint.urn_of_cell[first_cell : first_cell + len(plan.cells)].tolist()
        self.samplers = [draws.samplers[urn] for urn in self._urns]
        """For each of the plan's cells, that of its urn."""

    @property
    def count(self) -> int:
        return self._draws.count

    def extend(
        self, goal: int, stop: threading.Event | None = None, *, live: bool = False
    ) -> Steps:
        return self._draws.extend(goal, stop, live=live)

    def rows(self, outputs: Ints, B: int) -> list[Floats]:
        return self._draws.rows(outputs + self._first_output, B)

    def table(self, outputs: Ints, B: int) -> Floats:
        return self._draws.table(outputs + self._first_output, B)

    def picks(self, cell: int, replicate: int) -> Ints | None:
        picks = self._draws.picks(self._urns[cell], replicate)
        numbers = own_units(self._cells[cell], self.samplers[cell].cell.layout.units)
        if picks is None or numbers is None:
            return picks
        return np.asarray(numbers[picks][numbers[picks] >= 0])

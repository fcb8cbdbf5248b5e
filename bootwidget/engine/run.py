"""One plan with one seed: the one place that supplies what a distribution holds."""

import threading
from collections.abc import Callable, Collection
from typing import Any, TypeVar

import numpy as np

from bootwidget.basics.arrays import Floats, Ints
from bootwidget.basics.checks import MAX_RESAMPLES
from bootwidget.basics.lazy import lazy
from bootwidget.basics.progress import Steps
from bootwidget.basics.quantiles import moments
from bootwidget.engine.describe import terms_of
from bootwidget.engine.draws import Drawable, Draws
from bootwidget.engine.jackknife import Jackknife
from bootwidget.engine.joint import SharedDraws
from bootwidget.engine.nested import NestedBootstrap
from bootwidget.engine.plan import Plan
from bootwidget.engine.workers import WorkerPool
from bootwidget.intervals.distribution import Distribution, Pivots, select_influences
from bootwidget.intervals.term import Estimand, Need

_WORKSPACE_BYTES = 200_000_000
"""For the temporary arrays of all threads together."""
_LEAST_NESTED = 50
"""Outer resamples from which a nested bootstrap gives a provisional interval."""


_Plan = TypeVar("_Plan", bound=Drawable)


def pool_for(plan: _Plan, workers: int | None, executor: Any) -> WorkerPool[_Plan]:
    """The user's own function gets one thread, since it may not be safe on more."""
    affordable = _WORKSPACE_BYTES // max(sampler.workspace for sampler in plan.samplers)
    most = 1 if plan.black_box else max(1, int(affordable))
    return WorkerPool(plan, workers, executor, most_threads=most)


class Run:
    """The replicates so far, and whatever else the methods have asked for."""

    def __init__(
        self,
        pool: WorkerPool[Plan],
        seed: int,
        expects_pivots: Callable[[Estimand], bool],
        most: int = MAX_RESAMPLES,
        shared: SharedDraws | None = None,
    ) -> None:
        """If pivots are expected, each resample's SE is computed along with it, which is quicker.

        `most` caps the batches of a simulation's runs, which are short and never extended. `shared`
        are its draws, if it has them in common with other metrics or across its groups.
        """
        self.pool = pool
        self.plan = pool.payload
        self.seed = seed
        self._most = most
        drawn_by = shared.samplers if shared else [each.settled() for each in self.plan.samplers]
        self.terms = terms_of(self.plan, drawn_by)
        with_se = self.plan.gives_se and expects_pivots(self.terms[0].estimand)
        self.draws = shared or Draws(pool, seed, with_se=with_se, most=most)

    @property
    def by_metric(self) -> list["Run"]:
        return [self]

    @property
    def count(self) -> int:
        return self.draws.count

    @lazy
    def _jackknife(self) -> Jackknife:
        return Jackknife(self.pool)

    @lazy
    def _pivot_loop(self) -> Draws | NestedBootstrap:
        """The same resamples with their SEs or, where no formula gives those, nested ones."""
        if not self.plan.gives_se:
            return NestedBootstrap(self.pool, self.seed, *self._nest_size(outer=2_000, inner=100))
        if isinstance(self.draws, Draws) and self.draws.with_se:
            return self.draws
        return Draws(self.pool, self.seed, with_se=True, most=self._most)

    @lazy
    def _rank_loop(self) -> NestedBootstrap:
        return NestedBootstrap(self.pool, self.seed, *self._nest_size(outer=2_000, inner=1_000))

    def _nest_size(self, outer: int, inner: int) -> tuple[int, int]:
        thrift = 2 if self.plan.statistic.black_box else 1
        return min(outer // thrift, self._most), min(inner // thrift, self._most)

    def _loop(self, need: Need, B: int) -> tuple[Draws | NestedBootstrap, int]:
        """The further resampling that a need calls for, and the count that it must reach."""
        loop = self._pivot_loop if need == "pivots" else self._rank_loop
        return loop, loop.outer if isinstance(loop, NestedBootstrap) else B

    def _has_begun(self, need: Need) -> bool:
        """Only asking must not make a loop, since that can take a pass over the data."""
        if need == "pivots":
            return self.draws.with_se or "_pivot_loop" in vars(self)
        return "_rank_loop" in vars(self)

    def draw(self, B: int, stop: threading.Event | None = None, *, live: bool = False) -> Steps:
        return self.draws.extend(B, stop, live=live)

    def supply(self, need: Need, B: int, stop: threading.Event | None = None) -> Steps:
        """Compute what is still missing of a need."""
        if need == "jackknife":
            return self._jackknife.complete(stop)
        loop, goal = self._loop(need, B)
        return loop.extend(goal, stop)

    def done(self, need: Need, B: int) -> float:
        """How much of a need has been supplied, from 0 to 1."""
        if need == "jackknife":
            return self._jackknife.done
        if not self._has_begun(need):
            return 0.0
        loop, goal = self._loop(need, B)
        return min(1.0, loop.count / goal)

    def is_usable(self, need: Need, B: int) -> bool:
        """Whether enough of a need is there for an interval, if only a provisional one."""
        if need == "jackknife":
            return self.done(need, B) == 1
        if not self._has_begun(need):
            return False
        loop, goal = self._loop(need, B)
        return loop.count >= min(goal, _LEAST_NESTED)

    def distribution(self, B: int, places: Ints, parts: Collection[Need] = ()) -> Distribution:
        """The first `B` replicates of some terms, with these parts as far as they have come."""
        plan, draws = self.plan, self.draws
        influences = self._jackknife.influences if "jackknife" in parts else None
        if influences and not np.array_equal(places, np.arange(len(plan.names))):
            influences = select_influences(influences, places, len(plan.names))
        by_arm = [draws.rows(side, B) for side in plan.arm_outputs[:, places] if plan.contrast]
        return Distribution(
            tuple(self.terms[place] for place in places),
            plan.estimate[places],
            plan.combine([draws.table(side, B) for side in plan.term_outputs[:, places]]),
            tuple(zip(*by_arm, strict=True)),
            influences,
            self._pivots(B, places) if "pivots" in parts else None,
            self._rank_loop.table(places)[2] if "ranks" in parts else None,
        )

    def _pivots(self, B: int, places: Ints) -> Pivots:
        plan, loop = self.plan, self._pivot_loop
        # Scaled to a full resample's size, or the pivot would undo the widening by `fraction`.
        to_full_size = np.sqrt(plan.fraction)
        if isinstance(loop, NestedBootstrap):
            values, se, _ = loop.table(places)
            return Pivots(values, se * to_full_size, np.full(len(places), np.nan))
        outputs, count = plan.term_outputs[:, places], min(B, loop.count)
        sides = [loop.table(side, count) for side in outputs]
        spreads = [loop.table(side, count, layer=1) for side in outputs]
        if plan.design.strata or plan.fraction < 1:
            factors = to_full_size * np.array([cell.layout.se_factor for cell in plan.cells])
            by_side = zip(spreads, factors[plan.cell_of_output[outputs]], strict=True)
            spreads = [se * factor[:, None] for se, factor in by_side]
        own: list[Floats] = (
            [plan.se_of_outputs(side) for side in outputs]
            if plan.samplers[0].has_estimate_se
            else [moments(side)[2] * to_full_size for side in sides]
        )
        estimate_se = plan.combine_se(list(plan.outputs[outputs]), own)
        return Pivots(plan.combine(sides), plan.combine_se(sides, spreads), estimate_se)

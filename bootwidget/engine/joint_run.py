"""The runs of several metrics, which see the same resamples, as one."""

import threading
from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np

from bootwidget.basics.arrays import Ints
from bootwidget.basics.checks import MAX_RESAMPLES
from bootwidget.basics.progress import Steps
from bootwidget.engine.draws import Draws
from bootwidget.engine.joint import JointPlan, SharedDraws
from bootwidget.engine.plan import Plan
from bootwidget.engine.run import Run, pool_for
from bootwidget.intervals.distribution import Distribution
from bootwidget.intervals.stacked import stack
from bootwidget.intervals.term import Estimand, Need


def start_runs(
    plans: Sequence[Plan],
    seed: int,
    expects_pivots: Callable[[Estimand], bool],
    workers: int | None = None,
    executor: Any = None,
    most: int = MAX_RESAMPLES,
) -> list[Run]:
    """One for each plan."""
    pools = [pool_for(plan, workers, executor) for plan in plans]
    if len(plans) == 1 and not any(cell.urn for cell in plans[0].cells):
        return [Run(pools[0], seed, expects_pivots, most)]
    joint = JointPlan(plans)
    draws = Draws(pool_for(joint, workers, executor), seed, with_se=False, most=most)
    return [
        Run(pool, seed, expects_pivots, most, SharedDraws(draws, joint, pool.payload))
        for pool in pools
    ]


class JointRun:
    """A source whose terms are those of its runs in turn. Each run meets its own needs."""

    def __init__(self, runs: list[Run]) -> None:
        self.by_metric = runs
        self.terms = tuple(term for run in runs for term in run.terms)
        sizes = [len(run.terms) for run in runs]
        self._run_of_term = np.repeat(np.arange(len(runs)), sizes)
        self._first_terms = np.cumsum(sizes) - sizes

    @property
    def count(self) -> int:
        return self.by_metric[0].count

    def draw(self, B: int, stop: threading.Event | None = None, *, live: bool = False) -> Steps:
        return self.by_metric[0].draw(B, stop, live=live)

    def supply(self, need: Need, B: int, stop: threading.Event | None = None) -> Steps:
        for run in self.by_metric:
            yield from run.supply(need, B, stop)

    def done(self, need: Need, B: int) -> float:
        """Every metric gets a jackknife, but only some may be asked for further resamples."""
        shares = [run.done(need, B) for run in self.by_metric]
        asked = shares if need == "jackknife" else [share for share in shares if share] or [0]
        return sum(asked) / len(asked)

    def is_usable(self, need: Need, B: int) -> bool:
        return any(run.is_usable(need, B) for run in self.by_metric)

    def distribution(self, B: int, places: Ints, parts: Collection[Need] = ()) -> Distribution:
        pieces = []
        for number in dict.fromkeys(self._run_of_term[places].tolist()):
            run, own = self.by_metric[number], np.flatnonzero(self._run_of_term[places] == number)
            ready = [need for need in parts if run.is_usable(need, B)]
            terms = places[own] - self._first_terms[number]
            pieces.append((own, run.distribution(B, terms, ready)))
        return stack(pieces)

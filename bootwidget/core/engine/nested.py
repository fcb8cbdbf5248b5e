"""The bootstrap of each resample: what calibration needs, and studentizing without a formula."""

import threading
from collections.abc import Generator
from contextlib import closing
from typing import NamedTuple

import numpy as np

from bootwidget.core.arrays import WORKSPACE, Floats
from bootwidget.core.engine.crew import Crew
from bootwidget.core.engine.draws import Draws
from bootwidget.core.engine.plan import Plan
from bootwidget.core.engine.summary import ROUNDING, moments
from bootwidget.core.seeds import Purpose, new_seed, stream


class Task(NamedTuple):
    number: int
    outer: int
    inner: int
    seed: int


def samples_at_once(plan: Plan) -> int:
    """Stacked samples share their inner draws, so a stack is kept small against the whole."""
    return int(np.clip(4 * WORKSPACE // plan.rows, 1, 50)) if plan.stacks else 1


def _bootstrap_resamples(plan: Plan, task: Task) -> Floats:
    rng = stream(task.seed, Purpose.NESTED, task.number)
    inner = plan.resampled(rng, task.outer)
    draws = Draws(Crew(inner), new_seed(rng), errors=False, most=task.inner)
    for _ in draws.extend(task.inner):
        pass
    replicates = inner.combine(draws.sides(task.inner))
    valid, _, se = moments(replicates)
    gap = replicates - np.tile(plan.estimate, task.outer)[:, None]
    tolerance = ROUNDING * se[:, None]
    # Ties are split at random: always halving them would make the ranks too even.
    below = np.count_nonzero(gap < -tolerance, axis=1)
    tied = np.count_nonzero(np.abs(gap) <= tolerance, axis=1)
    ranks = (below + rng.random(len(tied)) * tied) / valid
    return np.array([inner.estimate, se, ranks]).reshape(3, task.outer, -1).transpose(0, 2, 1)


class Nested:
    """For each of `outer` resamples: its value, its bootstrap SE, and the estimate's rank among
    its own `inner` replicates."""

    def __init__(self, crew: Crew[Plan], seed: int, outer: int, inner: int) -> None:
        self._crew = crew
        self._step = samples_at_once(crew.payload)
        self._tasks = [Task(i, self._step, inner, seed) for i in range(-(-outer // self._step))]
        self._parts: dict[int, Floats] = {}
        self.inner = inner
        self.outer = self._step * len(self._tasks)

    @property
    def count(self) -> int:
        return self._step * len(self._parts)

    def extend(self, outer: int, stop: threading.Event | None = None) -> Generator[int, None, None]:
        tasks = self._tasks[len(self._parts) : -(-outer // self._step)]
        effort = len(tasks) * self._step * self.inner * self._crew.payload.rows
        with closing(self._crew.map(_bootstrap_resamples, tasks, effort, stop)) as parts:
            for task, part in zip(tasks, parts, strict=True):
                self._parts[task.number] = part
                yield self.count

    def table(self, outer: int) -> Floats:
        """(value or SE or rank, terms, the first `outer` resamples)"""
        return np.concatenate([self._parts[i] for i in range(outer // self._step)], axis=-1)

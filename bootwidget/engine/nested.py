"""The bootstrap of each resample: what calibration needs, and studentizing without a formula."""

from functools import partial
from typing import NamedTuple

import numpy as np

from bootwidget.basics.arrays import WORKSPACE, Floats, Ints
from bootwidget.basics.progress import finish
from bootwidget.basics.quantiles import ROUNDING, moments
from bootwidget.basics.seeds import Purpose, new_seed, stream
from bootwidget.engine.draws import Draws
from bootwidget.engine.loop import Batches
from bootwidget.engine.plan import Plan
from bootwidget.engine.workers import WorkerPool


class Task(NamedTuple):
    """One batch of outer resamples."""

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
    draws = Draws(WorkerPool(inner), new_seed(rng), with_se=False, most=task.inner)
    finish(draws.extend(task.inner))
    replicates = inner.combine([draws.table(side, task.inner) for side in inner.term_outputs])
    valid, _, se = moments(replicates)
    shift = replicates - np.tile(plan.estimate, task.outer)[:, None]
    tolerance = ROUNDING * se[:, None]
    # Ties are split at random: always halving them would make the ranks too even.
    below = np.count_nonzero(shift < -tolerance, axis=1)
    tied = np.count_nonzero(np.abs(shift) <= tolerance, axis=1)
    ranks = (below + rng.random(len(tied)) * tied) / valid
    return np.array([inner.estimate, se, ranks]).reshape(3, task.outer, -1).transpose(0, 2, 1)


class NestedBootstrap(Batches[Floats]):
    """For each of `outer` resamples: its value, its bootstrap SE, and the estimate's rank among
    its own `inner` replicates."""

    def __init__(self, pool: WorkerPool[Plan], seed: int, outer: int, inner: int) -> None:
        size = samples_at_once(pool.payload)
        task = partial(Task, outer=size, inner=inner, seed=seed)
        cost = inner * pool.payload.rows
        super().__init__(pool, _bootstrap_resamples, "resamples", size=size, cost=cost, task=task)
        self.outer = size * -(-outer // size)

    def table(self, places: Ints) -> Floats:
        """(value or SE or rank, terms, the resamples so far)"""
        return np.concatenate([part[:, places] for part in self.outcomes()], axis=-1)

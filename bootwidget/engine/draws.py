"""The replicates: drawn in batches of a fixed size, each seeded by its position, kept in order."""

import heapq
import threading
from collections.abc import Iterator
from contextlib import closing
from itertools import accumulate, islice
from typing import Any, NamedTuple, Protocol

import numpy as np

from bootwidget.basics.arrays import Floats, Ints
from bootwidget.basics.checks import MAX_RESAMPLES, check_replicates
from bootwidget.basics.progress import Steps
from bootwidget.basics.seeds import Purpose, stream
from bootwidget.cells.cell import Replicates
from bootwidget.engine.loop import Loop
from bootwidget.engine.schemes.base import Sampler, batch_size
from bootwidget.engine.workers import WorkerPool

_SLOW_BATCH = 30_000_000
_TINY_BATCH = 80_000
_COSTLY = 800
_FIRST_FEW = 2
_SMALL_BATCHES_UNTIL, _LATER_BATCH = 1_000, 50
"""A function may be slow, so its first batches are small. If it gets this far, they grow."""


class Drawable(Protocol):
    """What drawing needs of a plan, or of several that are drawn as one."""

    @property
    def names(self) -> tuple[str, ...]: ...
    @property
    def black_box(self) -> bool: ...
    @property
    def samplers(self) -> list[Sampler]: ...
    @property
    def cell_of_output(self) -> Ints: ...
    @property
    def place_of_output(self) -> Ints: ...


class Task(NamedTuple):
    """One batch of one cell's resamples."""

    start: int
    """The number of the batch's first replicate."""
    cell: int
    seed: int
    with_se: bool
    size: int
    position: tuple[int, ...]
    """Among the cell's batches. With the seed, it fixes the batch's random stream."""


def _stream(task: Task) -> np.random.Generator:
    return stream(task.seed, Purpose.RESAMPLE, task.cell, *task.position)


def _draw(plan: Drawable, task: Task) -> tuple[Task, Replicates]:
    return task, plan.samplers[task.cell].settled().draw(_stream(task), task.size, task.with_se)


class _Store:
    """Replicates and their SEs, cell after cell. It only grows, so a view never changes."""

    def __init__(self, outputs: Ints, with_se: bool) -> None:
        """`outputs` has the number of each cell's."""
        self.starts = np.array([0, *accumulate(outputs.tolist())])
        self.counts = [0] * len(outputs)
        self.data = np.empty((1 + with_se, self.starts[-1], 0))

    def reserve(self, count: int) -> None:
        if count > self.data.shape[-1]:
            larger, filled = np.empty((*self.data.shape[:2], count)), max(self.counts)
            larger[..., :filled] = self.data[..., :filled]
            self.data = larger

    def append(self, cell: int, batch: Replicates) -> None:
        start, end = self.counts[cell], self.counts[cell] + batch.values.shape[1]
        room = self.data[:, self.starts[cell] : self.starts[cell + 1], start:end]
        room[0] = batch.values
        if batch.se is not None:
            room[1] = batch.se
        self.counts[cell] = end


class Draws(Loop):
    """Every cell's replicates so far and, if they were asked for, their standard errors."""

    def __init__(
        self, pool: WorkerPool[Any], seed: int, *, with_se: bool, most: int = MAX_RESAMPLES
    ) -> None:
        """`most` caps the batches of a simulation's runs, which are short and never extended."""
        super().__init__(pool, _draw, "resamples")
        self._plan: Drawable = pool.payload
        self.samplers: list[Sampler] = [sampler.settled() for sampler in self._plan.samplers]
        self._sizes = [min(most, sampler.batch) for sampler in self.samplers]
        if len(self.samplers) > 2:  # these fill the workers anyway, and a small B then wastes less
            pairs = zip(self._sizes, self.samplers, strict=True)
            self._sizes = [min(size, 2_500) if s.cost > _COSTLY else size for size, s in pairs]
        self._seed = seed
        self.with_se = with_se
        self._store = _Store(np.bincount(self._plan.cell_of_output), with_se)
        self._row_of_output = (
            self._store.starts[self._plan.cell_of_output] + self._plan.place_of_output
        )
        self._lock = threading.Lock()
        self.count = 0
        """Replicates that every cell has."""
        self._behind = len(self.samplers)
        """The cells that have no more than that."""

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in self.__dict__.items() if name != "_lock"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _lock=threading.Lock())

    def _task(self, cell: int, replicate: int) -> Task:
        """The batch that holds a replicate. A slow first batch is split, to show something soon."""
        size = self._sizes[cell]
        if replicate >= _SMALL_BATCHES_UNTIL and size < (later := self._later_size(cell)):
            start = replicate - replicate % later
            return Task(start, cell, self._seed, self.with_se, later, (start // size,))
        number = replicate // size
        start, position = number * size, (number,)
        if not number and size > _FIRST_FEW and size * self.samplers[cell].cost > _SLOW_BATCH:
            if replicate < _FIRST_FEW:
                return Task(0, cell, self._seed, self.with_se, _FIRST_FEW, (0, 0))
            start, size = _FIRST_FEW, size - _FIRST_FEW
        return Task(start, cell, self._seed, self.with_se, size, position)

    def _later_size(self, cell: int) -> int:
        sampler = self.samplers[cell]
        limited = sampler.batch == sampler.cell.model.batch
        return min(_LATER_BATCH, batch_size(sampler.cost)) if limited else 0

    def _tasks_of(self, cell: int, B: int) -> Iterator[Task]:
        start = self._store.counts[cell]
        while start < B:
            yield (task := self._task(cell, start))
            start += task.size

    def _tasks(self, goal: int) -> Iterator[Task]:
        return heapq.merge(*(self._tasks_of(cell, goal) for cell in range(len(self._sizes))))

    def _effort(self, count: int) -> float:
        # Tiny batches are mostly Python, which threads cannot share.
        return count * sum(s.cost for s in self.samplers if s.cost * s.batch > _TINY_BATCH)

    def extend(
        self, goal: int, stop: threading.Event | None = None, *, live: bool = False
    ) -> Steps:
        """With `live`, someone is watching: nothing waits for the compiled kernel to load."""
        check_replicates(goal, len(self._plan.names))
        if self.count >= goal:
            return
        last_tasks = (self._task(cell, goal - 1) for cell in range(len(self._sizes)))
        with self._lock:
            self._store.reserve(max(task.start + task.size for task in last_tasks))
        wanted, steps = goal - self.count, super().extend(goal, stop)
        with closing(steps):
            if live:
                yield from islice(steps, 1)
            for sampler in () if self._pool.remote else self.samplers:
                sampler.expect(wanted, self.with_se, not live)
            yield from steps

    def _keep(self, outcome: tuple[Task, Replicates]) -> bool:
        task, batch = outcome
        with self._lock:
            counts = self._store.counts
            if counts[task.cell] == task.start:  # otherwise another thread was quicker
                self._store.append(task.cell, batch)
                self._behind -= task.start == self.count
            if not self._behind:
                self.count = min(counts)
                self._behind = counts.count(self.count)
            return self.count > task.start

    def rows(self, outputs: Ints, B: int) -> list[Floats]:
        """Views of the first `B` replicates of some outputs."""
        return [self._store.data[0, row, :B] for row in self._row_of_output[outputs]]

    def table(self, outputs: Ints, B: int, layer: int = 0) -> Floats:
        """The same as one array or, with `layer=1`, their SEs."""
        rows, data = self._row_of_output[outputs], self._store.data[layer, :, :B]
        in_order = len(rows) == 1 or (np.diff(rows) == 1).all()
        return np.asarray(data[rows[0] : rows[-1] + 1] if in_order else data[rows])

    def picks(self, cell: int, replicate: int) -> Ints | None:
        """The units of a cell that made a replicate, whichever shortcut drew it."""
        task = self._task(cell, replicate)
        return self.samplers[cell].picks(_stream(task), task.size, replicate - task.start)

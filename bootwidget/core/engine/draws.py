"""The engine loop: fixed-size blocks, each seeded by its position, kept in order."""

import heapq
import threading
from collections.abc import Generator, Iterator
from contextlib import closing
from typing import Any, NamedTuple

import numpy as np

from bootwidget.core.arrays import Floats, Ints
from bootwidget.core.checks import MAX_RESAMPLES, check_replicates
from bootwidget.core.engine.cell import Block
from bootwidget.core.engine.crew import Crew
from bootwidget.core.engine.plan import Plan
from bootwidget.core.seeds import Purpose, stream

_SLOW_BLOCK = 30_000_000
_TINY_BLOCK = 80_000
_GLIMPSE = 2


class Task(NamedTuple):
    start: int
    """The number of the block's first replicate."""
    cell: int
    seed: int
    errors: bool
    size: int
    position: tuple[int, ...]
    """Among the cell's blocks. With the seed, it fixes the block's random stream."""


def _stream(task: Task) -> np.random.Generator:
    return stream(task.seed, Purpose.RESAMPLE, task.cell, *task.position)


def _draw(plan: Plan, task: Task) -> tuple[Task, Block]:
    return task, plan.cells[task.cell].sampler.draw(_stream(task), task.size, task.errors)


class _Store:
    """One cell's replicates and errors. It only ever grows, so a view of it never changes."""

    def __init__(self, outputs: int, errors: bool) -> None:
        self.count = 0
        self.data = np.empty((1 + errors, outputs, 0))

    def reserve(self, count: int) -> None:
        if count > self.data.shape[-1]:
            larger = np.empty((*self.data.shape[:2], count))
            larger[..., : self.count] = self.data[..., : self.count]
            self.data = larger

    def append(self, block: Block) -> None:
        end = self.count + block.values.shape[1]
        self.data[0, :, self.count : end] = block.values
        if block.errors is not None:
            self.data[1, :, self.count : end] = block.errors
        self.count = end


class Draws:
    def __init__(
        self, crew: Crew[Plan], seed: int, *, errors: bool, most: int = MAX_RESAMPLES
    ) -> None:
        """`most` caps the blocks of a simulation's runs, which are short and never extended."""
        self._crew = crew
        self._plan = crew.payload
        self._sizes = [min(most, cell.sampler.block) for cell in self._plan.cells]
        self._seed = seed
        self.with_errors = errors
        self._stores = [
            _Store(outputs, errors) for outputs in np.bincount(self._plan.cell_of_output)
        ]
        self._lock = threading.Lock()
        self.count = 0
        """Replicates that every cell has."""
        self._behind = len(self._stores)
        """The cells that have no more than that."""

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in self.__dict__.items() if name != "_lock"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _lock=threading.Lock())

    def _task(self, cell: int, replicate: int) -> Task:
        """The block that holds a replicate. A slow first block is split, to show something soon."""
        size = self._sizes[cell]
        number = replicate // size
        start, position = number * size, (number,)
        if (
            not number
            and size > _GLIMPSE
            and size * self._plan.cells[cell].sampler.cost > _SLOW_BLOCK
        ):
            if replicate < _GLIMPSE:
                return Task(0, cell, self._seed, self.with_errors, _GLIMPSE, (0, 0))
            start, size = _GLIMPSE, size - _GLIMPSE
        return Task(start, cell, self._seed, self.with_errors, size, position)

    def _tasks(self, cell: int, B: int) -> Iterator[Task]:
        start = self._stores[cell].count
        while start < B:
            yield (task := self._task(cell, start))
            start += task.size

    def extend(
        self, B: int, stop: threading.Event | None = None, *, live: bool = False
    ) -> Generator[int, None, None]:
        """Draw until there are `B` replicates, yielding their number as it grows.

        With `live`, someone is watching: nothing waits for the compiled kernel to load.
        """
        check_replicates(B, len(self._plan.terms))
        if self.count >= B:
            return
        samplers = [cell.sampler for cell in self._plan.cells]
        with self._lock:
            for store, size in zip(self._stores, self._sizes, strict=True):
                store.reserve(-(-B // size) * size)
        wanted = B - self.count
        announced = self._crew.remote
        if not live and not announced:
            announced = self._announce(wanted, wait=True)
        tasks = heapq.merge(*(self._tasks(cell, B) for cell in range(len(samplers))))
        # Tiny blocks are mostly Python, which threads cannot share.
        effort = wanted * sum(s.cost for s in samplers if s.cost * s.block > _TINY_BLOCK)
        with closing(self._crew.map(_draw, tasks, effort, stop)) as blocks:
            for task, block in blocks:
                if self._keep(task, block):
                    yield min(self.count, B)
                    announced = announced or self._announce(wanted, wait=False)

    def _announce(self, count: int, *, wait: bool) -> bool:
        for cell in self._plan.cells:
            cell.sampler.expect(count, self.with_errors, wait)
        return True

    def _keep(self, task: Task, block: Block) -> bool:
        """Returns whether every cell has now come past the start of this block."""
        with self._lock:
            store = self._stores[task.cell]
            if store.count == task.start:  # otherwise another thread was quicker
                store.append(block)
                self._behind -= task.start == self.count
            if not self._behind:
                counts = [each.count for each in self._stores]
                self.count = min(counts)
                self._behind = counts.count(self.count)
            return self.count > task.start

    def sides(self, B: int, terms: Ints | slice = slice(None), layer: int = 0) -> list[Floats]:
        """(terms, B) values for each side of the plan's terms, or with `layer=1` their errors."""
        plan, gathered = self._plan, []
        for outputs in plan.sides[:, terms]:
            cells, places = plan.cell_of_output[outputs], plan.place_of_output[outputs]
            first = self._stores[cells[0]].data[layer, :, :B]
            if (cells == cells[0]).all() and np.array_equal(places, np.arange(len(first))):
                gathered.append(first)  # the usual case needs no copy
            else:
                pairs = zip(cells, places, strict=True)
                gathered.append(np.array([self._stores[i].data[layer, j, :B] for i, j in pairs]))
        return gathered

    def picks(self, cell: int, replicate: int) -> Ints | None:
        """The units of a cell that made a replicate, whichever shortcut drew it."""
        task = self._task(cell, replicate)
        return self._plan.cells[cell].sampler.picks(
            _stream(task), task.size, replicate - task.start
        )

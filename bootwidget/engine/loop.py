"""The one loop behind all resampling: tasks go to the workers, and results are kept in order."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from contextlib import closing
from functools import partial
from typing import Any, Generic, TypeVar

from bootwidget.basics.progress import Progress, Steps
from bootwidget.engine.workers import WorkerPool

Payload = TypeVar("Payload")
Outcome = TypeVar("Outcome")


class Loop(ABC):
    """Work that can be extended, paused and resumed. Timing never changes what it gives."""

    count: int
    """How much is complete."""

    def __init__(self, pool: WorkerPool[Any], work: Callable[[Any, Any], Any], noun: str) -> None:
        self._pool, self._work, self._noun = pool, work, noun

    @abstractmethod
    def _tasks(self, goal: int) -> Iterable[Any]:
        """Those that are left. Each carries all that fixes its random numbers."""

    @abstractmethod
    def _effort(self, count: int) -> float:
        """The number of values handled in doing this many more."""

    @abstractmethod
    def _keep(self, outcome: Any) -> bool:
        """Store a task's outcome. Returns whether `count` has come past its start."""

    def extend(self, goal: int, stop: threading.Event | None = None) -> Steps:
        """Work until `count` reaches `goal`. Setting `stop` raises Cancelled."""
        if self.count >= goal:
            return
        effort = self._effort(goal - self.count)
        with closing(self._pool.map(self._work, self._tasks(goal), effort, stop)) as outcomes:
            for outcome in outcomes:
                if self._keep(outcome):
                    yield Progress(min(self.count, goal), goal, self._noun)


def _numbered(work: Callable[[Any, Any], Any], payload: Any, task: tuple[int, Any]) -> Any:
    return task[0], work(payload, task[1])


class Batches(Loop, Generic[Outcome]):
    """A loop whose nth task gives `size` more of something."""

    def __init__(
        self,
        pool: WorkerPool[Payload],
        work: Callable[[Payload, Any], Outcome],
        noun: str,
        *,
        size: int,
        cost: float,
        task: Callable[[int], Any] = int,
    ) -> None:
        """`work` is given `task(n)`, by default n itself. `cost` is the effort for each one."""
        super().__init__(pool, partial(_numbered, work), noun)
        self.size, self._cost, self._task = size, cost, task
        self._outcomes: dict[int, Outcome] = {}
        self.count = 0

    def _tasks(self, goal: int) -> Iterable[tuple[int, Any]]:
        return ((n, self._task(n)) for n in range(len(self._outcomes), -(-goal // self.size)))

    def _effort(self, count: int) -> float:
        return count * self._cost

    def _keep(self, outcome: tuple[int, Outcome]) -> bool:
        # By number, since another thread may be extending the same loop.
        self._outcomes[outcome[0]] = outcome[1]
        self.count = self.size * len(self._outcomes)
        return True

    def outcomes(self) -> list[Outcome]:
        return [self._outcomes[n] for n in range(len(self._outcomes))]

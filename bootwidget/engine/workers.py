"""The workers: this thread, a pool of threads, or a remote executor. Results come in order."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import islice, tee
from typing import Any, Generic, TypeVar

import numpy as np

from bootwidget.basics.arrays import keep_freed_memory
from bootwidget.basics.checks import MAX_WORKERS
from bootwidget.basics.lazy import lazy
from bootwidget.basics.progress import Cancelled
from bootwidget.engine.remote import (
    DaskRemote,
    ExecutorClosed,
    ExecutorRemote,
    Future,
    is_dask_client,
)
from bootwidget.engine.threads import Threads

Payload = TypeVar("Payload")
Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_WORK_WORTH_A_THREAD = 2_000_000
_SECONDS_PER_THREAD_TASK = 0.002
_SECONDS_PER_REMOTE_TASK = 0.2
_POLL_SECONDS = 0.05


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _run_batch(
    work: Callable[[Payload, Item], Outcome], items: list[Item], payload: Payload
) -> tuple[list[Outcome], float]:
    keep_freed_memory()
    started = time.perf_counter()
    with np.errstate(all="ignore"):
        return [work(payload, item) for item in items], time.perf_counter() - started


class WorkerPool(Generic[Payload]):
    """Applies functions to one payload, which travels to each remote worker once."""

    def __init__(
        self,
        payload: Payload,
        workers: int | None = 1,
        executor: Any = None,
        *,
        most_threads: int = MAX_WORKERS,
    ) -> None:
        """`most_threads` limits only the threads that the user did not ask for."""
        self.payload = payload
        self._workers = workers
        self._executor = executor
        self._most_threads = most_threads

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(WorkerPool, most_threads=self._most_threads), (self.payload, self._workers)

    @property
    def remote(self) -> bool:
        return self._executor is not None

    def serving(self, payload: Any) -> "WorkerPool[Any]":
        """The same workers, for another payload."""
        return WorkerPool(payload, self._workers, self._executor, most_threads=self._most_threads)

    @lazy
    def _remote(self) -> DaskRemote | ExecutorRemote:
        kind = DaskRemote if is_dask_client(self._executor) else ExecutorRemote
        return kind(self._executor, self.payload)

    def map(
        self,
        work: Callable[[Payload, Item], Outcome],
        items: Iterable[Item],
        effort: float,
        stop: threading.Event | None = None,
    ) -> Generator[Outcome, None, None]:
        """`work(payload, item)` for each item. Closing the generator cancels what is pending.

        `effort` is the number of values handled in all. Setting `stop` raises Cancelled.
        Once the executor has closed, what is left is computed here.
        """
        stop = stop or threading.Event()
        items = iter(items)
        if self.remote:
            sent, items = tee(items)
            try:
                with closing(self._map_remotely(work, sent, stop)) as outcomes:
                    for outcome, _ in zip(outcomes, items, strict=True):
                        yield outcome
                return
            except ExecutorClosed:  # a Result outlives the `with` block of its executor
                self._executor = None
        useful = min(_cores(), self._most_threads, 1 + int(effort // _WORK_WORTH_A_THREAD))
        count = self._workers or useful
        if count > 1 and (threads := _start_threads(count, self.payload)):
            with closing(threads):
                yield from _in_order(threads, work, items, count, _SECONDS_PER_THREAD_TASK, stop)
        else:
            for item in items:
                if stop.is_set():
                    raise Cancelled
                yield _run_batch(work, [item], self.payload)[0][0]

    def _map_remotely(
        self, work: Callable[[Payload, Item], Outcome], items: Iterator[Item], stop: threading.Event
    ) -> Generator[Outcome, None, None]:
        remote = self._remote
        return _in_order(remote, work, items, remote.slots, _SECONDS_PER_REMOTE_TASK, stop)


def _start_threads(count: int, payload: Any) -> Threads | None:
    try:
        return Threads(count, payload)
    except RuntimeError:  # Pyodide has no threads
        return None


def _in_order(
    workers: Threads | DaskRemote | ExecutorRemote,
    work: Callable[[Payload, Item], Outcome],
    items: Iterator[Item],
    slots: int,
    seconds_per_task: float,
    stop: threading.Event,
) -> Generator[Outcome, None, None]:
    """Items travel in batches that grow until they outweigh the cost of sending them."""
    pending: deque[Future] = deque()
    size = 1
    try:
        while True:
            while len(pending) < 3 * slots and (batch := list(islice(items, size))):
                pending.append(workers.submit(partial(_run_batch, work, batch)))
            if not pending:
                return
            if isinstance(workers, Threads):
                workers.help_until(pending[0], stop)
            outcomes, seconds = _wait(pending[0], stop)
            pending.popleft()
            size = max(1, min(2 * size, int(len(outcomes) * seconds_per_task / (seconds + 1e-9))))
            yield from outcomes
    finally:
        for future in pending:
            future.cancel()


def _wait(future: Future, stop: threading.Event) -> Any:
    while not stop.is_set():
        try:
            return future.result(_POLL_SECONDS)
        except TimeoutError:
            if future.done():  # then the error was the task's own, or it has only just finished
                return future.result()
    raise Cancelled

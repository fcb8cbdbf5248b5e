"""Keeps BLAS's threads from fighting ours for the cores.

They spin for a while after each call, so one threaded product can halve the speed of a run.
The limit holds for the whole process, but threadpoolctl lets only the thread that set it lift it.
"""

import os
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

_POLL_SECONDS = 0.05

_limit_lock = threading.Lock()
_limit = ExitStack()


@cache
def _libraries() -> Any:
    return ThreadpoolController().select(user_api="blas")


def _restore_after_fork() -> None:
    global _limit_lock
    _limit_lock = threading.Lock()
    _limit.close()


if hasattr(os, "register_at_fork"):  # Windows cannot fork
    os.register_at_fork(after_in_child=_restore_after_fork)


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Does nothing while another holds the limit. A generator must not yield inside it."""
    lock = _limit_lock
    if not lock.acquire(blocking=False):
        yield
        return
    try:
        # Only as a context manager does it let another thread set the limit afterwards.
        _limit.enter_context(_libraries().limit(limits=1))
        yield
    finally:
        _limit.close()
        lock.release()


class BlasKeeper:
    """Holds the limit while a pool has work, on a thread of its own.

    The generator that feeds the pool cannot: it may be left suspended, or go on in another thread.
    """

    def __init__(self) -> None:
        self._closed = threading.Event()
        self._thread: threading.Thread | None = None
        self._guard = threading.Lock()
        self._tasks: list[Future[Any]] = []
        """Empty unless the thread is holding the limit for them."""

    def keep_until(self, task: Future[Any]) -> None:
        with self._guard:
            if self._tasks:
                self._tasks.append(task)
                return
        if self._thread:  # it has run out of tasks, and is lifting the limit
            self._thread.join()
        if not _limit_lock.locked():
            self._tasks = [task]
            self._thread = threading.Thread(target=self._keep, name="bootwidget-blas")
            self._thread.start()

    def _has_work(self) -> bool:
        with self._guard:
            self._tasks = [task for task in self._tasks if not task.done()]
            return bool(self._tasks)

    def _keep(self) -> None:
        with single_threaded_blas():
            while not self._closed.wait(_POLL_SECONDS) and self._has_work():
                pass

    def close(self) -> None:
        self._closed.set()
        # The garbage collector can close a generator on any thread, even the keeper's.
        if self._thread and self._thread is not threading.current_thread():
            self._thread.join()

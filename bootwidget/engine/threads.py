"""Threads that share out tasks with the one that waits for them."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from typing import Any

from bootwidget.engine import remote
from bootwidget.engine.blas import BlasKeeper


class Threads:
    """The caller is one of `count`, so that no core idles while the others start or wake."""

    def __init__(self, count: int, payload: Any) -> None:
        """Raises RuntimeError where there are no threads, as in Pyodide."""
        self._payload = payload
        self._pool = ThreadPoolExecutor(count - 1, "bootwidget")
        self._pool.submit(int)
        self._keeper = BlasKeeper()
        self._waiting: deque[tuple[Future[Any], Callable[[], Any]]] = deque()

    def submit(self, task: Callable[[Any], Any]) -> Future[Any]:
        future: Future[Any] = Future()
        self._keeper.keep_until(future)
        self._waiting.append((future, partial(copy_context().run, task, self._payload)))
        self._pool.submit(self._run_next)
        return future

    def _run_next(self) -> None:
        try:
            future, task = self._waiting.popleft()
        except IndexError:  # another thread has taken it
            return
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(task())
            except BaseException as error:
                future.set_exception(error)
                if not isinstance(error, Exception):  # an interrupt must not wait for its turn
                    raise

    def help_until(self, awaited: remote.Future, stop: threading.Event) -> None:
        while self._waiting and not awaited.done() and not stop.is_set():
            self._run_next()

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)
        self._keeper.close()

"""Sending work to a `concurrent.futures.Executor` or a Dask cluster."""

import os
import sys
import threading
import uuid
import weakref
from collections.abc import Callable
from concurrent.futures import CancelledError
from typing import Any, Protocol

import cloudpickle

from bootwidget.basics.arrays import stretches
from bootwidget.basics.lazy import lazy

_KEPT_PER_WORKER = 4
_BYTES_PER_DASK_TASK = 8_000_000
"""Dask warns of a task over 10 MB."""


class ExecutorClosed(Exception):  # noqa: N818
    """The executor or the Dask client has been shut down."""


class Future(Protocol):
    """What is used of a future, from `concurrent.futures` or from Dask."""

    def result(self, timeout: float | None = None) -> Any: ...
    def done(self) -> bool: ...
    def cancel(self) -> Any: ...


def is_dask_client(executor: object) -> bool:
    return "distributed" in sys.modules and isinstance(executor, sys.modules["distributed"].Client)


def _check_open(client: Any) -> None:
    if client.status != "running":
        raise ExecutorClosed


def _unpack(*pieces: bytes) -> Any:
    return cloudpickle.loads(b"".join(pieces))


class DaskRemote:
    """Runs batches on a Dask cluster."""

    def __init__(self, client: Any, payload: object) -> None:
        self._client = client
        self._payload = payload

    @property
    def slots(self) -> int:
        _check_open(self._client)
        return max(1, sum(self._client.nthreads().values()))

    @lazy
    def _shipped(self) -> Any:
        # Tasks, not `scatter`: the scheduler can then replace them when their workers die.
        packed = cloudpickle.dumps(self._payload)
        pieces = [
            self._client.submit(bytes, packed[piece], pure=False)
            for piece in stretches(len(packed), _BYTES_PER_DASK_TASK)
        ]
        return self._client.submit(_unpack, *pieces, pure=False)

    def submit(self, task: Callable[[Any], Any]) -> Future:
        _check_open(self._client)
        key = f"bootwidget-{uuid.uuid4()}"
        return _DaskFuture(self._client.submit(task, self._shipped, key=key))


class _DaskFuture:
    """Waits for the task apart from fetching its result, which a timeout must not cut short."""

    def __init__(self, future: Any) -> None:
        self._future = future
        self._finished = finished = threading.Event()
        future.add_done_callback(lambda _: finished.set())

    def result(self, timeout: float | None = None) -> Any:
        finished = self._finished.wait(timeout)
        try:
            if not finished:
                raise TimeoutError
            return self._future.result()
        except Exception:
            _check_open(self._future.client)
            raise

    def done(self) -> bool:
        return self._finished.is_set()

    def cancel(self) -> Any:
        return self._future.client.status == "running" and self._future.cancel()


class _PayloadMissing(Exception):  # noqa: N818
    """This worker has not been sent the data yet."""


_local: "weakref.WeakValueDictionary[str, Any]" = weakref.WeakValueDictionary()
_received: dict[str, Any] = {}


def _run_on_worker(task: Callable[[Any], Any], token: str, packed: bytes | None) -> Any:
    payload = _local.get(token) or _received.get(token)
    if payload is None:
        if packed is None:
            raise _PayloadMissing
        payload = _received[token] = cloudpickle.loads(packed)
        for old in list(_received)[:-_KEPT_PER_WORKER]:
            _received.pop(old, None)
    return task(payload)


class ExecutorRemote:
    """An executor cannot address a worker, so the data go only with a task that found none."""

    def __init__(self, executor: Any, payload: object) -> None:
        self._executor = executor
        self._payload = payload
        self._token = uuid.uuid4().hex
        _local[self._token] = payload

    @property
    def slots(self) -> int:
        return int(getattr(self._executor, "_max_workers", 0) or os.cpu_count() or 1)

    @lazy
    def _packed(self) -> bytes:
        return bytes(cloudpickle.dumps(self._payload))

    def send(self, task: Callable[[Any], Any], *, with_data: bool) -> Future:
        packed = self._packed if with_data else None
        try:
            future: Future = self._executor.submit(_run_on_worker, task, self._token, packed)
        except RuntimeError as error:
            # Not so for a broken pool: whatever killed a worker must not be tried in this process.
            if "after shutdown" in str(error):
                raise ExecutorClosed from error
            raise
        return future

    def submit(self, task: Callable[[Any], Any]) -> Future:
        return _Retried(self, task)


class _Retried:
    """A future whose task can be submitted again."""

    def __init__(self, remote: ExecutorRemote, task: Callable[[Any], Any]) -> None:
        self._remote, self._task = remote, task
        self._future = remote.send(task, with_data=False)
        self._misses = 0

    def result(self, timeout: float | None = None) -> Any:
        while True:
            try:
                return self._future.result(timeout)
            except CancelledError as error:
                raise ExecutorClosed from error
            except _PayloadMissing:
                # The miss may be old news, and the worker has had the data since: ask again first.
                self._misses += 1
                self._future = self._remote.send(self._task, with_data=self._misses > 1)

    def done(self) -> bool:
        return self._future.done()

    def cancel(self) -> Any:
        return self._future.cancel()

"""Keeps BLAS's threads from fighting ours for the cores.

They spin for a while after each call, so one threaded product can halve the speed of a run.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController


@cache
def _libraries() -> Any:
    return ThreadpoolController().select(user_api="blas")


_lock = threading.RLock()
_limits: list[Any] = []
"""One entry for each holder. The first restores the user's setting."""


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    with _lock:
        _limits.append(None if _limits else _libraries().limit(limits=1))
    try:
        yield
    finally:
        with _lock:
            if last := _limits.pop():
                last.restore_original_limits()

"""When to switch from NumPy to the compiled kernel.

Importing Numba costs about as much as NumPy loses on half a billion draws. So the kernel is loaded
once this process has asked for that many in all, and a small job never waits for it.
`BOOTWIDGET_NUMBA=1` uses it at once and `BOOTWIDGET_NUMBA=0` never.
"""

import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache

from bootwidget.cells.sums import WIDEST_VECTOR, padded

TILE = 4096
"""Rows in a tile: few enough that their features stay in the processor's cache."""
_DRAWS_WORTH_AN_IMPORT = 500_000_000
_DRAWS_WORTH_A_LOAD = 150_000_000

_kernels: dict[int | None, Callable[..., None] | None] = {}
"""By the width of the table that they add up. That for None counts the rows."""
_loading = threading.Lock()
_loading_process = os.getpid()
_draws_asked = 0


@cache
def _compiler() -> Callable[[int | None, int], Callable[..., None]] | None:
    try:
        from numba import config

        from bootwidget.engine.kernel import compile_loop
    except ImportError:  # no Numba, or one that does not support this NumPy
        return None
    return None if config.DISABLE_JIT else compile_loop


def _load(width: int | None) -> None:
    global _loading_process
    if _loading.locked() and _loading_process != os.getpid():
        return  # forked in mid-load: Numba is half imported here, and its locks are held for good
    _loading_process = os.getpid()
    with _loading:
        if width not in _kernels:
            compiler = _compiler()
            _kernels[width] = compiler(width, TILE) if compiler else None


def expect(draws: int, features: int | None, *, wait: bool) -> None:
    """Announce draws that add up so many features or, for None, that are read as weights.

    If the kernel now pays, load it: here, or else in the background.
    """
    global _draws_asked
    width = padded(features) if features and features <= WIDEST_VECTOR else None
    _draws_asked += draws
    setting = os.environ.get("BOOTWIDGET_NUMBA")
    worth = _DRAWS_WORTH_A_LOAD if "numba" in sys.modules else _DRAWS_WORTH_AN_IMPORT
    if width in _kernels or setting == "0" or (setting != "1" and _draws_asked < worth):
        return
    if wait:
        _load(width)
    elif not _loading.locked():
        with suppress(RuntimeError):  # Pyodide has no threads
            threading.Thread(target=_load, args=(width,), name="bootwidget-compile").start()


def loop_for(width: int | None) -> Callable[..., None] | None:
    return None if os.environ.get("BOOTWIDGET_NUMBA") == "0" else _kernels.get(width)

"""How far a computation has come, and a progress bar for one that turns out to be slow."""

import sys
import time
import uuid
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple, TypeAlias

_PATIENCE_SECONDS = 2.0


class Progress(NamedTuple):
    """The state of a computation after one of its steps."""

    done: int
    total: int
    noun: str
    """What is being counted: "resamples"."""


Steps: TypeAlias = Generator[Progress, None, None]
"""A computation that runs a little each time it is advanced. Closing it cancels the rest."""


class Cancelled(BaseException):
    """The work was told to stop. Like an interrupt, it passes through `except Exception`."""


_watcher: ContextVar[Callable[[], None] | None] = ContextVar("watcher", default=None)


@contextmanager
def watched_by(watcher: Callable[[], None]) -> Iterator[None]:
    """Call `watcher` before each call of the user's function. It may raise Cancelled."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def checkpoint() -> None:
    """Lets slow work be stopped in the middle of a batch, which is then drawn again later."""
    if watcher := _watcher.get():
        watcher()


def finish(steps: Iterable[Progress]) -> None:
    for _ in steps:
        pass


class _NotebookLine:
    """A file for tqdm that rewrites one output of a cell, and leaves it empty.

    tqdm's own notebook bar is a widget, which a saved notebook shows as an error or as stuck.
    """

    encoding = "utf-8"

    def __init__(self, publisher: Any) -> None:
        self._publish = partial(publisher.publish, transient={"display_id": uuid.uuid4().hex})
        self._publish({"text/plain": ""})

    def write(self, text: str) -> None:
        self._publish({"text/plain": text.strip()}, update=True)

    def flush(self) -> None:
        pass


def _bar(step: Progress) -> Any:
    from tqdm import tqdm

    # IPython is not imported here: a kernel has loaded it, and a script has no use for it.
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    file: Any = _NotebookLine(shell.display_pub) if shell and hasattr(shell, "kernel") else None
    return tqdm(total=step.total, initial=step.done, unit=f" {step.noun}", leave=False, file=file)


def with_progress(steps: Iterable[Progress]) -> None:
    """Run to the end. Quick work shows nothing and does not import tqdm."""
    started = time.monotonic()
    for _, stage in groupby(steps, lambda step: step[1:]):
        for step in stage:
            if step.done < step.total and time.monotonic() - started > _PATIENCE_SECONDS:
                with _bar(step) as bar:
                    for later in stage:
                        bar.update(later.done - bar.n)

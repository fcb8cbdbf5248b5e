"""How far a computation has come, and a progress bar for one that turns out to be slow."""

import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import groupby
from typing import NamedTuple, TypeAlias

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


def with_progress(steps: Iterable[Progress]) -> None:
    """Run to the end. Quick work shows nothing and does not import tqdm."""
    started = time.monotonic()
    for (total, noun), stage in groupby(steps, lambda step: step[1:]):
        for step in stage:
            if step.done < total and time.monotonic() - started > _PATIENCE_SECONDS:
                from tqdm.auto import tqdm

                with tqdm(total=total, initial=step.done, unit=f" {noun}", leave=False) as bar:
                    for later in stage:
                        bar.update(later.done - bar.n)

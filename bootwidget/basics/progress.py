"""How far a computation has come, and a progress bar for one that turns out to be slow."""

import time
from collections.abc import Generator, Iterable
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

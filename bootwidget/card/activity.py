"""A task under way, and its progress in words."""

import threading

from bootwidget.basics.progress import Progress
from bootwidget.card.job import Task

_NAMES = {
    "draws": "Resampling",
    "pivots": "Studentizing",
    "shuffles": "Shuffling",
    "ranks": "Calibrating",
    "sampling": "Simulating the true distribution",
}


def name_of(task: Task) -> str:
    kind = str(task.key[0])
    return _NAMES.get(kind, kind.capitalize())


class Activity:
    """A task that has begun."""

    def __init__(self, task: Task, stop: threading.Event, began_at: float) -> None:
        self.task, self.stop, self.began_at = task, stop, began_at
        self.steps = task.begin(stop)
        self.progress: Progress | None = None
        self.calls = 0
        """Of the user's function. They show progress where one step takes minutes."""

    def __str__(self) -> str:
        counts = []
        if self.progress:
            counts.append("{:,} of {:,} {}".format(*self.progress))
        if self.calls:
            counts.append(f"call {self.calls:,} of your function")
        return f"{name_of(self.task)}: {', '.join(counts)}" if counts else f"{name_of(self.task)}…"

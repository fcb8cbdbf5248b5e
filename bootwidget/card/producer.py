"""Does a card's work a little at a time, and sends the frames that result."""

import threading
from collections.abc import Callable
from html import escape
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bootwidget.analysis.analysis import Analysis
from bootwidget.basics.progress import Cancelled, Steps
from bootwidget.card import export
from bootwidget.card.frames import Composer, error_frame
from bootwidget.card.job import Job, Task
from bootwidget.card.pacing import Pacer
from bootwidget.card.settings import Settings
from bootwidget.card.still import still_of
from bootwidget.intervals.distribution import Distribution
from bootwidget.plots.figure import Json


class _Running(NamedTuple):
    """A task that has begun."""

    key: tuple[object, ...]
    stop: threading.Event
    steps: Steps


class Producer:
    """Turns settings into frames. It is not thread-safe: `Session` lets one thread in at a time."""

    def __init__(
        self,
        settings: Settings,
        analysis: Analysis | None,
        pacer: Pacer,
        publish: Callable[[Json], None],
        publish_still: Callable[[str], None],
    ) -> None:
        self.pacer = pacer
        self._publish, self._publish_still = publish, publish_still
        self._job = Job(settings, analysis) if analysis else None
        self._composer = Composer()
        self._running: _Running | None = None
        self._replays = settings.replays
        self._framed: Settings | None = None
        """The settings of the latest frame."""
        self._settled = False
        """Whether that frame is the last that its settings call for."""

    def advance(self, settings: Settings, stop: threading.Event, *, hurry: bool) -> float | None:
        """Do a little. Returns the seconds until there is more to do, or None if all is done.

        `stop` is set once `settings` are out of date. With `hurry`, only the last frame is sent.
        """
        wait = None
        try:
            with np.errstate(all="ignore"):
                wait = self._advance(settings, stop, hurry)
        except Cancelled:
            wait, self._running = 0.0, None
        except Exception as error:  # the user's own function may raise anything
            frame = error_frame(settings, error)
            self._send(frame, stop)
            self._publish_still(f"<p>{escape(frame['error'])}</p>")
            self._framed = None
        if wait is None:
            self._cancel_task()
        return wait

    def release(self) -> None:
        """Free the run. IPython's `Out` may hold a closed card for ever."""
        self._cancel_task()
        self._job, self._composer = None, Composer()

    def result(self, settings: Settings) -> tuple[Analysis, Distribution]:
        self._cancel_task()
        return self._job_for(settings).complete(settings)

    def save(self, settings: Settings, path: str | PathLike[str]) -> Path:
        self._cancel_task()
        return export.save(path, self._job_for(settings), settings, self._composer.opened)

    def _advance(self, settings: Settings, stop: threading.Event, hurry: bool) -> float | None:
        if self._framed is settings and self._settled:
            if not hurry and (wait := self.pacer.seconds_to_still()):
                return wait
            self._publish_still(still_of(self._composer))
            return None
        job = self._job_for(settings)
        task = job.next_task(settings) or self._composer.next_task(job, settings)
        if task:
            self._work_on(task, stop)
            if hurry or job.source.count < 2:
                return 0.0
        wait = self.pacer.seconds_to_frame(changed=self._framed is not settings)
        if wait and not hurry:
            return 0.0 if task else wait
        if self._replays != settings.replays:
            self._replays = settings.replays
            self.pacer.restart()
        target, paused = job.target(settings), settings.paused_at is not None
        count = self.pacer.begin_frame(target, job.source.count, at_once=hurry or paused)
        settled = not task and count == target
        self._send(self._composer.frame(job, settings, count, busy=not settled), stop)
        self.pacer.end_frame()
        job.drawn = True
        self._framed, self._settled = settings, settled
        return 0.0

    def _job_for(self, settings: Settings) -> Job:
        if settings.problem:
            raise settings.problem
        if self._job is None or self._job.key != settings.run_key:
            self._cancel_task()
            self.pacer.restart()
            self._job = None  # frees the old run before the new one is made
            self._job = Job(settings)
        return self._job

    def _work_on(self, task: Task, stop: threading.Event) -> None:
        if not self._running or (self._running.key, self._running.stop) != (task.key, stop):
            self._cancel_task()
            self._running = _Running(task.key, stop, task.begin(stop))
        if next(self._running.steps, None) is None:
            self._running = None

    def _cancel_task(self) -> None:
        if self._running:
            self._running.steps.close()
            self._running = None

    def _send(self, frame: Json, stop: threading.Event) -> None:
        if not stop.is_set():
            self._publish(frame)

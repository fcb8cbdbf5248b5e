"""Keeps a card's frames in step with its settings, on a thread of its own or when asked."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from html import escape
from os import PathLike
from pathlib import Path

import numpy as np

from bootwidget.analysis.analysis import Analysis
from bootwidget.basics.progress import Steps
from bootwidget.card import export
from bootwidget.card.frames import Composer, error_frame
from bootwidget.card.job import Job, Task
from bootwidget.card.settings import Settings
from bootwidget.engine.workers import Cancelled
from bootwidget.intervals.distribution import Distribution
from bootwidget.plots.figure import Json

_FRAME_SECONDS = 0.05
_REST_PER_FRAME = 2
"""After a frame, this many times its cost goes to the run and to other cards."""
_RAMP_SECONDS = 0.9
_STILL_SECONDS = 0.3
_VIEW_SECONDS = 2.0


class _Ramp:
    """Lets the number shown climb for a moment, so that the eye sees the distribution settle."""

    def __init__(self, start: int, end: int) -> None:
        self.end = end
        self._start = start
        self._began: float | None = None

    def allows(self, now: float, *, waiting: bool) -> int:
        self._began = None if waiting else self._began or now
        share = min(1.0, 0.15 + (now - (self._began or now)) / _RAMP_SECONDS) ** 2
        return min(self.end, self._start + max(2, round(share * (self.end - self._start))))


class Session:
    """`settings` may be changed from any thread. All else happens in turns, one at a time."""

    def __init__(
        self,
        settings: Settings,
        analysis: Analysis | None,
        publish: Callable[[Json], None],
        publish_still: Callable[[str], None],
    ) -> None:
        self.settings = settings
        self._animated = True
        self._opening = 0.0
        self.shown = 0
        self.idle = False
        self._publish, self._publish_still = publish, publish_still
        self._job = Job(settings, analysis) if analysis else None
        self._composer = Composer()
        self._turn_lock, self._queue_lock = threading.Lock(), threading.Lock()
        self._state_lock = threading.Lock()
        self._stop, self._changed = threading.Event(), threading.Event()
        self._thread: threading.Thread | None = None
        self._closed = False
        self._working: tuple[object, threading.Event, Steps] | None = None
        self._ramp = _Ramp(0, 0)
        self._replays = settings.replays
        self._framed: Settings | None = None
        self._settled = False
        self._framed_at = self._due = 0.0

    def update(self, settings: Settings) -> None:
        with self._state_lock:
            if settings.work_key != self.settings.work_key:
                self._stop.set()
                self._stop = threading.Event()
            self.settings, self.idle = settings, self._closed
            self._changed.set()

    def await_view(self) -> None:
        """Hold the first ramp back a moment, or it would be over before the card is on the page."""
        self._opening = time.monotonic() + _VIEW_SECONDS

    def watched(self, *, animated: bool) -> None:
        self._animated, self._opening = animated, 0.0
        self._changed.set()

    def start(self) -> None:
        """Work in the background. Where there are no threads, `pull` does the work."""
        with self._state_lock, suppress(RuntimeError):
            if self._thread is None and not self.idle:
                thread = threading.Thread(target=self._work, name="bootwidget-card", daemon=True)
                thread.start()
                self._thread = thread

    def _work(self) -> None:
        while True:
            self._changed.clear()
            pause = self._turn()
            with self._state_lock:
                if self.idle:
                    self._thread = None
                    return
            self._changed.wait(pause)

    def pull(self) -> None:
        """Work for a frame's time, unless a thread is doing so."""
        until = time.monotonic() + _FRAME_SECONDS
        while self._thread is None and not self.idle and time.monotonic() < until:
            if self._turn():
                return

    def finish(self) -> None:
        """Work to the end on this thread, and send only the last frame."""
        while not self.idle:
            self._turn(hurry=True)

    def close(self) -> None:
        with self._state_lock:
            self._closed = True
            self._stop.set()
            self._changed.set()
        if self._thread is None:
            self._turn()

    def result(self) -> tuple[Analysis, Distribution]:
        settings = self.settings
        with self._own_turn():
            self._drop_work()
            return self._job_for(settings).complete(settings)

    def save(self, path: str | PathLike[str]) -> Path:
        settings = self.settings
        with self._own_turn():
            self._drop_work()
            return export.save(path, self._job_for(settings), settings, self._composer.opened)

    @contextmanager
    def _own_turn(self) -> Iterator[None]:
        """Locks are not fair. Waiting with the queue in hand stops the worker from cutting in."""
        with self._queue_lock:
            self._turn_lock.acquire()
        try:
            yield
        finally:
            self._turn_lock.release()

    def _drop_work(self) -> None:
        if self._working:
            self._working[2].close()
            self._working = None

    def _job_for(self, settings: Settings) -> Job:
        if settings.problem:
            raise settings.problem
        if self._job is None or self._job.key != settings.run_key:
            self._drop_work()
            self._job, self.shown, self._ramp = None, 0, _Ramp(0, 0)
            self._job = Job(settings)
        return self._job

    def _turn(self, *, hurry: bool = False) -> float:
        """Do a little, and return the seconds until there is more to do."""
        with self._own_turn(), np.errstate(all="ignore"):
            with self._state_lock:
                settings, stop = self.settings, self._stop
            pause = None
            try:
                if not self._closed:
                    pause = self._advance(settings, stop, hurry)
            except Cancelled:
                pause, self._working = 0.0, None
            except Exception as error:  # the user's own function may raise anything
                frame = error_frame(settings, error)
                self._send(frame, stop)
                self._publish_still(f"<p>{escape(frame['error'])}</p>")
                self._framed = None
            if pause is None:
                self._drop_work()
                # IPython's Out may hold the card for ever, but need not hold its run.
                if self._closed:
                    self._job, self._composer = None, Composer()
                with self._state_lock:
                    self.idle = self._closed or self.settings is settings
            return pause or 0.0

    def _send(self, frame: Json, stop: threading.Event) -> None:
        if not stop.is_set():
            self._publish(frame)

    def _advance(self, settings: Settings, stop: threading.Event, hurry: bool) -> float | None:
        if self._framed is settings and self._settled:
            return self._leave_still(hurry)
        job = self._job_for(settings)
        task = job.next_task(settings) or self._composer.next_task(job, settings)
        if task:
            self._carry_on(task, stop)
            if hurry or job.source.count < 2:
                return 0.0
        now = time.monotonic()
        due = self._framed_at + _FRAME_SECONDS / 2
        if self._framed is settings:
            due = max(self._due, self._opening)
        if now < due and not hurry:
            return 0.0 if task else due - now
        target = job.target(settings)
        self.shown = min(self._paced(settings, target, now, hurry), job.source.count)
        settled = not task and self.shown == target
        self._send(self._composer.frame(job, settings, self.shown, busy=not settled), stop)
        job.drawn = True
        self._framed, self._settled, self._framed_at = settings, settled, time.monotonic()
        self._due = self._framed_at + max(_FRAME_SECONDS, _REST_PER_FRAME * (self._framed_at - now))
        return 0.0

    def _leave_still(self, hurry: bool) -> float | None:
        """Once the controls have come to rest, update the picture for readers with no kernel."""
        wait = self._framed_at + _STILL_SECONDS - time.monotonic()
        if wait > 0 and not hurry:
            return wait
        self._publish_still(self._composer.still())
        return None

    def _carry_on(self, task: Task, stop: threading.Event) -> None:
        if not self._working or self._working[:2] != (task.key, stop):
            self._drop_work()
            self._working = task.key, stop, task.begin(stop)
        if next(self._working[2], None) is None:
            self._working = None

    def _paced(self, settings: Settings, target: int, now: float, hurry: bool) -> int:
        if self._replays != settings.replays:
            self._replays, self.shown, self._ramp = settings.replays, 0, _Ramp(0, 0)
        if hurry or not self._animated or settings.paused_at is not None or target <= self.shown:
            self._ramp = _Ramp(0, 0)
            return target
        if self._ramp.end != target:
            self._ramp = _Ramp(self.shown, target)
        return self._ramp.allows(now, waiting=now < self._opening)

"""Does a card's work a little at a time, and sends the frames that result."""

import threading
from collections.abc import Callable
from functools import partial
from os import PathLike
from pathlib import Path

import numpy as np

from bootwidget.analysis.analysis import Analysis
from bootwidget.basics.progress import Cancelled, watched_by
from bootwidget.card import export
from bootwidget.card.activity import Activity, name_of
from bootwidget.card.frames import Composer
from bootwidget.card.job import Job, Task
from bootwidget.card.pacing import Pacer
from bootwidget.card.scene import Scene
from bootwidget.card.settings import Settings
from bootwidget.card.stamp import error_frame, message_frame, stamp
from bootwidget.intervals.distribution import Distribution
from bootwidget.plots.figure import Json


class Producer:
    """Turns settings into frames. It is not thread-safe: `Session` lets one thread in at a time."""

    def __init__(
        self,
        settings: Settings,
        analysis: Analysis | None,
        pacer: Pacer,
        publish: Callable[[Json], None],
        publish_still: Callable[[], None],
    ) -> None:
        """`publish_still` makes the latest frame the one that readers with no kernel see."""
        self.pacer = pacer
        self._publish, self._publish_still = publish, publish_still
        self._job = Job(settings, analysis) if analysis else None
        self._offered: dict[object, Analysis | None] = {}
        self._composer = Composer()
        self._activity: Activity | None = None
        self._replays = settings.replays
        self._frame: Json = {}
        """The latest one."""
        self._framed: Settings | None = None
        """Its settings."""

    def advance(self, settings: Settings, stop: threading.Event, *, hurry: bool) -> float | None:
        """Do a little. Returns the seconds until there is more to do, or None if all is done.

        Setting `stop` ends the work under way. With `hurry`, only the last frame is sent.
        """
        try:
            with np.errstate(all="ignore"), watched_by(partial(self._before_call, stop)):
                return self._advance(settings, stop, hurry)
        except Cancelled:
            self._activity = None
            return 0.0
        except BaseException as error:  # the user's own function may even call sys.exit
            self._cancel_task()
            on_main_thread = threading.current_thread() is threading.main_thread()
            if isinstance(error, KeyboardInterrupt) and on_main_thread:
                raise
            self._send(error_frame(settings, error), settings, stop)
            return 0.0

    def offer(self, run_key: object, analysis: Analysis | None) -> None:
        """An analysis to carry on, since starting one may take a pass over the data. Any thread."""
        self._offered = {run_key: analysis}

    def release(self) -> None:
        """Free the run. IPython's `Out` may hold a card for ever."""
        self._cancel_task()
        self._job, self._composer, self._framed = None, Composer(), None
        self._offered = {}

    def result(self, settings: Settings) -> tuple[Analysis, Distribution]:
        self._cancel_task()
        return self._job_for(settings).complete(settings)

    def null(self, settings: Settings) -> object:
        """The null value that was typed, as `Result.test` takes it. None if there is none."""
        if settings.null is None:
            return None
        scene = Scene(self._job_for(settings), settings, 2, np.array([settings.level]))
        return None if scene.null is None else scene.one.value_type.restore_one(scene.null)

    def save(self, settings: Settings, path: str | PathLike[str]) -> Path:
        self._cancel_task()
        tabs = self._composer.opened | {settings.tab}
        return export.save(path, self._job_for(settings), settings, tabs)

    def _advance(self, settings: Settings, stop: threading.Event, hurry: bool) -> float | None:
        changed = self._framed is not settings
        if not changed and not self._frame["busy"]:
            self._cancel_task()
            if not hurry and (wait := self.pacer.seconds_to_still()):
                return wait
            self._publish_still()
            return None
        slow = settings.slow
        if settings.halted and slow and not self._has_resamples(settings):
            frame = message_frame(settings, "Paused before the first resamples.")
            self._send(frame | {"unfinished": True}, settings, stop)
            return 0.0
        job = self._job_for(settings)
        task = job.next_task(settings) or self._composer.next_task(job, settings)
        put_off = task if task and settings.halted and not task.quick else None
        task = None if put_off else task
        # A function's step may take minutes, so a control that was moved is answered first.
        if task and (hurry or not (slow and changed and job.drawn)):
            self._work_on(task, stop)
            if hurry or job.source.count < 2:
                return 0.0
        wait = self.pacer.seconds_to_frame(changed=changed)
        if wait and not hurry:
            return wait if not task or (slow and changed) else 0.0
        if self._replays != settings.replays:
            self._replays = settings.replays
            self.pacer.restart()
        target, paused = job.target(settings), settings.paused_at is not None
        count = self.pacer.begin_frame(target, job.source.count, at_once=hurry or paused)
        busy = bool(task) or (count < target and not put_off)
        frame = self._composer.frame(job, settings, count, busy=busy)
        if put_off:
            frame |= {"unfinished": True, "activity": f"{name_of(put_off)} is paused."}
        elif task:
            frame |= self._progress()
        self._send(frame, settings, stop)
        job.drawn = True
        return 0.0

    def _has_resamples(self, settings: Settings) -> bool:
        job = self._job
        return job is not None and job.key == settings.run_key and job.source.count >= 2

    def _job_for(self, settings: Settings) -> Job:
        if settings.problem:
            raise settings.problem
        if self._job is None or self._job.key != settings.run_key:
            self._cancel_task()
            self.pacer.restart()
            self._job = None  # frees the old run before the new one is made
            self._job = Job(settings, self._offered.pop(settings.run_key, None))
        return self._job

    def _work_on(self, task: Task, stop: threading.Event) -> None:
        activity = self._activity
        if not activity or (activity.task.key, activity.stop) != (task.key, stop):
            self._cancel_task()
            activity = self._activity = Activity(task, stop, self.pacer.clock())
        activity.progress = next(activity.steps, None)
        if activity.progress is None:
            self._activity = None

    def _cancel_task(self) -> None:
        if self._activity:
            self._activity.steps.close()
            self._activity = None

    def _progress(self) -> Json:
        """Work that is over in a moment is not worth a word."""
        activity = self._activity
        lasting = activity and self.pacer.is_lasting(activity.began_at)
        return {"activity": str(activity)} if lasting else {}

    def _before_call(self, stop: threading.Event) -> None:
        """Runs before each call of the user's function, with `workers=` on several threads."""
        if stop.is_set():
            raise Cancelled
        if activity := self._activity:
            activity.calls += 1
            if self._frame.get("busy") and self.pacer.claim_progress_report():
                self._publish(self._frame | self._progress())

    def _send(self, frame: Json, settings: Settings, stop: threading.Event) -> None:
        if stop.is_set():
            return
        changed = self._framed is not settings
        self._frame, self._framed = frame | stamp(settings), settings
        self._publish(self._frame)
        self.pacer.end_frame(changed=changed)
        if frame["busy"] and self.pacer.claim_interim_still():
            self._publish_still()

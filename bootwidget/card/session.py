"""Runs a card's producer on a thread of its own, or on the caller's. All its locks are here."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from bootwidget.card.pacing import FRAME_SECONDS
from bootwidget.card.producer import Producer
from bootwidget.card.settings import Settings

_THREAD_NAME = "bootwidget-card"


def in_background() -> bool:
    """Whether this is a thread of the package's own."""
    return threading.current_thread().name.startswith("bootwidget")


class Session:
    """`settings` may be changed from any thread. The producer is used in turns, one at a time."""

    def __init__(self, settings: Settings, producer: Producer) -> None:
        self.settings, self.pacer = settings, producer.pacer
        self.offer = producer.offer
        self.idle = False
        """Whether the present settings call for no more work."""
        self._producer = producer
        self._turn_lock, self._queue_lock = threading.Lock(), threading.Lock()
        self._state_lock = threading.Lock()
        self._stop = threading.Event()
        """Setting it ends the turn under way. The next turn gets a new one."""
        self._changed = threading.Event()
        self._thread: threading.Thread | None = None
        self._closed = self._suspended = self._releasing = False

    def update(self, settings: Settings) -> None:
        """Take new settings, and stop whatever work they make needless."""
        with self._state_lock:
            if settings.work_key != self.settings.work_key:
                self._stop.set()
            self.settings, self.idle, self._suspended = settings, self._closed, self._closed
            self._changed.set()

    def view_opened(self, *, animated: bool) -> None:
        self.pacer.view_opened(animated=animated)
        with self._state_lock:
            if self._suspended and not self._closed:
                self.idle = self._suspended = False
            self._changed.set()

    def suspend(self) -> None:
        """Do no more until a setting changes or a view opens."""
        with self._state_lock:
            self._suspended = True
            self._stop.set()
            self._changed.set()

    def release(self) -> None:
        """Suspend, and free the run."""
        with self._state_lock:
            self._releasing, self.idle = True, False
        self.suspend()
        if self._thread is None:
            self._take_turn()

    def close(self) -> None:
        self._closed = True
        self.release()

    def start(self) -> None:
        """Work in the background. Where there are no threads, `pull` does the work."""
        with self._state_lock, suppress(RuntimeError):
            if self._thread is None and not self.idle:
                thread = threading.Thread(target=self._work, name=_THREAD_NAME, daemon=True)
                thread.start()
                self._thread = thread

    def _work(self) -> None:
        while True:
            self._changed.clear()
            wait = self._take_turn()
            with self._state_lock:
                if self.idle:
                    self._thread = None
                    return
            self._changed.wait(wait)

    def pull(self) -> None:
        """Work for a frame's time, unless a thread is doing so."""
        until = self.pacer.clock() + FRAME_SECONDS
        while self._thread is None and not self.idle and self.pacer.clock() < until:
            if self._take_turn():
                return

    def finish(self) -> None:
        """Work to the end on this thread, and send only the last frame."""
        while not self.idle:
            self._take_turn(hurry=True)

    @contextmanager
    def borrow(self) -> Iterator[Producer]:
        """The producer, for this thread alone. The work under way is stopped, and resumes after."""
        with self._turn(interrupt=True):
            yield self._producer

    @contextmanager
    def _turn(self, *, interrupt: bool = False) -> Iterator[None]:
        # Python's locks are not fair. A thread that waits for its turn holds the queue lock
        # meanwhile, so the worker cannot take one turn after another ahead of it.
        with self._queue_lock:
            if interrupt:
                with self._state_lock:
                    self._stop.set()
            self._turn_lock.acquire()
        try:
            yield
        finally:
            self._turn_lock.release()

    def _take_turn(self, *, hurry: bool = False) -> float:
        """Do a little, and return the seconds until there is more to do."""
        with self._turn():
            with self._state_lock:
                if self._stop.is_set():
                    self._stop = threading.Event()
                settings, stop, suspended = self.settings, self._stop, self._suspended
                releasing, self._releasing = self._releasing, False
            if releasing:
                self._producer.release()
            wait = None if suspended else self._producer.advance(settings, stop, hurry=hurry)
            if wait is None:
                with self._state_lock:
                    unchanged = self.settings is settings and self._suspended == suspended
                    self.idle = unchanged and not self._releasing
            return wait or 0.0

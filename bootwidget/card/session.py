"""Runs a card's producer on a thread of its own, or on the caller's. All its locks are here."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from bootwidget.card.pacing import FRAME_SECONDS
from bootwidget.card.producer import Producer
from bootwidget.card.settings import Settings


class Session:
    """`settings` may be changed from any thread. The producer is used in turns, one at a time."""

    def __init__(self, settings: Settings, producer: Producer) -> None:
        self.settings, self.pacer = settings, producer.pacer
        self.idle = False
        """Whether the present settings call for no more work."""
        self._producer = producer
        self._turn_lock, self._queue_lock = threading.Lock(), threading.Lock()
        self._state_lock = threading.Lock()
        self._stop, self._changed = threading.Event(), threading.Event()
        self._thread: threading.Thread | None = None
        self._closed = False

    def update(self, settings: Settings) -> None:
        """Take new settings, and stop whatever work they make needless."""
        with self._state_lock:
            if settings.work_key != self.settings.work_key:
                self._stop.set()
                self._stop = threading.Event()
            self.settings, self.idle = settings, self._closed
            self._changed.set()

    def view_opened(self, *, animated: bool) -> None:
        self.pacer.view_opened(animated=animated)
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

    def close(self) -> None:
        with self._state_lock:
            self._closed = True
            self._stop.set()
            self._changed.set()
        if self._thread is None:
            self._take_turn()

    @contextmanager
    def turn(self) -> Iterator[Producer]:
        """The producer, for this thread alone."""
        # Python's locks are not fair. A thread that waits here holds the queue lock meanwhile,
        # so the worker cannot take one turn after another ahead of it.
        with self._queue_lock:
            self._turn_lock.acquire()
        try:
            yield self._producer
        finally:
            self._turn_lock.release()

    def _take_turn(self, *, hurry: bool = False) -> float:
        """Do a little, and return the seconds until there is more to do."""
        with self.turn() as producer:
            with self._state_lock:
                settings, stop = self.settings, self._stop
            wait = None if self._closed else producer.advance(settings, stop, hurry=hurry)
            if wait is None:
                with self._state_lock:
                    closed = self._closed
                    self.idle = closed or self.settings is settings
                if closed:
                    producer.release()
            return wait or 0.0

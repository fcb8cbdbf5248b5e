"""When a card's next frame is due, and how many resamples it shows."""

import time
from collections.abc import Callable

FRAME_SECONDS = 0.05
_REST_PER_FRAME = 2
"""After a frame, this many times its cost goes to the run and to other cards."""
_LATE_FRAME_SECONDS, _LATE_SECONDS = 0.15, 1.5
"""A simulation that goes on for longer than the second is shown at the pace of the first."""
_RAMP_SECONDS = 0.9
_STILL_SECONDS = 0.3
_INTERIM_STILL_SECONDS = 1.5
_PROGRESS_SECONDS = 0.5
_VIEW_SECONDS = 2.0


class _Ramp:
    """Lets the number shown climb for a moment, so that the eye sees the distribution settle."""

    def __init__(self, start: int, end: int) -> None:
        self._start, self.end = start, end
        self._began: float | None = None

    def count_at(self, now: float, *, held: bool) -> int:
        """While it is `held`, the ramp stays at its beginning."""
        if held or self._began is None:
            self._began = now
        share = min(1.0, 0.15 + (now - self._began) / _RAMP_SECONDS) ** 2
        return min(self.end, self._start + max(2, round(share * (self.end - self._start))))


class Pacer:
    """One card's timing. It takes no locks and never sleeps, and reads time only from `clock`."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.clock = clock
        self.shown = 0
        """The number of resamples in the latest frame."""
        self._animated = True
        self._ramp: _Ramp | None = None
        self._held_until = self._began_at = self._sent_at = self._next_at = -float("inf")
        self._reported_at = self._still_at = -float("inf")
        self._changed_at = clock()

    def await_view(self) -> None:
        """Hold the first ramp back a moment, or it would be over before the card is on the page."""
        self._held_until = self.clock() + _VIEW_SECONDS

    def view_opened(self, *, animated: bool) -> None:
        """The card is on a page, whose reader may have asked for reduced motion."""
        self._animated, self._held_until = animated, -float("inf")

    def restart(self) -> None:
        """Climb from no resamples again."""
        self.shown, self._ramp = 0, None

    def seconds_to_frame(self, *, changed: bool) -> float:
        """A frame that answers a `changed` setting is due sooner than one that shows progress."""
        due = self._sent_at + FRAME_SECONDS / 2 if changed else max(self._next_at, self._held_until)
        return max(0.0, due - self.clock())

    def seconds_to_still(self) -> float:
        """The still is made once the controls have come to rest."""
        return max(0.0, self._sent_at + _STILL_SECONDS - self.clock())

    def claim_interim_still(self) -> bool:
        """Whether a long run is due a still, in case the notebook is saved before it ends."""
        if due := self.clock() - self._still_at >= _INTERIM_STILL_SECONDS:
            self._still_at = self.clock()
        return due

    def is_lasting(self, since: float) -> bool:
        return self.clock() - since >= _PROGRESS_SECONDS

    def claim_progress_report(self) -> bool:
        """Whether the card has been silent for so long that it should say how the work is going."""
        if due := self.is_lasting(self._reported_at):
            self._reported_at = self.clock()
        return due

    def begin_frame(self, target: int, drawn: int, *, at_once: bool) -> int:
        """The number of resamples to show, of the `target` wanted and the `drawn` so far."""
        now = self._began_at = self.clock()
        if at_once or not self._animated or target <= self.shown:
            self._ramp, count = None, target
        else:
            if self._ramp is None or self._ramp.end != target:
                self._ramp = _Ramp(self.shown, target)
            count = self._ramp.count_at(now, held=now < self._held_until)
        self.shown = min(count, drawn)
        return self.shown

    @property
    def _ramp_is_over(self) -> bool:
        return self._ramp is None or self.shown == self._ramp.end

    def end_frame(self, *, changed: bool = False) -> None:
        """The frame has been sent. The more it cost, the longer the next one waits."""
        now = self._sent_at = self._reported_at = self.clock()
        if changed:
            self._still_at = self._changed_at = now
        late = self._ramp_is_over and now - self._changed_at > _LATE_SECONDS
        least = _LATE_FRAME_SECONDS if late else FRAME_SECONDS
        self._next_at = now + max(least, _REST_PER_FRAME * (now - self._began_at))

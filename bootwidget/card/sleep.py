"""A widget that closes its comms while nothing shows it, and opens them when it is shown again."""

from typing import Any

import anywidget


class SleepingWidget(anywidget.AnyWidget):
    """ipywidgets keeps an open widget for ever, so each rerun of a cell would leave one behind.

    The user may still hold this one, so it is not closed for good: `model_id` wakes it.
    """

    _views = 0
    _is_replaced = False
    _is_asleep = False

    @property
    def model_id(self) -> Any:
        """The id by which a display or a container refers to the widget."""
        if self._is_asleep:
            self._is_asleep = self._is_replaced = False
            self.layout.open()
            self.open()
        return super().model_id

    @property
    def _is_closed(self) -> bool:
        return self.comm is None and not self._is_asleep

    def _replaced(self) -> None:
        """The cell that showed this widget now shows another."""
        self._is_replaced = True
        self._sleep_if_unused()

    def _sleep_if_unused(self) -> None:
        if self._is_replaced and not self._views and self.comm is not None:
            self._before_sleep()
            self._close_comms()
            self._is_asleep = True

    def _before_sleep(self) -> None:
        """Stop the work, and free what is soon made again."""

    def _close_comms(self) -> None:
        self._is_asleep = False
        if self.comm is not None:
            self.layout.close()
        super().close()
        # ipywidgets sets these to None, but a closed card still has its still to show.
        for name in ("_repr_mimebundle_", "_ipython_display_"):
            self.__dict__.pop(name, None)

    def __del__(self) -> None:
        """Nothing. ipywidgets would call `close`, whose locks are not safe in the collector."""

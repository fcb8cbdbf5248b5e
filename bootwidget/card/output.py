"""A card's two outputs in a notebook: the widget, and the still that follows it."""

import threading
import uuid
from typing import Any

from IPython.core.getipython import get_ipython

from bootwidget.card.still import still_of
from bootwidget.plots.figure import Json

_NOTICE = "Saved result. Run the cell for the live card."
_BLANK = dict.fromkeys(("text/plain", "text/markdown", "text/latex"), "")
"""What stands for the widget where it cannot be shown. Any text would go out of date."""
# JupyterLab shows "model not found" for a widget whose kernel has gone. This rule hides that.
_HIDE_DEAD_WIDGET = (
    "<style>.jp-OutputArea-child:has(+ .jp-OutputArea-child .bootwidget-after-widget)"
    ":not(:has(.bootwidget)){display:none}</style>"
)


class Output:
    """Readers with no kernel see the still. A live card hides it, and keeps it up to date."""

    def __init__(self) -> None:
        self.name = f"bootwidget-{uuid.uuid4().hex}"
        """The still's CSS class and display id."""
        self.still: Json | None = None
        """Its MIME bundle, once it has been displayed."""
        self._publisher: Any = None
        self._lock = threading.Lock()

    def _bundle(self, frame: Json | None, *, after_widget: bool) -> Json:
        bundle = still_of(frame).bundle()
        classes = f"bootwidget-still {self.name}" + " bootwidget-after-widget" * after_widget
        notice = f'<div style="font-size:12px;opacity:.75">{_NOTICE}</div>' if frame else ""
        html = notice + bundle["text/html"] + _HIDE_DEAD_WIDGET * after_widget
        return bundle | {"text/html": f'<div class="{classes}">{html}</div>'}

    def display(self, widget: tuple[Json, Json] | None, frame: Json | None) -> None:
        """`widget` is the widget's MIME bundle and metadata. A closed card has none."""
        shell: Any = get_ipython()
        if widget is None:
            shell.display_pub.publish(self._bundle(frame, after_widget=False))
            return
        with self._lock:
            # Kept, since `%%capture` in a later cell swaps the shell's publisher for its own.
            self._publisher = shell.display_pub
            self._publisher.publish(widget[0] | _BLANK, widget[1])
            self.still = self._bundle(frame, after_widget=True)
            self._publisher.publish(self.still, transient={"display_id": self.name})

    def update(self, frame: Json | None, *, again: bool = False) -> bool:
        """Returns whether the still was sent. With `again` it is, even if it has not changed."""
        with self._lock:
            if self._publisher is None:
                return False
            before, self.still = self.still, self._bundle(frame, after_widget=True)
            if changed := again or self.still != before:
                self._publisher.publish(
                    self.still, transient={"display_id": self.name}, update=True
                )
            return changed

"""What a card needs to know of the notebook that it is shown in."""

import threading
import uuid
from typing import Any

from IPython.core.getipython import get_ipython
from IPython.display import display


def unattended() -> bool:
    """Whether a program such as nbconvert runs this cell, and will not wait for a thread."""
    kernel: Any = getattr(get_ipython(), "kernel", None)
    request = kernel.get_parent() if hasattr(kernel, "get_parent") else None
    return (request or {}).get("content", {}).get("allow_stdin") is False


def show(bundle: dict[str, Any], **options: Any) -> None:
    display(bundle, raw=True, **options)  # type: ignore[no-untyped-call]


class Still:
    """The output beside a card that readers with no kernel see. A live card hides it."""

    def __init__(self, html: str) -> None:
        self.name = f"bootwidget-{uuid.uuid4().hex}"
        self._html = html
        self._displayed = False
        self._lock = threading.Lock()

    def _bundle(self) -> dict[str, Any]:
        return {"text/html": f'<div class="bootwidget-still {self.name}">{self._html}</div>'}

    def display(self) -> None:
        with self._lock:
            show(self._bundle(), display_id=self.name)
            self._displayed = True

    def update(self, html: str) -> None:
        with self._lock:
            changed, self._html = html != self._html, html
            if changed and self._displayed:
                show(self._bundle(), display_id=self.name, update=True)

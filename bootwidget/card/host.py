"""What a card needs to know of the notebook that it is shown in."""

import threading
import uuid
from typing import Any, Protocol
from weakref import WeakKeyDictionary

from IPython.core.getipython import get_ipython
from IPython.display import display


class Closable(Protocol):
    """A card, as far as this module needs to know one."""

    def close(self) -> None: ...


_showings: WeakKeyDictionary[Closable, dict[str | None, str]] = WeakKeyDictionary()
"""For each card, the cells that show it and the run of each that did so."""


def request() -> dict[str, Any]:
    """The message that the kernel is serving. Empty if there is no kernel."""
    kernel: Any = getattr(get_ipython(), "kernel", None)
    return (kernel.get_parent() if hasattr(kernel, "get_parent") else None) or {}


def unattended() -> bool:
    """Whether a program such as nbconvert runs this cell, and will not wait for a thread."""
    return request().get("content", {}).get("allow_stdin") is False


def displace(card: Closable) -> None:
    """Close the cards that this cell showed when it last ran, unless they are still of use.

    ipywidgets keeps every widget until it is closed, so each rerun would leave one behind.
    """
    message, shell = request(), get_ipython()
    if not message or shell is None:
        return
    cell, run = message.get("metadata", {}).get("cellId"), message["header"]["msg_id"]
    _showings.setdefault(card, {})[cell] = run
    named = {id(value) for name, value in list(shell.user_ns.items()) if name[:1] != "_"}
    for other, cells in list(_showings.items()):
        if cell and cells.keys() == {cell} and cells[cell] != run and id(other) not in named:
            del _showings[other]
            other.close()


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

"""What a card needs to know of the notebook that it is shown in."""

import os
import sys
from typing import Any, Protocol
from weakref import WeakKeyDictionary

from IPython.core.getipython import get_ipython


class Shown(Protocol):
    """A card, as far as this module needs to know one."""

    def _replaced(self) -> None: ...


_showings: WeakKeyDictionary[Shown, dict[str | None, str]] = WeakKeyDictionary()
"""For each card, the cells that show it, and the request that ran each of them."""


def has_kernel() -> bool:
    return hasattr(get_ipython(), "kernel")


def _request() -> dict[str, Any]:
    """The message that the kernel is serving. Empty if there is no kernel."""
    kernel: Any = getattr(get_ipython(), "kernel", None)
    return (kernel.get_parent() if hasattr(kernel, "get_parent") else None) or {}


def unattended() -> bool:
    """Whether a program such as nbconvert runs this cell, and will not wait for a thread."""
    marimo = sys.modules.get("marimo")
    if marimo and marimo.running_in_notebook():
        # `marimo export` runs cells with no HTTP request behind them. So does marimo in Pyodide.
        return marimo.app_meta().request is None and sys.platform != "emscripten"
    # Voilà runs cells as nbconvert does, but then keeps the kernel for its page.
    voila = "VOILA_KERNEL_ID" in os.environ or "VOILA_REQUEST_URL" in os.environ
    return _request().get("content", {}).get("allow_stdin") is False and not voila


def _cell(message: dict[str, Any]) -> str | None:
    """The cell that a message runs or, under `interact`, the control that was moved."""
    metadata = message.get("metadata", {})
    cell: str | None = metadata.get("cellId") or metadata.get("colab", {}).get("cell_id")
    return cell or message.get("content", {}).get("comm_id")


def record_showing(card: Shown) -> None:
    """Tell the cards that this cell showed when it last ran, unless another cell shows them."""
    if not (message := _request()):
        return
    cell, request = _cell(message), message["header"]["msg_id"]
    _showings.setdefault(card, {})[cell] = request
    for other, cells in list(_showings.items()):
        if cell and cells.get(cell, request) != request:
            del cells[cell]
            if not cells:
                del _showings[other]
                other._replaced()

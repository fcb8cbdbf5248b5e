"""Raises each serious note as a warning, once, at the user's own line."""

import sys
import warnings
from collections.abc import Iterable
from itertools import takewhile
from traceback import walk_stack

from bootwidget.core.note import BootstrapWarning, Note
from bootwidget.inference.notes.case import prefix


class Warned:
    """The serious notes that the user has had for a result and for those made from it."""

    def __init__(self, known: Iterable[tuple[str, str]] = ()) -> None:
        self._known = set(known)

    def copy(self) -> "Warned":
        return Warned(self._known)

    @property
    def kinds(self) -> set[str]:
        return {kind for kind, _ in self._known}

    def record(self, notes: Iterable[Note]) -> list[Note]:
        """Returns the serious ones that are new. Naming other terms does not make a note new."""
        keyed = [((n.kind, n.text.removeprefix(prefix(n.terms))), n) for n in notes if n.serious]
        new = [note for key, note in keyed if key not in self._known]
        self._known.update(key for key, _ in keyed)
        return new

    def warn(self, notes: Iterable[Note]) -> None:
        for note in self.record(notes):
            modules = (f.f_globals.get("__name__") or "" for f, _ in walk_stack(sys._getframe()))
            ours = list(takewhile(lambda name: name.startswith("bootwidget."), modules))
            warnings.warn(note.text, BootstrapWarning, stacklevel=len(ours) + 1)

"""Raises each serious note as a warning, once, at the user's own line."""

import sys
import warnings
from collections.abc import Iterable
from itertools import takewhile
from traceback import walk_stack

from bootwidget.basics.note import BootstrapWarning, Note
from bootwidget.intervals.notes.case import prefix


def _key(note: Note) -> tuple[str, str]:
    """Naming other terms does not make a note new."""
    return note.kind, note.text.removeprefix(prefix(note.terms))


def _first_level_outside() -> int:
    """The `stacklevel` that takes our caller's warning to the user's line."""
    modules = (frame.f_globals.get("__name__") or "" for frame, _ in walk_stack(sys._getframe(1)))
    return 1 + len(list(takewhile(lambda name: name.startswith("bootwidget."), modules)))


class Warned:
    """The serious notes that the user has had for a result and for those made from it."""

    def __init__(self, known: Iterable[tuple[str, str]] = ()) -> None:
        self._known = set(known)

    def copy(self) -> "Warned":
        return Warned(self._known)

    @property
    def kinds(self) -> set[str]:
        return {kind for kind, _ in self._known}

    def record(self, notes: Iterable[Note]) -> None:
        self._known.update(_key(note) for note in notes if note.serious)

    def warn(self, notes: Iterable[Note]) -> None:
        for note in notes:
            if note.serious and _key(note) not in self._known:
                warnings.warn(note.text, BootstrapWarning, stacklevel=_first_level_outside())
                # Only now, so that a warning turned into an error is raised every time.
                self.record([note])

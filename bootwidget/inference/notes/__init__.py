"""What the user should know about a result. Each check is one function."""

import numpy as np

from bootwidget.core.methods.choice import Choice
from bootwidget.core.note import BootstrapWarning, Note
from bootwidget.inference.notes import general, information, tails
from bootwidget.inference.notes.case import Case

__all__ = ["BootstrapWarning", "Note", "notes_on"]

_CHECKS = (*tails.CHECKS, *information.CHECKS, *general.CHECKS)


def notes_on(choice: Choice, level: float) -> tuple[Note, ...]:
    """The serious notes first."""
    case = Case(choice, level)
    with np.errstate(all="ignore"):
        found = [note for check in _CHECKS for note in check(case)]
    found += case.plan.reading.notes
    return tuple(sorted(found, key=lambda note: not note.serious))

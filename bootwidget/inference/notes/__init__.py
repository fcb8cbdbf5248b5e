"""What the user should know about a result. Each check is one function."""

import numpy as np

from bootwidget.core.methods.choice import Choice
from bootwidget.core.note import BootstrapWarning, Note
from bootwidget.inference.notes import (
    comparison,
    dependence,
    information,
    omitted,
    outliers,
    replicates,
    tails,
)
from bootwidget.inference.notes.case import Case
from bootwidget.inference.notes.warning import Warned

__all__ = ["BootstrapWarning", "Note", "Warned", "notes_on"]

_SUBJECTS = (tails, information, comparison, replicates, outliers, dependence, omitted)
"""In order of importance."""


def notes_on(choice: Choice, level: float) -> tuple[Note, ...]:
    """The serious notes first."""
    case = Case(choice, level)
    with np.errstate(all="ignore"):
        found = [note for subject in _SUBJECTS for check in subject.CHECKS for note in check(case)]
    found += case.plan.reading.notes
    return tuple(sorted(found, key=lambda note: not note.serious))

"""What the user should know about a result. Each check is one function."""

import numpy as np

from bootwidget.basics.note import BootstrapWarning, Note
from bootwidget.intervals.distribution import Distribution
from bootwidget.intervals.limits import ConfidenceLimits
from bootwidget.intervals.notes import (
    comparison,
    dependence,
    information,
    omitted,
    outliers,
    replicates,
    tails,
)
from bootwidget.intervals.notes.case import Case, rows_can_stand_out
from bootwidget.intervals.notes.warning import Warned
from bootwidget.intervals.term import Need

__all__ = ["BootstrapWarning", "Note", "Warned", "notes_on", "wanted_by_notes"]

_SUBJECTS = (tails, information, comparison, replicates, outliers, dependence, omitted)
"""In order of importance."""


def wanted_by_notes(d: Distribution) -> list[Need]:
    """What makes a metric's notes fuller, where it is quick to get or there is reason to look."""
    if d.has("jackknife") or not d.estimand.resampling.draws_units:
        return []
    quick = rows_can_stand_out(d) and all(cell.has_quick_jackknife for cell in d.cells)
    return ["jackknife"] if quick or tails.piles_up(d) else []


def notes_on(limits: ConfidenceLimits, level: float) -> tuple[Note, ...]:
    """The serious notes first."""
    found: list[Note] = []
    with np.errstate(all="ignore"):
        for places, part in limits.distribution.parts():
            case = Case(limits, places, part, level)
            found += [note for each in _SUBJECTS for check in each.CHECKS for note in check(case)]
            found += part.estimand.notes
    return tuple(sorted(dict.fromkeys(found), key=lambda note: not note.serious))

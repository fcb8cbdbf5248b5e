"""What the user should know about a result. Each check is one function."""

from collections.abc import Iterator
from dataclasses import replace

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
from bootwidget.intervals.notes.case import Case, prefix, rows_can_stand_out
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
    notes = _merged(found, len(limits.distribution))
    return tuple(sorted(notes, key=lambda note: not note.serious))


def _merged(notes: list[Note], count: int) -> Iterator[Note]:
    """What is said alike of several metrics is said once."""
    alike: dict[Note, list[str]] = {}
    for note in notes:
        bare = replace(note, text=note.text.removeprefix(prefix(note.terms)), terms=())
        alike.setdefault(bare, []).extend(note.terms)
    for note, concerned in alike.items():
        terms = tuple(dict.fromkeys(concerned))
        terms = () if len(terms) == count else terms
        yield replace(note, text=prefix(terms) + note.text, terms=terms)

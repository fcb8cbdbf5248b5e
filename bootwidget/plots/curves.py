"""Terms that lie along a number or a date, sorted into lines, and those into panels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bootwidget.basics.arrays import Floats, Ints
from bootwidget.data.value_type import ValueType
from bootwidget.data.values import measure, plain
from bootwidget.intervals.term import Term
from bootwidget.plots.figure import Tone
from bootwidget.plots.labels import comparison_label
from bootwidget.plots.notation import Notation, notation_of

LINE_TONES: tuple[Tone, ...] = ("accent", "other", "truth", "miss", "violet", "ink")
_MOST_PANELS = 6


@dataclass(frozen=True, eq=False)
class Line:
    """One curve: its terms' places, in rising order of x."""

    label: str
    tone: Tone
    places: Ints
    x: Floats


@dataclass(frozen=True, eq=False)
class Panel:
    """Lines in the same unit, which share their axes."""

    name: str
    lines: list[Line]
    x_type: ValueType
    first: Term

    @property
    def places(self) -> Ints:
        return np.concatenate([line.places for line in self.lines])


def _is_a_share(term: Term) -> bool:
    return bool(notation_of(term).percent) and term.estimand.quantity.family == "proportion"


def _panel(name: str, lines: dict[str, list[int]], terms: Sequence[Term]) -> Panel:
    every = [place for places in lines.values() for place in places]
    given = pd.Series([terms[place].x for place in every])
    floats, x_type = measure(plain(given.array if given.dtype.kind == "M" else given.to_numpy()))
    if terms[every[0]].estimand.quantity.family == "roc":
        x_type = Notation(percent="%")
    x = np.empty(len(terms))
    x[every] = floats
    found = []
    for (label, places), tone in zip(lines.items(), LINE_TONES, strict=False):
        ordered = np.array(places)[np.argsort(x[places], kind="stable")]
        found.append(Line(label, tone, ordered, x[ordered]))
    return Panel(name, found, x_type, terms[every[0]])


def panels_of(terms: Sequence[Term]) -> list[Panel]:
    """Empty unless every term lies along something."""
    several_arms = len(set(map(comparison_label, terms))) > 1
    shares = all(_is_a_share(term) and not term.estimand.contrast for term in terms)
    grouped: dict[str, dict[str, list[int]]] = {}
    for place, term in enumerate(terms):
        if (along := term.along) is None:
            return []
        name, parts = along.panel, [along.line, comparison_label(term) * several_arms]
        if shares:
            name, parts = "", [name, *parts]
        elif term.estimand.contrast:  # so that each panel's arms can be drawn over it
            name, parts = ": ".join(filter(None, [name, along.line])), parts[1:]
        label = ": ".join(filter(None, parts))
        grouped.setdefault(name, {}).setdefault(label, []).append(place)
    return [
        _panel(name, dict(list(lines.items())[first : first + len(LINE_TONES)]), terms)
        for name, lines in grouped.items()
        for first in range(0, len(lines), len(LINE_TONES))
    ]


def curve_panels(terms: Sequence[Term]) -> list[Panel]:
    """Empty unless the terms are best drawn as curves."""
    if len(terms) < 2 or not all(term.on_a_curve for term in terms):
        return []
    panels = panels_of(terms)
    lone_points = any(max(len(line.x) for line in panel.lines) < 2 for panel in panels)
    return [] if lone_points or len(panels) > _MOST_PANELS else panels


def points_along(panels: Sequence[Panel]) -> list[int]:
    """The places of a few terms from each line, evenly spread, for a table."""
    lines = [line for panel in panels for line in panel.lines]
    shares = np.linspace(0, 1, 11 if len(lines) < 3 else 3)
    picked = (line.places[(shares * (len(line.x) - 1)).round().astype(np.intp)] for line in lines)
    return sorted({place for places in picked for place in places.tolist()})


def required_panels(terms: Sequence[Term]) -> list[Panel]:
    """For a user who has asked for a band. Raises ValueError if there is no curve."""
    panels = panels_of(terms)
    if not panels:
        raise ValueError(
            "A band needs terms that lie along a number or a date: by= such a column, a list of "
            "quantiles, predict(), bw.ecdf(), bw.roc(), or a function that returns such a Series. "
            'Use kind="forest".'
        )
    if all(len(line.x) < 2 for panel in panels for line in panel.lines):
        raise ValueError(
            "A curve needs at least 2 points, and this has only one. Add points, or call plot() "
            "with no kind."
        )
    return panels

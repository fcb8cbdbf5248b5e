"""Curves with their confidence bands and, over a comparison, the arms' own curves."""

from collections.abc import Sequence
from itertools import cycle, islice

import numpy as np

from bootwidget.basics.arrays import Floats
from bootwidget.data.values import label_of
from bootwidget.intervals.distribution import Distribution
from bootwidget.intervals.term import Term
from bootwidget.plots.curves import LINE_TONES, Panel
from bootwidget.plots.digits import Digits, percent
from bootwidget.plots.figure import Axis, Figure, Mark, Tone, dots, lines
from bootwidget.plots.forest import no_effect
from bootwidget.plots.notation import Notation
from bootwidget.statistics.regression.prediction import Prediction

_MOST_DOTS, _MOST_ROWS = 40, 600
BAND_OPACITY = 0.22


def band_name(level: float, *, together: bool) -> str:
    return f"{percent(level)} {'simultaneous' if together else 'pointwise'} band"


def has_steps(panel: Panel) -> bool:
    return panel.first.along is not None and panel.first.along.grid.steps


def _as_steps(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    return np.repeat(x, 2)[1:], np.repeat(y, 2, axis=-1)[..., :-1]


def traced(panel: Panel, x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """The corners of a line through these points, or of one for each row of `y`."""
    return _as_steps(x, y) if has_steps(panel) else (x, y)


def data_behind(panel: Panel) -> list[Mark]:
    """The rows to which a regression on one predictor was fitted, or an even sample of them."""
    term, sample = panel.first, panel.first.estimand.sample
    if not isinstance(term.estimand.quantity, Prediction) or not sample or not term.along:
        return []
    table, name = sample.table, term.along.grid.title
    if len(table.names) != 2 or len(term.estimand.cells) > 1 or term.estimand.contrast:
        return []
    cell = term.cells[0]
    rows = np.linspace(0, cell.rows - 1, min(cell.rows, _MOST_ROWS)).astype(np.intp)
    column = next(values for key, values in table.columns.items() if str(key) == name)
    x = np.asarray(column, dtype=np.float64)[cell.source_rows(rows)]
    axis = x_axis(panel)
    within = (axis.low <= x) & (x <= axis.high)
    return [dots(x[within], cell.columns[1][rows][within], "muted", 4, opacity=0.5)]


def x_axis(panel: Panel, most: int = 7) -> Axis:
    x = np.concatenate([line.x for line in panel.lines])
    margin = 0.015 * np.ptp(x) or 1
    title = panel.first.along.grid.title if panel.first.along else ""
    return Axis.over(panel.x_type, x.min() - margin, x.max() + margin, title, most)


def _measure(panel: Panel) -> str:
    """What the lines are values of, before any contrast. The user's names keep their case."""
    term = panel.first
    quantity, own = term.estimand.quantity, term.along.grid if term.along else None
    if quantity.family == "quantile" and own and (not own.x or len(panel.lines) > 1):
        sample = term.estimand.sample
        column = sample.table.names[0] if sample and sample.table.labelled else None
        return panel.name or (column if isinstance(column, str) else "Value")
    label = quantity.label * (quantity.name != "derived") or "value"
    return panel.name or (label if quantity.black_box else label[0].upper() + label[1:])


def y_title(panel: Panel) -> str:
    if contrast := panel.first.estimand.contrast:
        return contrast.name.capitalize() + f": {panel.name}" * bool(panel.name)
    return _measure(panel)


def y_axis(panel: Panel, notation: Notation, values: Floats, rows: list[Mark]) -> Axis:
    null = no_effect(panel.first)
    ends = (0, 1) if panel.first.estimand.quantity.family == "roc" and null is None else ()
    marked = [*np.ravel(values), np.nan if null is None else null, *ends]
    marked += [value for mark in rows for value in mark.y]
    return Axis.around(notation, marked, notation.with_unit(y_title(panel)), most=6)


def guides(panel: Panel, x: Axis) -> list[Mark]:
    """What no effect would look like."""
    if (null := no_effect(panel.first)) is not None:
        return [lines([x.low, x.high], [null, null], "muted", width=1, dashed=True)]
    if panel.first.estimand.quantity.family == "roc":
        return [lines([0, 1], [0, 1], "muted", width=1, dashed=True)]
    return []


def curve_marks(
    panel: Panel, x: Floats, y: Floats, tone: Tone, name: str, texts: tuple[str, ...] = ()
) -> list[Mark]:
    """Each point has a dot, to hover over. It shows where the points are few and are the data's."""
    seen = len(x) <= _MOST_DOTS and not has_steps(panel)
    marks = [lines(*traced(panel, x, y), tone, width=2, name=name)]
    if seen or texts:
        marks.append(dots(x, y, tone, 5, opacity=float(seen), texts=texts))
    return marks


def band_mark(x: Floats, ends: Floats, tone: Tone, name: str = "", *, steps: bool) -> Mark:
    """`ends` has the lower and the upper endpoints. It breaks where a point has none."""
    x, (low, high) = _as_steps(x, ends) if steps else (x, ends)
    known = ~np.isnan(low + high)
    runs = np.split(np.arange(len(x)), np.flatnonzero(np.diff(known)) + 1)
    outlines = [
        [[*x[run], *x[run][::-1], np.nan], [*low[run], *high[run][::-1], np.nan]]
        for run in runs
        if known[run[0]]
    ]
    across, up = np.hstack([np.empty((2, 0)), *outlines])
    return Mark("area", across, up, tone, opacity=BAND_OPACITY, name=name)


def arms_figure(panel: Panel, terms: Sequence[Term], notation: Notation) -> Figure | None:
    """The curves that a panel compares. Each arm has the colour of its own comparison."""
    if not panel.first.estimand.contrast or len(panel.first.arms) != 2:
        return None
    curves: dict[str, dict[float, float]] = {}
    for side in (0, 1):
        for line in panel.lines:
            for x, place in zip(line.x.tolist(), line.places, strict=True):
                keys, arms = terms[place].keys, terms[place].arms
                label = label_of((keys.arm, keys.baseline)[side])
                curves.setdefault(label, {})[x] = arms[side].estimate
    tones: list[Tone] = list(islice(cycle(LINE_TONES), len(curves) - 1))
    tones.append("other" if len(curves) == 2 else "muted")
    marks: list[Mark] = []
    for (label, points), tone in zip(curves.items(), tones, strict=True):
        x, y = np.array(sorted(points.items())).T
        marks += curve_marks(panel, x, y, tone, label)
    values = [value for points in curves.values() for value in points.values()]
    own = notation.of_arms(panel.first)
    up = Axis.around(own, values, own.with_unit(_measure(panel)))
    return Figure("Each arm", x_axis(panel), up, marks, height=170)


def _figure(
    panel: Panel, d: Distribution, ends: Floats, digits: list[Digits], name: str, rows: list[Mark]
) -> Figure:
    places, alone = panel.places, len(panel.lines) == 1
    values = np.column_stack([d.estimate[places], ends[places]])
    x, y = x_axis(panel), y_axis(panel, digits[places[0]].notation, values, rows)
    marks = guides(panel, x) + rows
    for line in panel.lines:
        within = np.clip(ends[line.places], y.low, y.high).T
        marks.append(band_mark(line.x, within, line.tone, name * alone, steps=has_steps(panel)))
    for line in panel.lines:
        texts = tuple(
            f"{d.names[at]}: {digits[at].with_span(d.estimate[at], ends[at])}" for at in line.places
        )
        marks += curve_marks(panel, line.x, d.estimate[line.places], line.tone, line.label, texts)
    if not alone:
        nowhere = np.array([np.nan])
        marks.append(Mark("area", nowhere, nowhere, "ink", opacity=BAND_OPACITY, name=f"{name}s"))
    square = panel.first.estimand.quantity.family == "roc" and not panel.first.estimand.contrast
    return Figure(f"Estimate with its {name}", x, y, marks, height=380 if square else 260)


def band_figures(
    panels: list[Panel],
    d: Distribution,
    endpoints: Floats,
    digits: list[Digits],
    name: str,
    *,
    with_rows: bool,
) -> list[Figure]:
    """`name` says what kind of band the endpoints make."""
    figures = []
    for panel in panels:
        arms = arms_figure(panel, d.terms, digits[panel.places[0]].notation)
        rows = data_behind(panel) if with_rows else []
        figures += [*filter(None, [arms]), _figure(panel, d, endpoints, digits, name, rows)]
    return figures

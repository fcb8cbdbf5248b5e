"""Several terms at a glance: one interval for each."""

from functools import partial

import numpy as np

from bootwidget.basics.arrays import Floats, Ints
from bootwidget.data.value_type import ValueType
from bootwidget.intervals.distribution import Distribution
from bootwidget.plots.digits import Digits
from bootwidget.plots.figure import Axis, Figure, Mark, dots, lines

PAGE = 60
"""The most terms in one picture."""
_MOST_STRIPS = 12
_UNLIKE_SCALES = 15


def page_of(place: int, total: int) -> Ints:
    first = place - place % PAGE
    return np.arange(first, min(first + PAGE, total))


def no_effect(distribution: Distribution) -> float | None:
    """The value to test against unless the user says otherwise, where there is an obvious one."""
    estimand = distribution.estimand
    obvious = estimand.contrast or estimand.quantity.family == "coefficient"
    return distribution.terms[0].null if obvious else None


def _reach(distribution: Distribution, ends: Floats) -> Floats:
    """(terms, any): the values that each term's axis should take in."""
    d = distribution
    middle = d.sorted.quantile(np.array([[0.005, 0.995]]))
    return np.column_stack([d.estimate, middle, np.where(np.isfinite(ends), ends, np.nan)])


def on_own_scales(distribution: Distribution) -> bool:
    """Whether the terms differ so in size, as coefficients may, that one axis would hide some."""
    spreads = distribution.finite_se[distribution.finite_se > 0]
    unlike = any(term.keys.part for term in distribution.terms)
    return bool(unlike and len(spreads) and spreads.max() > _UNLIKE_SCALES * spreads.min())


def axes(distribution: Distribution, ends: Floats, null: float | None) -> list[Axis]:
    """For the card's rows: one shared axis, or each its own with `null` in the middle."""
    reach = _reach(distribution, ends)
    if not on_own_scales(distribution):
        shared = Axis.around(
            distribution.value_type, [*reach.ravel(), np.nan if null is None else null]
        )
        return [shared] * len(reach)
    if null is None:
        return [Axis(own.low, own.high) for own in map(partial(Axis.around, ValueType()), reach)]
    widths = 1.1 * np.nan_to_num(np.abs(reach - null)).max(axis=1)
    return [Axis(null - (w or 1), null + (w or 1)) for w in widths.tolist()]


def _figure(
    distribution: Distribution, places: Ints, ends: Floats, spell: list[Digits], title: str
) -> Figure:
    null = no_effect(distribution)
    estimates, ends = distribution.estimate[places], ends[places]
    x = Axis.around(
        distribution.value_type, [*estimates, *ends.ravel(), np.nan if null is None else null]
    )
    rows = -np.arange(len(places), dtype=np.float64)
    names = [distribution.names[place] for place in places]
    y = Axis(rows[-1] - 0.6, 0.6, list(zip(rows.tolist(), names, strict=True)))
    texts = tuple(
        f"{name}: {spell[place](estimate)} ({spell[place].span(*pair)})"
        for name, place, estimate, pair in zip(names, places, estimates, ends, strict=True)
    )
    marks: list[Mark] = [
        lines(np.clip(ends, x.low, x.high), rows[:, None], width=2.5),
        dots(estimates, rows, width=8, texts=texts),
    ]
    for side, tip in enumerate((x.low, x.high)):
        if len(unbounded := rows[np.isinf(ends[:, side])]):
            back = tip + (-1) ** side * 0.015 * (x.high - x.low)
            marks.append(lines([back, tip, back], unbounded[:, None] + [-0.2, 0, 0.2], width=2))
    if null is not None:
        marks.insert(0, lines([null, null], [y.low, y.high], "muted", width=1, dashed=True))
    return Figure(title, x, y, marks, height=6 + 22 * len(places))


def forest_figures(
    distribution: Distribution, ends: Floats, spell: list[Digits], most: int
) -> list[Figure]:
    """The first `most` terms in one figure, or in one for each if their scales differ."""
    places = np.arange(min(len(distribution.names), most))
    apart = len(places) <= _MOST_STRIPS and on_own_scales(distribution)
    groups = np.split(places, len(places) if apart else 1)
    return [_figure(distribution, own, ends, spell, "Estimates and intervals") for own in groups]

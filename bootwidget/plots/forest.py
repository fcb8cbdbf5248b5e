"""Several terms at a glance: one interval for each, and one axis for terms that are alike."""

from collections.abc import Sequence

import numpy as np

from bootwidget.basics.arrays import Floats, Ints
from bootwidget.intervals.distribution import Distribution
from bootwidget.intervals.term import Term
from bootwidget.plots.digits import Digits
from bootwidget.plots.figure import Axis, Figure, Mark, dots, lines
from bootwidget.plots.labels import axis_title, short_labels
from bootwidget.plots.notation import Notation

PAGE = 60
"""The most terms in one picture."""
_MOST_SE_RATIO = 10
"""Coefficients whose SEs differ by more get separate axes, or the smaller would be a dot."""


def no_effect(term: Term) -> float | None:
    """The value to test against unless the user says otherwise, where there is an obvious one."""
    estimand = term.estimand
    obvious = estimand.contrast or len(term.arms) == 2 or estimand.quantity.family == "coefficient"
    return term.null if obvious and not np.isnan(term.null) else None


def _unit_of(term: Term, notation: Notation) -> tuple[object, ...]:
    """Equal for terms in the same unit. Percentages and ratios have it whatever their metric."""
    contrast = term.estimand.contrast
    unitless = notation.percent or (contrast and contrast.relative)
    sample, quantity = term.estimand.sample, term.estimand.quantity
    if not unitless and sample and quantity.dimension == "location":
        return notation, tuple(sample.table.names)  # the mean and the quantiles of one column
    return notation, None if unitless else term.estimand


def _runs_of_like_size(parts: list[list[int]], se: Floats) -> list[list[int]]:
    """Joins neighbouring parts, each given as its terms' places, while their SEs are alike."""
    runs: list[list[int]] = []
    sizes: list[float] = []
    for places in parts:
        varying = se[places][se[places] > 0]
        size = [float(np.median(varying))] if len(varying) else []
        sizes += size
        if not runs or max(sizes, default=0) > _MOST_SE_RATIO * min(sizes, default=0):
            runs.append([])
            sizes = size
        runs[-1] += places
    return runs


def like_terms(distribution: Distribution, notations: Sequence[Notation]) -> list[Ints]:
    """The places of the terms that share each axis. One coefficient's groups always do."""
    by_unit: dict[object, dict[str | None, list[int]]] = {}
    for place, (term, notation) in enumerate(zip(distribution.terms, notations, strict=False)):
        parts = by_unit.setdefault(_unit_of(term, notation), {})
        parts.setdefault(term.keys.part, []).append(place)
    se = distribution.finite_se
    runs = [run for parts in by_unit.values() for run in _runs_of_like_size([*parts.values()], se)]
    if len(runs) > PAGE:
        runs = [np.concatenate([*parts.values()]).tolist() for parts in by_unit.values()]
    return [np.sort(run) for run in runs]


def _figure(
    estimates: Floats,
    endpoints: Floats,
    digits: list[Digits],
    labels: list[str],
    null: float | None,
    title: str,
    key: str,
) -> Figure:
    marked = [*estimates, *endpoints.ravel(), np.nan if null is None else null]
    x = Axis.around(digits[0].notation, marked, digits[0].notation.with_unit(title), most=8)
    rows = -np.arange(len(labels), dtype=np.float64)
    y = Axis(rows[-1] - 0.6, 0.6, list(zip(rows.tolist(), labels, strict=True)))
    texts = tuple(
        f"{label}: {own.with_span(estimate, pair)}"
        for label, own, estimate, pair in zip(labels, digits, estimates, endpoints, strict=True)
    )
    marks: list[Mark] = [
        lines(
            np.clip(endpoints, x.low, x.high),
            rows[:, None],
            width=2.5,
            name=key and f"Estimate and {key}",
        ),
        dots(estimates, rows, width=8, texts=texts),
    ]
    for side, tip in enumerate((x.low, x.high)):
        if len(unbounded := rows[np.isinf(endpoints[:, side])]):
            back = tip + (-1) ** side * 0.015 * (x.high - x.low)
            marks.append(lines([back, tip, back], unbounded[:, None] + [-0.2, 0, 0.2], width=2))
    if null is not None:
        marks.insert(0, lines([null, null], [y.low, y.high], "muted", width=1, dashed=True))
    return Figure("Estimates and intervals", x, y, marks, height=6 + 22 * len(labels))


def forest_figures(
    distribution: Distribution, endpoints: Floats, digits: list[Digits], most: int, key: str
) -> list[Figure]:
    """The first `most` terms, in one figure for each set of like terms. `key` names the bars."""
    d, labels = distribution, short_labels(distribution.terms)
    return [
        _figure(
            d.estimate[places],
            endpoints[places],
            [digits[place] for place in places],
            [labels[place] for place in places],
            no_effect(d.terms[places[0]]),
            axis_title([d.terms[place] for place in places]),
            "" if number else key,
        )
        for number, places in enumerate(like_terms(d, [own.notation for own in digits[:most]]))
    ]

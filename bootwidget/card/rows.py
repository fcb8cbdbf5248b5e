"""Intervals at every level of the slider: a row for each method, and one for each term."""

from dataclasses import replace
from functools import partial

import numpy as np

from bootwidget.basics.arrays import Floats, Ints
from bootwidget.card.job import limits_if_ready
from bootwidget.card.main_view import Scaling
from bootwidget.card.scene import Scene, order_of
from bootwidget.card.show import SORTS
from bootwidget.intervals.limits import ConfidenceLimits, tails
from bootwidget.intervals.methods import METHODS, Method
from bootwidget.plots import forest
from bootwidget.plots.digits import Digits, digits_of, p_text
from bootwidget.plots.figure import SIZE, Axis, Json
from bootwidget.plots.labels import short_labels

_HALO_SES = 2
"""The halo round an endpoint spans this many Monte Carlo SEs each way."""
_LEAST_PROVISIONAL = 20
_TICK_CHARACTERS = 15
_MOST_FOREST_TABLES = 130
"""Terms times methods. Past this the forest comes for the present method only."""


def _spans(endpoints: Floats, axis: Axis, digits: Digits) -> Json:
    """`endpoints` holds every level's lower endpoint, then every level's upper one."""
    low, high = endpoints.reshape(2, -1).tolist()
    places = axis.place(endpoints).reshape(2, -1).tolist()
    return {"low": places[0], "high": places[1], "text": list(map(digits.span, low, high))}


def interval_length(digits: Digits, axis: Axis) -> int:
    """The characters to reserve for an interval's text, so that its column never changes width."""
    return max(len(digits.span(low, axis.high)) for low in (axis.low, axis.high))


def _method_row(scene: Scene, name: str, scaling: Scaling) -> Json:
    limits, axis, begun = scene.limits(name), scaling.bins.axis, scene.count >= 2
    rule, kind = METHODS[name], "{}"
    slow = scene.one.estimand.quantity.black_box
    if not limits and slow and not isinstance(rule, Method) and scene.count >= _LEAST_PROVISIONAL:
        # Auto waits for a jackknife, which for a slow function is minutes away.
        limits, kind = scene.limits("percentile"), "{}, provisional"
    method = limits.methods[0] if limits else rule if isinstance(rule, Method) else None
    row: Json = {
        "name": name,
        "label": rule.label,
        "hint": rule.summary,
        "folded": scene.settings.show.folds(name),
        "used": kind.format(method.label) if method else "",
    }
    if limits and limits.refusals[0] and (begun or limits.methods[0].refusal(scene.one.estimand)):
        return row | {"reason": limits.refusals[0]}
    if method and (done := scene.job.progress(method, scene.one.B)) < 1:
        row["done"] = done
    # A formula needs no resamples.
    if limits is None or limits.refusals[0] or not (begun or limits.methods[0].mc_se is None):
        return row
    p = tails(scene.own_levels(name))
    halo = _HALO_SES * SIZE * np.nan_to_num(limits.mc_se(p)[0]) / (axis.high - axis.low)
    halos = np.clip(halo, 0, SIZE).round().astype(np.intp).reshape(2, -1).tolist()
    return row | {"spans": _spans(limits.endpoints(p)[0], axis, scaling.digits), "halos": halos}


def method_rows(scene: Scene, scaling: Scaling, *, thorough: bool = False) -> list[Json]:
    rows, key = [], (scene.one, scaling, scene.levels.tobytes(), scene.together)
    for name in scene.methods:
        limits, present = scene.limits(name), name == scene.settings.method
        row = dict(scene.cached(("row", name), key, partial(_method_row, scene, name, scaling)))
        if limits and scene.null is not None and "spans" in row and (present or scene.finished):
            test = partial(scene.p_value, limits, scene.null)
            p = scene.cached(("p", name), (limits, scene.null, scene.together), test)
            row["p"] = p_text(p, scene.one.B)
        if (present or thorough) and (notes := scene.notes(name)) is not None:
            row["notes"] = [[note.text, note.serious] for note in notes]
        rows.append(row)
    return rows


def _with_few_ticks(axis: Axis) -> Axis:
    """Several metrics have long names, which leave little space for each one's axis."""
    while len(axis.ticks) > 1 and sum(len(text) + 1 for _, text in axis.ticks) > _TICK_CHARACTERS:
        axis = replace(axis, ticks=axis.ticks[::2])
    return axis


def _forest_sections(scene: Scene) -> tuple[list[tuple[Ints, Axis]], list[Digits]]:
    """The places and the axis of each set of like terms, and each term's digits."""
    pilot = scene.pilot(scene.page)
    limits = limits_if_ready(pilot, "auto") or ConfidenceLimits(pilot, "percentile")
    endpoints = limits.endpoints(tails(scene.level_for_axes(0.95)))
    bulk = pilot.sorted.quantile(np.array([[0.005, 0.995]]))
    nulls = np.array([scene.null_for(term) for term in pilot.terms], dtype=np.float64)
    values = np.column_stack([pilot.estimate, bulk, endpoints, nulls])
    sections = [
        (places, Axis.around(scene.notations[places[0]], values[places], most=4))
        for places in forest.like_terms(pilot, scene.notations)
    ]
    if len(sections) > 1 and pilot.terms[0].keys.metric:
        sections = [(places, _with_few_ticks(axis)) for places, axis in sections]
    return sections, digits_of(pilot, endpoints, scene.notations)


def _term_rows(scene: Scene, methods: list[str]) -> Json:
    several, names = scene.several, scene.job.names
    key = scene.page.tobytes(), scene.pilot_key
    sections, digits = scene.cached("forest sections", key, partial(_forest_sections, scene))
    axis_of = {place: axis for places, axis in sections for place in places.tolist()}
    axes = [axis_of[place] for place in range(len(several))]
    labels = short_labels(several.terms)

    def position(place: int, value: float | None) -> int | None:
        return None if value is None or np.isnan(value) else int(axes[place].place(value))

    ready = {name: limits_if_ready(several, name) for name in methods if scene.count >= 2}
    before, after = scene.before_page, scene.after_page
    return {
        "terms": [
            {
                "name": term.name,
                "label": labels[place],
                "at": position(place, several.estimate[place]),
                "null": position(place, scene.null_for(term)),
                "text": digits[place](several.estimate[place]),
            }
            for place, term in enumerate(several.terms)
        ],
        "sections": [{"terms": own.tolist(), "axis": axis.to_json()} for own, axis in sections],
        "orders": {sort: order_of(several, sort).tolist() for sort in SORTS},
        "intervalLength": max(map(interval_length, digits, axes)),
        "tables": {
            name: list(map(_spans, limits.endpoints(tails(scene.own_levels(name))), axes, digits))
            for name, limits in ready.items()
            if limits
        },
        "page": f"{len(before) + 1:,}–{len(names) - len(after):,} of {len(names):,}",
        "before": names[before[-forest.PAGE]] if len(before) else None,
        "after": names[after[0]] if len(after) else None,
    }


def term_rows(scene: Scene, *, thorough: bool) -> Json:
    few = len(scene.page) * len(scene.methods) <= _MOST_FOREST_TABLES
    methods = scene.methods if thorough or (few and scene.finished) else [scene.settings.method]
    settings, levels = scene.settings, scene.levels.tobytes()
    key = scene.several, methods, settings.null, settings.sort, levels, scene.together
    return scene.cached("forest", key, partial(_term_rows, scene, methods))

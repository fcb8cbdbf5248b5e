"""Intervals at every level of the slider: a row for each method, and one for each term."""

from functools import partial

import numpy as np

from bootwidget.basics.arrays import Floats
from bootwidget.card.job import limits_if_ready
from bootwidget.card.main_view import Scaling
from bootwidget.card.scene import Scene
from bootwidget.intervals.interval import p_values
from bootwidget.intervals.limits import ConfidenceLimits, tails
from bootwidget.intervals.methods import METHODS, Method
from bootwidget.plots import forest
from bootwidget.plots.digits import Digits, digits_of, p_text
from bootwidget.plots.figure import SIZE, Axis, Json

_HALO_ERRORS = 2
_MOST_FOREST_TABLES = 130
"""Terms times methods. Past this the forest comes for the present method only."""


def _spans(ends: Floats, axis: Axis, spell: Digits) -> Json:
    """`ends` holds every level's low end, then every level's high end."""
    low, high = ends.reshape(2, -1).tolist()
    places = axis.place(ends).reshape(2, -1).tolist()
    return {"low": places[0], "high": places[1], "text": list(map(spell.span, low, high))}


def _method_row(scene: Scene, name: str, scaling: Scaling) -> Json:
    limits, axis, begun = scene.limits(name), scaling.bins.axis, scene.count >= 2
    rule = METHODS[name]
    method = limits.methods[0] if limits else rule if isinstance(rule, Method) else None
    row: Json = {
        "name": name,
        "label": rule.label,
        "hint": rule.summary,
        "used": method.label if method else "",
    }
    if limits and limits.refusals[0] and (begun or limits.methods[0].refusal(scene.one.estimand)):
        return row | {"reason": limits.refusals[0]}
    if method and (done := scene.job.progress(method, scene.one.B)) < 1:
        row["done"] = done
    # A formula needs no resamples.
    if limits is None or limits.refusals[0] or not (begun or limits.methods[0].mc_se is None):
        return row
    p = tails(scene.levels)
    halo = _HALO_ERRORS * SIZE * np.nan_to_num(limits.mc_se(p)[0]) / (axis.high - axis.low)
    halos = np.clip(halo, 0, SIZE).round().astype(np.intp).reshape(2, -1).tolist()
    return row | {"spans": _spans(limits.endpoints(p)[0], axis, scaling.spell), "halos": halos}


def method_rows(scene: Scene, scaling: Scaling, *, thorough: bool = False) -> list[Json]:
    rows, key = [], (scene.one, scaling, scene.levels.tobytes())
    for name in scene.methods:
        limits, present = scene.limits(name), name == scene.settings.method
        row = dict(scene.cached(("row", name), key, partial(_method_row, scene, name, scaling)))
        if limits and scene.null is not None and "spans" in row and (present or scene.finished):
            test = partial(p_values, limits, scene.null, "two-sided")
            p = scene.cached(("p", name), (limits, scene.null), test)[0]
            row["p"] = p_text(p, scene.one.B)
        if (present or thorough) and (notes := scene.notes(name)) is not None:
            row["notes"] = [[note.text, note.serious] for note in notes]
        rows.append(row)
    return rows


def _forest_scaling(scene: Scene) -> tuple[list[Axis], list[Digits]]:
    pilot = scene.pilot(scene.page)
    ends = (limits_if_ready(pilot, "auto") or ConfidenceLimits(pilot, "percentile")).endpoints(
        tails(0.95)
    )
    return forest.axes(pilot, ends, scene.null), digits_of(pilot, ends)


def _term_rows(scene: Scene, methods: list[str]) -> Json:
    several, names = scene.several, scene.job.names
    first, last = int(scene.page[0]), int(scene.page[-1])
    axes, spell = scene.cached(
        "forest scaling", (first, scene.pilot_key), partial(_forest_scaling, scene)
    )
    choices = {name: limits_if_ready(several, name) for name in methods if scene.count >= 2}
    estimates = zip(several.names, several.estimate.tolist(), axes, spell, strict=True)
    return {
        "terms": [
            {"name": name, "at": None if np.isnan(x) else int(axis.place(x)), "text": own(x)}
            for name, x, axis, own in estimates
        ],
        "axis": axes[0].to_json() if axes[0].ticks else None,
        "null": None if scene.null is None else int(axes[0].place(scene.null)),
        "room": max(len(own.span(a.low, a.high)) for a, own in zip(axes, spell, strict=True)),
        "tables": {
            name: list(map(_spans, limits.endpoints(tails(scene.levels)), axes, spell))
            for name, limits in choices.items()
            if limits
        },
        "page": f"{first + 1:,}–{last + 1:,} of {len(names):,}",
        "before": names[first - forest.PAGE] if first else None,
        "after": names[last + 1] if last + 1 < len(names) else None,
    }


def term_rows(scene: Scene, *, thorough: bool) -> Json:
    few = len(scene.page) * len(scene.methods) <= _MOST_FOREST_TABLES
    methods = scene.methods if thorough or (few and scene.finished) else [scene.settings.method]
    key = scene.several, methods, scene.null, scene.levels.tobytes()
    return scene.cached("forest", key, partial(_term_rows, scene, methods))

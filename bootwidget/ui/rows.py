"""Intervals at every level of the slider: a row for each method, and one for each term."""

from functools import partial

import numpy as np

from bootwidget.core.arrays import Floats
from bootwidget.core.methods import METHODS
from bootwidget.core.methods.choice import Choice, tails
from bootwidget.inference.interval import p_values
from bootwidget.ui import forest
from bootwidget.ui.digits import Digits, digits_of, p_text
from bootwidget.ui.figure import SIZE, Axis, Json
from bootwidget.ui.main_view import Look
from bootwidget.ui.scene import Scene

_HALO_ERRORS = 2
_AUTO_HINT = "The method that covers best for this statistic, design and sample size."
_MOST_FOREST_TABLES = 130
"""Terms times methods. Past this the forest comes for the present method only."""


def _spans(ends: Floats, axis: Axis, spell: Digits) -> Json:
    """`ends` holds every level's low end, then every level's high end."""
    low, high = ends.reshape(2, -1).tolist()
    places = axis.place(ends).reshape(2, -1).tolist()
    return {"low": places[0], "high": places[1], "text": list(map(spell.span, low, high))}


def _method_row(scene: Scene, name: str, look: Look) -> Json:
    choice, axis, begun = scene.choice(name), look.bins.axis, scene.count >= 2
    method = METHODS[name] if name != "auto" else choice.methods[0] if choice else None
    row: Json = {
        "name": name,
        "label": "Auto" if name == "auto" else METHODS[name].label,
        "hint": _AUTO_HINT if name == "auto" else METHODS[name].summary,
        "used": method.label if method else "",
    }
    if choice and choice.refusals[0] and (begun or choice.methods[0].refusal(scene.one)):
        return row | {"reason": choice.refusals[0]}
    if method and (done := scene.job.progress(method, scene.one.B)) < 1:
        row["done"] = done
    # A formula needs no resamples.
    if choice is None or choice.refusals[0] or not (begun or choice.methods[0].noise is None):
        return row
    p = tails(scene.levels)
    halo = _HALO_ERRORS * SIZE * np.nan_to_num(choice.noise(p)[0]) / (axis.high - axis.low)
    halos = np.clip(halo, 0, SIZE).round().astype(np.intp).reshape(2, -1).tolist()
    return row | {"spans": _spans(choice.bound(p)[0], axis, look.spell), "halos": halos}


def method_rows(scene: Scene, look: Look, *, thorough: bool = False) -> list[Json]:
    rows, key = [], (scene.one, look, scene.levels.tobytes())
    for name in scene.methods:
        choice, present = scene.choice(name), name == scene.settings.method
        row = dict(scene.recall(("row", name), key, partial(_method_row, scene, name, look)))
        if choice and scene.null is not None and "spans" in row and (present or scene.finished):
            test = partial(p_values, choice, scene.null, "two-sided")
            p = scene.recall(("p", name), (choice, scene.null), test)[0]
            row["p"] = p_text(p, scene.one.B)
        if (present or thorough) and (notes := scene.notes(name)) is not None:
            row["notes"] = [[note.text, note.serious] for note in notes]
        rows.append(row)
    return rows


def _forest_look(scene: Scene) -> tuple[list[Axis], list[Digits]]:
    pilot = scene.pilot(scene.page)
    ends = (scene.job.choice(pilot, "auto") or Choice(pilot, "percentile")).bound(tails(0.95))
    return forest.axes(pilot, ends, scene.null), digits_of(pilot, ends)


def _term_rows(scene: Scene, methods: list[str]) -> Json:
    several, names = scene.several, scene.whole.names
    first, last = int(scene.page[0]), int(scene.page[-1])
    axes, spell = scene.recall(
        "forest look", (first, scene.pilot_key), partial(_forest_look, scene)
    )
    choices = {name: scene.job.choice(several, name) for name in methods if scene.count >= 2}
    estimates = zip(several.names, several.estimate.tolist(), axes, spell, strict=True)
    return {
        "terms": [
            {"name": name, "at": None if np.isnan(x) else int(axis.place(x)), "text": own(x)}
            for name, x, axis, own in estimates
        ],
        "axis": axes[0].wire() if axes[0].ticks else None,
        "null": None if scene.null is None else int(axes[0].place(scene.null)),
        "room": max(len(own.span(a.low, a.high)) for a, own in zip(axes, spell, strict=True)),
        "tables": {
            name: list(map(_spans, choice.bound(tails(scene.levels)), axes, spell))
            for name, choice in choices.items()
            if choice
        },
        "page": f"{first + 1:,}–{last + 1:,} of {len(names):,}",
        "before": names[first - forest.PAGE] if first else None,
        "after": names[last + 1] if last + 1 < len(names) else None,
    }


def term_rows(scene: Scene, *, thorough: bool) -> Json:
    few = len(scene.page) * len(scene.methods) <= _MOST_FOREST_TABLES
    methods = scene.methods if thorough or (few and scene.finished) else [scene.settings.method]
    key = scene.several, methods, scene.null, scene.levels.tobytes()
    return scene.recall("forest", key, partial(_term_rows, scene, methods))

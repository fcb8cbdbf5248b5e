"""Intervals at every level of the slider, as the card draws them in its rows."""

import numpy as np

from bootwidget.core.arrays import Floats
from bootwidget.core.methods import METHODS
from bootwidget.core.methods.choice import Choice, tails
from bootwidget.core.methods.distribution import Distribution
from bootwidget.ui.digits import Digits
from bootwidget.ui.figure import SIZE, Axis, Json
from bootwidget.ui.job import Job

_HALO_ERRORS = 2
_AUTO_HINT = "The method that covers best for this statistic, design and sample size."


def spans(ends: Floats, axis: Axis, spell: Digits) -> Json:
    """`ends` holds every level's low end, then every level's high end."""
    low, high = np.split(ends, 2)
    return {
        "low": axis.place(low).tolist(),
        "high": axis.place(high).tolist(),
        "text": spell.spans(low.tolist(), high.tolist()),
    }


def method_row(
    job: Job,
    one: Distribution,
    name: str,
    choice: Choice | None,
    levels: Floats,
    axis: Axis,
    spell: Digits,
    *,
    enough: bool,
) -> Json:
    """`enough` says whether any resamples are shown: a formula needs none."""
    method = METHODS[name] if name != "auto" else choice.methods[0] if choice else None
    row: Json = {
        "name": name,
        "label": "Auto" if name == "auto" else METHODS[name].label,
        "hint": _AUTO_HINT if name == "auto" else METHODS[name].summary,
        "used": method.label if method else "",
    }
    if choice and choice.refusals[0] and (enough or choice.methods[0].refusal(one)):
        return row | {"reason": choice.refusals[0]}
    if method and (done := job.progress(method, one.B)) < 1:
        row["done"] = done
    if choice is None or choice.refusals[0] or not (enough or choice.methods[0].noise is None):
        return row
    p = tails(levels)
    halo = _HALO_ERRORS * SIZE * np.nan_to_num(choice.noise(p)[0]) / (axis.high - axis.low)
    halos = np.clip(halo, 0, SIZE).round().astype(np.intp).reshape(2, -1).tolist()
    return row | {"spans": spans(choice.bound(p)[0], axis, spell), "halos": halos}

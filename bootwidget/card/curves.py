"""The card's curves: their bands at any level of the slider, and the latest resampled ones."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import ndtri

from bootwidget.basics.arrays import Floats
from bootwidget.card.job import limits_if_ready
from bootwidget.card.scene import Scene
from bootwidget.intervals.limits import ConfidenceLimits, tails
from bootwidget.plots import band
from bootwidget.plots.curves import Panel
from bootwidget.plots.figure import SIZE, Axis, Figure, Json, lines

_KNOTS = np.array([0.5, 0.65, 0.75, 0.8, 0.85, 0.9, 0.95, 0.975, 0.99, 0.996, 0.999])
"""The band is sent at these levels and at the present one. The page interpolates between them."""
_RESAMPLED_POINTS, _MOST_RESAMPLED = 4_000, 30
_MOST_HEADROOM = 0.25
_FEW_RESAMPLES = 200
"""A finished run of no more than this still shows its resampled curves."""


def _places(axis: Axis, values: Floats) -> list[object]:
    """None where there is no value."""
    places = axis.place(values).astype(object)
    places[np.isnan(values)] = None
    return list(places.tolist())


def _near(values: Floats, needed: Floats) -> Floats:
    """A tiny group's band at a high level may run off the axis, or it would flatten every curve."""
    known = needed[np.isfinite(needed)]
    if not len(known) or not np.ptp(known):
        return values
    reach = _MOST_HEADROOM * np.ptp(known)
    return np.clip(values[np.isfinite(values)], known.min() - reach, known.max() + reach)


def _backdrops(scene: Scene) -> list[tuple[Figure, Figure | None]]:
    """For each panel, what holds still: the axes with the estimate, and the arms."""
    pilot = scene.pilot(scene.page)
    limits = limits_if_ready(pilot, "auto") or ConfidenceLimits(pilot, "percentile")
    usual, endpoints = (limits.endpoints(tails(scene.level_for_axes(p))) for p in (0.95, 0.995))
    if pilot.B < _FEW_RESAMPLES:
        reach = 3 * np.nan_to_num(pilot.finite_se)[:, None] * [-1, 1]
        endpoints = np.hstack([endpoints, np.clip(pilot.estimate[:, None] + reach, *pilot.bounds)])
    values, found = np.column_stack([pilot.estimate, endpoints]), []
    for panel in scene.job.panels:
        notation = scene.notations[panel.places[0]]
        rows = band.data_behind(panel) if "fits" in scene.settings.show else []
        needed = np.column_stack([pilot.estimate, usual])[panel.places]
        x = band.x_axis(panel, 5)
        y = band.y_axis(panel, notation, _near(values[panel.places], needed), rows)
        marks = band.guides(panel, x) + rows
        for line in panel.lines:
            estimate = pilot.estimate[line.places]
            marks += band.curve_marks(panel, line.x, estimate, line.tone, line.label)
        arms = band.arms_figure(panel, pilot.terms, notation)
        found.append((Figure(y.title, x, y, marks), arms and replace(arms, x=x)))
    return found


def _bands(scene: Scene, name: str, knots: Floats, axes: list[Axis]) -> list[list[object]]:
    """For each panel and line: (knots, low and high, points)."""
    levels = scene.own_levels(name)[np.searchsorted(scene.levels, knots)]
    endpoints = scene.family(name).endpoints(tails(levels)).reshape(-1, 2, len(knots)).T
    return [
        [_places(y, endpoints[..., line.places]) for line in panel.lines]
        for panel, y in zip(scene.job.panels, axes, strict=True)
    ]


def _resampled(scene: Scene, panel: Panel, figure: Figure) -> list[Json]:
    if scene.count >= max(scene.job.goal(scene.settings), _FEW_RESAMPLES + 1):
        return []
    most = np.clip(_RESAMPLED_POINTS // len(scene.page), 2, _MOST_RESAMPLED // len(panel.lines))
    latest = scene.several.replicates[:, max(0, scene.count - most) : scene.count]
    style = {"width": 1, "opacity": 0.3}
    marks = (
        lines(*band.traced(panel, line.x, latest[line.places].T), line.tone, **style)
        for line in panel.lines
    )
    return [mark.to_json(figure.x, figure.y) for mark in marks]


def _described(scene: Scene, panel: Panel, figure: Figure, arms: Figure | None) -> Json:
    estimate = scene.several.estimate
    return {
        "figure": figure.to_json(),
        "arms": arms and replace(arms, title=arms.y.title).to_json(),
        "steps": band.has_steps(panel),
        "lines": [
            {
                "tone": line.tone,
                "terms": [scene.job.names[place] for place in line.places],
                "x": _places(figure.x, line.x),
                "y": _places(figure.y, estimate[line.places]),
            }
            for line in panel.lines
        ],
    }


def curves(scene: Scene, *, thorough: bool) -> Json:
    """`thorough` adds the bands of all methods, and not only of the present one."""
    panels, settings = scene.job.panels, scene.settings
    backdrops = scene.cached("backdrops", scene.pilot_key, partial(_backdrops, scene))
    pairs = list(zip(panels, backdrops, strict=True))
    described = scene.cached(
        "curves", backdrops, lambda: [_described(scene, panel, *own) for panel, own in pairs]
    )
    knots, axes = np.union1d(_KNOTS, [settings.level]), [figure.y for figure, _ in backdrops]
    knots = scene.levels[np.abs(scene.levels - knots[:, None]).argmin(axis=1)]
    bands: Json = {}
    for name in scene.methods if thorough else [settings.method]:
        if scene.count >= 2 and (limits := scene.family(name)).rule.name == name:
            key = limits, backdrops, knots.tobytes()
            bands[name] = scene.cached(
                ("band", name), key, partial(_bands, scene, name, knots, axes)
            )
    deviates = (ndtri((1 + levels) / 2) for levels in (scene.levels, knots))
    return {
        "panels": described,
        "resampled": [_resampled(scene, panel, figure) for panel, (figure, _) in pairs],
        "knots": np.interp(next(deviates), next(deviates), np.arange(len(knots))).round(3).tolist(),
        "bands": bands,
    }


def still_figures(given: Json, method: str, level: int, name: str) -> list[Json]:
    """As the page draws them. `level` is a place among the frame's levels."""
    figures, axis = [], Axis(0, SIZE)
    for number, panel in enumerate(given["panels"]):
        marks = []
        for place, line in enumerate(panel["lines"] if method in given["bands"] else ()):
            ends = given["bands"][method][number][place][round(given["knots"][level])]
            x, ends = np.array(line["x"], dtype=float), np.array(ends, dtype=float)
            area = band.band_mark(x, ends, line["tone"], steps=panel["steps"])
            marks.append(area.to_json(axis, axis))
        own = panel["figure"]
        if arms := panel["arms"]:
            figures.append(arms | {"heading": arms["title"], "height": 130})
        heading = f"{own['title']}, {name}"
        figures.append(own | {"heading": heading, "marks": marks + own["marks"], "height": 220})
    return figures

"""A frame is all that the card draws at one moment. js/frame.ts describes the same thing."""

from functools import partial

import numpy as np

from bootwidget.analysis import wording
from bootwidget.card import stops
from bootwidget.card.cache import Cache
from bootwidget.card.curves import curves
from bootwidget.card.job import Job, Task
from bootwidget.card.main_view import MainView
from bootwidget.card.overlays import TrueCurve
from bootwidget.card.projection import projection
from bootwidget.card.rows import interval_length, method_rows, term_rows
from bootwidget.card.scene import Scene
from bootwidget.card.settings import Settings
from bootwidget.card.stamp import header
from bootwidget.card.step import step
from bootwidget.card.tabs import checks
from bootwidget.card.tabs.coverage import CoverageTab
from bootwidget.card.tabs.data import Fan, data_tab
from bootwidget.card.tabs.estimation import estimation_tab
from bootwidget.card.tabs.panel import LEAST_RESAMPLES, too_few_resamples
from bootwidget.card.tabs.test import RandomizationTab
from bootwidget.plots.digits import Digits
from bootwidget.plots.figure import Axis, Figure, Json
from bootwidget.plots.presentation import heading
from bootwidget.studies import resamples
from bootwidget.studies.sampling import has_t

_QUICK_FIT_ROWS = 20_000
_QUICK_SCATTER_ROWS = 300_000
_NULL_EXAMPLES = {"number": "1.5", "duration": "5 min", "date": "2024-01-31"}


def _coverage_tab(scene: Scene) -> CoverageTab:
    make = partial(CoverageTab, scene.settings, scene.one, scene.levels, scene.notation)
    return scene.cached("coverage", (scene.name, scene.levels.tobytes()), make)


def _panel(scene: Scene) -> Json:
    job, one, settings = scene.job, scene.one, scene.settings
    if settings.tab == "coverage":
        found = _coverage_tab(scene).panel()
        if scene.together and "coverage" in found:
            found["caption"] += " This is the term on its own, not all at once."
        return found
    if settings.tab == "test":
        return RandomizationTab(scene).panel()
    if settings.tab == "data":
        make = partial(data_tab, scene.run, one, scene.variables, settings.request)
        return scene.cached("data", scene.name, make)
    if settings.tab == "estimation":
        return estimation_tab(scene)
    limits = scene.limits(settings.method)
    if scene.count - one.failed[0] < LEAST_RESAMPLES or limits is None:
        return too_few_resamples()
    if settings.tab == "diagnostics":
        return scene.cached("diagnostics", one, partial(checks.diagnostics, one, scene.notation))
    goal = job.goal(settings) if settings.paused_at is None else scene.count
    level = scene.own_level(settings.method)
    make = partial(checks.convergence, one, limits, level, goal, scene.notation)
    return scene.cached("convergence", (limits, level, goal), make)


def _fan(scene: Scene) -> Json | None:
    job = scene.job
    paired = "fits" in scene.settings.show and scene.run.plan.statistic.reads in (2, "formula")
    if not paired or job.panels or not resamples.has_fits(scene.run.plan, scene.variables):
        return None
    huge = job.rows > _QUICK_SCATTER_ROWS
    if huge and not (job.drawn or scene.finished):
        return Figure("Fits", Axis(0, 1), Axis(0, 1), []).to_json()
    # Resampled fits wait for the first frame or, on many rows, for the end of the run. On huge
    # data they would all hide behind the data's own.
    due = not huge and (scene.finished or (job.drawn and job.rows <= _QUICK_FIT_ROWS))
    count = min(resamples.MOST_SHOWN, job.source.count) * due
    make = partial(Fan, scene.run, scene.one, scene.variables, count)
    return scene.cached(("fan", scene.name), count, make).figure(scene.count).to_json()


def _step(scene: Scene, view: MainView) -> Json:
    scaling, value = view.scaling(t=view.t), float(view.values[-1])
    text = f"t = {value:.2f}" if view.t else scaling.digits(value)
    make = partial(step, scene.run, scene.one, scene.variables, scene.count)
    return scene.cached("step", (scene.name, scene.count), make) | {
        "value": "undefined" if np.isnan(value) else text,
        "at": int(scaling.bins.axis.place(value, 0)),
    }


def _null(scene: Scene, digits: Digits) -> Json:
    notation, null = scene.notation, scene.null
    example = f"5{notation.percent}" if notation.percent else _NULL_EXAMPLES[notation.kind]
    if null is not None and scene.settings.null is None:
        digits = Digits(notation, null, 0)  # no effect is exact: "0", not "0.000"
    unreadable = null is None and scene.settings.null is not None
    return {
        "text": "" if null is None else digits(null),
        "advice": f"Try {example}" if unreadable else "",
        "percent": notation.percent,
    }


def _answer(scene: Scene, view: MainView) -> Json:
    one, scaling = scene.one, view.scaling()
    digits, axis, small = scaling.digits, scaling.bins.axis, scaling.digits.difference
    sample = wording.sample_text(one.terms, scene.settings.request)
    if one.rows[0] < one.estimand.rows_in(one.estimand.cells):
        sample += f", {one.rows[0]:,} in this term"
    return {
        "title": heading(one),
        "sample": sample,
        "term": scene.name,
        "estimate": digits(one.estimate[0]),
        "at": int(axis.place(one.estimate[0])),
        "arms": digits.arms(one.terms[0]),
        "spread": f"SE {small(one.se[0])} · bias {small(one.bias[0])}" if scene.count > 1 else "",
        "intervalLength": interval_length(digits, axis),
        "null": _null(scene, digits),
    }


class Composer:
    """Makes one card's frames."""

    def __init__(self) -> None:
        self._across_runs = Cache()
        self._levels = stops.levels()
        self.opened: set[str] = set()
        """The tabs that have been looked at."""

    def scene(self, job: Job, settings: Settings, count: int) -> Scene:
        if settings.level not in self._levels:
            self._levels = stops.levels(settings.level)
        return Scene(job, settings, count, self._levels)

    def next_task(self, job: Job, settings: Settings) -> Task | None:
        """The simulation that the open tab calls for."""
        if settings.tab == "test":
            return RandomizationTab(self.scene(job, settings, 2)).next_task()

        def find() -> CoverageTab | TrueCurve | None:
            scene = self.scene(job, settings, 2)
            if settings.tab == "coverage":
                return _coverage_tab(scene)
            return MainView(scene, self._across_runs).true_curve

        simulates = settings.tab == "coverage" or settings.analysis.populations
        source = job.cached("simulation", settings, find) if simulates else None
        return source.next_task() if source else None

    def view(self, job: Job, settings: Settings, count: int) -> MainView:
        return MainView(self.scene(job, settings, count), self._across_runs)

    def step(self, job: Job, settings: Settings, number: int) -> Json:
        """What a frame would animate after Step had led to `number` resamples."""
        scene = self.scene(job, settings, number)
        return _step(scene, MainView(scene, self._across_runs))

    def frame(
        self, job: Job, settings: Settings, count: int, *, busy: bool, thorough: bool = False
    ) -> Json:
        """`thorough` adds what the card would otherwise ask for when the method changes."""
        scene = self.scene(job, settings, count)
        view = MainView(scene, self._across_runs)
        offers_t = view.t or (settings.analysis.populations and has_t(scene.one))
        frame = header(settings, busy=busy) | _answer(scene, view)
        frame |= {
            "count": count,
            "goal": job.goal(settings),
            "levels": scene.levels.tolist(),
            "together": scene.together,
            "rows": method_rows(scene, view.scaling(), thorough=thorough),
            "axis": view.scaling().bins.axis.to_json(),
            "histogram": view.figure().to_json(),
            "bars": view.bars.to_json(),
            "t": view.t if offers_t else None,
            "fan": _fan(scene),
            "projection": projection(scene),
        }
        if job.panels and "forest" in settings.show:
            frame["curves"] = curves(scene, thorough=thorough)
        elif len(scene.job.names) > 1 and "forest" in settings.show:
            frame["forest"] = term_rows(scene, thorough=thorough)
        if settings.tab != "distribution":
            frame["panel"] = _panel(scene) | {"tab": settings.tab}
            self.opened.add(settings.tab)
        if settings.stepping and count == settings.paused_at and settings.tab != "test":
            frame["step"] = _step(scene, view)
        return frame

"""A frame is all that the card draws at one moment. js/frame.ts describes the same thing."""

import traceback
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from bootwidget.inference import resamples, wording
from bootwidget.inference.sampling import has_t
from bootwidget.ui import checkups, report, stops
from bootwidget.ui.account import Account, heading
from bootwidget.ui.coverage_tab import CoverageTab
from bootwidget.ui.data_views import Fan, data_tab
from bootwidget.ui.digits import percent
from bootwidget.ui.figure import Axis, Figure, Json
from bootwidget.ui.job import Chore, Job
from bootwidget.ui.main_view import MainView
from bootwidget.ui.memory import Memory
from bootwidget.ui.overlays import TrueCurve
from bootwidget.ui.rows import method_rows, term_rows
from bootwidget.ui.scene import NULL_EXAMPLES, Scene
from bootwidget.ui.settings import Settings
from bootwidget.ui.step import step

_QUICK_FIT_ROWS = 20_000
_QUICK_SCATTER_ROWS = 300_000
_PACKAGE = str(Path(__file__).parents[1])


def raised_by_user(error: Exception) -> bool:
    return not traceback.extract_tb(error.__traceback__)[-1].filename.startswith(_PACKAGE)


def _stamp(settings: Settings, *, busy: bool) -> Json:
    """By n and the seed the browser knows a frame that is out of date."""
    return {"n": settings.n, "seed": str(settings.seed), "busy": busy}


def error_frame(settings: Settings, error: Exception) -> Json:
    text = f"{type(error).__name__}: {error}" if raised_by_user(error) else str(error)
    return _stamp(settings, busy=False) | {"error": text[:1_000]}


def _coverage_tab(scene: Scene) -> CoverageTab:
    make = partial(CoverageTab, scene.settings, scene.one, scene.levels)
    return scene.recall("coverage", (scene.name, scene.levels.tobytes()), make)


def _panel(scene: Scene) -> Json:
    job, one, settings = scene.job, scene.one, scene.settings
    if settings.tab == "coverage":
        return _coverage_tab(scene).panel()
    if settings.tab == "data":
        make = partial(data_tab, one, scene.variables, settings.request)
        return scene.recall("data", scene.name, make)
    choice = scene.choice(settings.method)
    if scene.count - one.failed[0] < checkups.LEAST_RESAMPLES or choice is None:
        return checkups.panel(f"This view needs {checkups.LEAST_RESAMPLES} resamples or more.")
    if settings.tab == "diagnostics":
        return scene.recall("diagnostics", one, partial(checkups.diagnostics, job, one))
    goal = job.goal(settings) if settings.held is None else scene.count
    make = partial(checkups.convergence, job, one, choice, settings.level, goal)
    return scene.recall("convergence", (choice, settings.level, goal), make)


def _fan(scene: Scene) -> Json | None:
    job = scene.job
    paired = job.plan.statistic.reads in (2, "formula") and "fits" in scene.settings.show
    if not paired or not resamples.has_fits(job.plan, scene.variables):
        return None
    # The fits must not hold up the first frame, nor on many rows the run.
    if job.plan.rows > _QUICK_SCATTER_ROWS and not (job.drawn or scene.finished):
        return Figure("Fits", Axis(0, 1), Axis(0, 1), []).wire()
    due = scene.finished or (job.drawn and job.plan.rows <= _QUICK_FIT_ROWS)
    count = min(resamples.MOST_SHOWN, job.run.draws.count) * due
    make = partial(Fan, scene.one, scene.variables, count)
    return scene.recall(("fan", scene.name), count, make).figure(scene.count).wire()


def _step(scene: Scene, view: MainView) -> Json:
    look, value = view.look(t=view.t), float(view.values[-1])
    spelled = f"t = {value:.2f}" if view.t else look.spell(value)
    make = partial(step, scene.one, scene.variables, scene.count)
    return scene.recall("step", (scene.name, scene.count), make) | {
        "value": "undefined" if np.isnan(value) else spelled,
        "at": int(look.bins.axis.place(value, 0)),
    }


def _answer(scene: Scene, view: MainView) -> Json:
    one, settings, look = scene.one, scene.settings, view.look()
    spell, axis, small = look.spell, look.bins.axis, look.spell.difference
    sample = wording.sample_text(one.plan, settings.request)
    if one.rows[0] < one.plan.rows:
        sample += f", {one.rows[0]:,} in this term"
    unread = scene.null is None and settings.null is not None
    return {
        "title": heading(one),
        "sample": sample,
        "term": scene.name,
        "estimate": spell(one.estimate[0]),
        "at": int(axis.place(one.estimate[0])),
        "spread": f"SE {small(one.se[0])} · bias {small(one.bias[0])}" if scene.count > 1 else "",
        "room": max(len(spell.span(axis.low, axis.high)), len(spell.span(axis.high, axis.high))),
        "null": {
            "text": "" if scene.null is None else spell(scene.null),
            "advice": f"Try {NULL_EXAMPLES[one.unit.kind]}" if unread else "",
        },
    }


class Composer:
    """Makes one card's frames."""

    def __init__(self) -> None:
        self._lasting = Memory()
        self._levels = stops.levels()
        self._last: Scene | None = None
        self.opened: set[str] = set()
        """The tabs that have been looked at."""

    def _scene(self, job: Job, settings: Settings, count: int) -> Scene:
        if settings.level not in self._levels:
            self._levels = stops.levels(settings.level)
        return Scene(job, settings, count, self._levels)

    def chore(self, job: Job, settings: Settings) -> Chore | None:
        """The simulation that the open tab calls for."""

        def find() -> CoverageTab | TrueCurve | None:
            scene = self._scene(job, settings, 2)
            if settings.tab == "coverage":
                return _coverage_tab(scene)
            return MainView(scene, self._lasting).true_curve

        simulates = settings.tab == "coverage" or settings.analysis.populations
        source = job.recall("simulation", settings, find) if simulates else None
        return source.chore() if source else None

    def frame(
        self, job: Job, settings: Settings, count: int, *, busy: bool, thorough: bool = False
    ) -> Json:
        """`thorough` adds what the card would otherwise ask for when the method changes."""
        scene = self._last = self._scene(job, settings, count)
        view = MainView(scene, self._lasting)
        offers_t = view.t or (settings.analysis.populations and has_t(scene.one))
        frame = _stamp(settings, busy=busy) | _answer(scene, view)
        frame |= {
            "count": count,
            "goal": job.goal(settings),
            "levels": scene.levels.tolist(),
            "rows": method_rows(scene, view.look(), thorough=thorough),
            "axis": view.look().bins.axis.wire(),
            "histogram": view.figure().wire(),
            "lattice": view.look(t=view.t).bins.wire(),
            "t": view.t if offers_t else None,
            "fan": _fan(scene),
        }
        if len(scene.whole.names) > 1 and "forest" in settings.show:
            frame["forest"] = term_rows(scene, thorough=thorough)
        if settings.tab != "distribution":
            frame["panel"] = _panel(scene) | {"tab": settings.tab}
            self.opened.add(settings.tab)
        if settings.stepping and count == settings.held:
            frame["step"] = _step(scene, view)
        return frame

    def still(self) -> str:
        """The last frame, for readers with no kernel."""
        scene = self._last
        assert scene is not None
        settings, alone = scene.settings, scene.several is scene.one
        method = settings.method
        choice = scene.choice(method) if alone else scene.job.choice(scene.several, method)
        if choice is None or scene.count < 2:
            return report.as_html([heading(scene.one), "No resamples yet."], pd.DataFrame(), [])
        account, notes = Account(choice, settings.request), scene.notes(method) or ()
        if not alone:
            return report.as_html(account.headings(), account.table(), account.figures(), notes)
        view, at = MainView(scene, self._lasting), scene.levels.tolist().index(settings.level)
        rows = [row for row in method_rows(scene, view.look()) if "spans" in row]
        texts = {row["label"]: row["spans"]["text"][at] for row in rows}
        table = pd.DataFrame({f"{percent(settings.level)} interval": texts})
        figure = view.figure((-np.inf, np.inf) if view.t else tuple(account.ends[0]))
        title, facts = account.headings()
        return report.as_html([f"{title}: {account.answer()}", facts], table, [figure], notes)

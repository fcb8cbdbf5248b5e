"""A frame is all that the card draws at one moment. js/frame.ts describes the same thing."""

import traceback
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from bootwidget.core.arrays import Floats
from bootwidget.core.data.units import Unit
from bootwidget.core.methods.choice import Choice, tails
from bootwidget.core.methods.distribution import Distribution
from bootwidget.inference import resamples, wording
from bootwidget.inference.interval import p_values
from bootwidget.inference.notes import Note, notes_on
from bootwidget.inference.sampling import has_t, t_replicates
from bootwidget.inference.truth import truth_of
from bootwidget.ui import checkups, forest, report, stops
from bootwidget.ui.account import Account, heading
from bootwidget.ui.coverage_tab import CoverageTab
from bootwidget.ui.data_views import Fan, data_tab
from bootwidget.ui.digits import Digits, digits_of, p_text, percent
from bootwidget.ui.figure import Axis, Figure, Json, Label
from bootwidget.ui.histogram import PILOT, Bins, Curve, histogram, natural_range
from bootwidget.ui.job import Chore, Job, term_place
from bootwidget.ui.overlays import TrueCurve, normal_curve
from bootwidget.ui.rows import method_row, spans
from bootwidget.ui.settings import Settings
from bootwidget.ui.step import step

Value = TypeVar("Value")

_PACKAGE = str(Path(__file__).parents[1])
_MOST_FOREST_TABLES = 130
"""Terms times methods. Past this the forest comes for the present method only."""


def raised_by_user(error: Exception) -> bool:
    return not traceback.extract_tb(error.__traceback__)[-1].filename.startswith(_PACKAGE)


def _identity(settings: Settings) -> Json:
    """By this the browser knows a frame that is out of date."""
    return {"n": settings.n, "seed": str(settings.seed)}


def error_frame(settings: Settings, error: Exception) -> Json:
    text = f"{type(error).__name__}: {error}" if raised_by_user(error) else str(error)
    return _identity(settings) | {"error": text[:1_000], "busy": False}


class Memory:
    """The last value computed for each purpose."""

    def __init__(self) -> None:
        self._kept: dict[str, tuple[object, Any]] = {}

    def __call__(self, purpose: str, key: object, compute: Callable[[], Value]) -> Value:
        if purpose not in self._kept or self._kept[purpose][0] != key:
            self._kept[purpose] = key, compute()
        value: Value = self._kept[purpose][1]
        return value


@dataclass(frozen=True, eq=False)
class _Look:
    """What must hold still while the run grows."""

    bins: Bins
    spell: Digits


class Composer:
    """Makes one card's frames, and remembers what need not be made again."""

    def __init__(self) -> None:
        self.recall = Memory()
        self.levels = stops.levels()
        self._axes: dict[bool, tuple[object, Axis]] = {}
        self._opened: dict[str, tuple[object, Json]] = {}
        self._last: Scene | None = None

    def steady_axis(self, t: bool, subject: object, unit: Unit, low: float, high: float) -> Axis:
        """The axis of a moment ago if it will do, so that changes of n or seed show as movement."""
        if t in self._axes and self._axes[t][0] == (subject, unit):
            old = self._axes[t][1]
            slack = 0.04 * (old.high - old.low)
            inside = old.low - slack <= low and high <= old.high + slack
            if inside and high - low > 0.55 * (old.high - old.low):
                return old
        self._axes[t] = (subject, unit), Axis.over(unit, low, high)
        return self._axes[t][1]

    def _scene(self, job: Job, settings: Settings, count: int) -> "Scene":
        if settings.level not in self.levels:
            self.levels = stops.levels(settings.level)
        return Scene(self, job, settings, count)

    def chore(self, job: Job, settings: Settings) -> Chore | None:
        """Simulation that the open tab calls for."""
        scene = self.recall("chores", (job, settings), lambda: self._scene(job, settings, 2))
        source = scene.coverage_tab() if settings.tab == "coverage" else scene.true_curve()
        return source.chore() if source else None

    def frame(
        self, job: Job, settings: Settings, count: int, *, busy: bool, thorough: bool = False
    ) -> Json:
        """`thorough` adds what the card would otherwise ask for when the method changes."""
        scene = self._last = self._scene(job, settings, count)
        frame = scene.frame(busy=busy, thorough=thorough)
        if settings.tab != "distribution":
            self._opened[settings.tab] = (job.key, scene.name), frame["panel"]
        return frame

    def opened(self, job: Job) -> dict[str, Json | None]:
        """The tabs that have been opened, each with its content if that is still current."""
        now = job.key, self._last.name if self._last else None
        return {tab: panel if key == now else None for tab, (key, panel) in self._opened.items()}

    def still(self) -> str:
        """The last frame, for readers with no kernel."""
        assert self._last is not None
        return self._last.still()


class Scene:
    """One term of one run after `count` resamples."""

    def __init__(self, composer: Composer, job: Job, settings: Settings, count: int) -> None:
        self._composer, self._recall, self._levels = composer, composer.recall, composer.levels
        self._job, self._settings, self._count = job, settings, count
        self._methods = settings.show.methods(job.plan, settings.method)
        self._whole = job.distribution(max(2, count))
        self._place = term_place(self._whole.names, settings.term)
        self.name = self._whole.names[self._place]
        self._page = forest.page_of(self._place, len(self._whole.names))
        self._state = (job, count, job.readiness(count))
        self._one = self._recall(
            "one", (self._state, self.name), lambda: self._whole.select(np.array([self._place]))
        )
        self._t = settings.pivot and has_t(self._one)
        self._finished = count == job.target(settings) and job.has_jackknife

    def _choice(self, name: str) -> Choice | None:
        return self._recall(f"choice {name}", self._one, lambda: self._job.choice(self._one, name))

    def _several(self) -> Distribution:
        if len(self._whole.names) == 1:
            return self._one
        key = self._state, self._page[0]
        return self._recall("several", key, lambda: self._whole.select(self._page))

    def _pilot_size(self) -> int:
        """Grows in jumps, so that the picture is rescaled a few times at most."""
        drawn = self._job.run.draws.count
        return next(size for size in (PILOT, 500, 100, 20, drawn) if size <= drawn)

    def _truth(self) -> float:
        plan, analysis = self._job.plan, self._settings.analysis
        if not analysis.populations or "overlays" not in self._settings.show or self._one.derived:
            return np.nan
        key = analysis, plan.unit, plan.terms
        truths = self._recall("truth", key, lambda: truth_of(self._settings.request, plan))
        return float(truths[self._one.terms[0]])

    def true_curve(self) -> TrueCurve | None:
        settings, truth = self._settings, self._truth()
        if np.isnan(truth):
            return None
        key = settings.analysis, settings.n, self.name
        return self._recall("curve", key, lambda: TrueCurve(settings, self.name, truth))

    def coverage_tab(self) -> CoverageTab:
        key = self._job.key, self.name, self._levels.tobytes()
        make = partial(CoverageTab, self._settings, self._one, self._levels)
        return self._recall("coverage", key, make)

    def _null(self) -> tuple[float | None, str]:
        """The value to test, or why the one given cannot be read."""
        given = self._settings.null
        if given is None:
            return forest.no_effect(self._one) if "null" in self._settings.show else None, ""
        try:
            value = self._one.unit.measure("null", given)
        except (TypeError, ValueError, OverflowError):
            value = np.nan
        examples = {"number": "1.5", "duration": "5 min", "date": "2024-01-31"}
        advice = f"Try {examples[self._one.unit.kind]}"
        return (value, "") if np.isfinite(value) else (None, advice)

    def _look(self, *, t: bool = False) -> _Look:
        key = self._job, self.name, self._pilot_size(), self._job.has_jackknife, self._null()
        return self._recall(f"look {t}", key, partial(self._new_look, t))

    def _new_look(self, t: bool) -> _Look:
        job, subject = self._job, (self._settings.analysis, self.name)
        pilot = job.distribution(self._pilot_size()).select(np.array([self._place]))
        choices = filter(None, (job.choice(pilot, name) for name in self._methods))
        ends = np.ravel([choice.bound(tails(0.97)) for choice in choices])
        spell = digits_of(pilot, ends[None])[0]
        if t:
            values = t_replicates(pilot)
            low, high = natural_range(values, [-4, 4])
        else:
            values, estimate, truth = pilot.replicates[0], pilot.estimate[0], self._truth()
            reach = 2.5 * spell.error * (pilot.se[0] > 0) * np.array([-1, 1])
            wanted = np.clip([*(estimate + reach), *(truth + reach)], *pilot.bounds)
            null = self._null()[0]
            nearby = [truth, np.nan if null is None else null]
            low, high = natural_range(values, [*wanted, *ends], nearby)
            low, high = min(low, estimate), max(high, estimate)
        axis = self._composer.steady_axis(t, subject, Unit() if t else pilot.unit, low, high)
        return _Look(Bins.of(axis, values), spell)

    def _values(self) -> Floats:
        return (t_replicates(self._one) if self._t else self._one.replicates[0])[: self._count]

    def _histogram(self, interval: tuple[float, float] | None = None) -> Figure:
        one, t, look = self._one, self._t, self._look(t=self._t)
        estimate, truth, null = float(one.estimate[0]), self._truth(), self._null()[0]
        rules = [Label(0, "t = 0", "ink") if t else Label(estimate, "estimate", "ink")]
        if not t:
            rules.append(Label(truth, f"truth {look.spell(truth)}", "truth"))
            rules.append(Label(np.nan if null is None else null, "null"))
        curves: tuple[Curve, ...] = ()
        if source := self.true_curve():
            curves = source.curves(one, look.bins, t=t)
        if t or (source and self._count >= checkups.LEAST_RESAMPLES):
            curves += normal_curve(look.bins, *((0, 1) if t else (estimate, float(one.se[0]))))
        share = self._count / self._job.goal(self._settings) if self._settings.held is None else 1
        grown = 0.3 + 0.7 * share**0.5
        return histogram(
            look.bins, self._values(), rules, interval=interval, curves=curves, grown=grown
        )

    def _notes(self, name: str) -> tuple[Note, ...] | None:
        if not self._finished or self._count < 2 or "notes" not in self._settings.show:
            return None
        several, level = self._several(), self._settings.level

        def find() -> tuple[Note, ...] | None:
            choice = self._job.choice(several, name)
            return notes_on(choice, level) if choice else None

        return self._recall("notes", (several, name, level), find)

    def _rows(self, thorough: bool) -> list[Json]:
        look, null, rows = self._look(), self._null()[0], []
        for name in self._methods:
            choice, present = self._choice(name), name == self._settings.method
            make = partial(method_row, self._job, self._one, name, choice, self._levels)
            row = self._recall(
                f"row {name}",
                (self._one, look, self._levels.tobytes()),
                partial(make, look.bins.axis, look.spell, enough=self._count >= 2),
            )
            if choice and null is not None and "spans" in row and (present or self._finished):
                test = partial(p_values, choice, null, "two-sided")
                row = row | {"p": p_text(self._recall(f"p {name}", (choice, null), test)[0])}
            if (present or thorough) and (notes := self._notes(name)) is not None:
                row = row | {"notes": [[note.text, note.serious] for note in notes]}
            rows.append(row)
        return rows

    def _forest_look(self, null: float | None) -> tuple[list[Axis], list[Digits]]:
        pilot = self._job.distribution(self._pilot_size()).select(self._page)
        ends = (self._job.choice(pilot, "auto") or Choice(pilot, "percentile")).bound(tails(0.95))
        return forest.axes(pilot, ends, null), digits_of(pilot, ends)

    def _forest(self, methods: list[str], null: float | None) -> Json:
        several, names = self._several(), self._whole.names
        key = self._job, self._page[0], self._pilot_size(), self._job.has_jackknife, null
        axes, spell = self._recall("forest look", key, partial(self._forest_look, null))
        choices = {name: self._job.choice(several, name) for name in methods if self._count >= 2}
        tables = {
            name: list(map(spans, choice.bound(tails(self._levels)), axes, spell))
            for name, choice in choices.items()
            if choice
        }
        estimates = zip(several.names, several.estimate.tolist(), axes, spell, strict=True)
        first, last = int(self._page[0]), int(self._page[-1])
        return {
            "terms": [
                {"name": name, "at": None if np.isnan(x) else int(axis.place(x)), "text": own(x)}
                for name, x, axis, own in estimates
            ],
            "axis": axes[0].wire() if axes[0].ticks else None,
            "null": None if null is None else int(axes[0].place(null)),
            "tables": tables,
            "page": f"{first + 1:,}–{last + 1:,} of {len(names):,}",
            "before": names[first - forest.PAGE] if first else None,
            "after": names[last + 1] if last + 1 < len(names) else None,
        }

    def _variables(self) -> list[resamples.Variable]:
        return self._recall("variables", self._job, partial(resamples.variables, self._job.plan))

    def _fan(self) -> Json | None:
        job = self._job
        paired = job.plan.statistic.reads in (2, "formula") and "fits" in self._settings.show
        if not paired or not resamples.has_fits(job.plan, self._variables()):
            return None
        # The fits wait for the second frame, so that the first is never held up.
        count = min(resamples.MOST_SHOWN, job.run.draws.count) * (job.drawn or self._finished)
        make = partial(Fan, self._one, self._variables(), count)
        fan = self._recall("fan", (job, self._one.cells.tobytes(), count), make)
        return fan.figure(self._count).wire()

    def panel(self, tab: str) -> Json:
        job, one, settings = self._job, self._one, self._settings
        choice = self._choice(settings.method)
        make: Callable[[], Json]
        if tab == "coverage":
            return self.coverage_tab().panel()
        if tab == "data":
            make = partial(data_tab, one, self._variables(), settings.request)
            return self._recall("data", (job, one.cells.tobytes()), make)
        if self._count - one.failed[0] < checkups.LEAST_RESAMPLES or choice is None:
            return checkups.panel(f"This view needs {checkups.LEAST_RESAMPLES} resamples or more.")
        make = partial(checkups.diagnostics, job, one)
        if tab == "convergence":
            goal = job.goal(settings) if settings.held is None else self._count
            make = partial(checkups.convergence, job, one, choice, settings.level, goal)
        return self._recall("panel", (one, settings), make)

    def _step(self) -> Json:
        look, value = self._look(t=self._t), float(self._values()[-1])
        spelled = f"t = {value:.2f}" if self._t else look.spell(value)
        landing: Json = {"value": "undefined" if np.isnan(value) else spelled}
        landing["at"] = int(look.bins.axis.place(value, 0))
        make = partial(step, self._one, self._variables(), self._count)
        return self._recall("step", (self._job, self.name, self._count), make) | landing

    def frame(self, *, busy: bool, thorough: bool) -> Json:
        job, settings, one, look = self._job, self._settings, self._one, self._look()
        (null, advice), spell, count = self._null(), look.spell, self._count
        small = spell.difference
        axis = look.bins.axis
        frame = _identity(settings) | {
            "busy": busy,
            "count": count,
            "goal": job.goal(settings),
            "title": heading(one),
            "sample": wording.sample_text(job.plan, settings.request),
            "term": self.name,
            "estimate": spell(one.estimate[0]),
            "at": int(axis.place(one.estimate[0])),
            "spread": f"SE {small(one.se[0])} · bias {small(one.bias[0])}" if count >= 2 else "",
            "room": len(spell.span(axis.low, axis.high)),
            "null": {"text": "" if null is None else spell(null), "advice": advice},
            "levels": self._levels.tolist(),
            "rows": self._rows(thorough),
            "histogram": self._histogram().wire(),
            "lattice": self._look(t=self._t).bins.wire(),
            "t": self._t if (settings.analysis.populations and has_t(one)) or self._t else None,
            "fan": self._fan(),
        }
        if len(self._whole.names) > 1 and "forest" in settings.show:
            few = len(self._page) * len(self._methods) <= _MOST_FOREST_TABLES
            methods = self._methods if thorough or (few and self._finished) else [settings.method]
            key = self._several(), methods, null, self._levels.tobytes()
            frame["forest"] = self._recall("forest", key, partial(self._forest, methods, null))
        if settings.tab != "distribution":
            frame["panel"] = self.panel(settings.tab) | {"tab": settings.tab}
        if settings.stepping and count == settings.held:
            frame["step"] = self._step()
        return frame

    def still(self) -> str:
        settings, request = self._settings, self._settings.request
        choice = self._job.choice(self._several(), settings.method)
        if choice is None or self._count < 2:
            return report.as_html([heading(self._one), "No resamples yet."], pd.DataFrame(), [])
        account = Account(choice, request)
        notes = self._notes(settings.method) or ()
        if len(self._whole.names) > 1:
            return report.as_html(account.headings(), account.table(), account.figures(), notes)
        at, (title, facts) = self._levels.tolist().index(settings.level), account.headings()
        rows = {
            row["label"]: row["spans"]["text"][at] for row in self._rows(False) if "spans" in row
        }
        table = pd.DataFrame({f"{percent(settings.level)} interval": rows})
        figure = self._histogram((-np.inf, np.inf) if self._t else tuple(account.ends[0]))
        return report.as_html([f"{title}: {account.answer()}", facts], table, [figure], notes)

"""One analysis behind a card, and the work that is left before the card is complete."""

import threading
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple, get_args

from bootwidget.analysis.analysis import Analysis
from bootwidget.analysis.source import Source
from bootwidget.basics.arrays import Ints
from bootwidget.basics.lazy import lazy
from bootwidget.basics.progress import Steps
from bootwidget.card.cache import Cache
from bootwidget.card.settings import Settings
from bootwidget.engine.run import Run
from bootwidget.intervals.distribution import Distribution
from bootwidget.intervals.limits import ConfidenceLimits, lacking
from bootwidget.intervals.methods import METHODS, Method
from bootwidget.intervals.term import Need, main_term
from bootwidget.plots.curves import Panel, curve_panels

_QUICK_JACKKNIFE_ROWS = 300_000
_BEFORE_SLOW_JACKKNIFE = 1_000
_MOST_POINTS = 2_000
"""More terms than this stand in a forest, of which each frame computes only a page."""
_NEEDS: tuple[Need, ...] = get_args(Need)


class Task(NamedTuple):
    """A piece of work that the card can pause."""

    key: tuple[object, ...]
    """Equal keys are the same work, which carries on where it was."""
    begin: Callable[[threading.Event], Steps]
    quick: bool = False
    """Whether it is done even after Pause, to complete the resamples that are showing."""


class Job:
    """An analysis as a card sees it: in part, while it is still being computed."""

    def __init__(self, settings: Settings, analysis: Analysis | None = None) -> None:
        """An `analysis` of the same data is carried on, unless a new one would show more."""
        self.key = settings.run_key
        if analysis is None or _lacks_quick_pivots(analysis):
            analysis = Analysis.start(settings.request, every_method=True)
        self.analysis, self.source = analysis, analysis.source
        self.names = analysis.names
        self.cached = Cache()
        self._built_in = not settings.slow
        cells = [cell for each in self.source.by_metric for cell in each.terms[0].estimand.cells]
        self.rows = sum(cell.rows for cell in cells)
        self._quick_jackknife = all(cell.has_quick_jackknife for cell in cells)
        self._auto_goals: tuple[object, Iterator[int], int] | None = None
        self.drawn = False
        """Whether the card has shown anything of this run."""

    @lazy
    def panels(self) -> list[Panel]:
        """Those of the terms' curves, if they are drawn as curves."""
        if not 1 < len(self.names) <= _MOST_POINTS:
            return []
        viewed = self.analysis.request.views
        return curve_panels(self.analysis.distribution(2).terms if viewed else self.source.terms)

    def place_of(self, wanted: str | None) -> int:
        """That of the term to show. Of a curve it is the middle, since the ends may not vary."""
        if wanted in self.names:
            return self.names.index(wanted)
        if not self.panels:
            return self.names.index(main_term(self.names))
        lines = {self.names[line.places[0]]: line for panel in self.panels for line in panel.lines}
        places = lines[main_term(list(lines))].places
        # A ROC curve is usually level at 1 well before its middle.
        roc = self.panels[0].first.estimand.quantity.family == "roc"
        return int(places[len(places) // (10 if roc else 2)])

    @property
    def has_jackknife(self) -> bool:
        return self.source.done("jackknife", 0) == 1

    def distribution(self, count: int, places: Ints) -> Distribution:
        """Some of the card's terms after `count` resamples, with whatever parts are at hand."""
        parts = [need for need in _NEEDS if self.source.is_usable(need, count)]
        return self.analysis.distribution(count, places, parts)

    def goal(self, settings: Settings) -> int:
        """B, or for `B="auto"` the number being tried."""
        if settings.B != "auto":
            return settings.B
        key = (settings.level, settings.method)
        if self._auto_goals is None or self._auto_goals[0] != key:
            steps = self.analysis.under(settings.request).goals()
            self._auto_goals = key, steps, next(steps)
        return self._auto_goals[2]

    def target(self, settings: Settings) -> int:
        goal = self.goal(settings)
        return goal if settings.paused_at is None else min(settings.paused_at, goal)

    def _supplying(self, source: Source, need: Need, target: int) -> Task:
        key = (need,) if need == "jackknife" else (need, target, source)
        pivots_are_quick = source.terms[0].estimand.pivots_are_quick
        quick = {"jackknife": self._quick_jackknife, "pivots": pivots_are_quick}.get(need, False)
        return Task(key, partial(source.supply, need, target), quick and self._built_in)

    def next_task(self, settings: Settings) -> Task | None:
        source, target = self.source, max(2, self.target(settings))
        if not self.has_jackknife and self._jackknife_is_due(target):
            return self._supplying(source, "jackknife", target)
        if source.count < target:
            return Task(("draws", target), partial(source.draw, target, live=True), self._built_in)
        rule = METHODS[settings.method]
        for _, part in self.cached("early", None, lambda: self.analysis.distribution(2)).parts():
            own, estimand = self.analysis.source_of(part), part.estimand
            needs = () if rule.refusal(estimand) else rule.likely_needs(estimand)
            if need := next((need for need in needs if own.done(need, target) < 1), None):
                return self._supplying(own, need, target)
        if not self.has_jackknife:
            return self._supplying(source, "jackknife", target)
        if settings.B == "auto" and settings.paused_at is None and self._auto_goals:
            key, steps, _ = self._auto_goals
            if further := next(steps, None):
                self._auto_goals = key, steps, further
                return self.next_task(settings)
        return None

    def _jackknife_is_due(self, target: int) -> bool:
        """A slow jackknife is put off until the card has a histogram to show."""
        if self._quick_jackknife:
            return self.drawn or self.rows <= _QUICK_JACKKNIFE_ROWS
        return self.drawn and self.source.count >= min(target, _BEFORE_SLOW_JACKKNIFE)

    def progress(self, method: Method, count: int) -> float:
        """How much of the method's further resampling is done, from 0 to 1."""
        further = (need for need in method.needs if need != "jackknife")
        return min((self.source.done(need, count) for need in further), default=1.0)

    def readiness(self, count: int) -> tuple[object, ...]:
        """Changes whenever a method's interval would, with the resamples held at `count`."""
        return self.has_jackknife, *(self.source.done(need, max(2, count)) for need in _NEEDS[1:])

    def complete(self, settings: Settings) -> tuple[Analysis, Distribution]:
        """The finished distribution, computed here and now."""
        analysis = self.analysis.under(settings.request)
        return analysis, analysis.finish()


def _lacks_quick_pivots(analysis: Analysis) -> bool:
    source = analysis.source
    quick = source.terms[0].estimand.pivots_are_quick
    return isinstance(source, Run) and quick and not (source.draws.with_se or source.plan.domains)


def limits_if_ready(distribution: Distribution, name: str) -> ConfidenceLimits | None:
    """None if the method would have to wait for work that is not yet done."""
    return None if lacking(distribution, name) else ConfidenceLimits(distribution, name)

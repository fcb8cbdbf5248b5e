"""One run behind a card, and the chores that are left before the card is complete."""

import threading
from collections.abc import Callable, Generator, Iterator
from functools import partial
from typing import NamedTuple

from bootwidget.core.engine.jackknife import has_shortcut
from bootwidget.core.engine.run import Run
from bootwidget.core.methods import METHODS, Method
from bootwidget.core.methods.choice import Choice
from bootwidget.core.methods.distribution import Distribution
from bootwidget.inference.analysis import goals, start
from bootwidget.inference.progress import with_progress
from bootwidget.inference.wording import main_term
from bootwidget.ui.memory import Memory
from bootwidget.ui.settings import Settings

_QUICK_JACKKNIFE_ROWS = 300_000
_BEFORE_SLOW_JACKKNIFE = 1_000
_LEAST_NESTED = 50

Work = Generator[int, None, None]


class Chore(NamedTuple):
    key: tuple[object, ...]
    """Equal keys are the same work, which carries on where it was."""
    begin: Callable[[threading.Event], Work]


class Job:
    def __init__(self, settings: Settings, run: Run | None = None) -> None:
        self.key = settings.run_key
        self.run = run or start(settings.request, every_method=True)
        self.run.watch = with_progress
        self.plan = self.run.plan
        self.recall = Memory()
        self._like = settings.like
        self._whole: Distribution | None = None
        self._shortcut = all(map(has_shortcut, self.plan.cells))
        self.has_jackknife = not self.plan.scheme.draws_units
        self._automatic: tuple[object, Iterator[int], int] | None = None
        self.drawn = False
        """Whether the card has shown anything of this run."""

    def distribution(self, count: int) -> Distribution:
        """The card's terms after `count` resamples, which must have been drawn."""
        if self._like is None:
            return Distribution(self.run, count, partial=True)
        if self._whole is None or count > self._whole.B:
            self._whole = self._like.again(self.run, count)
        return self._whole.first(count)

    def goal(self, settings: Settings) -> int:
        """B, or for `B="auto"` the number being tried."""
        if settings.B != "auto":
            return settings.B
        key = (settings.level, settings.method)
        if self._automatic is None or self._automatic[0] != key:
            steps = goals(self.run, settings.request)
            self._automatic = key, steps, next(steps)
        return self._automatic[2]

    def target(self, settings: Settings) -> int:
        goal = self.goal(settings)
        return goal if settings.held is None else min(settings.held, goal)

    def chore(self, settings: Settings) -> Chore | None:
        run, target = self.run, max(2, self.target(settings))
        if not self.has_jackknife and self._jackknife_is_due(target):
            return Chore(("jackknife",), self._jackknife)
        if run.draws.count < target:
            return Chore(("draws", target), partial(run.draws.extend, target, live=True))
        if settings.method != "auto":
            method = METHODS[settings.method]
            if run.lacks(method.needs, target) and not method.refusal(self.distribution(2)):
                return Chore((method.needs, target), partial(run.supply, method.needs, target))
        if not self.has_jackknife:
            return Chore(("jackknife",), self._jackknife)
        if settings.B == "auto" and settings.held is None and self._automatic:
            key, steps, _ = self._automatic
            if further := next(steps, None):
                self._automatic = key, steps, further
                return self.chore(settings)
        return None

    def _jackknife_is_due(self, target: int) -> bool:
        """A slow one waits until there is something to look at."""
        if self._shortcut:
            return self.drawn or self.plan.rows <= _QUICK_JACKKNIFE_ROWS
        return self.drawn and self.run.draws.count >= min(target, _BEFORE_SLOW_JACKKNIFE)

    def _jackknife(self, stop: threading.Event) -> Work:
        self.run.influences(stop)
        self.has_jackknife = True
        yield 0

    def progress(self, method: Method, count: int) -> float:
        """How much of the method's further resampling is done, from 0 to 1."""
        extra = self.run.extra(method.needs, count)
        return 1.0 if extra is None else min(1.0, extra[0].count / extra[1])

    def readiness(self, count: int) -> tuple[object, ...]:
        """Changes whenever a method's interval would, with the resamples held at `count`."""
        return self.has_jackknife, *(self.progress(method, max(2, count)) for method in METHODS)

    def choice(self, distribution: Distribution, name: str) -> Choice | None:
        """None if it would have to wait for work that is not yet done."""
        if name == "auto":
            return Choice(distribution, name) if self.has_jackknife else None
        method = METHODS[name]
        if method.needs and not method.refusal(distribution):
            extra = self.run.extra(method.needs, distribution.B)
            if not self.has_jackknife or (extra and extra[0].count < min(extra[1], _LEAST_NESTED)):
                return None
        return Choice(distribution, name)

    def complete(self, settings: Settings) -> Distribution:
        """The finished distribution, computed here and now."""
        for B in goals(self.run, settings.request):
            self.run.complete(B)
        if self._like is None:
            return Distribution(self.run, B)
        return self._like.again(self.run, B)


def term_place(names: tuple[str, ...], wanted: str | None) -> int:
    return names.index(wanted if wanted in names else main_term(names))

"""The numbers behind one frame: a term of a run, after some of its resamples."""

from functools import partial

import numpy as np

from bootwidget.core.arrays import Floats, Ints
from bootwidget.core.lazy import lazy
from bootwidget.core.methods.choice import Choice
from bootwidget.core.methods.distribution import Distribution
from bootwidget.inference import resamples
from bootwidget.inference.notes import Note, notes_on
from bootwidget.ui import forest
from bootwidget.ui.histogram import PILOT
from bootwidget.ui.job import Job, term_place
from bootwidget.ui.settings import Settings

NULL_EXAMPLES = {"number": "1.5", "duration": "5 min", "date": "2024-01-31"}


class Scene:
    def __init__(self, job: Job, settings: Settings, count: int, levels: Floats) -> None:
        self.job, self.settings, self.count, self.levels = job, settings, count, levels
        self.recall = job.recall
        self.methods = settings.show.methods(job.plan, settings.method)
        self.whole = job.distribution(max(2, count))
        self.place = np.array([term_place(self.whole.names, settings.term)])
        self.name = self.whole.names[self.place[0]]
        self.page = forest.page_of(self.place[0], len(self.whole.names))
        self._state = count, job.readiness(count)
        self.finished = count == job.target(settings) and job.has_jackknife
        # The pilot grows in jumps, so that the picture is rescaled a few times at most.
        drawn = job.run.draws.count
        self._pilot_size = next(size for size in (PILOT, 500, 100, 20, drawn) if size <= drawn)

    @lazy
    def one(self) -> Distribution:
        return self.recall("one", (self._state, self.name), partial(self.whole.select, self.place))

    @lazy
    def several(self) -> Distribution:
        """The terms on the forest's present page."""
        if len(self.whole.names) == 1:
            return self.one
        key = self._state, self.page[0]
        return self.recall("several", key, partial(self.whole.select, self.page))

    def choice(self, name: str) -> Choice | None:
        return self.recall(("choice", name), self.one, partial(self.job.choice, self.one, name))

    def pilot(self, places: Ints) -> Distribution:
        """The early replicates that axes and digits are settled on, shown yet or not."""
        return self.job.distribution(self._pilot_size).select(places)

    @property
    def pilot_key(self) -> object:
        """Changes when the axes should be settled again."""
        return self._pilot_size, self.job.has_jackknife, self.null

    @lazy
    def null(self) -> float | None:
        """None if there is no value to test, or the one given cannot be read."""
        given = self.settings.null
        if given is None:
            return forest.no_effect(self.one) if "null" in self.settings.show else None
        try:
            value = self.one.unit.measure("null", given)
        except (TypeError, ValueError, OverflowError):
            return None
        return value if np.isfinite(value) else None

    def notes(self, name: str) -> tuple[Note, ...] | None:
        """None until the run has come to rest."""
        if not self.finished or self.count < 2 or "notes" not in self.settings.show:
            return None

        def find() -> tuple[Note, ...] | None:
            alone = self.several is self.one
            choice = self.choice(name) if alone else self.job.choice(self.several, name)
            return notes_on(choice, self.settings.level) if choice else None

        return self.recall(("notes", name), (self.several, self.settings.level), find)

    @property
    def variables(self) -> list[resamples.Variable]:
        return self.recall("variables", None, partial(resamples.variables, self.job.plan))

"""The numbers behind one frame: a term of a run, after some of its resamples."""

from functools import partial

import numpy as np

from bootwidget.basics.arrays import Floats, Ints
from bootwidget.basics.lazy import lazy
from bootwidget.card.job import Job, limits_if_ready, term_place
from bootwidget.card.settings import Settings
from bootwidget.engine.run import Run
from bootwidget.intervals.distribution import Distribution
from bootwidget.intervals.limits import ConfidenceLimits
from bootwidget.intervals.notes import Note, notes_on
from bootwidget.plots import forest
from bootwidget.plots.histogram import PILOT
from bootwidget.studies import resamples

NULL_EXAMPLES = {"number": "1.5", "duration": "5 min", "date": "2024-01-31"}


class Scene:
    """What one frame is drawn from. Whatever has not changed since the last frame is reused."""

    def __init__(self, job: Job, settings: Settings, count: int, levels: Floats) -> None:
        self.job, self.settings, self.count, self.levels = job, settings, count, levels
        self.cached = job.cached
        self.place = np.array([term_place(self.job.names, settings.term)])
        self.name = self.job.names[self.place[0]]
        self.page = forest.page_of(self.place[0], len(self.job.names))
        self._state = count, job.readiness(count)
        self.finished = count == job.target(settings) and job.has_jackknife
        # The pilot grows in jumps, so that the picture is rescaled a few times at most.
        drawn = job.source.count
        self._pilot_size = next(size for size in (PILOT, 500, 100, 20, drawn) if size <= drawn)

    def _of(self, places: Ints) -> Distribution:
        return self.job.distribution(max(2, self.count), places)

    @lazy
    def methods(self) -> list[str]:
        return self.settings.show.methods(self.one.estimand, self.settings.method)

    @lazy
    def one(self) -> Distribution:
        return self.cached("one", (self._state, self.name), partial(self._of, self.place))

    @lazy
    def several(self) -> Distribution:
        """The terms on the forest's present page."""
        if len(self.job.names) == 1:
            return self.one
        key = self._state, self.page[0]
        return self.cached("several", key, partial(self._of, self.page))

    def limits(self, name: str) -> ConfidenceLimits | None:
        return self.cached(("limits", name), self.one, partial(limits_if_ready, self.one, name))

    def pilot(self, places: Ints) -> Distribution:
        """The early replicates that axes and digits are settled on, shown yet or not."""
        return self.job.distribution(self._pilot_size, places)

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
            value = self.one.value_type.measure("null", given)
        except (TypeError, ValueError, OverflowError):
            return None
        return value if np.isfinite(value) else None

    def notes(self, name: str) -> tuple[Note, ...] | None:
        """None until the run has come to rest."""
        if not self.finished or self.count < 2 or "notes" not in self.settings.show:
            return None

        def find() -> tuple[Note, ...] | None:
            alone = self.several is self.one
            limits = self.limits(name) if alone else limits_if_ready(self.several, name)
            return notes_on(limits, self.settings.level) if limits else None

        return self.cached(("notes", name), (self.several, self.settings.level), find)

    @property
    def variables(self) -> list[resamples.Variable]:
        return self.cached("variables", self.run, partial(resamples.variables, self.run.plan))

    @property
    def run(self) -> Run:
        """That of the metric on show."""
        return self.job.analysis.run_of(self.one.terms[0])

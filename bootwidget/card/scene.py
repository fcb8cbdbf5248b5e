"""The numbers behind one frame: a term of a run, after some of its resamples."""

from dataclasses import replace
from functools import partial

import numpy as np

from bootwidget.basics.arrays import Floats, Ints
from bootwidget.basics.lazy import lazy
from bootwidget.basics.wording import listed
from bootwidget.card.job import Job, limits_if_ready
from bootwidget.card.settings import Settings
from bootwidget.engine.run import Run
from bootwidget.intervals.distribution import Distribution
from bootwidget.intervals.interval import p_values
from bootwidget.intervals.limits import ConfidenceLimits
from bootwidget.intervals.notes import Note, notes_on
from bootwidget.intervals.simultaneous import adjusted_p_values, pointwise_levels
from bootwidget.intervals.term import Term
from bootwidget.plots import forest
from bootwidget.plots.histogram import PILOT
from bootwidget.plots.labels import alphabetical_key, term_label
from bootwidget.plots.notation import Notation, notation_of, notations_of
from bootwidget.studies import resamples


def _sorted_places(job: Job, sort: str) -> Ints:
    return order_of(job.analysis.distribution(2), sort)


def page_of(job: Job, settings: Settings) -> Ints:
    """The places of the terms on the forest's page: that of the selected term, once sorted."""
    return _pages(job, settings)[1]


def _pages(job: Job, settings: Settings) -> list[Ints]:
    """The places of the terms before the present page, on it, and after it."""
    order = np.arange(len(job.names))
    if job.panels:
        return [order[:0], order, order[:0]]
    if len(order) > forest.PAGE:
        order = job.cached("order", settings.sort, partial(_sorted_places, job, settings.sort))
    rank = int(np.argmax(order == job.place_of(settings.term)))
    first = rank - rank % forest.PAGE
    before, page, after = np.split(order, [first, first + forest.PAGE])
    return [before, np.sort(page), after]


def order_of(distribution: Distribution, sort: str) -> Ints:
    """The terms' places in one of the forest's orders. The largest estimate comes first."""
    if sort == "estimate":
        return np.argsort(-distribution.estimate, kind="stable")
    if sort == "name":
        keys = [alphabetical_key(term_label(term)) for term in distribution.terms]
        return np.array(sorted(range(len(keys)), key=keys.__getitem__))
    return np.arange(len(distribution))


class Scene:
    """What one frame is drawn from. Whatever has not changed since the last frame is reused."""

    def __init__(self, job: Job, settings: Settings, count: int, levels: Floats) -> None:
        self.job, self.settings, self.count, self.levels = job, settings, count, levels
        self.cached = job.cached
        self.place = np.array([job.place_of(settings.term)])
        self.name = self.job.names[self.place[0]]
        self.before_page, self.page, self.after_page = _pages(job, settings)
        self._state = count, job.readiness(count)
        self.finished = count == job.target(settings) and job.has_jackknife
        self.together = settings.adjust is not None and len(job.names) > 1
        """Whether the intervals are to hold for all terms at once."""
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
        """The selected term."""
        return self.cached("one", (self._state, self.name), partial(self._of, self.place))

    @lazy
    def several(self) -> Distribution:
        """The terms on the forest's present page."""
        if len(self.job.names) == 1:
            return self.one
        key = self._state, self.page.tobytes()
        return self.cached("several", key, partial(self._of, self.page))

    def limits(self, name: str) -> ConfidenceLimits | None:
        return self.cached(("limits", name), self.one, partial(limits_if_ready, self.one, name))

    def family(self, name: str) -> ConfidenceLimits:
        """Of all the terms, on whatever page. Ranking them is slow, so mid-run the pilot serves."""
        complete = self.count == self.job.target(self.settings)
        count = max(2, self.count if complete else min(self.count, self._pilot_size))
        find = partial(self.job.distribution, count, np.arange(len(self.job.names)))
        every = self.cached("every term", (count, self.job.readiness(count)), find)
        return self.cached(
            ("family", name),
            every,
            lambda: limits_if_ready(every, name) or ConfidenceLimits(every, "percentile"),
        )

    def own_levels(self, name: str) -> Floats:
        """For each stop of the slider, the level of one term's interval by this method."""
        return pointwise_levels(self.family(name), self.levels) if self.together else self.levels

    def own_level(self, name: str) -> float:
        """The same for the present level."""
        return float(self.own_levels(name)[np.searchsorted(self.levels, self.settings.level)])

    def level_for_axes(self, usual: float) -> float:
        """Bonferroni's level bounds a simultaneous interval, and holds still while it settles."""
        return 1 - (1 - usual) / len(self.job.names) if self.together else usual

    def p_value(self, limits: ConfidenceLimits, null: float) -> float:
        p = p_values(limits, null, "two-sided")
        if self.together:
            p = adjusted_p_values(self.family(limits.rule.name), p, "two-sided")
        return float(p[0])

    def pilot(self, places: Ints) -> Distribution:
        """The first replicates, even if not yet shown. Axes and digits are chosen from them."""
        return self.job.distribution(self._pilot_size, places)

    @property
    def pilot_key(self) -> object:
        """Changes when the axes should be settled again."""
        return self._pilot_size, self.job.has_jackknife, self.null, self.together

    @lazy
    def notations(self) -> list[Notation]:
        """For each term of the page."""

        def find() -> list[Notation]:
            return notations_of(self.pilot(self.page))

        return self.cached("notations", (self.page.tobytes(), self._pilot_size), find)

    @lazy
    def notation(self) -> Notation:
        """The selected term's. A time takes the unit of its neighbours in the forest."""
        if self.one.value_type.kind == "number":
            return notation_of(self.one.terms[0])
        return self.notations[int(np.searchsorted(self.page, self.place[0]))]

    def null_for(self, term: Term) -> float | None:
        """None if there is no value to test, or the one given is not of the term's kind."""
        given = self.settings.null
        if given is None:
            return forest.no_effect(term) if "null" in self.settings.show else None
        try:
            value = term.value_type.measure("null", given)
        except (TypeError, ValueError, OverflowError):
            return None
        return value if np.isfinite(value) else None

    @lazy
    def null(self) -> float | None:
        return self.null_for(self.one.terms[0])

    def notes(self, name: str) -> tuple[Note, ...] | None:
        """None until the run has finished."""
        if not self.finished or self.count < 2 or "notes" not in self.settings.show:
            return None

        def find() -> tuple[Note, ...] | None:
            alone = self.several is self.one
            limits = self.limits(name) if alone else limits_if_ready(self.several, name)
            return notes_on(limits, self.own_level(name)) if limits else None

        key = self.several, self.settings.level, self.together
        found = self.cached(("notes", name), key, find)
        return found and tuple(sorted(found, key=self._note_rank))

    def _note_rank(self, note: Note) -> tuple[bool, bool]:
        """The serious ones first, and among equals those that concern the selected metric."""
        term = self.one.terms[0]
        if not term.keys.metric or term.estimand.sample is None:
            return not note.serious, False
        # A note on missing values names the metric's columns, and not its terms.
        columns = listed(list(map(str, term.estimand.sample.table.names)))
        own = self.name in note.terms or note.text.startswith(f"{columns}: ")
        return not note.serious, not own

    @property
    def variables(self) -> list[resamples.Variable]:
        """The columns to draw, with durations in the unit of the answer."""
        found = self.cached("variables", self.run, partial(resamples.variables, self.run.plan))
        unit = self.notation.time_unit if self.notation.kind == "duration" else None
        return [
            replace(each, value_type=replace(Notation.of(each.value_type), time_unit=unit))
            for each in found
        ]

    @property
    def run(self) -> Run:
        """That of the metric on show."""
        return self.job.analysis.run_of(self.one.terms[0])

"""The frames that an exported file holds. A bank is those of one sample. See js/standalone.ts."""

import threading
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

from bootwidget.basics import checks
from bootwidget.basics.progress import finish
from bootwidget.card import stops, timeline
from bootwidget.card.frames import Composer
from bootwidget.card.job import Job
from bootwidget.card.scene import page_of
from bootwidget.card.settings import CONTROLS, Settings, for_browser
from bootwidget.card.show import TABS, Show
from bootwidget.card.tabs.test import RandomizationTab
from bootwidget.plots.curves import points_along
from bootwidget.plots.figure import Json
from bootwidget.studies.resamples import spread_over

_MOST_POINTS = 40
_POINTS_A_FRAME = 25
"""The bands of this many points are as large as a frame."""
_LESSON_SIZES = (5, 10, 20, 50, 100, 200, 500, 1_000)
_MOST_LESSON_TERMS = 4
_NEEDS_KERNEL = ("menus", "null", "pivot", "code")
_SHOWS_ROWS = ("step", "fits", "estimation", "data", "diagnostics")
_FRAMES_A_SAMPLE = (4, 8)
"""Without Step and with it. There are as many samples as can each have this many frames."""
_MOST_ADDED, _BEYOND_B = 20_000, 2_000
"""The buttons add resamples up to the first number, and at most the second beyond B."""
_LEAST_STEPS = 10
_STEPPED_ROWS = 200_000
"""Steps times rows. Finding the rows of one resample means drawing its whole batch again."""


@dataclass(frozen=True)
class Allowance:
    """How much a file may hold, over all its samples and terms."""

    frames: int
    steps: int
    samples: int = 20
    """Of each size, for New sample."""
    all_tabs: bool = True
    """Whether every term gets the tabs, or only the selected one."""


def _thinned(counts: list[int], most: int) -> list[int]:
    """Evenly spread, and always with the last."""
    return sorted(counts[-1 - place] for place in spread_over(len(counts), max(1, most)))


def _kept(settings: Settings, opened: Collection[str]) -> Show:
    """What the file may show. A view of the rows must be named in `show`, or be the open tab."""
    show = settings.show
    asked = {settings.tab, *(show.names if show.chosen else ())}
    names = dict.fromkeys([*show.names, *(tab for tab in TABS if tab in {*opened, settings.tab})])
    unasked = {*_SHOWS_ROWS, *(tab for tab in TABS if tab not in opened)} - asked
    return Show(tuple(names), show.chosen).without(*unasked, *_NEEDS_KERNEL)


def _saved_places(job: Job, settings: Settings) -> list[int]:
    """The terms that get a histogram: a page of the forest, or points along each curve."""
    if not job.panels or len(job.names) <= _MOST_POINTS:
        return [int(place) for place in page_of(job, settings)]
    return sorted({*points_along(job.panels), job.place_of(settings.term)})


class Banks:
    """Chooses what a file holds within an allowance, and computes it."""

    def __init__(
        self, job: Job, settings: Settings, opened: Collection[str], allowance: Allowance
    ) -> None:
        """`opened` holds the tabs that the user has looked at."""
        self._job, self._allowance, self._tab = job, allowance, settings.tab
        self._show = show = _kept(settings, opened)
        self._B = B = job.complete(settings)[1].B
        paused = settings.paused_at is not None and "step" in show
        self._start = min(settings.paused_at or 0, B, _MOST_ADDED) if paused else B
        place = job.place_of(settings.term)
        # The null stays in `show`, since that is what makes the frames test for no effect.
        shown = settings.show.without(*(name for name in _SHOWS_ROWS if name not in show))
        resumed: Json = {"paused_at": None, "halted": False, "stepping": False}
        resumed |= {"all_rows": None}  # so that no frame has a projection
        self._settings = replace(
            settings, show=shown, B=B, tab="distribution", term=job.names[place], **resumed
        )
        places = _saved_places(job, self._settings) if "forest" in show else [place]
        self._terms = [job.names[place] for place in places]
        self._tabs = [tab for tab in TABS if tab in show and tab != "test"]
        """Those that are saved at B alone. The Test tab follows the count."""
        lesson = bool(settings.analysis.populations) and len(self._terms) <= _MOST_LESSON_TERMS
        sizes = _LESSON_SIZES if lesson and "n" in show else ()
        self._sizes = list(dict.fromkeys([settings.n, *sizes]))
        self._samples = 1
        if settings.analysis.populations and "seed" in show:
            each = len(self._sizes) * len(self._terms) * _FRAMES_A_SAMPLE["step" in show]
            self._samples = min(allowance.samples, max(3, allowance.frames // each))
        self._shares = len(self._sizes) * len(self._terms) * self._samples
        self._end = self._last_added()
        self._B_stops, self._counts = self._choose_counts()

    def _last_added(self) -> int:
        """The count at which Step and the buttons stop."""
        if "step" not in self._show:
            return 0
        beyond = 0 if self._settings.slow else _BEYOND_B
        affordable = checks.MAX_REPLICATES // len(self._job.source.terms)
        return min(self._B + beyond, _MOST_ADDED, affordable)

    def _choose_counts(self) -> tuple[list[int], list[int]]:
        """The stops of the Resamples slider, and all the counts that get a frame."""
        points = len(self._job.names) if self._job.panels and "forest" in self._show else 0
        for_bands = len(self._sizes) * self._samples * points // _POINTS_A_FRAME
        most = self._allowance.frames // (self._shares + for_bands)
        moves = "B" in self._show or "play" in self._show
        slider = _thinned(stops.counts(10, self._B, coarse=True), min(most, 16) if moves else 1)
        if not self._end:
            return slider, slider
        added = timeline.round_counts(self._end)
        if len(added) > most:
            added = [0, 2, *_thinned(stops.counts(5, self._end, coarse=True), max(most, 5))]
        return slider, sorted({*slider, *added, self._start})

    def contents(self) -> tuple[Json, Json]:
        """All that the page reads, and the finished frame for its still picture."""
        settings, composer = self._settings, Composer()
        first = self._bank(self._job, composer, settings, self._tabs)
        last = replace(settings, tab=self._tab)
        still = composer.frame(self._job, last, self._B, busy=False) | {"settings": last.to_json()}
        cheap = [tab for tab in self._tabs if tab != "coverage"]
        banks: dict[int | None, list[Json]] = {settings.n: [first]}
        for n in self._sizes:
            # One composer for each size keeps the true curve, and the axis while it fits.
            own_composer = composer if n == settings.n else Composer()
            for seed in range(settings.seed + (n == settings.n), settings.seed + self._samples):
                own = replace(settings, n=n, seed=seed)
                try:
                    job = Job(own)
                except ValueError:  # this sample is too small for the analysis
                    continue
                if set(self._terms) <= set(job.names):
                    banks.setdefault(n, []).append(self._bank(job, own_composer, own, cheap))
        return {"traits": self._traits(banks), "start": self._start, "banks": banks}, still

    def _traits(self, banks: dict[int | None, list[Json]]) -> Json:
        settings = self._settings
        absent = ["n"] * (len(banks) == 1) + ["seed"] * (len(banks[settings.n]) == 1)
        absent += ["B", "play"] * (len(self._B_stops) == 1)
        controls = self._show.without(*absent).to_json(
            B=self._B_stops,
            n=sorted(filter(None, banks)),
            menus=[],
            population=bool(settings.analysis.populations),
            offline=True,
            lastAdded=self._end,
        )
        return {name: for_browser(name, getattr(settings, name)) for name in CONTROLS} | {
            "null": None,
            "tab": self._tab,
            "playing": self._start == self._B,
            "_controls": controls,
        }

    def _bank(self, job: Job, composer: Composer, settings: Settings, tabs: list[str]) -> Json:
        def complete(own: Settings) -> None:
            while task := job.next_task(own) or composer.next_task(job, own):
                finish(task.begin(threading.Event()))

        by_term = {term: replace(settings, term=term) for term in self._terms}
        frames: Json = {term: [] for term in by_term}
        panels: Json = {term: {} for term in by_term}
        tops: Json = {term: [] for term in by_term}
        forests: dict[int, Json] = {}
        curves: dict[int, Json] = {}
        for own in by_term.values():
            complete(replace(own, B=max(self._B, self._end)))
        for count, (term, own) in product(self._counts, by_term.items()):
            paused = replace(own, B=max(2, count), paused_at=count)
            frame = composer.frame(job, paused, count, busy=False, thorough=True)
            frame["rows"] = [row for row in frame["rows"] if "done" not in row]
            if "forest" in frame:
                forests[count] = frame.pop("forest") | {"before": None, "after": None}
            if "curves" in frame:
                curves[count] = frame.pop("curves") | {"saved": self._terms}
            frames[term].append(frame)
            if self._end:
                tops[term].append(composer.view(job, paused, count).figure().y.high)
        for (term, own), tab in product(by_term.items(), tabs):
            if term == settings.term or (self._allowance.all_tabs and tab != "coverage"):
                complete(opened := replace(own, tab=tab))
                panels[term][tab] = composer.frame(job, opened, self._B, busy=False)["panel"]
        timelines = {
            term: self._timeline(job, composer, own) | {"tops": tops[term]}
            for term, own in by_term.items()
            if self._end
        }
        return {
            "seed": str(settings.seed),
            "frames": frames,
            "panels": panels,
            "forests": list(forests.values()),
            "curves": list(curves.values()),
            "timelines": timelines,
            "tests": {
                term: self._test(job, composer, own)
                for term, own in by_term.items()
                if "test" in self._show and (term == settings.term or self._allowance.all_tabs)
            },
        }

    def _stepped_from(self, job: Job, end: int) -> list[int]:
        """The counts below `end` from which Step can show its rows."""
        shares = self._shares * (1 + ("test" in self._show))
        most = min(self._allowance.steps, _STEPPED_ROWS // job.rows) // shares
        return timeline.likely_counts(self._start, end, max(_LEAST_STEPS, most))

    def _timeline(self, job: Job, composer: Composer, settings: Settings) -> Json:
        view = composer.view(job, settings, self._end)
        step = partial(composer.step, job, settings)
        steps = timeline.steps(step, self._stepped_from(job, self._end))
        return timeline.tally(view.bars.bins, view.values) | {"steps": steps}

    def _test(self, job: Job, composer: Composer, settings: Settings) -> Json:
        """The Test tab's panels and, with Step, its timeline."""

        def tab(count: int) -> RandomizationTab:
            return RandomizationTab(composer.scene(job, settings, count))

        def stop(count: int) -> Json:
            picture = tab(count).drawn()
            top = picture.figure().y.high if picture else 0
            return {"count": count, "top": top, "panel": tab(count).panel() | {"tab": "test"}}

        whole = tab(max(self._B, self._end)).drawn()
        if whole is None:
            return {"stops": [stop(0)]}
        d = whole.distribution
        last = len(d.replicates)
        counts = [count for count in self._counts if count < last]
        saved: Json = {"stops": list(map(stop, [*counts, last]))}
        if self._end:
            low, high = (side[: self._end].astype(int).tolist() for side in d.sides)
            counts = self._stepped_from(job, min(last, self._end))
            saved["timeline"] = timeline.tally(whole.bins, d.replicates[: self._end]) | {
                "steps": timeline.steps(lambda number: tab(number).step() or {}, counts),
                "low": low,
                "high": high,
                "noun": whole.wording.noun.capitalize(),
            }
        return saved

"""A request under way: its source of replicates, and the distributions that it gives."""

from collections.abc import Callable, Collection, Iterator, Sequence

import numpy as np

from bootwidget.analysis.planning import make_plans
from bootwidget.analysis.refusals import check_defined
from bootwidget.analysis.request import Request
from bootwidget.analysis.source import Source, Stored
from bootwidget.basics.arrays import Floats, Ints
from bootwidget.basics.checks import MAX_REPLICATES, check_replicates
from bootwidget.basics.progress import finish, with_progress
from bootwidget.engine.joint_run import JointRun, start_runs
from bootwidget.engine.run import Run
from bootwidget.intervals.distribution import Distribution
from bootwidget.intervals.limits import ConfidenceLimits, lacking, tails
from bootwidget.intervals.methods import METHODS
from bootwidget.intervals.notes import wanted_by_notes
from bootwidget.intervals.term import Estimand, Need, Term
from bootwidget.intervals.views import Selection, View

STEADY_SHARE = 0.01
"""`B="auto"` stops once each endpoint's Monte Carlo SE is under this share of the width."""
_AUTOMATIC_B = (2_000, 5_000, 10_000, 20_000, 50_000, 100_000, 200_000)


def expects_pivots(methods: Sequence[str], *, if_quick: bool = False) -> Callable[[Estimand], bool]:
    """Whether these methods will ask for each resample's SE."""
    return lambda estimand: (
        (if_quick and estimand.pivots_are_quick)
        or any("pivots" in METHODS[name].likely_needs(estimand) for name in methods)
    )


class Analysis:
    """Makes distributions of the request's terms, after any selections and functions of them."""

    def __init__(self, request: Request, source: Source) -> None:
        self.request, self.source = request, source
        self._source_names = tuple(term.name for term in source.terms)
        self.names = request.views[-1].names if request.views else self._source_names
        self._known: dict[View, Floats] = {}
        """Each view's replicates so far, since a function of the terms is slow to apply."""

    @classmethod
    def start(cls, request: Request, *, every_method: bool = False) -> "Analysis":
        """With nothing drawn yet. With `every_method` it studentizes too, if that is quick."""
        if request.stored:
            return cls(request, Stored(request.stored))
        plans = make_plans(request)
        if request.B != "auto":
            check_replicates(request.B, sum(len(plan.names) for plan in plans))
        check_defined(*plans)
        expects = expects_pivots([request.method], if_quick=every_method)
        runs = start_runs(plans, request.seed, expects, request.workers, request.executor)
        return cls(request, runs[0] if len(runs) == 1 else JointRun(runs))

    def run_of(self, term: Term) -> Run:
        """For whatever needs the data themselves. A derived term has that of its first metric."""
        runs = [source for source in self.source.by_metric if isinstance(source, Run)]
        if not runs:
            raise ValueError("This needs the data, and only replicates were given.")
        return next((run for run in runs if run.plan.sample is term.estimand.sample), runs[0])

    def source_of(self, part: Distribution) -> Source:
        own = (each for each in self.source.by_metric if each.terms[0].estimand is part.estimand)
        return next(own, self.source)

    def viewed(self, view: View) -> "Analysis":
        """The same source, seen through one more selection or function."""
        return self.under(self.request.replace(views=(*self.request.views, view)))

    def under(self, request: Request) -> "Analysis":
        """The same source, for a request that differs only in what does not change replicates."""
        analysis = Analysis(request, self.source)
        analysis._known = dict(self._known)
        return analysis

    def distribution(
        self, B: int, places: Ints | None = None, parts: Collection[Need] = ()
    ) -> Distribution:
        """Of some terms after `B` resamples, which must have been drawn, as must the parts."""
        views, chosen = list(self.request.views), np.arange(len(self._source_names))
        names = self._source_names
        while views and isinstance(first := views[0], Selection):  # these spare the other terms
            chosen, names = chosen[first.places(names)], views.pop(0).names
        if not views:
            return self.source.distribution(B, chosen if places is None else chosen[places], parts)
        found = self.source.distribution(B, chosen, parts)
        for view in views:
            found = view(found, self._known.get(view))
            if view not in self._known or self._known[view].shape[1] < B:
                self._known[view] = found.replicates
        return found if places is None else found.select(places)

    def complete(
        self,
        B: int,
        methods: Sequence[str],
        known: Distribution | None = None,
        places: Ints | None = None,
        *,
        quiet: bool = False,
        notes: bool = True,
    ) -> Distribution:
        """With all that the methods and the notes need, computed here and now.

        `known` is the same distribution, as far as it has been made already.
        """
        run = finish if quiet else with_progress
        if self.source.count < B:
            run(self.source.draw(B))
        found = self.distribution(B, places) if known is None else known
        wanted = dict.fromkeys(
            (self.source_of(part), need)
            for _, part in found.parts()
            for needs in (*(lacking(part, name) for name in methods), wanted_by_notes(part) * notes)
            for need in needs
        )
        if wanted:
            run(step for source, need in wanted for step in source.supply(need, B))
            needs = {need for _, need in wanted}
            found = found.with_parts_of(self.distribution(B, places, needs))
        return found

    def goals(self) -> Iterator[int]:
        """The numbers of resamples to reach in turn. Reach each before asking for the next."""
        if self.request.B != "auto":
            yield self.request.B
            return
        before = np.inf
        for B in _AUTOMATIC_B:
            if B * len(self._source_names) > MAX_REPLICATES:
                return
            yield B
            unsteadiness = self._unsteadiness(B)
            # An endpoint between two values of a discrete statistic may never settle.
            if unsteadiness <= STEADY_SHARE or (B >= 20_000 and unsteadiness > 0.9 * before):
                return
            before = unsteadiness

    def finish(self) -> Distribution:
        """The distribution that the request asks for, computed here and now."""
        for B in self.goals():
            with_progress(self.source.draw(B))
        return self.complete(B, [self.request.method])

    def _unsteadiness(self, B: int) -> float:
        """The largest Monte Carlo SE of an endpoint, as a share of its interval's width."""
        found, method = self.distribution(B), self.request.method
        # A nested bootstrap has a size of its own, so a larger B does not lower its MC error.
        for _, part in found.parts():
            needs = lacking(part, method)
            nested = "pivots" in needs and not self.run_of(part.terms[0]).plan.gives_se
            if nested or "ranks" in needs:
                method = "percentile"
        limits = ConfidenceLimits(self.complete(B, [method], found, notes=False), method)
        if all(each.mc_se is None for each in limits.methods):
            limits = ConfidenceLimits(found, "percentile")  # a formula is steady; the SE is not
        p = tails(self.request.level)
        with np.errstate(all="ignore"):
            shares = limits.mc_se(p).max(axis=1) / np.diff(limits.endpoints(p))[:, 0]
        return float(np.nan_to_num(shares, posinf=0).max())

"""A finished distribution in words, a table and figures: what reprs, plots and stills share."""

import numpy as np
import pandas as pd

from bootwidget.analysis import wording
from bootwidget.analysis.request import Request
from bootwidget.intervals.distribution import Distribution
from bootwidget.intervals.limits import ConfidenceLimits, tails
from bootwidget.intervals.term import Keys
from bootwidget.plots.digits import digits_of, percent
from bootwidget.plots.figure import Axis, Figure, Label
from bootwidget.plots.forest import PAGE, forest_figures
from bootwidget.plots.histogram import PILOT, Bins, histogram, natural_range


def heading(distribution: Distribution) -> str:
    """What is estimated, with the term if there is one and it says more."""
    estimand, term = distribution.estimand, distribution.terms[0]
    named = len(distribution) == 1 and term.keys != Keys() and term.name != estimand.quantity.name
    named &= not estimand.title.endswith(f" of {term.name}")
    return f"{estimand.title}: {term.name}" if named else distribution.title


class Presentation:
    """Intervals at one level, with the digits that every display of them uses."""

    def __init__(self, limits: ConfidenceLimits, request: Request) -> None:
        self._limits, self._request = limits, request
        self._distribution = limits.distribution
        self.ends = limits.endpoints(tails(request.level))
        with np.errstate(all="ignore"):
            self._spell = digits_of(self._distribution, self.ends)

    def headings(self, most: int = PAGE) -> tuple[str, str]:
        d, request = self._distribution, self._request
        facts = [wording.sample_text(d.terms, request), f"{d.B:,} resamples"]
        facts += [] if request.stored else [f"seed {request.seed}"]
        if len(d.names) > most:
            facts.append(f"the first {most} of {len(d.names):,} terms; summary() has them all")
        return heading(d), " · ".join(facts)

    def answer(self) -> str:
        """The interval in words; for several terms, just its kind."""
        labels = dict.fromkeys(method.label for method in self._limits.methods)
        kind = f"{percent(self._request.level)} {' or '.join(labels)}"
        if len(self.ends) > 1:
            return f"{kind} intervals"
        spell = self._spell[0]
        return f"{spell(self._distribution.estimate[0])} ({spell.span(*self.ends[0])}, {kind})"

    def table(self) -> pd.DataFrame:
        d = self._distribution
        rows = [
            (
                spell(d.estimate[term]),
                spell.span(*self.ends[term]),
                self._limits.methods[term].label,
                spell.difference(d.se[term]),
                spell.difference(d.bias[term]),
            )
            for term, spell in enumerate(self._spell[:PAGE])
        ]
        columns = ["Estimate", f"{percent(self._request.level)} interval", "Method", "SE", "Bias"]
        return pd.DataFrame(rows, index=list(d.names[:PAGE]), columns=columns)

    def figures(self, most: int = PAGE) -> list[Figure]:
        d = self._distribution
        with np.errstate(all="ignore"):
            if len(d.names) > 1:
                return forest_figures(d, self.ends, self._spell, most)
            values, estimate, (low, high) = d.replicates[0], float(d.estimate[0]), self.ends[0]
            axis = Axis.over(d.value_type, *natural_range(values, sure=[estimate, low, high]))
            rule = Label(estimate, self._spell[0](estimate), "ink")
            return [histogram(Bins.of(axis, values[:PILOT]), values, [rule], interval=(low, high))]

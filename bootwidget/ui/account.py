"""A finished distribution in words, a table and figures: what reprs, plots and stills share."""

import numpy as np
import pandas as pd

from bootwidget.core.methods.choice import Choice, tails
from bootwidget.core.methods.distribution import Distribution
from bootwidget.core.request import Request
from bootwidget.inference import wording
from bootwidget.ui.digits import digits_of, percent
from bootwidget.ui.figure import Axis, Figure, Label
from bootwidget.ui.forest import PAGE, forest_figures
from bootwidget.ui.histogram import PILOT, Bins, histogram, natural_range


def heading(distribution: Distribution) -> str:
    """What is estimated, with the term if there is one and it says more."""
    plan, names = distribution.plan, distribution.names
    telling = len(plan.terms) > 1 or plan.design.compare or plan.design.by or distribution.derived
    title = wording.title(plan)
    if distribution.derived:
        proper = title.startswith(plan.reading.subject)
        title = f"Derived from {title if proper else title[0].lower() + title[1:]}"
    named = telling and len(names) == 1 and names != ("derived",)
    return f"{title}: {names[0]}" if named else title


class Account:
    def __init__(self, choice: Choice, request: Request) -> None:
        self._choice, self._request = choice, request
        self._distribution = choice.distribution
        self.ends = choice.bound(tails(request.level))
        with np.errstate(all="ignore"):
            self._spell = digits_of(self._distribution, self.ends)

    def headings(self, most: int = PAGE) -> tuple[str, str]:
        d, request = self._distribution, self._request
        facts = [wording.sample_text(d.plan, request), f"{d.B:,} resamples", f"seed {request.seed}"]
        if len(d.names) > most:
            facts.append(f"the first {most} of {len(d.names):,} terms; summary() has them all")
        return heading(d), " · ".join(facts)

    def answer(self) -> str:
        """The interval in words; for several terms, just its kind."""
        labels = dict.fromkeys(method.label for method in self._choice.methods)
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
                self._choice.methods[term].label,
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
            axis = Axis.over(d.unit, *natural_range(values, sure=[estimate, low, high]))
            rule = Label(estimate, self._spell[0](estimate), "ink")
            return [histogram(Bins.of(axis, values[:PILOT]), values, [rule], interval=(low, high))]

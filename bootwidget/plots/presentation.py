"""A finished distribution in words, a table and figures: what reprs, plots and stills share."""

from typing import Literal

import numpy as np
import pandas as pd

from bootwidget.analysis import wording
from bootwidget.analysis.request import Request
from bootwidget.intervals.distribution import Distribution
from bootwidget.intervals.limits import ConfidenceLimits, tails
from bootwidget.intervals.simultaneous import pointwise_level
from bootwidget.intervals.term import Keys
from bootwidget.plots import estimation
from bootwidget.plots.band import band_figures, band_name
from bootwidget.plots.curves import curve_panels, points_along, required_panels
from bootwidget.plots.digits import confidence_text, digits_of
from bootwidget.plots.figure import Axis, Figure, Label
from bootwidget.plots.forest import PAGE, forest_figures
from bootwidget.plots.histogram import PILOT, Bins, annotated, histogram, natural_range
from bootwidget.plots.labels import label_after_title, shared_comparison

Kind = Literal["histogram", "forest", "band", "estimation"]
_MOST_HISTOGRAMS = 12


def heading(distribution: Distribution) -> str:
    """What is estimated, with the term if there is one and it says more."""
    estimand, term = distribution.estimand, distribution.terms[0]
    if len(distribution) > 1:
        return ": ".join(filter(None, (distribution.title, shared_comparison(distribution.terms))))
    named = term.keys != Keys() and term.name != estimand.quantity.name
    detail = label_after_title(term) if named else ""
    return ": ".join(filter(None, (estimand.title, detail)))


class Presentation:
    """Intervals at one level, with the digits that every display of them uses."""

    def __init__(
        self, limits: ConfidenceLimits, request: Request, *, together: bool = False
    ) -> None:
        """With `together` the intervals hold for all terms at once."""
        self._limits, self._request = limits, request
        self._distribution = limits.distribution
        self._together, self._panels = together, curve_panels(limits.distribution.terms)
        level = pointwise_level(limits, request.level) if together else request.level
        self.endpoints = limits.endpoints(tails(level))
        self._confidence = confidence_text(request.level, together=together)
        with np.errstate(all="ignore"):
            self._digits = digits_of(self._distribution, self.endpoints)

    def headings(self, most: int = PAGE) -> tuple[str, str]:
        d, request = self._distribution, self._request
        facts = [wording.sample_text(d.terms, request), f"{d.B:,} resamples"]
        facts += [] if request.stored else [f"seed {request.seed}"]
        if len(d) > most:
            some = f"{len(self._listed())}" if self._panels else f"the first {most}"
            facts.append(f"{some} of {len(d):,} terms; summary() has them all")
        return heading(d), " · ".join(facts)

    def answer(self) -> str:
        """The interval in words; for several terms, just its kind."""
        labels = dict.fromkeys(method.label for method in self._limits.methods)
        kind = f"{self._confidence} {' or '.join(labels)}"
        if len(self.endpoints) > 1:
            return f"{kind} intervals"
        digits = self._digits[0]
        return (
            f"{digits(self._distribution.estimate[0])} ({digits.span(*self.endpoints[0])}, {kind})"
        )

    def _listed(self) -> list[int]:
        """The terms in the table. A long curve has some from along its whole length."""
        count = len(self._distribution)
        if self._panels and count > PAGE:
            return points_along(self._panels)
        return list(range(min(count, PAGE)))

    def table(self) -> pd.DataFrame:
        d, listed = self._distribution, self._listed()
        every_digits = [self._digits[term] for term in listed]
        rows = [
            (
                digits(d.estimate[term]),
                digits.span(*self.endpoints[term]),
                self._limits.methods[term].label,
                digits.difference(d.se[term]),
                digits.difference(d.bias[term]),
            )
            for term, digits in zip(listed, every_digits, strict=True)
        ]
        columns = ["Estimate", f"{self._confidence} interval", "Method", "SE", "Bias"]
        table = pd.DataFrame(rows, index=[d.names[term] for term in listed], columns=columns)
        terms = [d.terms[term] for term in listed]
        arms = [
            " vs ".join(value for _, value in digits.arms(term))
            for digits, term in zip(every_digits, terms, strict=True)
        ]
        if any(arms):
            table["Arms"] = arms
        # The index keeps the names that select a term, and those do not name a reference category.
        meanings = [term.estimand.part_labels.get(term.keys.part or "", "") for term in terms]
        if any(" vs " in meaning for meaning in meanings):
            table["Compares"] = [meaning if " vs " in meaning else "" for meaning in meanings]
        return table

    def suitable_kind(self) -> Kind:
        """What `plot` draws unless told."""
        d = self._distribution
        if not self._panels and estimation.suits(d):
            return "estimation"
        return self._kind_without_rows()

    def _kind_without_rows(self) -> Kind:
        if self._panels:
            return "band"
        return "forest" if len(self._distribution) > 1 else "histogram"

    def figures(self, most: int = PAGE, kind: Kind | None = None) -> list[Figure]:
        """With no `kind`, they show none of the data's rows."""
        d, key = self._distribution, f"{self._confidence} interval"
        with_rows, kind = kind is not None, kind or self._kind_without_rows()
        with np.errstate(all="ignore"):
            if kind == "band":
                name = band_name(self._request.level, together=self._together)
                return band_figures(
                    required_panels(d.terms),
                    d,
                    self.endpoints,
                    self._digits,
                    name,
                    with_rows=with_rows,
                )
            if kind == "forest":
                return forest_figures(d, self.endpoints, self._digits, most, key)
            if kind == "estimation":
                return estimation.estimation_figures(d, self.endpoints, self._digits, key)
            if len(d) > _MOST_HISTOGRAMS:
                raise ValueError(
                    f"{len(d):,} histograms are too many for one figure. Choose a term, as in "
                    f'result[{d.names[0]!r}].plot(), or use kind="forest".'
                )
            return [self._histogram(place, key) for place in range(len(d))]

    def _histogram(self, place: int, key: str) -> Figure:
        one, digits = self._distribution.select(np.array([place])), self._digits[place]
        values, estimate, (low, high) = one.replicates[0], one.estimate[0], self.endpoints[place]
        extent = natural_range(values, needed=[estimate, low, high])
        axis = Axis.over(digits.notation, *extent, digits.notation.with_unit(heading(one)))
        bars = Bins.of(axis, values[:PILOT]).count(values)
        rule = Label(float(estimate), digits(estimate), "ink")
        figure = histogram(bars, [rule], interval=(low, high))
        return annotated(figure, bars.bins, digits, "" if place else key)

"""A randomization test as a figure and in words."""

from dataclasses import dataclass, replace

import numpy as np

from bootwidget.basics.arrays import Floats
from bootwidget.basics.checks import Alternative
from bootwidget.basics.lazy import lazy
from bootwidget.plots.digits import Digits, p_text
from bootwidget.plots.figure import Axis, Figure, Label, Mark
from bootwidget.plots.histogram import PILOT, Bins, Curve, histogram, natural_range
from bootwidget.plots.notation import Notation, notation_of
from bootwidget.studies.randomization.nulls import Unrelated
from bootwidget.studies.randomization.questions import Question
from bootwidget.studies.randomization.run import NullDistribution, p_value

_LEAST_FOR_CURVE = 30
_APPROXIMATED = ", by a one-pass approximation whose estimated error in p is under 0.00002"


@dataclass(frozen=True)
class Wording:
    """What a display must know of a test, apart from its numbers."""

    name: str
    statistic: str
    notation: Notation
    centre: float
    hypothesis: str
    action: str
    noun: str

    @classmethod
    def of(cls, question: Question) -> "Wording":
        null, term = question.null, question.term
        notation = Notation() if null.statistic else notation_of(term)
        title = term.estimand.title + (f": {term.keys.part}" if term.keys.part else "")
        if isinstance(null, Unrelated) and term.keys.part:
            title = "Slope of {1} on {0}".format(*null.names)
        centre = Digits(notation, null.centre, 0)(null.centre)
        hypothesis = null.hypothesis.replace("{null}", centre)
        words = hypothesis, null.action + _APPROXIMATED * null.chance.approximates, null.noun
        return cls(question.name, null.statistic or title, notation, null.centre, *words)

    @property
    def sentence(self) -> str:
        return f"The null is that {self.hypothesis}. Each {self.noun} {self.action}."


@dataclass(frozen=True, eq=False)
class NullPicture:
    """A null distribution with a choice of tail."""

    wording: Wording
    distribution: NullDistribution
    alternative: Alternative
    pilot: Floats
    """The replicates that settle the axis, so that it stays still as more arrive."""

    @lazy
    def bins(self) -> Bins:
        pilot, notation = self.pilot[:PILOT], self.wording.notation
        low, high = natural_range(pilot, needed=[self.distribution.observed])
        return Bins.of(Axis.over(notation, low, high, self.wording.statistic), pilot)

    @lazy
    def digits(self) -> Digits:
        axis = self.bins.axis
        size = max(abs(axis.low), abs(axis.high))
        return Digits(self.wording.notation, size, (axis.high - axis.low) / 20)

    @property
    def _upper(self) -> bool:
        """Whether the tail that is counted is the upper one."""
        low, high = self.distribution.counts
        return high <= low if self.alternative == "two-sided" else self.alternative == "greater"

    @property
    def extreme(self) -> int:
        return self.distribution.counts[self._upper]

    def count_text(self) -> str:
        d = self.distribution
        verb = "was" if self.extreme == 1 else "were"
        return f"{self.extreme:,} of {'all ' * d.exact}{d.valid:,} {verb} as extreme"

    def p_text(self) -> str:
        return p_text(self.distribution.p(self.alternative))

    def arithmetic(self) -> str:
        """How the count becomes the p-value."""
        d, twice = self.distribution, self.alternative == "two-sided"
        count, valid = f"{self.extreme:,}", f"{d.valid:,}"
        share = f"{count} / {valid}" if d.exact else f"({count} + 1) / ({valid} + 1)"
        reasons = ["doubled for two tails"] * twice + ["the data count too"] * (not d.exact)
        return "2 × " * twice + share + (f": {'; '.join(reasons)}" if reasons else "")

    def textbook_p(self) -> float:
        d = self.distribution
        return p_value(*d.textbook.tails(d.observed), self.alternative) if d.textbook else np.nan

    def _shading(self, edge: float, figure: Figure, *, upper: bool, opacity: float) -> list[Mark]:
        """The region beyond `edge`, and its bars. A bar astride the edge is split."""
        d, bins, top = self.distribution, self.bins, figure.y.high
        with np.errstate(invalid="ignore"):
            beyond = (d.replicates - edge) * (1 if upper else -1) >= -d.tolerance
        tail = bins.count(d.replicates[beyond | (d.replicates == edge)]).counts
        start = float(np.clip(np.nan_to_num(edge), bins.axis.low, bins.axis.high))
        end = bins.axis.high if upper else bins.axis.low
        middle = np.array([] if np.isnan(edge) else [(start + end) / 2])
        heights, width = np.maximum(tail[tail > 0], top / 80), figure.marks[0].width
        return [
            Mark(
                "bars", middle, np.full(len(middle), top), "miss", abs(end - start), 0.08 * opacity
            ),
            Mark("bars", bins.centres[tail > 0], heights, "miss", width, opacity),
        ]

    def _other_edge(self) -> float:
        """Where the other of two tails begins, which doubling takes to hold as many."""
        d = self.distribution
        ordered = np.sort(d.replicates)[: d.valid]
        if self.alternative != "two-sided" or not 0 < 2 * self.extreme <= d.valid:
            return np.nan
        return float(ordered[self.extreme - 1] if self._upper else ordered[-self.extreme])

    def figure(self) -> Figure:
        """Its marks in the tone "miss" are all that depends on the choice of tail."""
        d, bins = self.distribution, self.bins
        curves: tuple[Curve, ...] = ()
        if d.textbook and d.valid >= _LEAST_FOR_CURVE and np.isfinite(self.textbook_p()):
            edges = np.linspace(bins.axis.low, bins.axis.high, 161)
            density = -np.diff(d.textbook.above(edges)) / np.diff(edges)
            curves = (Curve((edges[1:] + edges[:-1]) / 2, density, d.textbook.name, "other"),)
        rule = Label(d.observed, f"observed {self.digits(d.observed)}", "ink")
        figure = histogram(bins.count(d.replicates), [rule], curves=curves)
        every, _, *others = figure.marks
        counted = self._shading(d.observed, figure, upper=self._upper, opacity=1)
        doubled = self._shading(self._other_edge(), figure, upper=not self._upper, opacity=0.45)
        marks = [replace(every, tone="muted", opacity=0.5), *counted, *doubled, *others]
        return replace(figure, title="Null distribution", marks=marks)

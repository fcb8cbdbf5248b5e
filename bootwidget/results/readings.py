"""A distribution read with a method and a level. Each is worked out, and warned of, only once."""

from dataclasses import dataclass

from bootwidget.analysis.analysis import Analysis
from bootwidget.basics.arrays import Floats
from bootwidget.basics.checks import Alternative, check_level
from bootwidget.basics.lazy import lazy
from bootwidget.intervals.distribution import Distribution
from bootwidget.intervals.limits import ConfidenceLimits
from bootwidget.intervals.methods import check_method
from bootwidget.intervals.notes import Note, Warned, notes_on
from bootwidget.intervals.simultaneous import Adjust, check_adjust, pointwise_level


@dataclass(eq=False)
class Reading:
    """The intervals of one method at one level."""

    limits: ConfidenceLimits
    level: float
    together: bool
    """Whether the level is that of all the terms at once."""
    alternative: Alternative

    @lazy
    def own_level(self) -> float:
        """The level of each term's interval, after any adjustment."""
        if self.together:
            return pointwise_level(self.limits, self.level, self.alternative)
        return self.level

    @lazy
    def endpoints(self) -> Floats:
        """(terms, 2), with both sides."""
        return self.limits.two_sided(self.own_level)

    @lazy
    def notes(self) -> tuple[Note, ...]:
        return notes_on(self.limits, self.own_level)


class Readings:
    """All that one Result has worked out so far, and what it has warned of."""

    def __init__(
        self, analysis: Analysis, distribution: Distribution, warned: Warned | None
    ) -> None:
        self.analysis, self.distribution = analysis, distribution
        self._limits: dict[str, ConfidenceLimits] = {}
        if warned is not None:
            self.warned = warned

    @lazy
    def warned(self) -> Warned:
        # A result from a card or a pickle has shown its own notes already.
        warned = Warned()
        warned.record(self.own.notes)
        return warned

    @lazy
    def own(self) -> Reading:
        """With the method and the level that the result was made with, for each term alone."""
        request = self.analysis.request
        return Reading(self.limits(request.method), request.level, False, "two-sided")

    def limits(self, method: str) -> ConfidenceLimits:
        if method not in self._limits:
            d = self.distribution
            self.distribution = self.analysis.complete(d.B, [method], d)
            self._limits[method] = ConfidenceLimits(self.distribution, method)
        return self._limits[method]

    def read(
        self, method: str | None, level: float | None, adjust: Adjust, alternative: Alternative
    ) -> Reading:
        """From the user's arguments, with None for the result's own."""
        request = self.analysis.request
        method = request.method if method is None else check_method(method)
        level = request.level if level is None else check_level(level)
        asked = level, check_adjust(adjust), alternative
        if (method, *asked) == (request.method, request.level, False, "two-sided"):
            return self.own
        return Reading(self.limits(method), *asked)

    def warn_of(self, reading: Reading) -> Reading:
        """Warn of what another method or level adds to the result's own notes."""
        request = self.analysis.request
        if (reading.limits.rule.name, reading.own_level) != (request.method, request.level):
            self.warned.warn(reading.notes)
        return reading

    def served(self, reading: Reading) -> Reading:
        """As `warn_of`, but an error if no term has an interval."""
        if all(reading.limits.refusals):
            raise ValueError(reading.limits.refusals[0])
        return self.warn_of(reading)

"""The unit in which a term is written: percent, one unit of time, or its own."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from bootwidget.data.value_type import ValueType
from bootwidget.intervals.distribution import Distribution
from bootwidget.intervals.term import Term


class TimeUnit(NamedTuple):
    """A unit in which durations are written."""

    seconds: float
    symbol: str


DAY = 86_400.0
_TIME_UNITS = (
    TimeUnit(DAY, "days"),
    TimeUnit(3_600.0, "h"),
    TimeUnit(60.0, "min"),
    TimeUnit(1.0, "s"),
    TimeUnit(1e-3, "ms"),
    TimeUnit(1e-6, "µs"),
    TimeUnit(1e-9, "ns"),
)


def time_unit_for(seconds: float) -> TimeUnit:
    return next((unit for unit in _TIME_UNITS if seconds >= 2 * unit.seconds), _TIME_UNITS[-1])


@dataclass(frozen=True)
class Notation(ValueType):
    """A value type, with how its values are written. The values themselves are never rescaled."""

    percent: Literal["", "%", " pp"] = ""
    """What follows a value that is written in hundredths: percent, or percentage points."""
    signed: bool = False
    """Whether a positive value gets a plus sign."""
    time_unit: TimeUnit | None = None
    """For durations. With None, each display takes the unit that suits its own values."""

    @classmethod
    def of(cls, value_type: ValueType) -> "Notation":
        return cls(**vars(value_type))

    @property
    def difference(self) -> "Notation":
        """For an SE, a bias or a width."""
        return Notation(super().difference.kind, percent=self.percent, time_unit=self.time_unit)

    @property
    def is_plain(self) -> bool:
        """Whether the text is just the float."""
        return self == Notation()

    def with_unit(self, title: str) -> str:
        """An axis title."""
        unit = self.percent.strip()
        if self.kind == "duration" and self.time_unit:
            unit = self.time_unit.symbol
        return f"{title} ({unit})" if unit else title

    def of_arms(self, term: Term) -> "Notation":
        """For the values that the term compares."""
        shares = _is_share(term)
        own = Notation.of(term.estimand.arm_value_type)
        return replace(own, percent="%" if shares else "", time_unit=self.time_unit)


def _is_share(term: Term) -> bool:
    quantity = term.estimand.quantity
    return quantity.family in ("proportion", "ecdf", "roc") or quantity.is_rate


def notation_of(term: Term) -> Notation:
    """A lift and a proportion are percentages. A difference of proportions is in points."""
    contrast, own = term.estimand.contrast, Notation.of(term.value_type)
    if contrast and contrast.relative:
        return replace(own, percent="%", signed=True) if contrast.name == "lift" else own
    if not _is_share(term):
        return own
    return replace(own, percent=" pp", signed=True) if contrast else replace(own, percent="%")


def _typical_seconds(term: Term, estimate: float, se: float) -> float:
    own = se if term.value_type.kind == "date" else float(np.fmax(abs(estimate), se))
    if term.estimand.contrast and term.estimand.arm_value_type.kind == "duration":
        # The arms are written in the same unit as their difference, so it must suit both.
        return float(np.sqrt(own * max(abs(arm.estimate) for arm in term.arms)))
    return own


def notations_of(distribution: Distribution) -> list[Notation]:
    """For each term. The times of one estimand share a unit, so that they can be compared."""
    notations = list(map(notation_of, distribution.terms))
    for places, part in distribution.parts():
        if part.value_type.kind == "number":
            continue
        sizes = np.array(list(map(_typical_seconds, part.terms, part.estimate, part.finite_se)))
        if (sizes > 0).any():
            unit = time_unit_for(float(np.median(sizes[sizes > 0])))
            for place in places:
                notations[place] = replace(notations[place], time_unit=unit)
    return notations

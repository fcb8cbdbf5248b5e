"""Numbers, durations and dates as text, with as many digits as their precision supports."""

import math
import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from decimal import ROUND_UP, Context, Decimal
from typing import Any

import numpy as np

from bootwidget.basics.arrays import Floats
from bootwidget.data.value_type import ValueType
from bootwidget.data.values import label_of
from bootwidget.intervals.distribution import Distribution
from bootwidget.intervals.term import Term
from bootwidget.plots.notation import DAY, Notation, notations_of, time_unit_for

MISSING = "–"
_FAR = 100
"""A value this many times the typical one gets two digits, since the rest are noise."""
_YEARS = (1_800, 2_200)
"""Numbers of this size that vary by a century or less may be years, and so get no comma."""
_MOST_TICK_CHARACTERS = 54
_NUMBER = re.compile(r"([-+]?(?:\d{1,3}(?:,\d{3})+|\d*)(?:\.\d*)?(?:e[-+]?\d+)?)\s*(%|pp)?", re.I)
_CLOCK_STEPS = (1, 2, 5, 15, 30, 60, 120, 300, 900, 1_800, 3_600, 7_200, 10_800, 21_600, 43_200)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def confidence_text(level: float, *, together: bool) -> str:
    return percent(level) + " simultaneous" * together


def percent(share: float, figures: int = 10) -> str:
    return f"{float(f'{100 * share:.{figures}g}'):.10g}%"


def p_text(p: float, B: int | None = None) -> str:
    if math.isnan(p):
        return ""
    if B is not None and p == 1 / (B + 1):  # only a bound: B resamples can show none smaller
        bound = Context(prec=2, rounding=ROUND_UP).divide(1, min(B, 10_000))
        return f"p < {bound.normalize():f}"
    return f"p = {p:#.2g}" if p >= 0.001 else f"p = {p:.4f}" if p >= 0.000095 else "p < 0.0001"


def round_step(least: float) -> float:
    """The first of 1, 2, 5, 10, ... that is at least `least`."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * m for m in (1, 2, 5, 10) if power * m >= least * (1 - 1e-9))


def parse_number(text: str) -> float | None:
    """The number in text such as "700,000", "+5%" or "0.4 pp", as `Digits` writes them."""
    match = _NUMBER.fullmatch(text.strip().replace("\N{MINUS SIGN}", "-"))
    try:
        number = Decimal(match[1].replace(",", "") if match else "")
        value = float(number / 100 if match and match[2] else number)
    except ArithmeticError:
        return None
    return value if math.isfinite(value) else None


class Digits:
    """Writes the engine's floats. `se` gets two digits, and values get the same last place."""

    def __init__(self, value_type: ValueType, size: float, se: float, *, figures: int = 2) -> None:
        """`size` is a typical value, from which the time unit or the power of ten is chosen.

        With an `se` of 0 the values are taken as exact, and get about five digits.
        """
        self.notation = notation = Notation.of(value_type)
        size = abs(size + notation.origin) if math.isfinite(size) else 0.0
        self._exact = not 0 < se < math.inf
        self.se = se = (size or 1) * 1e-4 if self._exact else max(se, size * 1e-19)
        self._size = size = max(size, se)
        self.unit = 0.01 if notation.percent else 1.0
        """The value that is written as 1."""
        self._suffix: str = notation.percent
        self._power = ""
        if notation.kind == "duration":
            self.unit, symbol = notation.time_unit or time_unit_for(size)
            self._suffix = f" {symbol}"
        elif notation.kind == "number" and (se >= 1e6 * self.unit or size < 1e-4 * self.unit):
            power = math.floor(math.log10(size / self.unit))
            self.unit, self._power = self.unit * 10.0**power, f"e{power}"
        yearlike = notation.is_plain and _YEARS[0] <= size <= _YEARS[1] and se <= 100
        self._comma = "" if yearlike else ","
        self._places = figures - 1 - math.floor(math.log10(se / self.unit) + 1e-9)

    def _date(self, value: float) -> str:
        try:
            moment = _EPOCH + timedelta(seconds=self.notation.origin + value)
            text = moment.astimezone(self.notation.zone or UTC).isoformat(" ", "microseconds")
        except OverflowError:
            return self._without_suffix(math.copysign(math.inf, value))
        lengths = ((DAY, 10), (60, 16), (1, 19), (1e-3, 23), (0, 26))
        return text[: next(length for least, length in lengths if self.se >= least)]

    def _number(self, value: float) -> str:
        scaled: Any = (
            (Decimal(value) + self.notation.origin) / Decimal(self.unit)
            if self.notation.origin
            else value / self.unit
        )
        if self._places < 0:
            scaled = round(scaled, self._places)
        if abs(value) > _FAR * self._size and not self._exact:
            rough = float(f"{scaled:.2g}")
            if abs(rough) < 1e9 and not self._power:
                return f"{rough:,.10g}"
            return f"{rough * float(f'1{self._power}'):.1e}".replace("e+", "e")
        text = f"{scaled:z{self._comma}.{max(self._places, 0)}f}"
        if self._exact and "." in text:
            text = text.rstrip("0").rstrip(".")
        return text + self._power if text.strip("0.") else "0" if self._power else text

    def _without_suffix(self, value: float) -> str:
        if not math.isfinite(value):
            return MISSING if math.isnan(value) else "∞" if value > 0 else "-∞"
        if self.notation.kind == "date":
            return self._date(value)
        text = self._number(value)
        return f"+{text}" if self.notation.signed and value > 0 and text.strip("0.") else text

    def __call__(self, value: float) -> str:
        return self._without_suffix(float(value)) + (self._suffix if math.isfinite(value) else "")

    def span(self, low: float, high: float) -> str:
        """Such as "2.8 to 3.2 min"."""
        if math.isnan(low) or math.isnan(high):
            return MISSING
        if self._suffix == "%":
            return f"{self(low)} to {self(high)}"
        first, second = self._without_suffix(low), self._without_suffix(high)
        if self.notation.kind == "date" and len(first) > 10 and first[:10] == second[:10]:
            second = second[11:]
        return f"{first} to {second}{self._suffix}"

    def with_span(self, estimate: float, endpoints: Floats) -> str:
        """Such as "3.0 (2.8 to 3.2)"."""
        return f"{self(estimate)} ({self.span(*endpoints)})"

    @property
    def difference(self) -> "Digits":
        """For an SE or a bias."""
        return Digits(self.notation.difference, 0, 0 if self._exact else self.se)

    def arms(self, term: Term) -> list[tuple[str, str]]:
        """The label and the own value of each arm that the term compares, if it compares any."""
        if not (contrast := term.estimand.contrast) or len(term.arms) != 2:
            return []
        size = max(abs(arm.estimate) for arm in term.arms)
        se = self.se * (abs(term.arms[1].estimate) if contrast.relative else 1)
        digits = Digits(self.notation.of_arms(term), size, 0 if self._exact else se)
        named = zip((term.keys.arm, term.keys.baseline), term.arms, strict=True)
        return [(label_of(level), digits(arm.estimate)) for level, arm in named]


def digits_of(
    distribution: Distribution, endpoints: Floats, notations: Sequence[Notation] | None = None
) -> list[Digits]:
    """For each term, from the spread of its replicates or, if they have none, of its interval."""
    d = distribution
    low, high = d.sorted.quantile(np.array([[0.025, 0.975]])).T
    # One wild replicate inflates the SE, but not the range of the middle ones.
    se = np.where(high > low, np.minimum(d.finite_se, (high - low) / 2), d.finite_se)
    margins = np.nan_to_num(np.abs(endpoints - d.estimate[:, None]), posinf=0)
    rounding = 64 * np.spacing(np.abs(np.nan_to_num(d.estimate, posinf=0, neginf=0)))
    se = np.where(se > rounding, se, margins.max(axis=1, initial=0) / 2)
    se = np.where(se > rounding, se, 0)
    return list(map(Digits, notations or notations_of(d), d.estimate.tolist(), se.tolist()))


def ticks(value_type: ValueType, low: float, high: float, most: int = 7) -> list[tuple[float, str]]:
    """Round values from `low` to `high`, fewer of them if they are long."""
    size = max(abs(low), abs(high))
    least = (high - low) / most
    if value_type.kind == "date":
        step = DAY * round_step(least / DAY) if least > DAY / 2 else round_step(least)
        step = next((s for s in _CLOCK_STEPS if 1 <= least <= s), step)
        zone = _EPOCH.astimezone(value_type.zone or UTC) + timedelta(seconds=value_type.origin)
        shift = (value_type.origin + (zone.utcoffset() or timedelta()).total_seconds()) % step
    else:
        unit = Digits(value_type, size, least).unit
        step = unit * round_step(least / unit)
        shift = value_type.origin % max(1, int(step))
    digits = Digits(value_type, size, step, figures=1)
    counts = np.arange(math.ceil((low + shift) / step), math.floor((high + shift) / step) + 1)
    marked = [(float(value), digits(value)) for value in counts * step - shift]
    if value_type.kind == "date" and step < DAY:  # the day is named only where it changes
        days = ["", *(text[:10] for _, text in marked)]
        marked = [(v, t[11:] if t[:10] == days[i] else t[5:]) for i, (v, t) in enumerate(marked)]
    characters = sum(len(text) + 3 for _, text in marked)
    if most > 2 and len(marked) > 2 and characters > _MOST_TICK_CHARACTERS:
        return ticks(value_type, low, high, most - 1)
    return marked

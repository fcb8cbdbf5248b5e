"""Numbers, durations and dates as text, with as many digits as their precision supports."""

import math
from datetime import UTC, datetime, timedelta
from decimal import ROUND_UP, Context, Decimal
from typing import Any

import numpy as np

from bootwidget.basics.arrays import Floats
from bootwidget.data.value_type import ValueType
from bootwidget.intervals.distribution import Distribution

MISSING = "–"
_FAR = 100
_DAY = 86_400.0
_TIME_UNITS = (
    (_DAY, "days"),
    (3_600.0, "h"),
    (60.0, "min"),
    (1.0, "s"),
    (1e-3, "ms"),
    (1e-6, "µs"),
    (1e-9, "ns"),
)
_CLOCK_STEPS = (1, 2, 5, 15, 30, 60, 120, 300, 900, 1_800, 3_600, 7_200, 10_800, 21_600, 43_200)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def percent(share: float, figures: int = 10) -> str:
    return f"{float(f'{100 * share:.{figures}g}'):.10g}%"


def p_text(p: float, B: int) -> str:
    if math.isnan(p):
        return ""
    if p == 1 / (B + 1):  # the least that B resamples can show, so only a bound
        bound = Context(prec=2, rounding=ROUND_UP).divide(1, min(B, 10_000))
        return f"p < {bound.normalize():f}"
    return f"p = {p:#.2g}" if p >= 0.001 else f"p = {p:.4f}" if p >= 0.000095 else "p < 0.0001"


def round_step(least: float) -> float:
    """The first of 1, 2, 5, 10, ... that is at least `least`."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * m for m in (1, 2, 5, 10) if power * m >= least * (1 - 1e-9))


class Digits:
    """Spells the engine's floats. `error` gets two digits, and values get the same last place."""

    def __init__(
        self, value_type: ValueType, size: float, error: float, *, figures: int = 2
    ) -> None:
        """`size` is a typical value, from which the time unit or the power of ten is chosen."""
        self.value_type = value_type
        size = abs(size + value_type.origin) if math.isfinite(size) else 0.0
        self._exact = not 0 < error < math.inf
        self.error = error = (size or 1) * 1e-4 if self._exact else max(error, size * 1e-19)
        self._size = size = max(size, error)
        self._factor, self.suffix, self._power = 1.0, "", ""
        if value_type.kind == "duration":
            fitting = (each for each in _TIME_UNITS if size >= 2 * each[0])
            self._factor, name = next(fitting, _TIME_UNITS[-1])
            self.suffix = f" {name}"
        elif value_type.kind == "number" and (error >= 1e6 or size < 1e-4):
            power = math.floor(math.log10(size))
            self._factor, self._power = 10.0**power, f"e{power}"
        self._places = figures - 1 - math.floor(math.log10(error / self._factor) + 1e-9)

    def _date(self, value: float) -> str:
        try:
            moment = _EPOCH + timedelta(seconds=self.value_type.origin + value)
            text = moment.astimezone(self.value_type.zone or UTC).isoformat(" ", "microseconds")
        except OverflowError:
            return self._bare(math.copysign(math.inf, value))
        lengths = ((_DAY, 10), (60, 16), (1, 19), (1e-3, 23), (0, 26))
        return text[: next(length for least, length in lengths if self.error >= least)]

    def _bare(self, value: float) -> str:
        if not math.isfinite(value):
            return MISSING if math.isnan(value) else "∞" if value > 0 else "-∞"
        if self.value_type.kind == "date":
            return self._date(value)
        scaled: Any = (
            (Decimal(value) + self.value_type.origin) / Decimal(self._factor)
            if self.value_type.origin
            else value / self._factor
        )
        if self._places < 0:
            scaled = round(scaled, self._places)
        if abs(value) > _FAR * self._size and not self._exact:  # its last digits are only noise
            rough = float(f"{scaled:.2g}")
            plain = abs(rough) < 1e9 and not self._power
            shown = value if self._power else rough
            return f"{rough:,.10g}" if plain else f"{shown:.1e}".replace("e+", "e")
        text = f"{scaled:z,.{max(self._places, 0)}f}"
        if self._exact and "." in text:
            text = text.rstrip("0").rstrip(".")
        return text + self._power if text.strip("0.") else "0" if self._power else text

    def __call__(self, value: float) -> str:
        return self._bare(float(value)) + (self.suffix if math.isfinite(value) else "")

    def span(self, low: float, high: float) -> str:
        if math.isnan(low) or math.isnan(high):
            return MISSING
        first, second = self._bare(low), self._bare(high)
        if self.value_type.kind == "date" and len(first) > 10 and first[:10] == second[:10]:
            second = second[11:]
        return f"{first} to {second}{self.suffix}"

    @property
    def difference(self) -> "Digits":
        """For an SE or a bias."""
        return Digits(self.value_type.difference, 0, 0 if self._exact else self.error)


def digits_of(distribution: Distribution, ends: Floats) -> list[Digits]:
    """For each term, from the spread of its replicates or, if they have none, of its `ends`."""
    d = distribution
    low, high = d.sorted.quantile(np.array([[0.025, 0.975]])).T
    # One wild replicate inflates the SE, but not the range of the middle ones.
    errors = np.where(high > low, np.minimum(d.finite_se, (high - low) / 2), d.finite_se)
    reach = np.nan_to_num(np.abs(ends - d.estimate[:, None]), posinf=0).max(axis=1, initial=0)
    errors = np.where(errors > 0, errors, reach / 2)
    return [
        Digits(d.value_type, *pair)
        for pair in zip(d.estimate.tolist(), errors.tolist(), strict=True)
    ]


def ticks(value_type: ValueType, low: float, high: float, most: int = 7) -> list[tuple[float, str]]:
    """Round values from `low` to `high`, fewer of them if they are long."""
    size = max(abs(low), abs(high))
    least = (high - low) / most
    if value_type.kind == "date":
        step = _DAY * round_step(least / _DAY) if least > _DAY / 2 else round_step(least)
        step = next((s for s in _CLOCK_STEPS if 1 <= least <= s), step)
        zone = _EPOCH.astimezone(value_type.zone or UTC) + timedelta(seconds=value_type.origin)
        shift = (value_type.origin + (zone.utcoffset() or timedelta()).total_seconds()) % step
    else:
        factor = Digits(value_type, size, least)._factor
        step = factor * round_step(least / factor)
        shift = value_type.origin % max(1, int(step))
    spell = Digits(value_type, size, step, figures=1)
    counts = np.arange(math.ceil((low + shift) / step), math.floor((high + shift) / step) + 1)
    marked = [(float(value), spell(value)) for value in counts * step - shift]
    if value_type.kind == "date" and step < _DAY:  # the day is named only where it changes
        days = ["", *(text[:10] for _, text in marked)]
        marked = [(v, t[11:] if t[:10] == days[i] else t[5:]) for i, (v, t) in enumerate(marked)]
    if most > 2 and len(marked) > 2 and sum(len(text) + 3 for _, text in marked) > 54:
        return ticks(value_type, low, high, most - 1)
    return marked

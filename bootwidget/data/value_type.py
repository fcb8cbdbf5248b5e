"""Numbers, durations and dates. The engine sees only floats; a ValueType turns them back."""

import re
from dataclasses import dataclass
from datetime import tzinfo
from typing import Any, Literal

import numpy as np
import pandas as pd

from bootwidget.basics.arrays import Floats
from bootwidget.basics.checks import check_number

_LARGEST_TICK = 2.0**63 - 1024
_CALENDAR = (-62135510400.0, 253402214400.0)  # years 1 to 9999, in seconds


@dataclass(frozen=True)
class ValueType:
    """Durations are in seconds. Dates are seconds after `origin`, itself in Unix seconds.

    Integers too large for a float are also held as offsets from `origin`.
    """

    kind: Literal["number", "duration", "date"] = "number"
    origin: int = 0
    zone: tzinfo | None = None

    @property
    def difference(self) -> "ValueType":
        """The unit of a difference between two values of this unit."""
        return ValueType("number" if self.kind == "number" else "duration")

    def restore(self, values: Floats) -> Any:
        """A 1-D array in the user's type. Infinity becomes the most distant time there is."""
        if self.kind == "number":
            return values + self.origin if self.origin else values
        if self.kind == "duration":
            centuries = np.any(np.abs(values[np.isfinite(values)]) > 9e9)
            ticks = values * (1e6 if centuries else 1e9)
            return pd.TimedeltaIndex(_as_ticks(ticks, "m8[us]" if centuries else "m8[ns]"))
        offsets = np.clip(values, _CALENDAR[0] - self.origin, _CALENDAR[1] - self.origin)
        dates = pd.DatetimeIndex(
            _as_ticks(offsets * 1e6, "m8[us]") + np.datetime64(self.origin, "s")
        )
        return dates.tz_localize("UTC").tz_convert(self.zone) if self.zone else dates

    def restore_one(self, value: float) -> Any:
        restored = self.restore(np.array([value], dtype=np.float64))[0]
        return float(restored) if self.kind == "number" else restored

    def measure(self, name: str, value: Any) -> float:
        """The float that stands for `value`, which the user gave as the argument `name`."""
        if self.kind == "number":
            if not np.isfinite(check_number(name, value, "0")):
                raise ValueError(f"{name} must be a finite number; got {name}={value!r}.")
            return float(value - self.origin)
        if pd.api.types.is_number(value) and not isinstance(value, np.timedelta64):
            if self.kind == "duration" and value == 0:
                return 0.0
            example = 'pd.Timedelta("5 min")' if self.kind == "duration" else '"2024-01-31"'
            raise TypeError(f"{name} must be a {self.kind} such as {example}; got {value!r}.")
        if self.kind == "duration":
            # pandas drops commas, and would read "1,5 min" as 15 minutes.
            if isinstance(value, str) and re.search(r"\d,(?!\d{3}(?!\d))\d", value):
                raise ValueError(f"{name} must have a point before its decimals; got {value!r}.")
            return float(pd.Timedelta(value) / pd.Timedelta(1, "s"))
        date = pd.Timestamp(value)
        return float((date if date.tz else date.tz_localize(self.zone)).timestamp() - self.origin)


def _as_ticks(values: Floats, dtype: str) -> Any:
    with np.errstate(invalid="ignore"):
        return np.clip(values.round(), -_LARGEST_TICK, _LARGEST_TICK).astype(dtype)

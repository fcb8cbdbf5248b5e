"""Reading one column: its missing values, its plain NumPy form, and its numbers."""

import re
from typing import Any, Literal, NoReturn

import numpy as np
import pandas as pd

from bootwidget.basics.arrays import Array, Floats, Mask
from bootwidget.data.table import UNNAMED, Name, Table
from bootwidget.data.value_type import ValueType

Kind = Literal["number", "binary", "duration", "date", "category"]
DATE_TEXT = r"\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d{4}"
_EXACT_INTEGERS = 2**53
_WIDEST = {"i": np.int64, "u": np.int64, "f": np.float64}


def describe(name: Name) -> str:
    return "The data" if name == UNNAMED else f"Column {name!r}"


def label_of(level: object) -> str:
    """The label of a group or term."""
    if isinstance(level, tuple):
        return ", ".join(map(label_of, level))
    if isinstance(level, pd.Timestamp) and level == level.normalize():
        return str(level.date())
    # A missing value turns a column of years into floats, which should not rename the groups.
    return str(int(level) if isinstance(level, float) and level.is_integer() else level) or '""'


def is_missing(values: Any) -> Mask:
    if not isinstance(values, np.ndarray) and values.dtype.kind == "f":
        # Nullable floats can hold NaN beside NA.
        values = values.to_numpy(dtype=np.float64, na_value=np.nan)
    missing = np.asarray(pd.isna(values))
    return (
        missing if missing.ndim == 1 else np.asarray(missing.reshape(len(missing), -1).any(axis=1))
    )


def plain(values: Any) -> Any:
    """A complete column as a NumPy array of its widest type. Zoned dates stay in pandas."""
    if getattr(values.dtype, "tz", None):
        return values
    array: Array = np.asarray(values)
    if array.dtype == object or getattr(getattr(values.dtype, "pyarrow_dtype", 0), "tz", None):
        return _from_objects(np.asarray(values, dtype=object))
    if array.dtype == np.uint64 and array.max(initial=0) >= 2**63:
        return array
    return array.astype(_WIDEST.get(array.dtype.kind, array.dtype), copy=False)


def indexable(values: Any) -> Any:
    """In a type that pandas can hold as labels: it has no half floats, and no days or hours."""
    if not isinstance(values, np.ndarray):
        return values
    if values.dtype.kind in "mM" and np.datetime_data(values.dtype)[0] in (
        "Y",
        "M",
        "W",
        "D",
        "h",
        "m",
    ):
        return values.astype(f"{values.dtype.kind}8[s]")
    return values.astype(np.float32) if values.dtype == np.float16 else values


def as_array(values: Any) -> Array:
    """A column as a NumPy array, in its own type if it has one. A missing number is NaN."""
    if isinstance(values, np.ndarray) and values.dtype != object:
        return values
    if not (missing := is_missing(values)).any():
        return np.asarray(plain(values))
    present = np.asarray(plain(values[~missing]))
    if present.dtype.kind not in "biuf":
        return np.asarray(values)
    array = np.full(len(values), np.nan)
    array[~missing] = present
    return array


def _from_objects(values: Array) -> Any:
    match pd.api.types.infer_dtype(values):
        case "boolean":
            return values.astype(bool)
        case "integer" if max(map(abs, values)) < 2**63:
            return values.astype(np.int64)
        case "timedelta" | "timedelta64":
            return pd.to_timedelta(values).to_numpy()
        case "datetime" | "datetime64" | "date":
            return plain(_dates(values))
        case "string":
            return values
    numeric = all(pd.api.types.is_number(value) or pd.api.types.is_bool(value) for value in values)
    return values.astype(np.float64) if numeric else values


def _dates(values: Array) -> Any:
    """Dates in several time zones, as on both sides of a change of the clocks, come in UTC."""
    zones = {str(getattr(value, "tzinfo", None)) for value in values}
    if "None" in zones and len(zones) > 1:
        raise TypeError(
            "Some dates have a time zone and some have none. Give those one, with tz_localize()."
        )
    return pd.to_datetime(values, utc=len(zones) > 1).array


def kind_of(values: Any) -> Kind:
    """What a column holds, missing values aside."""
    if values.ndim > 1:
        return "category"
    present = plain(values[~is_missing(values)])
    if present.dtype.kind in "biuf":
        return "binary" if is_binary(present) else "number"
    times: dict[str, Kind] = {"m": "duration", "M": "date"}
    return times.get(present.dtype.kind, "category")


def glimpse(table: Table, name: Name) -> Kind | None:
    """What a column of the user's holds, going by its first values. None if it has under two."""
    for rows in (1_000, len(table)):
        values = Table({name: table.columns[name][:rows]}, "column").snapshot().columns[name]
        if np.count_nonzero(~is_missing(values)) >= 2:
            return kind_of(values)
    return None


def is_binary(values: Array) -> bool:
    return all(((part == 0) | (part == 1)).all() for part in (values[:32], values))


def check_binary(table: Table, need: str) -> None:
    """Refuse a first column that is not all 0 and 1."""
    name = table.names[0]
    if isinstance(text := table.columns[name][0], str):
        raise TypeError(
            f"{describe(name)}: row {table.label(0)} is the text {text!r}. {need} True/False or "
            f"0/1 values. Pass a comparison with the positive class, such as col == {text!r}."
        )
    values, value_type = numbers(table, name)
    if value_type != ValueType() or not is_binary(values):
        row = int(np.argmax((values != 0) & (values != 1)))
        value = value_type.restore_one(values[row])
        fix = f"Pass a comparison, such as col > {value} or col == {value}."
        if len(table.names) == 1:
            fix += ' For the share of each value, pass col.astype("category").'
        elif is_binary(numbers(table, table.names[1])[0]):
            fix = f"Swap the columns: columns={table.names[1::-1]!r}."
        raise ValueError(
            f"{describe(name)}: row {table.label(row)} is {value}. {need} True/False or 0/1 "
            f"values. {fix}"
        )


def check_finite(table: Table, name: Name, values: Array) -> None:
    if values.dtype.kind == "f" and not (finite := np.isfinite(values)).all():
        place = np.unravel_index(np.argmin(finite), values.shape)
        raise ValueError(
            f"{describe(name)}: row {table.label(int(place[0]))} is {values[place]}, and only "
            "finite values can be resampled. Correct it, or mark it as missing: "
            ".replace([np.inf, -np.inf], np.nan)."
        )


def numbers(table: Table, name: Name) -> tuple[Floats, ValueType]:
    """A complete column as floats, and the unit that turns them back."""
    values = plain(table.columns[name])
    if values.ndim > 1:
        raise ValueError(f"Column {name!r} holds several columns. Give each its own key.")
    if values.dtype.kind not in "biufmM":
        refuse_text(table, name, values)
    floats, value_type = measure(values)
    if values.dtype.kind == "f":
        low, high = floats.min(), floats.max()
        if not -np.inf < low <= high < np.inf:
            check_finite(table, name, values)
        if 0 < high - low <= 4 * np.spacing(abs(high)):
            floats = np.full_like(floats, floats[0])  # constant but for rounding
    return floats, value_type


def measure(values: Any, value_type: ValueType | None = None) -> tuple[Floats, ValueType]:
    """Plain numbers, durations or dates as floats, in `unit` or else in one that suits them."""
    second = np.timedelta64(1, "s")
    if values.dtype.kind == "m":
        return values / second, ValueType("duration")
    if values.dtype.kind == "M":
        zone = getattr(values, "tz", None)
        instants = np.asarray(values.tz_convert(None) if zone else values)
        value_type = value_type or ValueType(
            "date", int(instants[0].astype("M8[s]").astype(np.int64)), zone
        )
        return (instants - np.datetime64(value_type.origin, "s")) / second, value_type
    if values.dtype.kind in "iu" and not value_type:
        low, high = int(values.min()), int(values.max())
        if max(-low, high) > _EXACT_INTEGERS > high - low:
            return (values - low).astype(np.float64), ValueType(origin=low)
    return values.astype(np.float64, copy=False), ValueType()


def looks_numeric(values: Array) -> bool:
    """Whether text is mostly numbers, however their separators and symbols are written."""
    texts = pd.Series(values[:1000]).astype(str)
    return bool(
        texts.str.fullmatch(r"\s*[-+−$€£]*\s*\d[\d.,' ]*([eE][-+]?\d+)?\s*[%€]?").mean() >= 0.5
    )


def refuse_text(table: Table, name: Name, values: Array, hint: str = "") -> NoReturn:
    column = "col" if name == UNNAMED else f"df[{name!r}]"
    texts = [(row, value) for row, value in enumerate(values.tolist()) if isinstance(value, str)]
    if not texts:
        raise TypeError(
            f"{describe(name)} must hold real numbers, durations or dates, but row "
            f"{table.label(0)} is {values[0]!r}. Convert it to numbers first."
        )
    if re.match(DATE_TEXT, texts[0][1]):
        raise TypeError(
            f"{describe(name)}: row {table.label(texts[0][0])} is the text {texts[0][1]!r}. "
            f"Convert it to dates with pd.to_datetime({column}, format=...)."
        )
    if looks_numeric(values):
        unreadable = pd.to_numeric(pd.Series([text for _, text in texts]), errors="coerce").isna()
        row, text = texts[int(unreadable.argmax())]
        raise TypeError(
            f"{describe(name)}: row {table.label(row)} is the text {text!r}, not a number. "
            f'Convert with pd.to_numeric({column}, errors="coerce"), which turns other text into '
            f'NaN; for decimal commas use {column}.str.replace(",", ".") first.{hint}'
        )
    distinct = list(dict.fromkeys(text for _, text in texts))
    listed = ", ".join(map(repr, distinct[:8])) + (", ..." if len(distinct) > 8 else "")
    raise TypeError(
        f"{describe(name)}: found the categories {listed}, where numbers are needed. "
        'For the share of each, use the statistic "proportion".'
    )

"""A column of labels as numbers, and rows sorted by them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bootwidget.basics.arrays import Ints, first_of_each
from bootwidget.data.table import Table
from bootwidget.data.values import label_of

_FEW_LEVELS = 4


@dataclass(frozen=True, eq=False)
class Factor:
    """The rows' membership: `codes` index `levels`."""

    name: str
    codes: Ints
    levels: "pd.Index[Any]"

    def label(self, code: int) -> str:
        return label_of(self.levels[code])


def _coded(keys: Any) -> tuple[Ints, Any]:
    """As `pd.factorize(keys, sort=True)`. Categories and close ids need no hashing."""
    whole = keys.codes if isinstance(keys, pd.Categorical) else keys
    if isinstance(whole, np.ndarray) and whole.dtype.kind == "i" and whole.ndim == 1 and len(whole):
        least, most = int(whole.min()), int(whole.max())
        if least >= 0 and most - least < 2 * len(whole):
            places = (whole - least).astype(np.intp, copy=False)
            present = np.zeros(most - least + 1, dtype=bool)
            present[places] = True
            codes = places if present.all() else (present.cumsum(dtype=np.intp) - 1).take(places)
            levels = np.flatnonzero(present).astype(whole.dtype) + least
            return codes, levels if whole is keys else pd.Categorical.from_codes(
                levels, dtype=keys.dtype
            )
    return pd.factorize(keys, sort=True)


def _combinations(columns: list[Any]) -> tuple[Ints, Any]:
    """In each column's own order. Sorting tuples would put categories in alphabetical order."""
    codes = np.zeros(len(columns[0]), dtype=np.intp)
    for own, levels in map(_coded, columns):
        codes = _coded(codes * np.int64(len(levels) + 1) + own + 1)[0]  # a missing value is -1
    firsts = first_of_each(codes)
    return codes, pd.MultiIndex.from_arrays([x[firsts] for x in columns]).to_flat_index()


def factor_of(table: Table) -> Factor:
    columns = list(table.columns.values())
    codes, levels = _coded(columns[0]) if len(columns) == 1 else _combinations(columns)
    names = [name[-1] if isinstance(name, tuple) else name for name in table.names]
    return Factor(
        ", ".join(str(name) for name in names if name is not None), codes, pd.Index(levels)
    )


def check_labels(role: str, values: Any) -> None:
    """Refuse a column in which one label has two types, as after a concat of two files."""
    if isinstance(values, pd.Categorical):
        values = values.categories
    if values.dtype != object or values.ndim > 1:
        return
    if not pd.api.types.infer_dtype(values, skipna=True).startswith("mixed"):
        return
    try:
        levels = pd.Series(values).dropna().unique()
    except TypeError:
        raise TypeError(
            f"{role} holds lists or the like, which cannot be labels. Convert it with .astype(str)."
        ) from None
    seen: dict[str, object] = {}
    for level in levels:
        if (other := seen.setdefault(label_of(level), level)) is not level:
            raise ValueError(
                f"{role} has both {other!r} and {level!r}, which print alike but are not equal. "
                "If they are one label, convert the column to one type, as with .astype(str). "
                "If not, rename one."
            )


def split(rows: Ints, factor: Factor | None) -> dict[int, Ints]:
    """`rows` by level of `factor`, each in their own order."""
    if factor is None:
        return {0: rows}
    codes = factor.codes.astype(np.min_scalar_type(len(factor.levels))).take(rows)
    if len(factor.levels) <= _FEW_LEVELS:
        found = ((code, rows.compress(codes == code)) for code in range(len(factor.levels)))
        return {code: own for code, own in found if len(own)}
    order = np.argsort(codes, kind="stable")  # by radix, in linear time, for 16-bit keys
    counts = np.bincount(codes)
    present = np.flatnonzero(counts)
    parts = np.split(rows[order], np.cumsum(counts[present])[:-1])
    return dict(zip(present.tolist(), parts, strict=True))


def by_first_appearance(factor: Factor, rows: Ints) -> Ints:
    """As `pd.factorize(factor.codes[rows])`, which is quicker only for a small part of the rows."""
    codes = factor.codes.take(rows)
    if len(factor.levels) > 2 * len(rows):
        return pd.factorize(codes)[0]
    first = np.full(len(factor.levels), len(rows))
    np.minimum.at(first, codes, np.arange(len(rows)))
    is_first = np.zeros(len(rows) + 1, dtype=bool)
    is_first[first] = True
    numbers: Ints = (is_first.cumsum(dtype=np.intp) - 1).take(first)
    return numbers.take(codes)

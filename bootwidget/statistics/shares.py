"""The share of each category in a column of labels."""

import re
from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bootwidget.data.table import UNNAMED, Name, Table
from bootwidget.data.values import DATE_TEXT, describe, label_of, looks_numeric
from bootwidget.statistics.base import PreparedData, Statistic
from bootwidget.statistics.named_moments import PROPORTION

MOST_CATEGORIES = 200


@dataclass(frozen=True, kw_only=True)
class CategoryShare(Statistic):
    """The proportion of rows that have one label."""

    level: Hashable

    def read(self, table: Table) -> PreparedData:
        name = table.names[0]
        matches = np.asarray(table.columns[name] == self.level, dtype=np.float64)
        subject = self.label if name == UNNAMED else f"{self.label} in {name}"
        return PreparedData(PROPORTION, [matches], (self.name,), subject)


def share_of(level: Hashable) -> CategoryShare:
    name = label_of(level)
    return CategoryShare(
        name=name, label=f"share of {name}", level=level, fit=PROPORTION.fit, bounds=(0, 1)
    )


def categories(table: Table, name: Name, *, codes: bool = False) -> list[Hashable]:
    """The labels that occur, in order. None for numbers, or for text that should be numbers.

    With `codes`, categories that are numbers count as labels, unless they are 0 and 1.
    """
    values = table.columns[name]
    if values.ndim > 1 or values.dtype.kind in "biufcmM":
        return []
    if isinstance(values, pd.Categorical):
        used = np.zeros(len(values.categories) + 1, dtype=bool)  # the last is for missing values
        used[values.codes] = True
        levels = values.categories[used[:-1]]
        coded = codes and not set(levels) <= {0, 1}
        if levels.dtype.kind in "biufmM" and not coded:  # its mean is that of the numbers
            return []
    else:
        if pd.api.types.infer_dtype(np.asarray(values[:10_000], dtype=object)) != "string":
            return []
        levels = pd.Index(pd.unique(values)).dropna()
        if levels.empty or levels.inferred_type != "string":
            return []
        present = np.asarray(values[:10_000][~pd.isna(values[:10_000])])
        if looks_numeric(present) or re.match(DATE_TEXT, levels[0]):
            return []
        levels = levels.sort_values()
    if len(levels) > MOST_CATEGORIES:
        raise ValueError(
            f"{describe(name)}: {len(levels):,} categories are too many for a share of each; the "
            f"limit is {MOST_CATEGORIES}. Merge the rare ones or, for the share of one, compare "
            f"the column with it: col == {levels[0]!r:.40}."
        )
    return list(levels)

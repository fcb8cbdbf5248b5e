"""Dropping the rows that have a missing value."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from bootwidget.basics.arrays import Mask
from bootwidget.basics.note import Note
from bootwidget.data.amounts import amounts_of
from bootwidget.data.sample import Sample
from bootwidget.data.table import Name, Table
from bootwidget.data.values import describe, is_missing, label_of


class Incomplete(NamedTuple):
    """What a statistic makes of its missing values."""

    columns: dict[Name, Mask]
    """For each column in which a missing value costs the row, those rows."""
    notes: tuple[Note, ...] = ()


def missing_in(table: Table) -> dict[Name, Mask]:
    """For each column that has missing values, their rows."""
    return {
        name: rows for name, values in table.columns.items() if (rows := is_missing(values)).any()
    }


def drop_missing(sample: Sample, incomplete: Incomplete, *, refuse: bool = False) -> Sample:
    """Drop the rows that the statistic cannot use, and those with no place in the design."""
    masks = dict(incomplete.columns)
    for table in () if sample.placed else sample.roles.values():
        masks |= missing_in(table)
    sample = replace(sample, notes=sample.notes + incomplete.notes, placed=True)
    if not masks:
        return sample
    if refuse:
        name, mask = next(iter(masks.items()))
        raise ValueError(
            f"{describe(name)}: row {sample.table.label(int(mask.argmax()))} is missing "
            f'({mask.sum():,} in all). Fill them in, or pass missing="drop".'
        )
    whole = np.flatnonzero(~np.logical_or.reduce(list(masks.values())))
    if len(whole) < 2:
        worst = max(masks, key=lambda name: masks[name].sum())
        raise ValueError(
            f"Only {len(whole)} of {len(sample.table):,} rows have no missing value, and the "
            f"bootstrap needs at least 2 rows. {describe(worst)}: {masks[worst].sum():,} missing. "
            "Fill the missing values, or name only the columns that you need in columns=."
        )
    emptied = [
        label_of(level)
        for role in ("by", "compare")
        for values in (sample.roles[role].columns.values() if role in sample.roles else ())
        for level in pd.Index(pd.unique(values)).dropna().difference(pd.unique(values[whole]))
    ]
    counts = amounts_of(sample, "counts")
    lost = len(sample.table) - len(whole) if counts is None else counts.sum() - counts[whole].sum()
    dropped = sample.dropped + round(lost)
    return replace(sample.take(whole), dropped=dropped, emptied=(*sample.emptied, *emptied))

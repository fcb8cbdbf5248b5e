"""The columns of `weights=` and `counts=`: their checks, and repeating rows by their counts."""

from dataclasses import replace

import numpy as np
import pandas as pd

from bootwidget.basics.arrays import Floats, Ints
from bootwidget.basics.note import Note
from bootwidget.data.sample import Sample
from bootwidget.data.table import UNNAMED, Table
from bootwidget.data.values import is_missing, numbers

MOST_REPEATED = 5_000_000
"""The largest total for an analysis that needs every row itself."""
_LARGEST_TOTAL = 2**50
_SMALL_TOTAL = 20_000
_FEW_ROWS = 1_000
_MANY_TRIALS = 20
_MOST_TALLIED = 50
"""More counts than this are likelier to be observations, such as the events of each user."""

HOW_TO_COUNT_TRIALS = (
    "For successes out of trials, write each row as two: the value 1 with the successes as its "
    "count, and 0 with the failures. Pass that count as counts=."
)


def _refuse_rows(role: str, table: Table, bad: np.ndarray, problem: str, fix: str) -> None:
    if bad.any():
        name = table.names[0][-1] if isinstance(table.names[0], tuple) else table.names[0]
        raise ValueError(
            f"{role}{'' if name == UNNAMED else f'={name!r}'}: row {table.label(int(bad.argmax()))}"
            f" is {problem} ({bad.sum():,} in all). {fix}"
        )


def _checked(role: str, table: Table) -> Floats:
    if len(table.names) != 1:
        raise ValueError(f"{role} takes one column; got {len(table.names)}. Multiply them first.")
    missing = is_missing(table.columns[table.names[0]])
    _refuse_rows(role, table, missing, "missing", "Fill it in, with 0 to leave the row out.")
    values, value_type = numbers(table, table.names[0])
    if value_type.kind != "number":
        raise TypeError(f"{role} must be plain numbers, not a {value_type.kind}. Convert it.")
    values = values + value_type.origin
    _refuse_rows(role, table, values < 0, "negative", "Correct it, or set it to 0.")
    if not values.any():
        raise ValueError(f"{role} is 0 in every row, which leaves no data. Check the column.")
    if role == "counts":
        fix = "Counts are whole numbers of rows. For sampling weights pass weights= instead."
        _refuse_rows(role, table, values % 1 != 0, "a fraction", fix)
        if values.sum() > _LARGEST_TOTAL:
            raise ValueError(f"counts add up to {values.sum():.3g}; the limit is 1e15.")
    return values


def amounts_of(sample: Sample, role: str) -> Floats | None:
    """The weights or the counts that `read_amounts` has checked, if there are any."""
    table = sample.roles.get(role)
    return None if table is None else np.asarray(table.columns[table.names[0]])


def _with_amounts(sample: Sample, role: str, values: Floats) -> Sample:
    table = Table({sample.roles[role].names[0]: values}, "column")
    return replace(sample, roles=sample.roles | {role: table})


def is_worth_repeating(counts: Floats) -> bool:
    """Whether the rows that the counts stand for cost little more than the counts themselves."""
    return bool(counts.sum() <= max(_SMALL_TOTAL, 3 * len(counts)))


def repeated(rows: Ints, counts: Floats) -> Ints:
    return np.repeat(rows, counts.astype(np.intp))


def _looks_like_trials(sample: Sample, counts: Floats) -> bool:
    """Whether the one column holds successes, or their rate, and `counts` their trials."""
    values, *others = sample.table.columns.values()
    plain = isinstance(values, np.ndarray) and values.ndim == 1 and values.dtype.kind in "iuf"
    if others or not plain or np.median(counts) < _MANY_TRIALS:
        return False
    present = ~np.isnan(values)
    values, counts = values[present].astype(np.float64), counts[present]
    if np.isin(values, (0, 1)).all() or not ((values >= 0) & (values <= counts)).all():
        return False
    if values.max() <= 1:
        # Quarters and tenths are points on a scale. A rate is as fine as its trials allow.
        return _whole(values * counts) and not _whole(values * 20)
    # A frequency table has several rows for each group or arm.
    roles = [sample.roles[role] for role in ("by", "compare") if role in sample.roles]
    labels = pd.DataFrame(dict(enumerate(x for role in roles for x in role.columns.values())))
    return bool(roles) and _whole(values) and not labels.duplicated().any()


def with_note_if_tally(sample: Sample) -> Sample:
    """What `value_counts()` gives is named so, has a few labelled rows, and is in falling order."""
    table = sample.table
    if table.names not in (["count"], ["proportion"]) or table.index is None:
        return sample
    if len(table) > _MOST_TALLIED or not pd.Series(*table.columns.values()).is_monotonic_decreasing:
        return sample
    text = (
        "The data look like value_counts(), and each count is taken as one observation. For the "
        'categories\' shares, pass the column itself with "proportion". If the counts are the '
        "observations, give the Series another name."
    )
    return replace(sample, notes=(Note("maybe_tally", text, serious=True),))


def _whole(values: Floats) -> bool:
    return bool(np.allclose(values, values.round(), rtol=0, atol=1e-4))


def read_amounts(sample: Sample, needs_every_row: str = "") -> Sample:
    """With checked weights and counts, and with the rows repeated if that is cheap.

    `needs_every_row` names whatever cannot work from the counts alone.
    """
    for role in ("weights", "counts"):
        if role in sample.roles:
            labelled = replace(sample.roles[role], index=sample.table.index)
            sample = _with_amounts(sample, role, _checked(role, labelled))
    if (counts := amounts_of(sample, "counts")) is None:
        return sample
    if _looks_like_trials(sample, counts):
        text = (
            "counts= repeats each row's value, but these look like successes out of trials, for "
            f"which the interval is far too narrow. {HOW_TO_COUNT_TRIALS}"
        )
        sample = replace(sample, notes=(*sample.notes, Note("maybe_trials", text, serious=True)))
    rows = np.arange(len(counts))
    if needs_every_row and counts.sum() > MOST_REPEATED:
        raise ValueError(
            f"counts add up to {counts.sum():,.0f}, but {needs_every_row} needs the rows "
            f"repeated, and the limit for that is {MOST_REPEATED:,}. Named statistics and plain "
            "formulas of independent rows or clusters have none."
        )
    if needs_every_row or is_worth_repeating(counts):
        rows = repeated(rows, counts)
        return _with_amounts(sample.take(rows), "counts", np.ones(len(rows)))
    if len(rows) < _FEW_ROWS:  # in halves, so that a formula has more rows than coefficients
        rows, counts = np.repeat(rows, 2), np.column_stack([counts // 2, -(-counts // 2)]).ravel()
    return _with_amounts(sample.take(rows[counts > 0]), "counts", counts[counts > 0])

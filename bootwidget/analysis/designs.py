"""What `pair=`, `versus="column"`, `weights=` and `counts=` do to a sample on its way to a plan."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from bootwidget.analysis.gather import gather
from bootwidget.data.amounts import amounts_of, read_amounts
from bootwidget.data.intake import read_table
from bootwidget.data.pairs import side_by_side
from bootwidget.data.sample import Sample
from bootwidget.data.table import Name, Table, names_in
from bootwidget.engine.schemes import Scheme
from bootwidget.statistics import Statistic
from bootwidget.statistics.several import Several

_LEARNS_FROM_ROWS = re.compile(
    r"(?<!bw\.)\b(center|scale|standardize|poly|bs|cr|cs|cc|rank|len|count|value_counts|transform"
    r"|(?:nan)?(?:mean|average|median|quantile|percentile|std|var|sum))\("
)


def needs_every_row(statistic: Statistic, scheme: Scheme, *, wide: bool = False) -> str:
    """What, if anything, keeps this analysis from working on counts alone."""
    if statistic.black_box:
        return "a function"
    if "~" in repr(statistic) and (transform := _LEARNS_FROM_ROWS.search(repr(statistic))):
        return f"{transform[1]}() in a formula"
    if not scheme.draws_units:
        return f"scheme={scheme!r}"
    return "a paired comparison" if wide else ""


def gather_wide(
    data: object,
    versus: object,
    statistic: Statistic,
    columns: object,
    roles: Mapping[str, Any],
    scheme: Scheme,
) -> Sample:
    """The rows twice: as they are, and with the columns of `versus` in place of those read."""
    table = read_table(data)
    if table.form != "frame":
        raise TypeError(
            f"versus={versus!r} names a column, but the data have only one. Pass the whole table, "
            f'as in bootstrap(df, columns="after", versus={versus!r}).'
        )
    others = table.find("versus", versus)
    if columns is None and (len(others) > 1 or statistic.reads == "formula"):
        raise ValueError(
            f"versus={versus!r} stands in for the columns that the statistic reads. Name those "
            'too, in the same order, as in columns=["y", "new"], versus=["y", "old"].'
        )
    if columns is None:
        _check_unread(statistic, table, others[0])
        data = table.select([name for name in table.names if name not in others])
    sample = gather(data, statistic, columns, roles)
    names = sample.table.names if columns is None else table.find("columns", columns)
    if len(names) != len(others):
        raise ValueError(
            f"versus needs one name for each of the columns {names}; got {others}. Repeat a column "
            'that both sides share, as in columns=["y", "new"], versus=["y", "old"].'
        )
    # The other columns go through the same repeats as the sample's own.
    beside = replace(sample, roles=sample.roles | {"versus": table.select(others).snapshot()})
    beside = read_amounts(beside, needs_every_row(statistic, scheme, wide=True))
    instead = dict(zip(names, others, strict=True))
    return side_by_side(beside, beside.roles.pop("versus"), instead)


def _check_unread(statistic: Statistic, table: Table, baseline: Name) -> None:
    for entry in statistic.entries if isinstance(statistic, Several) else ():
        if entry.columns is not None and baseline in names_in(entry.columns, table.columns):
            raise ValueError(
                f"{baseline!r} is both the baseline and a column of the metric {entry.name!r}. Say "
                'which columns stand in for which, as in columns=["y", "new"], versus=["y", "old"].'
            )


def without_equal_weights(sample: Sample, statistics: Sequence[Statistic]) -> Sample:
    """Only a total, or a function that may be one, can tell equal weights from none."""
    weights = amounts_of(sample, "weights")
    if weights is None or np.ptp(weights) or any(s.is_total or s.black_box for s in statistics):
        return sample
    return replace(sample, roles={k: v for k, v in sample.roles.items() if k != "weights"})


def check_roles(roles: Mapping[str, Any], *, versus: bool) -> None:
    if roles["pair"] is None:
        return
    if versus or roles["compare"] is None:
        raise ValueError(
            'pair= matches the rows of the arms in compare="column". If each row holds both '
            'measurements, drop pair= and write columns="after", versus="before".'
        )
    if roles["counts"] is not None:
        raise ValueError(
            "With pair=, each row is one subject, so it cannot have a count. Put both outcomes in "
            'one row, and write columns="after", versus="before", counts="n".'
        )
